import contextlib
import shutil
from datetime import date
from pathlib import Path

import duckdb
import pytest

EXAMPLES = Path(__file__).parents[2] / "sql/examples"
CALLS = "SELECT day, event, target FROM edge_events WHERE edge_type = 'calls' ORDER BY day, step, event"
WHOLE = [
    ("2024-01-03", "added", "lib.b"),
    ("2024-01-03", "removed", "lib.a"),
    ("2024-01-09", "added", "lib.c"),
    ("2024-01-09", "removed", "lib.b"),
    ("2024-01-10", "added", "lib.a"),
    ("2024-01-10", "removed", "lib.c"),
]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (0, 3, 2, 1, 2)])
def test_events_are_the_same_in_any_order_of_backfill(space, story, order):
    story.backfill(*(list(story.commits)[at] for at in order), "2024-01-05")
    assert space.sql(CALLS) == WHOLE
    assert set(space.sql("SELECT day, commit FROM edge_events")) == set(list(story.commits.items())[1:])


def test_a_days_steps_outlast_a_backfill_and_gc(space, story):
    for callee in "bcbcc":
        space.index(story.calling(callee), "--skip-blame")
    (space.lake / "codelake.toml").write_text("[retention]\ngrace_minutes = 0\n")
    space.index(story.calling("a"), "--skip-blame")
    space.run("gc")
    story.backfill("2024-01-09")
    added = "SELECT target FROM edge_events WHERE edge_type = 'calls' AND event = 'added' ORDER BY day, step"
    assert [target[-1] for (target,) in space.sql(added)] == list("bcbca")
    space.run("verify")


def test_building_a_day_under_another_profile_is_marked_and_adds_no_step(space, story):
    story.backfill("2024-01-09")
    space.index({}, "--skip-blame")
    space.index({}, "--skip-blame", "--edge-types", "calls")
    assert space.sql("SELECT DISTINCT step, profile_changed FROM edge_events") == [(1, True)]


def test_a_damaged_past_does_not_stop_a_new_build(space, story):
    story.backfill("2024-01-03")
    next(space.lake.glob("past/edges/*/*.parquet")).write_bytes(b"no")
    assert "have a gap" in space.index({}, "--skip-blame").err
    assert space.edges("calls") == {("app.py::run", "lib.py::a")}


def test_publishing_compares_only_the_neighbouring_days(space, story):
    story.backfill()
    shutil.rmtree(space.lake / "cache")
    story.space.commit(story.calling("d"), "2024-01-11T12:00:00+00:00")
    story.backfill("2024-01-11")
    [(neighbour,)] = space.sql("SELECT build FROM snapshots WHERE day = '2024-01-10'")
    assert [folder.name for folder in space.lake.glob("cache/restored/*/*")] == [f"build={neighbour}"]


def test_a_moved_lake_answers_for_any_day_in_stock_duckdb(space, story):
    story.backfill()
    moved = space.lake.rename(space.folder / "moved lake")
    with contextlib.chdir(moved), duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.execute((moved / "catalog.sql").read_text())
        callee = "SELECT name FROM edges_at($1) JOIN nodes_at($1) ON node_hash = target_hash WHERE edge_type = 'calls'"
        days = {"2023-12-31": [], "2024-01-03": [("b",)], "2024-01-08": [("b",)], "2030-01-01": [("a",)]}
        assert {day: db.execute(callee, [day]).fetchall() for day in days} == days
        first = (EXAMPLES / "first_call.sql").read_text().replace("cart.checkout", "app.run")
        assert db.sql(first.replace("payments.charge", "lib.c")).fetchall() == [
            ("shop", date(2024, 1, 9), story.commits["2024-01-09"], "app.py", 4)
        ]
        [(edges,)] = db.sql("SELECT count(*) FROM edges_at('2024-01-10')").fetchall()
        assert db.sql((EXAMPLES / "edges_per_week.sql").read_text()).fetchall() == [
            ("shop", date(2024, 1, 1), edges, 1, 1),
            ("shop", date(2024, 1, 8), edges, 2, 2),
        ]
