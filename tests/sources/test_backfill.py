from datetime import UTC, date, datetime, timedelta

import pytest

from pipeline.backfill import Backfill
from pipeline.build import fingerprint, release
from pipeline.lake.config import Source
from pipeline.lake.lake import Lake
from pipeline.lake.refs import read_ref

CART = {"cart.py": "def total():\n    return 1\n"}
DESK = {"desk.py": "from cart import total\n\ndef book():\n    total()\n"}


def current(space):
    return read_ref(Lake.open(space.lake), "shop")


def test_each_day_gets_its_last_commit_and_only_the_latest_moves_current(space):
    first = space.commit(CART, "2024-01-02T23:59:59+00:00")
    space.commit({"early.py": "x = 1\n"}, "2024-01-04T00:00:00+00:00")
    last = space.commit(DESK, "2024-01-04T12:00:00+00:00")
    space.run("source", "add", space.repo)
    space.write({"uncommitted.py": "y = 1\n"})
    rows = space.rows("backfill", "--from", "2024-01-01", "--to", "2024-01-05")
    assert [(row["outcome"], row["commit"]) for row in rows] == [
        ("skipped", None),
        ("built", first),
        ("reused", first),
        ("built", last),
        ("reused", last),
    ]
    assert rows[0]["note"] == "shop has no commit by the end of 2024-01-01"
    assert not (space.lake / "tables").exists() and not (space.lake / "work").exists()
    assert space.sql("SELECT path FROM files", "--at", "2024-01-03") == [("cart.py",)]
    assert current(space) is None

    yesterday = datetime.now(UTC).date() - timedelta(1)
    space.run("backfill", "--from", yesterday - timedelta(1))
    latest = current(space)
    assert (latest.day, latest.commit) == (str(yesterday), last)
    space.run("backfill", "--from", "2024-01-02", "--to", "2024-01-02")
    assert current(space) == latest


def test_a_day_ends_in_the_configured_zone_and_follows_first_parents(space):
    first = space.commit(CART, "2024-01-01T10:00:00+00:00")
    space.git("switch", "-qc", "side")
    space.commit(DESK, "2024-01-01T11:00:00+00:00")
    space.git("switch", "-q", "main")
    space.git("-c", "user.name=dev", "-c", "user.email=dev@example.test", "merge", "--no-ff", "--no-commit", "side")
    merge = space.commit({}, "2024-01-01T16:00:00+00:00")
    space.run("source", "add", space.repo)
    with (space.lake / "codelake.toml").open("a") as file:
        file.write('[schedule]\ntimezone = "Asia/Tokyo"\n')
    rows = space.rows("backfill", "--from", "2024-01-01", "--to", "2024-01-02")
    assert [row["commit"] for row in rows] == [first, merge]


def test_a_source_that_fails_stops_no_other(space):
    space.commit(CART)
    space.run("source", "add", space.repo)
    space.run("source", "add", space.write(CART, "gone"))
    (space.folder / "gone").rename(space.folder / "moved")
    outcome = space.attempt("backfill", "--from", "2024-01-01", "--to", "2024-01-01")
    assert outcome.code == 3 and "gone failed for 2024-01-01" in outcome.err.splitlines()[-1]
    assert "shop 2024-01-01 built" in outcome.err
    assert [row["repo"] for row in space.rows("backfill", "shop", "--from=2024-01-01", "--to=2024-01-01")] == ["shop"]


def test_the_end_of_a_shallow_clone_is_not_taken_for_the_first_commit(space):
    space.commit(CART)
    space.commit(DESK, "2024-01-04T12:00:00+00:00")
    space.git("clone", "-q", "--depth=1", space.repo.as_uri(), str(space.folder / "cut"))
    space.run("source", "add", space.folder / "cut")
    outcome = space.attempt("backfill", "--from", "2024-01-02", "--to", "2024-01-02")
    assert outcome.code == 3 and "--unshallow" in outcome.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--to 2024-01-01", "name the first day"),
        ("--from monday", "is not a date"),
        ("--from 2024-02-01 --to 2024-01-01", "is after"),
        ("--from 2024-01-01 --to 9999-12-31", "in the future"),
        ("--from 0001-01-01", "at most 20,000 days"),
        ("--from 2024-01-01 desk", "no source desk"),
    ],
)
def test_a_mistake_is_named(space, words, cause):
    space.run("source", "add", space.write(CART))
    outcome = space.attempt("backfill", *words.split())
    assert outcome.code == 2 and cause in outcome.err


