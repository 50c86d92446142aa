import errno

import dagster as dg
import pytest

from assets.definitions import definitions
from assets.partitions import partition_key
from pipeline.indexing import today
from pipeline.lake.lake import Lake

PROTO = 'syntax = "proto3"; package shop; service Cart { rpc Get(M) returns (M); } message M {}'


def server(*routes):
    handlers = (
        f'@app.{route.split()[0].lower()}("{route.split()[1]}")\ndef handle_{number}(): ...\n'
        for number, route in enumerate(routes)
    )
    return {"app.py": "from fastapi import FastAPI\napp = FastAPI()\n" + "".join(handlers)}


def client(*calls):
    lines = (f'fetch(`{call.split()[1]}`, {{ method: "{call.split()[0]}" }});' for call in calls)
    return {"client.js": "export function load(id) {\n" + "\n".join(lines) + "\n}"}


@pytest.fixture
def shop(space):
    space.index(server("GET /api/orders"), repo="api")
    space.index(client("GET /orders"), repo="web")
    space.run("link", "shop", "web", "api")
    return space


def test_which_route_a_call_reaches(space):
    routes = (
        *("GET /api/orders", "GET /orders", "GET /api/posts/{slug}", "GET /api/posts/feed", "GET /{page}"),
        *("GET /invoices/{id}", "GET /v1/tags", "GET /v2/tags", "GET /api/posts/{slug}/comments", "GET /api/user"),
    )
    expected = {
        "GET /orders": "/orders",
        "GET /api/orders": "/api/orders",
        "GET /posts/feed": "/api/posts/feed",
        "GET /posts/${id}": "/api/posts/{slug}",
        "GET /api/posts/7": "/api/posts/{slug}",
        "GET /api/v1/invoices/${id}": "/invoices/{id}",
        "DELETE /api/orders": "other_method",
        "GET /tags": "ambiguous",
        "GET /about": "no_route",
        "GET /comments": "no_route",
        "GET /users/${id}/orders": "no_route",
        "GET https://api.example.com/user": "other_host",
    }
    space.index(server(*routes), repo="api")
    space.index(client(*expected), repo="web")
    space.run("link", "shop", "web", "api")
    found = space.sql(
        "SELECT line, route_url FROM api_links UNION ALL SELECT line, reason FROM unlinked_calls ORDER BY line"
    )
    assert dict(zip(expected, (outcome for _, outcome in found), strict=True)) == expected
    assert space.sql("SELECT name, candidates FROM unresolved WHERE edge_type = 'consumes_endpoint'") == [
        ("GET /tags", ["api/app.py::GET /v1/tags", "api/app.py::GET /v2/tags"])
    ]


OUTCOMES = "SELECT url, route_url FROM api_links UNION ALL SELECT url, reason FROM unlinked_calls"
SERVED = ("/login", "/logout", "/orders", "/users/{id}")


def test_a_host_or_a_prefix_needs_evidence_to_be_ours(space):
    ours = {
        "https://orders.example.com/orders": "/orders",  # it names the repository
        "https://api.shop.example/login": "/login",  # it names the project
        "http://backend:8080/login": "/login",
        "http://10.0.0.7/login": "/login",
        "/orders-service/v1/orders": "/orders",
        **{f"https://store.example.com{path}": path for path in SERVED[:3]},
        **{f"/context{path}": path for path in SERVED[:3]},
    }
    foreign = {
        "https://code.example.org/users/${id}": "other_host",
        "https://${id}.desk.example/login": "other_host",
        "https://id.example.test/login": "other_host",
        "https://id.example.test/logout": "other_host",
        **{f"https://big.example.net{path}": "other_host" for path in SERVED[:3]},
        **{f"https://big.example.net/{path}": "no_route" for path in "abcd"},
        "${id}/_chat/client/v3/login": "no_route",
        "${id}/_chat/client/v3/logout": "no_route",
        "/stats": "no_route",
    }
    space.index(server(*(f"GET {path}" for path in (*SERVED, "/admin/stats"))), repo="orders-api")
    space.index(client(*(f"GET {url}" for url in ours | foreign)), repo="web")
    space.run("link", "shop", "web", "orders-api")
    found = space.sql(f"{OUTCOMES.replace('SELECT url', 'SELECT line')} ORDER BY line")
    assert dict(zip(ours | foreign, (outcome for _, outcome in found), strict=True)) == ours | foreign


def test_a_server_does_not_call_itself_under_a_prefix_that_it_lacks(space):
    calls = """
        import requests
        def own(base): requests.get(base + "/login")
        def foreign(base): requests.get(base + "/api/v4/login")
        """
    space.index(server("GET /login") | {"calls.py": calls}, repo="bridge")
    space.run("link", "shop", "bridge")
    assert dict(space.sql(OUTCOMES)) == {"/login": "/login", "/api/v4/login": "no_route"}


