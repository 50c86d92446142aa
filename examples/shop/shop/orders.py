from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from shop.cart import Cart


class Base(DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"

    id: Mapped[int] = mapped_column(primary_key=True)
    total: Mapped[float]


def place_order(session: Session, cart: Cart) -> Order:
    order = Order(total=cart.total())
    session.add(order)
    session.commit()
    return order
