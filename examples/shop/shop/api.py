from flask import Flask, request
from sqlalchemy import create_engine
from sqlalchemy.orm import Session

from shop.cart import Cart
from shop.orders import place_order

app = Flask(__name__)
engine = create_engine("sqlite:///shop.db")


@app.post("/orders")
def checkout() -> dict[str, int]:
    with Session(engine) as session:
        return {"id": place_order(session, Cart(request.json["prices"])).id}
