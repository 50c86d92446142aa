"""A lake in a bucket, through the commands, the Python API, the explorer and MCP."""

import sys
from collections import Counter
from datetime import UTC, datetime

import pytest
from starlette.testclient import TestClient

import codelake
from pipeline.errors import InputError
from pipeline.lake import frames
from pipeline.lake.bucket import client, leases
from pipeline.lake.bucket.store import bucket_store
from pipeline.lake.lake import Lake
from pipeline.query.reader import Reader
from pipeline.stages import finalization
from pipeline.web.access import Access
from pipeline.web.app import build_app
from tests.buckets import KEY, SECRET, refusal
from tests.mcp.agent import connected, process
from tests.workspace import DIGEST, Workspace

FEE = {"fees/__init__.py": "def fee():\n    return 1\n"}
SHOP = {"shop.py": "from fees import fee\n\ndef pay():\n    return fee()\n"}


@pytest.fixture
def on_a_new_machine(space, monkeypatch):
    """Call it to forget all that is not in the bucket."""
    count = Counter()

    def move():
        count["machines"] += 1
        monkeypatch.setenv("CODELAKE_LOCAL_FOLDER", str(space.folder / f"machine{count['machines']}"))

    return move


def days(space, count, start=1):
    for day in range(start, start + count):
        space.commit(
            {"shop.py": f"def pay():\n    return book{day}()\n\ndef book{day}(): ...\n"}, f"2024-01-{day:02}T12:00Z"
        )
    space.run("source", "add", space.repo)
    space.run("backfill", "--from", f"2024-01-{start:02}", "--to", f"2024-01-{start + count - 1:02}")
    space.index()


def copy(source, target):
    folders = [name for name in source.names("") if name not in ("cache", "work", "locks", "trusted")]
    for key in (key for name in folders for key in [key for key, _ in source.entries(name)] or [name]):
        target.put(key, source.get(key))


def test_a_bucket_answers_as_a_folder_does(space, s3, on_a_new_machine):
    local = Workspace(space.folder)
    space.commit(FEE, repo="fees")
    space.commit(SHOP)
    space.commit({"more.py": "from shop import pay\n\ndef buy():\n    pay()\n"}, "2024-01-02T12:00Z")
    for each in (local, space):
        for repo in ("shop", "fees"):
            each.run("source", "add", space.folder / repo)
            on_a_new_machine()
            each.index(repo=repo)
        each.run("backfill", "--from", "2024-01-01", "--to", "2024-01-02")
        each.run("link", "all", "shop", "fees")
        each.run("report", "--repo", "shop")
        each.run("gc")
    questions = [
        ("status",),
        ("callers", "fee"),
        ("callers", "fee", "--at", "2024-01-01"),
        ("search", "buy"),
        ("diff", "2024-01-01", "2024-01-02", "--repo", "shop"),
        ("cypher", "MATCH (a)-[:calls]->(b) RETURN a.name, b.name ORDER BY a.name, b.name"),
        ("sql", DIGEST),
        ("sql", "SELECT repo, symbol, valid_from, valid_to FROM nodes_history ORDER BY ALL"),
        ("sql", "SELECT repo, kind, day, build FROM refs ORDER BY ALL"),
        ("sql", "SELECT DISTINCT repo, stage FROM timings ORDER BY ALL"),
        ("sql", "FROM god_nodes ORDER BY ALL"),
    ]
    for words in questions:
        on_a_new_machine()
        assert space.rows(*words) == local.rows(*words) != [], words
    assert "sound" in space.run("verify").err
    store = Lake.open(space.lake).store
    assert not {"cache", "work", "trusted"}.intersection(store.names(""))
    assert not [
        key for key, _ in store.entries("") if KEY.encode() in (text := store.get(key)) or SECRET.encode() in text
    ]

    space.run("source", "remove", "fees", "--purge", "--yes")
    assert not [key for key, _ in store.entries("") if "fees" in key and not key.startswith("locks/")]


