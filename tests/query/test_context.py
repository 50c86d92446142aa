import json

import pytest

from tests.workspace import Workspace

FILES = {
    "shop/payments.py": '''
        from shop.ledger import post

        def refund_payment(order):
            """Give the money back."""
            post(order, -1)
            return order
    ''',
    "shop/ledger.py": """
        def post(order, sign):
            return order, sign

        def balance():
            return 0
    """,
    "shop/fileserver.py": "def serve():\n    pass\n",
    "examples/payments.py": "def refund_payment(order):\n    print(order)\n    print(order)\n    return order\n",
    "tests/test_payments.py": """
        from shop.payments import refund_payment

        def test_refund_payment():
            refund_payment(1)
    """,
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("context"))
    space.index(FILES)
    return space


def places(rows):
    return [(row["path"], row["symbol"]) for row in rows]


def test_the_best_match_comes_before_its_example_and_tests_stay_out(shop):
    best, *others = places(shop.rows("context", "refunding payments"))
    assert best == ("shop/payments.py", "refund_payment")
    assert set(others) == {("shop/ledger.py", "post"), ("examples/payments.py", "refund_payment")}


def test_two_words_find_one(shop):
    assert ("shop/fileserver.py", "serve") in places(shop.rows("search", "file server"))


def test_a_task_of_unknown_words_has_no_rows(shop):
    assert shop.rows("context", "zebra's \"; --") == shop.rows("context", "") == []


def test_a_budget_keeps_the_leading_rows_and_says_what_it_left(shop):
    outcome = shop.run("context", "refund payment", "--budget", 60, "--format", "json")
    assert places(json.loads(outcome.out)) == [("shop/payments.py", "refund_payment")]
    assert "2 lower-ranked definitions" in outcome.err


def test_query_gives_the_same_anchors_with_their_edges(shop):
    rows = shop.rows("query", "refund payment")
    assert places(rows) == places(shop.rows("context", "refund payment"))
    assert rows[0]["edges"] == [{"edge_type": "calls", "target": "post", "path": "shop/ledger.py"}]
