"""The questions in sql/examples about the graph, asked of one small shop with a history, owners and services."""

import pytest

from tests.cookbook import QUESTIONS, ROOT, plain_duckdb
from tests.workspace import Workspace

ROUNDING = "def cents(amount):\n    amount *= 100\n    amount += 0.5\n    amount //= 1\n    return amount\n"
PROTO = 'syntax = "proto3"; package shop; service Stock { rpc Get(M) returns (M); } message M {}\n'
BY_ANN = {
    ".github/CODEOWNERS": "/orders/ @shop/orders\n/billing/ @shop/billing\n/stock/ @shop/stock\n",
    "orders/cart.py": "from billing.payments import charge\n\ndef checkout():\n    return 0\n",
    "orders/rates.py": f"def rate():\n    return cents(2)\n\n{ROUNDING}",
    "orders/kinds.py": "class Item: ...\nclass Book(Item): ...\nclass Novel(Book): ...\nNovel()\n",
    "orders/web.py": """\
        import flask
        from orders.cart import checkout
        from billing.payments import refund
        app = flask.Flask(__name__)
        @app.post("/checkout")
        def pay():
            return checkout()
        @app.post("/refund")
        def give_back():
            return refund(None)
        """,
    "tests/test_web.py": "from orders.web import pay\n\ndef test_pay():\n    pay()\n",
    "release.py": "import json\nfrom orders.rates import rate\njson.dumps(rate())\n",
}
BY_BOB = {
    "billing/payments.py": f"""\
import json
from orders.rates import rate

def charge():
    return json.dumps(rate())

def refund(gateway):
    return gateway.reverse(cents(1))

def reverse(): ...

def _legacy(): _old_fee()

{ROUNDING}
def _old_fee(): ...
""",
    "stock/shop.proto": PROTO,
    "stock/Dockerfile": "FROM scratch\nENV PORT=1\n",
    "stock/server.py": """\
        import os, kafka, shop_pb2_grpc
        class Stock(shop_pb2_grpc.StockServicer):
            def Get(self):
                kafka.KafkaProducer().send("viewed")
                return os.environ["PORT"], os.getenv("DEBUG")
        """,
    "stock/client/show.py": """\
        import kafka, shop_pb2_grpc
        shop_pb2_grpc.StockStub(None).Get()
        kafka.KafkaConsumer("viewed")
        """,
    "stock/k8s.yaml": """\
        {apiVersion: v1, kind: Service, metadata: {name: front}, spec: {selector: {app: stock}}}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: stock, labels: {app: stock}}
        """,
}
CHARGING = {"orders/cart.py": "from billing.payments import charge\n\ndef checkout():\n    return charge()\n"}

PAYMENTS, SERVER, CLIENT = "billing/payments.py", "stock/server.py", "stock/client/show.py"
# The columns that hold each question's answer, and the rows.
ANSWERS = {
    "added_in_month": ("added_on::VARCHAR, qualified_name, line", [("2024-02-05", "release.Stamp", 4)]),
    "blind_spots": ("path, unresolved_references, reasons", [(PAYMENTS, 1, ["unknown_receiver"])]),
    "bus_factor": (
        "folder, author, share",
        [("orders", "ann", 1), ("billing", "bob", 1), ("stock", "bob", 1), ...],
    ),
    "callers_of": ("caller, path, line", [("checkout", "orders/cart.py", 4)]),
    "copied_functions": ("name, lines, places", [("cents", 5, [f"shop/{PAYMENTS}:14", "shop/orders/rates.py:4"])]),
    "dead_code": ("path, symbol", [(PAYMENTS, "_legacy")]),
    "deep_hierarchies": ("symbol, depth", [("Novel", 2), ("Book", 1)]),
    "deprecated_call_sites": (
        "team, week::VARCHAR, sites",
        [("@shop/orders", "2024-01-01", 0), ("@shop/orders", "2024-01-08", 1), ("@shop/orders", "2024-02-05", 1), ...],
    ),
    "edges_per_week": ("week::VARCHAR, added, removed", [("2024-01-01", 0, 0), ("2024-01-08", 1, 0), ...]),
    "first_call": ("day::VARCHAR, path, line", [("2024-01-08", "orders/cart.py", 4)]),
    "grpc_calls": ("client, rpc, server", [("stock", "shop.Stock/Get", "stock")]),
    "last_changed": ("day::VARCHAR, change", [("2024-01-08", "edited")]),
    "library_use": ("callee, calling_files", [("json.dumps", 2), ...]),
    "most_called": ("symbol, path, callers", [("rate", "orders/rates.py", 2), ...]),
    "package_instability": ("folder, incoming, outgoing", [("orders", 2, 1), ("billing", 1, 1), (".", 0, 1)]),
    "risky_untested": ("symbol, caller_count", [("_old_fee", 1), ("Stock.Get", 0), ("_legacy", 0)]),
    "scattered_communities": ("folders", [(["stock", "stock/client"],), ...]),
    "services_and_workloads": ("service, workload", [("Service/front", "Pod/stock")]),
    "tangled_packages": ("folder, target_folder, path, line", [("billing", "orders", PAYMENTS, 2)]),
    "team_dependencies": (
        "team, depends_on, call_count",
        [("@shop/orders", "@shop/billing", 2), ("@shop/billing", "@shop/orders", 1)],
    ),
    "topic_consumers": ("topic, publisher, consumer_path", [("viewed", "Stock.Get", CLIENT)]),
    "unowned_code": ("path, author", [("release.py", "ann")]),
    "unset_variables": ("variable, read_in", [("DEBUG", [SERVER])]),
    "untested_routes": ("method, url, handler_name", [("POST", "/refund", "give_back")]),
    "variable_setters": ("variable, reader, setter_path", [("PORT", "Stock.Get", "stock/Dockerfile")]),
}


@pytest.fixture(scope="module")
def stock_duckdb(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("cookbook"))
    space.commit(BY_ANN, "2024-01-01T10:00:00+00:00", author="ann")
    space.commit(BY_BOB, "2024-01-01T11:00:00+00:00", author="bob")
    space.commit(CHARGING, "2024-01-08T10:00:00+00:00", author="ann")
    space.commit(
        {"release.py": BY_ANN["release.py"] + "class Stamp: ...\nStamp()\n"}, "2024-02-05T10:00:00Z", author="ann"
    )
    space.run("source", "add", space.repo)
    for day in ("2024-01-01", "2024-01-08", "2024-02-05"):
        space.run("backfill", "--from", day, "--to", day)
    space.index()
    space.run("report")
    with plain_duckdb(space.lake) as db:
        yield db


@pytest.mark.parametrize("name", ANSWERS)
def test_the_answer(stock_duckdb, name):
    """An answer that ends in `...` gives the first rows only."""
    columns, expected = ANSWERS[name]
    question = QUESTIONS[name].replace("'cart.", "'orders.cart.").replace("'payments.", "'billing.payments.")
    rows = stock_duckdb.sql(question).project(columns).fetchall()
    assert ([*rows[: len(expected) - 1], ...] if ... in expected else rows) == expected


def test_the_other_questions_are_asked_beside_their_tables():
    tests = "".join(file.read_text() for file in (ROOT / "tests").rglob("test_*.py"))
    assert [name for name in QUESTIONS.keys() - ANSWERS if f'QUESTIONS["{name}"]' not in tests] == []


def test_the_manual_lists_every_question():
    manual = (ROOT / "docs/sql.md").read_text()
    assert [name for name in QUESTIONS if f"(../sql/examples/{name}.sql)" not in manual] == []
