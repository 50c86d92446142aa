from shop.cart import Cart


def test_total_includes_tax():
    assert Cart([10.0]).total() == 12.0
