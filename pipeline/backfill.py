"""Builds a range of past days without Dagster, each from its last commit, and reports how each day went."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Literal, NamedTuple

from pipeline import indexing
from pipeline.errors import CodelakeError, UsageError
from pipeline.lake.config import Source, read_config
from pipeline.lake.store import Lake, valid_name
from pipeline.sources.origin import Origin

MAX_DAYS = 20_000


class Day(NamedTuple):
    repo: str
    day: date
    outcome: Literal["built", "reused", "skipped", "failed"]
    commit: str | None = None
    snapshot_hash: str | None = None
    note: str | None = None


def days_between(lake: Lake, first: date, last: date | None) -> list[date]:
    """The days from `first` to `last`, both included. Without `last`, the range ends yesterday."""
    now = indexing.today(lake)
    last = last or max(first, now - timedelta(1))
    if max(first, last) > now:
        raise UsageError(f"{max(first, last)} is in the future: name a day up to {now}")
    if first > last:
        raise UsageError(f"--from {first} is after --to {last}: swap them")
    if (count := (last - first).days + 1) > MAX_DAYS:
        raise UsageError(f"a backfill takes at most {MAX_DAYS:,} days, and this one has {count:,}: name a later --from")
    return [first + timedelta(offset) for offset in range(count)]


def chosen_sources(lake: Lake, repos: Sequence[str]) -> dict[str, Source]:
    """The sources with these names, or all of them if no name is given."""
    sources = read_config(lake).sources
    if not sources:
        raise UsageError("the lake has no source to build: add one with `codelake source add PATH|URL`")
    if unknown := [repo for repo in repos if repo not in sources]:
        raise UsageError(f"there is no source {valid_name(unknown[0])}: `codelake source list` shows them")
    return {repo: sources[repo] for repo in sorted(repos or sources)}


def backfill(lake: Lake, repo: str, source: Source, days: Sequence[date]) -> Iterator[Day]:
    """Build the days oldest first, so that each reuses the facts and blame of the day before.

    A day that fails does not stop the others.
    """
    try:
        origin = indexing.checked_origin(lake, repo, source, scheduled=True)  # fetches once for all days
    except CodelakeError as error:
        yield from (Day(repo, day, "failed", note=str(error)) for day in days)
    else:
        yield from (_build(lake, repo, source, origin, day) for day in days)


def _build(lake: Lake, repo: str, source: Source, origin: Origin, day: date) -> Day:
    try:
        draft = indexing.index(lake, indexing.plan_day(lake, repo, source, day, origin))
    except indexing.NothingThatDayError as nothing:
        return Day(repo, day, "skipped", note=str(nothing))
    except CodelakeError as error:
        return Day(repo, day, "failed", note=str(error))
    state, build = draft.state, draft.stored_build()
    assert build
    notes = "; ".join(state.notes) or None
    return Day(repo, day, "built" if "parsed" in state.counts else "reused", state.commit, build.snapshot_hash, notes)
