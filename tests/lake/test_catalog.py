import contextlib
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

OLD_DUCKDB = Path(__file__).parents[2] / ".tools/duckdb-1.4"
EVERYTHING = """
import sys, duckdb
db = duckdb.connect(config={"autoinstall_known_extensions": False})
db.execute(open("catalog.sql").read())
views = [name for (name,) in db.sql("SELECT view_name FROM duckdb_views() WHERE NOT internal ORDER BY 1").fetchall()]
print(duckdb.__version__, *(sorted(map(repr, db.sql(f"FROM {name}").fetchall())) for name in views + sys.argv[1:]))
"""
CODE = '''
class HTTPResponseCache:
    """Keeps pages."""

def parse_cookie_header(): ...

def unrelated():
    """Mentions a cache of responses."""
'''


@contextlib.contextmanager
def stock(folder):
    with contextlib.chdir(folder), duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.execute((folder / "catalog.sql").read_text())
        yield db


def test_a_moved_lake_opens_in_stock_duckdb(space):
    space.index({"a.py": CODE}, "--repo", "007")
    with stock(space.lake.rename(space.folder / "moved")) as db:
        assert db.sql("SELECT repo, symbol FROM search('caching response') LIMIT 1").fetchall() == [
            ("007", "HTTPResponseCache")
        ]
        for (view,) in db.sql("SELECT view_name FROM duckdb_views() WHERE NOT internal").fetchall():
            db.sql(f"FROM {view}").fetchall()


def test_every_view_column_and_macro_has_a_comment(space):
    space.index({"a.py": CODE})
    with stock(space.lake) as db:
        for listing in ("duckdb_views()", "duckdb_columns()", "duckdb_functions()"):
            assert db.sql(f"FROM {listing} WHERE NOT internal AND comment IS NULL").fetchall() == []
            assert db.sql(f"FROM {listing} WHERE NOT internal").fetchall()


def test_any_run_repairs_the_catalog(space):
    space.index({"a.py": CODE})
    (space.lake / "catalog.sql").write_text("")
    space.index()
    with stock(space.lake) as db:
        assert db.sql("SELECT count(*) FROM nodes").fetchall() == space.sql("SELECT count(*) FROM nodes")


def test_the_printed_catalog_works_from_any_folder(space):
    space.lake = space.folder / "it's a [lake]"
    space.index({"a.py": CODE})
    with duckdb.connect() as db:
        db.execute(space.run("catalog").out)
        for view in ("nodes", "nodes_history", "snapshots", "timings"):
            assert db.sql(f"SELECT DISTINCT repo FROM {view}").fetchall() == [("shop",)]


def test_search_splits_names_and_weighs_them_most(space):
    space.index({"a.py": CODE})
    assert [row["symbol"] for row in space.rows("search", "response cache")] == ["HTTPResponseCache", "unrelated"]
    assert [row["symbol"] for row in space.rows("search", "cookieHeaders", "--limit", 1)] == ["parse_cookie_header"]
    assert space.rows("search", "'); DROP VIEW nodes; --") == []


def test_a_newer_format_is_refused_by_name(space):
    space.index({"a.py": CODE})
    (space.lake / "format").write_text("99\n")
    outcome = space.attempt("status")
    assert (outcome.code, "format 99" in outcome.err) == (3, True)


def test_history_can_be_restricted_to_one_repository(space):
    for repo, versions in (("shop", 2), ("till", 2), ("new", 1)):
        for number in range(versions):
            space.index({"a.py": f"def f{number}(): f{number}()"}, repo=repo)
    views = ("refs", "snapshots", "timings", "edge_events", "edges_at(current_date + 1)", "snapshot_log()")
    with stock(space.lake) as db:
        whole = {view: db.sql(f"FROM {view} ORDER BY ALL").fetchall() for view in views}
        assert all({"shop", "till"} <= {row[0] for row in rows} for rows in whole.values())
        for repo in ("shop", "new"):
            db.execute(f"SET VARIABLE history_repo = '{repo}'")
            for view, rows in whole.items():
                assert db.sql(f"FROM {view} ORDER BY ALL").fetchall() == [row for row in rows if row[0] == repo]
    assert space.sql("SELECT DISTINCT repo FROM edge_events", "--at", "till:current") == [("till",)]


def test_the_oldest_supported_duckdb_gives_the_same_rows(space):
    if not OLD_DUCKDB.is_dir() and not os.environ.get("CI"):
        pytest.skip("scripts/test installs DuckDB 1.4")
    space.commit({"a.py": "def f(): g()\ndef g(): ...\n"})
    space.run("source", "add", space.repo)
    space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-01")
    for text in (CODE, f"{CODE}unrelated()\n"):  # the second build is still whole
        space.index({"b.py": text})
    calls = ("search('cache')", "context('cache')", "callers('g')", "callees('f')", "impact('g')", "path('f', 'g')")
    calls += ("nodes_at('2024-01-01')", "edges_at('2024-01-01')", "snapshot_log()")
    old, new = (
        subprocess.check_output(
            [sys.executable, "-c", EVERYTHING, *calls], cwd=space.lake, env=os.environ | path
        ).split()
        for path in ({"PYTHONPATH": str(OLD_DUCKDB)}, {})
    )
    assert old[0].startswith(b"1.4.") and old[1:] == new[1:]
