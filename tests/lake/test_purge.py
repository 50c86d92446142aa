import sys
from datetime import date

import pytest

from pipeline.backfill import Backfill
from pipeline.lake.config import read_config
from pipeline.lake.folder import FolderStore
from pipeline.lake.lake import Lake

LIBRARY = {"pyproject.toml": '[project]\nname = "corp"\n', "corp/__init__.py": "def unique_name(): ...\n"}
REPOS = "SELECT DISTINCT repo FROM (FROM nodes UNION ALL BY NAME FROM nodes_history UNION ALL BY NAME FROM timings)"


@pytest.fixture
def two(space):
    space.commit(LIBRARY, repo="gone")
    space.run("source", "add", space.folder / "gone")
    space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-01")
    space.index(repo="gone")
    space.index({"a.py": "import corp\ncorp.unique_name()\n"})
    return space


def traces(space):
    files = [file.relative_to(space.lake) for file in space.lake.rglob("*") if file.is_file()]
    kept = [file for file in files if file.parts[0] not in ("cache", "locks")]
    return [file for file in kept if "gone" in str(file) or b"=gone" in (space.lake / file).read_bytes()]


def test_a_purge_says_what_goes_and_leaves_the_others_sound(two):
    two.run("link", "all", "gone", "shop")
    two.run("report")
    said = two.run("source", "remove", "gone", "--purge", "--dry-run").err
    assert "2 days (2024-01-01 to" in said and "1 commits" in said and "projects all" in said
    assert len(two.sql(REPOS)) == 2 and two.sql("SELECT callee_repo FROM calls") == [("gone",)]
    two.run("source", "remove", "gone", "--purge")
    assert two.sql(REPOS) == two.sql("SELECT repo FROM projects") == [("shop",)] and traces(two) == []
    assert two.sql("SELECT callee_kind FROM calls") == [("external",)] and two.rows("source", "list") == []
    assert "sound" in two.run("verify").err
    assert two.attempt("source", "remove", "gone", "--purge").code == 2


def test_a_terminal_is_asked_and_a_killed_purge_can_be_finished(two, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys.stdin, "isatty", lambda: True)
        patch.setattr("pipeline.cli.commands.source.confirm", lambda *_, **__: False)
        assert two.attempt("source", "remove", "gone", "--purge").code == 2 and len(two.sql(REPOS)) == 2
    delete = FolderStore.delete
    with monkeypatch.context() as patch:
        patch.setattr(FolderStore, "delete", lambda store, key: 1 / 0 if "past/nodes" in key else delete(store, key))
        assert two.attempt("source", "remove", "gone", "--purge").code == 1
    assert two.sql("SELECT DISTINCT repo FROM snapshots") == [("shop",)] and traces(two)
    two.run("source", "remove", "gone", "--purge")
    assert traces(two) == []


def test_a_backfill_that_is_under_way_does_not_undo_a_purge(two):
    def purge_after_the_first(row):
        if row.outcome != "failed":
            two.run("source", "remove", "gone", "--purge")

    lake = Lake.open(two.lake)
    backfill = Backfill(lake, "gone", read_config(lake).sources["gone"], progress=purge_after_the_first)
    notes = [row.note for row in backfill.run([date(2024, 1, 2), date(2024, 1, 3)])]
    assert notes == ["gone was removed from the sources during this backfill"] * 2 and traces(two) == []


def test_a_damaged_head_fails_each_query_of_its_past_and_no_other(two):
    (two.lake / "refs/gone/history.json").write_text("junk")
    for query in ("SELECT count(*) FROM nodes_history", "FROM nodes_history WHERE kind = 'class'", "FROM snapshots"):
        outcome = two.attempt("sql", query)
        assert (outcome.code, "history.json is damaged" in outcome.err) == (3, True), query
    assert two.sql("SELECT DISTINCT repo FROM nodes_history WHERE repo = 'shop'") == [("shop",)]
    two.index({"b.py": "x = 1\n"})
    two.run("source", "remove", "gone", "--purge")
    assert two.sql(REPOS) == [("shop",)]
