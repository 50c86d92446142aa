from datetime import UTC, datetime, timedelta

import duckdb
import pytest

from tests.lake.test_catalog import stock

YESTERDAY = datetime.now(UTC).date() - timedelta(1)
TEAM = "o'b\"; DROP VIEW nodes; -- $sources \\ é"
STATE = "SELECT repo, team, tags, last_success IS NOT NULL AS built, last_error_day::VARCHAR, is_failing FROM sources"


def state(space):
    return space.sql(STATE)


def saved_state(space):
    with stock(space.lake) as db:
        return db.sql(STATE).fetchall()


def test_the_view_follows_the_settings_successes_and_failures(space):
    space.commit({"a.py": "def f(): ...\n"})
    space.run("source", "add", space.repo, "--team", TEAM, "--tag", "b", "--tag", "a")
    assert state(space) == [("shop", TEAM, ["b", "a"], False, None, False)]
    away = space.repo.rename(space.folder / "away")
    space.attempt("backfill", "--from", YESTERDAY)
    away.rename(space.repo)
    assert saved_state(space) == [("shop", TEAM, ["b", "a"], False, str(YESTERDAY), True)]
    assert "does not exist" in space.rows("source", "list")[0]["last_error"]

    space.index()
    build = space.sql("SELECT build FROM refs WHERE kind = 'current'")
    space.run("source", "add", space.repo, "--team", "till")
    space.index()
    assert space.sql("SELECT build FROM refs WHERE kind = 'current'") == build
    assert state(space) == [("shop", "till", ["b", "a"], True, str(YESTERDAY), False)]
    assert [(row["team"], row["last_error"]) for row in space.rows("source", "list")] == [("till", None)]
    (space.lake / "outcomes/shop/failure.json").write_text("{")
    assert state(space) == [("shop", "till", ["b", "a"], True, None, False)]
    space.run("source", "remove", "shop")
    assert saved_state(space) == []


def test_invalid_settings_break_no_other_view(space):
    space.index({"a.py": "def f(): ...\n"})
    (space.lake / "codelake.toml").write_text("[sources")
    with duckdb.connect() as db:
        db.execute(space.run("catalog").out)
        assert db.sql("SELECT DISTINCT path FROM definitions").fetchall() == [("a.py",)]
        with pytest.raises(duckdb.Error, match=r"codelake\.toml cannot be read"):
            db.sql("FROM sources").fetchall()