@pytest.mark.parametrize("default", ["main", "develop"])
@pytest.mark.parametrize("switch", [("-c", "wip"), ("--detach",)])
def test_a_day_follows_the_default_branch_whatever_is_checked_out(space, default, switch):
    commit = space.commit({"api/cart.py": "x = 1\n"})
    space.git("branch", "-m", default)
    space.run("source", "add", space.repo, "--subfolder", "api")
    space.git("switch", "-q", *switch)
    space.git("rm", "-qr", "api")
    space.commit(DESK)
    (row,) = space.rows("backfill", "--from", "2024-01-01", "--to", "2024-01-01")
    assert row["commit"] == commit and f"built from {default}" in row["note"]
    assert space.sql("SELECT path FROM files", "--at", "HEAD") == [("cart.py",)]
    assert f"built from {default}" in space.run("source", "add", space.repo, "--subfolder", "api").err


def test_a_default_branch_that_is_not_checked_out_follows_what_was_fetched(space):
    space.commit(CART, repo="server")
    space.git("clone", "-q", ".", str(space.repo), repo="server")
    space.run("source", "add", space.repo)
    commit = space.commit(DESK, repo="server")
    space.git("fetch", "-q")
    space.git("switch", "-q", "--detach", "origin/main")
    assert space.rows("backfill", "--from", "2024-01-01", "--to", "2024-01-01")[0]["commit"] == commit


def test_a_source_is_still_indexed_from_its_working_tree(space):
    space.commit(CART)
    space.run("source", "add", space.repo)
    space.run("backfill", "--from", datetime.now(UTC).date() - timedelta(1))
    space.git("switch", "-qc", "wip")
    space.index(DESK)
    assert space.sql("SELECT path FROM files ORDER BY 1") == [("cart.py",), ("desk.py",)]


@pytest.mark.parametrize(("every", "days"), [("week", ["01-28", "02-04", "02-06"]), ("MONTH", ["01-31", "02-06"])])
def test_only_the_ends_of_weeks_or_months_are_built(space, every, days):
    space.commit(CART)
    space.run("source", "add", space.repo)
    outcome = space.run("backfill", "--from", "2024-01-24", "--to", "2024-02-06", "--every", every, "--workers", 1)
    assert space.sql("SELECT strftime(day, '%m-%d') FROM snapshots ORDER BY day") == [(day,) for day in days]
    assert f"2024-02-06 reused ({len(days)}/{len(days)}, ETA 0:00:00)" in outcome.err


def test_the_days_of_another_release_are_shown_and_built_again(space, monkeypatch):
    def backfill(*flags):
        return [(row["day"][-1], row["outcome"]) for row in space.rows("backfill", *flags)]

    space.commit(CART)
    space.run("source", "add", space.repo)
    with monkeypatch.context() as patch:
        for module in (fingerprint, release):
            patch.setattr(module, "pipeline_version", lambda: "earlier")
        for day in ("2024-01-01", "2024-01-03"):
            backfill("--from", day, "--to", day)
    backfill("--from", "2024-01-05", "--to", "2024-01-05")
    releases = "SELECT count(DISTINCT release), count(*) FROM snapshots"
    assert space.sql(releases) == [(2, 3)]
    assert backfill("--outdated", "--from", "2024-01-02") == [("3", "reused")]
    space.commit(CART, repo="other")
    space.run("source", "add", space.folder / "other")
    space.run("source", "remove", "shop")
    assert "built 1 of the days of shop: it is not a source" in space.run("backfill", "--outdated").err
    space.run("source", "add", space.repo)
    assert backfill("--outdated") == [("1", "reused")]
    assert backfill("--outdated") == [] and space.sql(releases) == [(1, 3)]


def test_an_interrupted_backfill_keeps_its_finished_days(space):
    def stop(row):
        if row.day.day == 2:
            raise KeyboardInterrupt

    space.commit(CART)
    lake = Lake.open(space.lake, create=True)
    with pytest.raises(KeyboardInterrupt):
        list(Backfill(lake, "shop", Source(str(space.repo)), progress=stop).run([date(2024, 1, n) for n in (1, 2, 3)]))
    assert space.sql("SELECT max(day)::VARCHAR FROM snapshots") == [("2024-01-02",)]


def test_hotspots_count_the_days_on_which_a_body_changed(space):
    for day in (1, 2, 3):
        code = "\n" * day + f"def rate():\n    return {day}\ndef steady():\n    return 0\n"
        space.commit({"main.py": code}, f"2024-03-0{day}T12:00:00+00:00")
    space.run("source", "add", space.repo, "--skip-blame")
    space.run("backfill", "--from", "2024-03-01", "--to", "2024-03-02")
    space.index()
    assert space.sql("SELECT symbol, changed_days FROM hotspots ORDER BY 1") == [("rate", 2), ("steady", 0)]
