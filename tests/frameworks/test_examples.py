"""The SQL examples over one small system of services."""

from pathlib import Path

import pytest

from tests.workspace import Workspace

PROTO = 'syntax = "proto3"; package shop; service Cart { rpc Get(M) returns (M); } message M {}'
FILES = {
    "cart/shop.proto": PROTO,
    "cart/Dockerfile": "FROM scratch\nENV PORT=1\n",
    "cart/app/server.py": """
        import os, kafka, shop_pb2_grpc
        class Cart(shop_pb2_grpc.CartServicer):
            def Get(self):
                kafka.KafkaProducer().send("viewed")
                kafka.KafkaProducer().send("unheard")
                return os.environ["PORT"], os.getenv("DEBUG")
        """,
    "web/shop.proto": PROTO,
    "web/client.py": """
        import kafka, shop_pb2_grpc
        def show():
            shop_pb2_grpc.CartStub(None).Get()
            kafka.KafkaConsumer("viewed")
        """,
    "web/test_client.py": 'import os\nos.environ["DEBUG"] = os.getenv("CI")\n',
}
SERVER = "cart/app/server.py"
ANSWERS = {
    "grpc_calls": [("shop", "web", "shop.Cart/Get", "shop", "cart")],
    "unset_variables": [("shop", "DEBUG", [SERVER])],
    "variable_setters": [
        ("shop", "DEBUG", SERVER, "Cart.Get", "web/test_client.py", "web/test_client.py"),
        ("shop", "PORT", SERVER, "Cart.Get", "cart/Dockerfile", "stage 0"),
    ],
    "topic_consumers": [
        ("unheard", "shop", SERVER, "Cart.Get", None, None, None),
        ("viewed", "shop", SERVER, "Cart.Get", "shop", "web/client.py", "show"),
    ],
}


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("system"))
    space.index(FILES, "--skip-blame")
    return space


@pytest.mark.parametrize("name", ANSWERS)
def test_example(system, name):
    query = (Path(__file__).parents[2] / f"sql/examples/{name}.sql").read_text()
    assert system.sql(f"\n{query}") == ANSWERS[name]