def test_projects_that_share_repositories_share_an_edge(shop):
    count = "SELECT count(*) FROM edges WHERE edge_type = 'consumes_endpoint'"
    shop.run("link", "other", "api", "web")
    assert shop.edges("consumes_endpoint") == {("client.js::load", "app.py::GET /api/orders")}
    shop.run("link", "shop", "--remove")
    assert (shop.sql(count), shop.sql("SELECT project FROM api_links")) == ([(1,)], [("other",)])
    shop.run("link", "other", "--remove")
    assert shop.sql(count) == [(0,)]


def test_a_newer_build_outdates_the_project_until_it_is_linked_again(shop):
    assert [row["projects"] for row in shop.rows("status")] == ["shop", "shop"]
    shop.index(server("GET /v2/orders"), repo="api")
    assert [row["projects"] for row in shop.rows("status")] == ["shop (outdated)"] * 2
    assert shop.sql("SELECT DISTINCT is_outdated FROM projects") == [(True,)]
    assert "newer build" in shop.run("flows", "backend", "shop").err
    with (shop.lake / "codelake.toml").open("a") as file:
        file.write("\n[retention]\ngrace_minutes = 0\n")
    shop.run("gc")
    assert shop.sql("SELECT route_url FROM api_links") == [("/api/orders",)]
    shop.run("link", "shop")
    shop.run("gc")
    assert shop.sql("SELECT DISTINCT route_url, is_outdated FROM api_links, projects") == [("/v2/orders", False)]


def test_a_mistake_changes_nothing(shop):
    recorded = (shop.lake / "codelake.toml").read_text()
    for words in (("shop", "web", "missing"), ("../x", "web"), ("new",), ("new", "--remove")):
        assert shop.attempt("link", *words).code == 2
    assert (shop.lake / "codelake.toml").read_text() == recorded
    assert shop.sql("SELECT count(*) FROM api_links") == [(1,)]


def test_a_repository_with_past_days_alone_is_said_to_lack_a_current_build(shop):
    (shop.lake / "refs/api/current.json").unlink()
    assert "api has no current build (those that do: web)" in shop.attempt("link", "shop").err


def test_repositories_meet_on_topics_rpcs_and_variables(space):
    sender = """
        import kafka, os, shop_pb2_grpc
        def send():
            kafka.KafkaProducer().send("paid")
            shop_pb2_grpc.CartStub(None).Get()
            os.getenv("PORT")
        """
    taker = """
        import kafka, shop_pb2_grpc
        def take():
            kafka.KafkaConsumer("paid")
        class Cart(shop_pb2_grpc.CartServicer):
            def Get(self): ...
        """
    space.index({"shop.proto": PROTO, "a.py": sender}, repo="one")
    space.index({"api/shop.proto": PROTO, "b.py": taker, "Dockerfile": "FROM scratch\nENV PORT=1\n"}, repo="two")
    space.run("link", "shop", "one", "two")
    assert space.sql("SELECT kind, name, symbol, other_repo, other_symbol FROM name_links ORDER BY kind") == [
        ("env_var", "PORT", "send", "two", "stage 0"),
        ("rpc", "shop.Cart/Get", "send", "two", "Cart.Get"),
        ("topic", "paid", "send", "two", "take"),
    ]


def test_dagster_links_again_once_after_a_batch(shop):
    for repo in ("api", "web"):
        shop.run("source", "add", shop.folder / repo)
    shop.index(server("GET /v2/orders"), repo="api")
    lake, instance, cursor = Lake.open(shop.lake), dg.DagsterInstance.ephemeral(), None
    loaded = definitions(lake)

    def requested():
        nonlocal cursor
        result = dg.evaluate_automation_conditions(
            loaded, instance, dg.AssetSelection.assets("projects"), cursor=cursor
        )
        cursor = result.cursor
        return result.total_requested

    assert requested() == 0
    for repo in ("api", "web"):
        built = dg.AssetMaterialization("finalization", partition=partition_key(repo, today(lake)))
        instance.report_runless_asset_event(built)
    assert [requested(), requested()] == [1, 0]
    assert dg.materialize([loaded.resolve_assets_def("projects")]).success
    assert shop.sql("SELECT route_url FROM api_links") == [("/v2/orders",)]


def test_a_project_whose_tables_cannot_be_stored_is_not_recorded(shop, monkeypatch):
    def fill_disk(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    recorded = (shop.lake / "codelake.toml").read_text()
    monkeypatch.setattr("pipeline.lake.layers.put_tables", fill_disk)
    assert shop.attempt("link", "other", "web", "api").code == 3
    assert (shop.lake / "codelake.toml").read_text() == recorded
