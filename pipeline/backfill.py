"""Builds past days without Dagster, each from its last commit, and reports how each day went."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import date, timedelta
from typing import Literal, NamedTuple

from msgspec.structs import replace

from pipeline import indexing
from pipeline.build.draft import Draft
from pipeline.build.past_days import publish_days
from pipeline.build.release import is_outdated
from pipeline.errors import CodelakeError, InputError, UsageError
from pipeline.lake.config import Source, read_config
from pipeline.lake.gc.collect import collect
from pipeline.lake.history import read_history
from pipeline.lake.lake import Lake, valid_name
from pipeline.lake.outcomes import record_failure, record_rebuilt
from pipeline.lake.past.batch import Batch
from pipeline.lake.records import Ref
from pipeline.lake.runs import Run, write_runs
from pipeline.sources.origin import Origin

MAX_DAYS = 20_000
# Publishing rewrites the past, so days are collected for this long first, or for ten times as long as that last took.
BATCH_SECONDS = 60


class Day(NamedTuple):
    repo: str
    day: date
    outcome: Literal["built", "reused", "skipped", "failed"]
    commit: str | None = None
    snapshot_hash: str | None = None
    note: str | None = None


def days_between(lake: Lake, first: date, last: date | None, every: str = "day") -> list[date]:
    """The last day of each day, week or month from `first` to `last`. Without `last`, the range ends yesterday.

    Weeks end on Sunday. The range's own last day is always among them.
    """
    now = indexing.today(lake)
    last = last or max(first, now - timedelta(1))
    if max(first, last) > now:
        raise UsageError(f"{max(first, last)} is in the future: name a day up to {now}")
    if first > last:
        raise UsageError(f"--from {first} is after --to {last}: swap them")
    if (count := (last - first).days + 1) > MAX_DAYS:
        raise UsageError(f"a backfill takes at most {MAX_DAYS:,} days, and this one has {count:,}: name a later --from")
    days = (first + timedelta(offset) for offset in range(count))
    return [day for day in days if day == last or _ends(day, every)]


def _ends(day: date, every: str) -> bool:
    following = day + timedelta(1)
    return {"day": True, "week": following.weekday() == 0, "month": following.day == 1}[every]


def outdated_days(lake: Lake, repo: str) -> list[date]:
    """The built days that another release made."""
    return [date.fromisoformat(day) for day, ref in read_history(lake, repo).days.items() if is_outdated(ref.release)]


def chosen_sources(lake: Lake, repos: Sequence[str]) -> dict[str, Source]:
    """The sources with these names, or all of them if no name is given."""
    sources = read_config(lake).sources
    if not sources:
        raise UsageError("the lake has no source to build: add one with `codelake source add PATH|URL`")
    if unknown := [repo for repo in repos if repo not in sources]:
        raise UsageError(f"there is no source {valid_name(unknown[0])}: `codelake source list` shows them")
    return {repo: sources[repo] for repo in sorted(repos or sources)}


class _Waiting(NamedTuple):
    """A day that is done, but not reported until its batch is published."""

    row: Day
    notes: list[str]
    ref: Ref | None = None  # if it is in the batch
    run: Run | None = None


class Backfill:
    """Builds the days of one source, oldest first, so that each reuses the work of the day before.

    A day that fails is recorded as the source's last failure. `progress` is told of each day when it is done, which may
    be before it is published. `inspect` is given each draft after each stage, and may raise `CodelakeError` to fail its
    day.
    """

    def __init__(
        self,
        lake: Lake,
        repo: str,
        source: Source,
        *,
        workers: int | None = None,
        progress: Callable[[Day], None] = lambda _: None,
        inspect: indexing.Inspect | None = None,
    ) -> None:
        self._lake, self._repo, self._source = lake, repo, source
        self._workers, self._progress, self._inspect = workers, progress, inspect
        self._batch, self._waiting = Batch(), list[_Waiting]()
        self._due_at = time.monotonic() + BATCH_SECONDS
        self._was_listed = repo in read_config(lake).sources

    def run(self, days: Sequence[date], origin: Origin | None = None) -> Iterator[Day]:
        """Yield each day's row once it is published. A day that fails does not stop the others.

        A URL is fetched once, unless its `origin` is given.
        """
        if not days:
            return
        try:
            origin = origin or indexing.checked_origin(self._lake, self._repo, self._source, scheduled=True)
        except CodelakeError as error:
            record_failure(self._lake, self._repo, max(days), error)
            for day in days:
                self._progress(row := Day(self._repo, day, "failed", note=str(error)))
                yield row
            return
        try:
            for day in sorted(days):
                yield from self._build(origin, day)
                if time.monotonic() > self._due_at:
                    yield from self._publish()
        except GeneratorExit:
            self._publish()
            raise
        except BaseException:  # an interruption keeps the days that are done, and reports them
            yield from self._publish()
            raise
        yield from self._publish()
        if not self._is_removed():
            collect(self._lake, self._repo)

    def _is_removed(self) -> bool:
        return self._was_listed and self._repo not in read_config(self._lake).sources

    @contextmanager
    def _writing(self, *, in_memory: bool = False) -> Iterator[None]:
        """A purge can come between two days, and the days that are under way must not bring the repository back."""
        with nullcontext() if in_memory else self._lake.repo_lock(self._repo):
            if self._is_removed():
                raise InputError(f"{self._repo} was removed from the sources during this backfill")
            yield

    def _build(self, origin: Origin, day: date) -> Iterator[Day]:
        try:
            job = indexing.plan_day(self._lake, self._repo, self._source, day, origin)
            job = replace(job, workers=self._workers or job.workers)
            if not job.is_past:  # it is compared with the day before it, which must be there by then
                yield from self._publish()
            with self._writing(in_memory=job.is_past):
                waiting = _waiting(indexing.index(self._lake, job, batch=self._batch, inspect=self._inspect), day)
        except indexing.NothingThatDayError as nothing:
            waiting = _Waiting(Day(self._repo, day, "skipped"), [str(nothing)])
        except Exception as error:
            record_failure(self._lake, self._repo, day, error)
            if not isinstance(error, CodelakeError):
                raise
            waiting = _Waiting(Day(self._repo, day, "failed"), [str(error)])
        self._waiting.append(waiting)
        self._progress(waiting.row)

    def _publish(self) -> list[Day]:
        batch, waiting, started = self._batch, self._waiting, time.monotonic()
        self._batch, self._waiting = Batch(), []
        try:
            if days := [(each.ref, each.notes) for each in waiting if each.ref]:
                with self._writing():
                    publish_days(self._lake, batch, days)
                    write_runs(self._lake, self._repo, [each.run for each in waiting if each.run])
                record_rebuilt(self._lake, self._repo, {ref.day for ref, _ in days})
        except Exception as error:
            record_failure(self._lake, self._repo, max(each.row.day for each in waiting if each.ref), error)
            if not isinstance(error, CodelakeError):
                raise
            waiting = [
                _Waiting(Day(self._repo, each.row.day, "failed"), [str(error)]) if each.ref else each
                for each in waiting
            ]
        self._due_at = time.monotonic() + max(BATCH_SECONDS, 10 * (time.monotonic() - started))
        return [each.row._replace(note="; ".join(each.notes) or None) for each in waiting]


def _waiting(draft: Draft, day: date) -> _Waiting:
    state, ref = draft.state, draft.ref
    assert ref
    row = Day(ref.repo, day, "built" if "parsed" in state.counts else "reused", state.commit, ref.snapshot_hash)
    return _Waiting(row, state.notes, ref, indexing.run_of(draft)) if draft.shares_batch else _Waiting(row, state.notes)
