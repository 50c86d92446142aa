import os


def tax(amount: float) -> float:
    """The sales tax on an amount."""
    return amount * float(os.environ.get("TAX_RATE", "0.2"))


def discount(amount: float) -> float:
    """Ten percent off large orders."""
    return amount * 0.1 if amount > 100 else 0
