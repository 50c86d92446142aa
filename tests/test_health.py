"""A source's recorded failure, and the rules for failed, stale and shrunk sources."""

from datetime import UTC, date, datetime, time, timedelta

import pytest

from pipeline.errors import InputError
from pipeline.health import Health
from pipeline.indexing import recording_failure_now
from pipeline.lake.config import Schedule, read_config
from pipeline.lake.folder import FolderStore
from pipeline.lake.lake import Lake
from pipeline.lake.outcomes import read_failures, record_failure
from pipeline.nights import last_tick

TODAY = datetime.now(UTC).date()
YESTERDAY = TODAY - timedelta(1)
NOON = datetime.combine(TODAY, time(12), UTC)
CODE = {"a.py": "".join(f"def f{number}(): f{number}()\n" for number in range(10))}


@pytest.fixture
def lake(space):
    space.commit(CODE)
    space.run("source", "add", space.repo)
    return Lake.open(space.lake)


def health(lake, now=NOON):
    return Health(lake, now)


def fail_backfill(space, day):
    away = space.repo.rename(space.folder / "away")
    assert space.attempt("backfill", "--from", day, "--to", day).code == 3
    away.rename(space.repo)


def test_a_failure_counts_until_its_day_is_built_and_goes_with_a_purge(space, lake):
    fail_backfill(space, YESTERDAY)
    cause = f"{space.repo} does not exist: name a repository's folder"
    assert health(lake).failed() == {"shop": f"{YESTERDAY} was not built: {cause}"}
    record_failure(lake, "shop", date(2024, 1, 1), "an old day does not replace it")
    assert read_failures(lake)["shop"].cause == cause
    space.index()
    assert health(lake).failed() == {} and read_failures(lake)["shop"].cause == cause

    fail_backfill(space, "2024-01-01")
    assert health(lake).failed() == {}
    fail_backfill(space, YESTERDAY)
    assert list(health(lake).failed()) == ["shop"]
    space.run("backfill", "--from", YESTERDAY)  # `current` stays at today
    assert health(lake).failed() == {}

    space.run("source", "remove", "shop", "--purge")
    record_failure(lake, "shop", TODAY, "a run that was under way")
    assert lake.store.entries("outcomes") == []


def test_index_records_the_failure_of_a_source_but_not_a_mistake_in_its_flags(space, lake):
    for flags in (["--edge-types", "nope"], ["--commit", "nope"], ["--files", "../x"], ["--branch", "nope"]):
        assert space.attempt("index", space.repo, *flags).code == 2
    assert read_failures(lake) == {}
    config = space.lake / "codelake.toml"
    config.write_text(config.read_text() + 'branch = "gone"\n')
    assert space.attempt("index", space.repo).code == 2
    assert "has no commit 'gone'" in health(lake).failed()["shop"]


def test_a_cause_is_one_short_line_without_credentials(lake):
    record_failure(lake, "shop", TODAY, InputError(f"https://me:hunter2@example.test/x \x1b\udc80{'y ' * 999}\nmore"))
    cause = read_failures(lake)["shop"].cause
    assert "example.test/x \\x1b?y" in cause and "hunter2" not in cause and len(cause) == 500


def test_a_broken_store_does_not_hide_the_error(lake, monkeypatch):
    monkeypatch.setattr(FolderStore, "put", lambda *_: 1 / 0)
    source = read_config(lake).sources["shop"]
    with pytest.raises(KeyError, match="original"), recording_failure_now(lake, "shop", source):
        raise KeyError("original")


def test_stale_and_shrunk_sources_are_named_even_beside_a_damaged_one(space, lake):
    space.run("source", "add", space.write(CODE, "desk"))
    space.commit({"a.py": "x = 1\n"}, when=f"{YESTERDAY}T12:00:00+00:00")
    space.run("backfill", "shop", "--from", YESTERDAY - timedelta(1))
    assert health(lake).stale() == {"desk": f"has no current build; {TODAY} is due"}
    assert list(health(lake).shrunk()) == ["shop"]
    tick = datetime.combine(TODAY + timedelta(1), time(2), UTC)
    assert "shop" not in health(lake, tick + timedelta(hours=5, minutes=59)).stale()
    assert "shop" in Health(lake, tick, grace=timedelta()).stale()
    lake.store.put("refs/desk/current.json", b"{")
    lake.store.put("outcomes/shop/failure.json", b"{")
    stale = health(lake, tick + timedelta(hours=6)).stale()
    assert stale["shop"] == f"has {YESTERDAY}; {TODAY} is due" and stale["desk"].startswith("cannot be checked")
    assert health(lake).failed() == {}


def test_a_source_in_the_home_of_an_unknown_user_fails_alone(space, lake):
    config = space.lake / "codelake.toml"
    config.write_text(config.read_text() + '[sources.away]\nlocation = "~no-such-user/away"\n')
    assert health(lake).stale() == dict.fromkeys(("away", "shop"), f"has no current build; {YESTERDAY} is due")
    for command in (["index", "~no-such-user/away"], ["backfill", "away", "--from", YESTERDAY]):
        assert "~no-such-user/away does not exist" in space.attempt(*command).err


@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("Europe/Oslo", "2026-03-29"),
        ("Europe/Oslo", "2026-10-25"),
        ("America/Santiago", "2026-04-05"),  # its clocks change at midnight
        ("America/Santiago", "2026-09-06"),
    ],
)
def test_ticks_are_dagsters_when_the_clocks_change(zone, day):
    from dagster._utils.schedules import get_latest_completed_cron_tick

    start = datetime.fromisoformat(day).replace(tzinfo=UTC)
    for cron in ("0 2 * * *", "30 2 * * *", "@daily", "30 2 * * 0,3"):
        for now in (start + timedelta(minutes=30 * step) for step in range(-2, 10)):
            theirs = get_latest_completed_cron_tick(cron, now, zone)
            assert last_tick(Schedule(cron, zone), now).timestamp() == theirs.timestamp(), (cron, now)


@pytest.mark.parametrize("cron", ["", "nightly", "0 2 * * * *", "0 2 30 2 *"])
def test_a_bad_cron_line_is_refused(cron):
    with pytest.raises(InputError, match="write five fields"):
        last_tick(Schedule(cron), NOON)


def test_sources_that_were_never_built_cost_no_reads(lake, monkeypatch):
    lake.store.put(
        "codelake.toml", "".join(f'sources.r{n}.location = "example.test:r{n}"\n' for n in range(50)).encode()
    )
    reads, get = [], FolderStore.get
    monkeypatch.setattr(FolderStore, "get", lambda store, key: reads.append(key) or get(store, key))
    found = health(lake)
    assert (found.failed(), len(found.stale()), found.shrunk()) == ({}, 50, {}) and reads == ["codelake.toml"]
