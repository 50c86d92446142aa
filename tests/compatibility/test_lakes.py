"""The lake of every release opens whole, and takes new builds."""

import contextlib
import gzip
import re

import duckdb
import pytest

import codelake
from tests.compatibility.make_lake import API, API_EDIT, FIRST_DAY, HOST, LAKES
from tests.compatibility.surface import open_copy

CALLS = "SELECT caller, callee FROM calls WHERE repo = 'api' AND callee IN ('total', 'tax', 'round_up') ORDER BY ALL"


@pytest.fixture(params=sorted(LAKES.iterdir()), ids=lambda lake: lake.name)
def released(request, tmp_path):
    return open_copy(request.param, tmp_path)


@contextlib.contextmanager
def stock_duckdb(lake):
    with contextlib.chdir(lake), duckdb.connect() as db:
        db.execute((lake / "catalog.sql").read_text())
        yield db


def rows(db, view, columns="*"):
    return db.sql(f"SELECT {columns} FROM {view} ORDER BY ALL").fetchall()


def views(db):
    return [name for (name,) in db.sql("SELECT view_name FROM duckdb_views() WHERE NOT internal").fetchall()]


def test_codelake_reads_every_row_that_the_lakes_own_catalog_shows(released):
    stored = {folder.name for folder in (released.lake / "tables").iterdir()}
    with stock_duckdb(released.lake) as then, codelake.connect(released.lake) as graph:
        now = graph.duckdb()
        for view in views(then):
            columns = ", ".join(f'"{name}"' for name in then.table(view).columns)
            written, read = rows(then, view), rows(now, view, columns)
            assert view not in stored or read == written, view  # a later release may compute the other views better
        for view in set(views(now)) - set(views(then)):
            rows(now, view)
    filled = ("edges", "unresolved", "edge_events", "api_links", "flows", "document_chunks", "entity_relations")
    assert [view for view in filled if not released.sql(f"FROM {view}")] == []


def test_it_is_sound_and_answers_for_each_day(released):
    assert "sound: 3 builds" in released.run("verify").err
    assert released.sql(CALLS) == [("list_orders", "total"), ("total", "tax")]
    assert released.sql(CALLS, "--at", FIRST_DAY) == [("list_orders", "total")]
    assert {row["repo"] for row in released.rows("callers", "total")} == {"api", "web"}
    changes = released.rows("diff", FIRST_DAY, "--repo", "api")
    assert {(row["change"], row["name"]) for row in changes if row["what"] == "symbol"} >= {("added", "orders.tax")}


def test_it_answers_search_and_context(released):
    for command in ("search", "context"):
        for text in ("list the orders", '"list orders"'):
            assert released.rows(command, text)[0]["symbol"] == "list_orders"


def test_it_takes_a_new_build_and_keeps_its_history(released):
    edit = {
        path: text.replace("return 1", "return round_up()") + "def round_up(): ...\n" for path, text in API_EDIT.items()
    }
    released.commit(API | edit, repo="api")
    released.run("index", released.folder / "api", "--url", f"{HOST}/api")
    released.run("link", "shop")
    released.run("gc")
    assert "sound: 4 builds" in released.run("verify").err
    assert released.sql(CALLS, "--at", FIRST_DAY) == [("list_orders", "total")]
    with stock_duckdb(released.lake) as db:
        assert db.sql(CALLS).fetchall() == [("list_orders", "total"), ("tax", "round_up"), ("total", "tax")]
        counts = {view: len(rows(db, view)) for view in views(db)}
    assert (counts["snapshots"], counts["api_links"]) == (4, 1)


def test_it_holds_no_path_of_the_machine_that_wrote_it(released):
    texts = [file.read_text() for pattern in ("*.json", "*.toml", "*.sql") for file in released.lake.rglob(pattern)]
    texts += [gzip.decompress(file.read_bytes()).decode() for file in released.lake.rglob("*.gz")]
    texts += [str(duckdb.read_parquet(str(file)).fetchall()) for file in released.lake.rglob("*.parquet")]
    assert re.findall(r"/(?:tmp|home|root|Users|var)/\S*", "\n".join(texts)) == []