def test_the_api_the_explorer_and_mcp_read_a_bucket(space, s3):
    space.index(FEE | SHOP)
    with codelake.connect(space.lake) as graph:
        assert graph.sql("SELECT symbol FROM callers('fee')")["symbol"].to_list() == ["pay"]
        assert graph.scan("nodes").collect().equals(graph.frame("nodes"))
        assert graph.scan("nodes").filter(name="pay").select("path").collect().rows() == [("shop.py",)]
    explorer = TestClient(build_app(space.lake, Access()), base_url="http://localhost:8765")
    assert "pay" in explorer.get("/api/search", params={"q": "pay"}).text
    with connected(process("--lake", space.lake, "--folder", str(space.repo))) as agent:
        assert "pay" in agent.ask("sql", query="SELECT symbol FROM callers('fee')")
        assert "shop" not in agent.ask("sql", query="SELECT repo FROM sources")
        space.run("source", "add", space.repo)
        assert "shop" in agent.ask("sql", query="SELECT repo FROM sources")
        space.write({"new.py": "def refund(): ...\n"})
        with s3.recording() as sent:
            assert "stale" in agent.ask("search", text="pay")
        assert {each.method for each in sent} <= {"GET", "LIST", "HEAD"}
        space.index()
        assert "refund" in agent.ask("search", text="refund")


def sent_by(space, s3, *words):
    bucket_store.cache_clear()  # as a new process
    with s3.recording() as sent:
        space.run(*words)
    return sent


def test_a_query_sends_no_more_requests_to_an_older_lake(space, s3, on_a_new_machine):
    def requests(*words):
        on_a_new_machine()
        return len(sent_by(space, s3, *words))

    days(space, 2)
    young = requests("status"), requests("callers", "pay")
    days(space, 6, start=3)
    assert (requests("status"), requests("callers", "pay")) == young and max(young) < 20


def test_a_run_opens_no_table_of_another_repository(space, s3, on_a_new_machine):
    def about_others():
        sent = sent_by(space, s3, "index", space.write({"a.py": f"def pay{len(s3.sent)}(): ...\n"}))
        return sorted(each.key.removeprefix("team/lake/") for each in sent if "other" in each.key)

    space.index(FEE, repo="other")
    space.index(FEE, repo="other2")
    on_a_new_machine()
    files = [f"refs/{repo}/{name}.json" for repo in ("other", "other2") for name in ("current", "history", "names")]
    assert about_others() == files
    assert about_others() == []


def test_a_query_reads_only_the_row_groups_that_it_needs(space, s3, monkeypatch):
    monkeypatch.setattr(frames, "_ROW_GROUP_ROWS", 1000)
    space.index({f"m{file}.py": "".join(f"def f{file}_{at}(): ...\n" for at in range(1000)) for file in range(10)})
    ((_, size),) = (each for each in Lake.open(space.lake).store.entries("tables/nodes") if "parquet" in each.key)

    def bytes_read(query):
        return sum(each.size for each in sent_by(space, s3, "sql", query) if "tables/nodes/" in each.key)

    assert bytes_read("SELECT max(n::VARCHAR) FROM nodes n") > size * 0.9
    assert bytes_read("FROM nodes WHERE node_id = 5500") < size * 0.4
    with codelake.connect(space.lake) as graph, s3.recording() as sent:
        assert graph.scan("nodes").filter(node_id=5500).collect().height == 1
    assert sum(each.size for each in sent if "tables/nodes/" in each.key) < size * 0.4


def test_a_writer_that_lost_its_lease_does_not_publish(space, s3, monkeypatch, on_a_new_machine):
    publish = finalization.publish

    def paused(*arguments):
        monkeypatch.setattr(finalization, "publish", publish)
        on_a_new_machine()
        space.index({"shop.py": "def newer(): ...\n"})
        return publish(*arguments)

    monkeypatch.setattr(leases._Lease, "keep_renewing", lambda *_: None)
    monkeypatch.setattr(leases, "SECONDS", 0.5)
    monkeypatch.setattr(finalization, "publish", paused)
    outcome = space.attempt("index", space.write({"shop.py": "def older(): ...\n"}))
    assert outcome.code == 3 and "another writer took over the lock repo-shop" in outcome.err
    assert space.sql("SELECT name FROM nodes_history WHERE kind = 'function'") == [("newer",)]
    assert space.attempt("verify").code == 0


