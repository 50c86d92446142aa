"""Who is let in, the limits, and the routes on lakes with little in them. Nothing here listens beyond loopback."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from pipeline.lake.connection import Result
from pipeline.lake.lake import Lake
from pipeline.web.access import Access
from pipeline.web.app import build_app
from pipeline.web.highlight import highlight
from pipeline.web.layout import Arrow, Box, lay_out
from pipeline.web.routes import console

TOKEN = "0123456789abcdef"


def client(space, access=None, url="http://localhost:8765"):
    return TestClient(build_app(Lake.open(space.lake, create=True).root, access or Access()), base_url=url)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:9000", "Origin": "http://127.0.0.1:9000"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Host": "other.test:8765"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Host": "other.test@localhost"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(space, headers, status):
    answer = client(space).get("/api/lake", headers=headers)
    assert answer.status_code == status
    assert "default-src 'none'" in answer.headers["content-security-policy"]


def test_beyond_loopback_every_request_needs_the_token(space):
    visitor = client(space, Access("lake.test", TOKEN), "http://lake.test")  # in this process, without a socket
    for url in ("/", "/api/lake", "/static/main.js", "/openapi.json", "/?token=wrong", "/?token=é"):
        assert visitor.get(url).status_code == 401
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    assert visitor.get("/api/lake", headers=bearer).status_code == 200
    assert visitor.get("/api/lake", headers=bearer | {"Host": "other.test"}).status_code == 403
    assert str(visitor.get(f"/?token={TOKEN}").url) == "http://lake.test/"
    assert visitor.get("/api/lake").status_code == 200


def test_what_keeps_it_from_starting_is_told_in_a_line(space, monkeypatch):
    monkeypatch.delenv("CODELAKE_TOKEN", raising=False)
    # There is no lake yet, so even a broken check could not get as far as listening.
    assert "set CODELAKE_TOKEN or --token" in space.attempt("serve", "--host", "0.0.0.0").err
    assert "16 to 256" in space.attempt("serve", "--token", "short").err
    assert "no lake at" in space.attempt("serve").err
    Lake.open(space.lake, create=True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = space.attempt("serve", "--port", port)
    assert (outcome.code, outcome.err) == (3, f"codelake: port {port} is in use: name another with --port\n")


def test_an_empty_lake_answers_and_its_first_build_is_seen(space):
    visitor = client(space)
    assert visitor.get("/api/lake").json() == {"repositories": [], "projects": [], "has_documents": False}
    assert visitor.get("/api/search?q=a").json() == {
        "symbols": [],
        "passages": None,
        "entities": None,
        "files": [],
        "notes": [],
    }
    for url in ("repository?repo=shop", "flows?project=p", "history?repo=..", "entity?name=a", "passage?chunk_id=a"):
        assert visitor.get(f"/api/{url}").status_code == 400
    for url in (
        "trend",
        "hotspots?repo=shop",
        "package?ecosystem=npm&name=a",
        "file?repo=shop&path=a",
        "lake?at=2024-01-01",
    ):
        assert visitor.get(f"/api/{url}").status_code == 400
    assert {visitor.get(f"/api/{url}").status_code for url in ("days", "trends", "packages", "rules")} == {200}
    space.index({"a.py": "def apple(): ...\n"})
    assert visitor.get("/api/search?q=APP").json()["symbols"][0]["symbol"] == "apple"


def test_a_class_is_used_by_what_constructs_it_and_reading_writes_nothing(space):
    space.index({"a.py": "class Cart:\n    def __init__(self): ...\n\ndef make():\n    return Cart()\n"})
    before, visitor = {file: file.stat().st_mtime_ns for file in space.lake.rglob("*")}, client(space)
    cart = f"/api/symbol/{visitor.get('/api/symbol?name=Cart').json()['node_hash']}"
    assert [edge["symbol"] for edge in visitor.get(f"{cart}/edges").json()["edges"]] == ["make"]
    assert [box["name"] for box in visitor.get(f"{cart}/graph").json()["boxes"]] == ["Cart", "make"]
    for url in (f"{cart}/source", f"{cart}/impact", "/api/map/communities?repo=shop", "/api/history?repo=shop"):
        assert visitor.get(url).status_code == 200
    assert {file: file.stat().st_mtime_ns for file in space.lake.rglob("*")} == before


def test_the_console_reads_only_the_lake_and_refuses_large_requests(space):
    visitor, other = client(space), space.write({"other.txt": "not in the lake"}) / "other.txt"
    assert visitor.post("/api/query", json={"text": f"FROM read_text('{other}')"}).status_code == 400
    assert visitor.post("/api/query", json={"text": "x" * 20_001}).status_code == 400
    assert visitor.post("/api/query", json={"text": "x" * 200_000}).status_code == 413
    assert visitor.post("/api/query", content=iter([b"{}"])).status_code == 411
    answer = visitor.post("/api/query", json={"text": "FROM range(1500)"}).json()
    assert (len(answer["rows"]), answer["total"]) == (1_000, 1_500)


def test_a_third_query_at_once_is_turned_away(space, monkeypatch):
    running, may_end = threading.Barrier(3, timeout=60), threading.Event()

    def slow(*_):
        running.wait()
        may_end.wait(60)
        return Result([], [])

    monkeypatch.setattr(console, "run_guarded", slow)
    visitor = client(space)
    with ThreadPoolExecutor() as pool:
        first = [pool.submit(visitor.post, "/api/query", json={"text": "SELECT 1"}) for _ in range(2)]
        running.wait()
        third = visitor.post("/api/query", json={"text": "SELECT 1"})
        may_end.set()
    assert [answer.result().status_code for answer in first] + [third.status_code] == [200, 200, 429]


def test_the_cookbooks_cypher_runs(space):
    visitor = client(space)
    recipes = [each for each in visitor.get("/api/reference").json()["recipes"] if each["language"] == "cypher"]
    assert {visitor.post("/api/query", json=recipe).status_code for recipe in recipes} == {200}


def test_openapi_describes_every_route_and_no_page_needs_a_cdn(space):
    visitor = client(space)
    for path, methods in visitor.get("/openapi.json").json()["paths"].items():
        (route,) = methods.values()
        assert route["description"], path
        assert "$ref" in str(route["responses"]["200"]) or path == "/api/download", path
    assert [visitor.get(url).status_code for url in ("/docs", "/redoc")] == [404, 404]


def test_graphviz_leaves_names_alone_in_several_threads():
    names = ["<<b>x</b>>", "<b>x</b>", "a\\Nb\\", "&amp;", '"', "名前"]

    def drawn(_):
        boxes = [Box(id=name, name=name, kind="function") for name in names]
        return lay_out(boxes, [Arrow(source=names[0], target=name, label=name) for name in names])

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(drawn, range(12))
    assert [box.label for box in first.boxes] == [[name] for name in names]
    assert len({(box.x, box.y) for box in first.boxes}) == len(names)
    assert all(other == first for other in others)


@pytest.mark.parametrize("name", ["a.py", "a.rb", "a.go", "a.yaml", "a.unknown"])
def test_highlighting_keeps_every_line_as_it_is(name):
    lines = ["", "\tx = 1\r y", '"""open', "<b>", '"""', "", ""]
    for start in (0, 3):
        found = highlight(name, lines[:start], lines[start:])
        assert ["".join(text for _, text in line) for line in found] == lines[start:]
