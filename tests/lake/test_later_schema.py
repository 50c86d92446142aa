"""Builds and layers that were written before a table or a column existed."""

import contextlib
import dataclasses
import json

import duckdb
import pytest

import codelake
from pipeline.lake.schema import TABLES
from pipeline.lake.table import Column, Table
from tests.compatibility.make_lake import LAKES
from tests.compatibility.surface import open_copy

NOTE = Column("note", "VARCHAR[]", "A column of a later release.", nullable=True)


@pytest.fixture(params=["today's", "0.1.0"])
def old(request, space, monkeypatch):
    """A lake, and then a release with a new table in builds and in two layers, and a new column in two views."""
    if request.param == "today's":
        space.commit({"a.py": "def f(): ...\n"}, repo="api")
        space.commit({"a.py": "def f(): g()\ndef g(): ...\n"}, "2024-01-02T12:00:00+00:00", "api")
        space.run("source", "add", space.folder / "api")
        space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-02")
        space.index(repo="api")
        space.run("report")
    else:
        space = open_copy(LAKES / request.param, space.folder)
    for name, scope in {"later": "build", "later_authors": "authorship", "later_analysis": "analysis"}.items():
        assert any(table.scope == scope for table in TABLES.values())
        monkeypatch.setitem(TABLES, name, Table(name, "A table of a later release.", (NOTE,), scope=scope))
    for name in [table.name for table in TABLES.values() if table.view in ("nodes", "edge_events")]:
        monkeypatch.setitem(TABLES, name, dataclasses.replace(TABLES[name], columns=(*TABLES[name].columns, NOTE)))
    return space


def test_what_they_lack_reads_as_empty_or_null(old):
    assert ("later",) in old.sql("SHOW TABLES")
    assert [old.sql(f"FROM {name}") for name in ("later", "later_authors", "later_analysis")] == [[], [], []]
    for view in ("nodes", "nodes_at('2100-01-01')"):
        assert old.sql(f"SELECT DISTINCT note FROM {view}") == [(None,)]
    assert old.sql("SELECT count(*) > 0 FROM edge_events") == [(True,)]
    with codelake.connect(old.lake) as graph:
        assert graph.scan("later").collect().is_empty()
        assert graph.scan("nodes").collect()["note"].unique().to_list() == [None]
    assert "sound" in old.run("verify").err
    old.run("gc")
    with contextlib.chdir(old.lake), duckdb.connect() as db:
        db.execute((old.lake / "catalog.sql").read_text())
        assert db.sql("SELECT count(note), count(*) > 0, (SELECT count(*) FROM later) FROM nodes").fetchall() == [
            (0, True, 0)
        ]


def test_they_are_still_compared_and_reported_on(old):
    first = min(day for (day,) in old.sql("SELECT day FROM refs WHERE repo = 'api'"))
    assert old.rows("diff", first, "--repo", "api")
    assert "api" in old.run("report", "--repo", "api").out


@pytest.mark.parametrize("table", ["sites", "author_edges"])
def test_a_lost_table_is_not_taken_for_one_that_they_predate(old, table):
    for file in (old.lake / "tables" / table).rglob("*.parquet"):
        file.unlink()
    assert old.attempt("sql", "FROM sites, edges").code == 3
    assert old.attempt("verify").code == 3


def test_a_builds_manifest_lists_its_tables_and_columns(space):
    space.index({"a.py": "x = 1\n"})
    (record,) = (json.loads(file.read_text()) for file in (space.lake / "builds/shop").iterdir())
    stored = {file.parts[-4]: file for file in (space.lake / "tables").rglob("*.parquet")}
    found = {name: duckdb.read_parquet(str(file), hive_partitioning=False).columns for name, file in stored.items()}
    assert record["columns"] == found