def test_a_failed_request_is_not_taken_for_damage(space, s3, monkeypatch):
    monkeypatch.setitem(client.RETRIES, "max_retries", 0)
    days(space, 1)
    s3.interfere = lambda request, _: (
        refusal(503, "SlowDown") if request.method == "GET" and "/tables/" in request.path else None
    )
    for words in (["verify"], ["callers", "pay"], ["index", space.write(FEE)]):
        bucket_store.cache_clear()
        outcome = space.attempt(*words)
        assert outcome.code == 3 and outcome.err.splitlines()[-1].startswith(f"codelake: cannot read {space.lake}")


def test_settings_that_could_not_be_fetched_are_not_called_invalid(space, s3, monkeypatch):
    monkeypatch.setitem(client.RETRIES, "max_retries", 0)
    space.run("source", "add", space.write(FEE))
    for failing, words in (("codelake.toml", ["sql", "FROM sources"]), ("outcomes", ["alert", "--dry-run"])):
        s3.interfere = lambda request, _, failing=failing: refusal(503, "SlowDown") if failing in request.url else None
        outcome = space.attempt(*words)
        assert outcome.code == 3 and "503 SlowDown" in outcome.err and outcome.out == ""


def test_a_relative_source_is_refused(space, s3):
    Lake.open(space.lake, create=True).store.put("codelake.toml", b'[sources.app]\nlocation = ".."\n')
    today = datetime.now(UTC).date()
    outcome = space.attempt("backfill", "--from", today, "--to", today)
    assert outcome.code == 3 and "is relative" in outcome.out


def test_a_server_reads_a_table_again_after_it_was_mended(space, s3):
    space.index(SHOP)
    store, reader = Lake.open(space.lake).store, Reader(space.lake)
    whole = store.get(key := store.entries("tables/nodes")[0].key)
    store.put(key, whole[:100])
    with pytest.raises(InputError), reader.current() as connection:
        connection.query("FROM nodes")
    store.put(key, whole)
    with reader.current() as connection:
        assert connection.query("FROM nodes").rows


def test_a_lost_table_is_named_by_its_url(space, s3):
    space.index(SHOP)
    store = Lake.open(space.lake).store
    store.delete(key := store.entries("tables/nodes")[0].key)
    bucket_store.cache_clear()
    outcome = space.attempt("callers", "pay")
    assert outcome.code == 3 and f"{space.lake}/{key} is missing" in outcome.err


def test_a_reader_needs_no_right_to_write(space, s3):
    space.index(FEE | SHOP)
    space.repo.rename(space.folder / "elsewhere")
    bucket_store.cache_clear()
    s3.interfere = lambda request, _: None if request.method in ("GET", "HEAD") else refusal(403, "AccessDenied")
    assert [space.attempt(*words).code for words in (["report"], ["verify"])] == [0, 0]
    assert space.run("callers", "fee").err == ""  # a source on another machine is not reported as gone


def test_a_lake_moves_to_a_bucket_and_back(space, s3):
    there, back = Workspace(space.folder), Workspace(space.folder)
    back.lake = space.folder / "back"
    days(there, 2)
    rows = there.sql("FROM edges_history ORDER BY ALL")
    for source, target in ((there, space), (space, back)):
        copy(Lake.open(source.lake).store, Lake.open(target.lake, create=True).store)
        assert target.sql("FROM edges_history ORDER BY ALL") == rows != []
        assert "written for another place" in target.attempt("verify").out
        target.run("gc")
        target.run("verify")
    assert f"'{space.lake}/tables/nodes/".encode() in Lake.open(space.lake).store.get("catalog.sql")


def test_without_the_extra_one_line_names_the_install_command(space, s3, monkeypatch):
    monkeypatch.setitem(sys.modules, "obstore", None)
    outcome = space.attempt("status")
    assert outcome.code == 2 and "pip install 'codelake[cloud]'" in outcome.err
