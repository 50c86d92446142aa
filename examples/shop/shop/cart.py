from shop.pricing import tax


class Cart:
    def __init__(self, prices: list[float]) -> None:
        self.prices = prices

    def total(self) -> float:
        net = sum(self.prices)
        return net + tax(net)
