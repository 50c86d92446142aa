"""Plans a build of a source, as it is now or on a past day, and runs the six stages in this process."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from pipeline.build.draft import PAST_DAY, Draft, Job, Progress
from pipeline.build.publishing import refuse_shared_url
from pipeline.errors import CodelakeError, InputError, UsageError
from pipeline.lake.config import Source, read_config
from pipeline.lake.lake import Lake, valid_name
from pipeline.lake.outcomes import record_failure, record_rebuilt
from pipeline.lake.records import CURRENT, planning_time
from pipeline.lake.refs import read_ref
from pipeline.lake.runs import Run, write_runs
from pipeline.nights import zone_of
from pipeline.sources.git import Git
from pipeline.sources.origin import Origin, is_remote, locate, redacted
from pipeline.sources.repository import has_git_entry
from pipeline.stages import ROUNDS
from pipeline.vocabulary import EDGE_WEIGHTS

if TYPE_CHECKING:
    from pipeline.lake.past.batch import Batch

log = logging.getLogger(__name__)

Inspect = Callable[[Draft, str], None]  # is given the draft after each stage, and the name of that stage

REFS_OF_NOW = (CURRENT, "day")  # those that a build of a source as it is now moves


class NothingThatDayError(InputError):
    """The source has no state for the day that was asked for."""


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 16)


def time_zone(lake: Lake) -> ZoneInfo:
    return zone_of(read_config(lake).schedule)


def today(lake: Lake) -> date:
    return datetime.now(time_zone(lake)).date()


def plan_now(lake: Lake, repo: str, source: Source, revision: str | None = None, origin: Origin | None = None) -> Job:
    """Plan a build of the source as it is now, or of one revision. A revision moves only its commit's ref."""
    origin = origin or checked_origin(lake, repo, source)
    commit = origin.git.commit(revision or origin.tip) if origin.git else None
    if commit is None and (revision or origin.folder is None):
        raise UsageError(
            f"{origin.url} has no commit {revision or source.branch or origin.tip!r}: name one that `git log` shows"
        )
    if commit and (revision or origin.folder is None) and not origin.is_in(commit):
        raise UsageError(
            f"{commit[:12]} has no folder {origin.subfolder}: name a subfolder that it has, or a submodule's own URL"
        )
    refs = () if revision else REFS_OF_NOW
    return _job(repo, origin, today(lake), commit, refs, on_disk=not revision)


def plan_day(
    lake: Lake, repo: str, source: Source, day: date, origin: Origin | None = None, *, is_nightly: bool = False
) -> Job:
    """Plan a build of the branch's last first-parent commit of that day. A folder without commits has only today.

    A source that names no branch follows the default one. A URL is fetched, unless its `origin` is given.
    Today and yesterday may become `current`. So may the day of a nightly run, which can start after the next midnight.
    """
    origin, now = origin or checked_origin(lake, repo, source, scheduled=True), today(lake)
    tip = origin.tip_commit()
    if tip is None or origin.git is None:
        if day != now and origin.folder:
            raise NothingThatDayError(f"{repo} has no git history, so only today can be built")
        return plan_now(lake, repo, source, origin=origin)
    commit = origin.git.last_commit_before(tip, datetime.combine(day + timedelta(1), time(), time_zone(lake)))
    if commit is None and origin.git.is_shallow():
        raise InputError(f"{repo} is a shallow clone whose history ends after {day}: run `git fetch --unshallow`")
    if commit is None or day > now:
        raise NothingThatDayError(f"{repo} has no commit by the end of {day}")
    if not origin.is_in(commit):
        raise NothingThatDayError(f"{repo} has no folder {origin.subfolder} at the end of {day}")
    current = read_ref(lake, repo)
    is_latest = (is_nightly or day >= now - timedelta(1)) and (current is None or current.day <= day.isoformat())
    job = _job(repo, origin, day, commit, (CURRENT, "day") if is_latest else PAST_DAY, on_disk=False)
    return job if is_latest else replace(job, tip=tip)


def nightly_day(lake: Lake, source: Source, night: date) -> date:
    """The day that the schedule builds on a date: the day before, or that date itself for a folder without commits."""
    with suppress(CodelakeError):  # a broken source fails its own run, not the schedule
        if not is_remote(source.location) and not _has_commits(lake, source):
            return night
    return night - timedelta(1)


def _has_commits(lake: Lake, source: Source) -> bool:
    """Locating a source takes a dozen calls to git, and a tick has 60 seconds for all. A plain checkout needs one."""
    folder = lake.local_path(source.location)
    if not source.subfolder and has_git_entry(folder) and Git(folder).commit("HEAD"):
        return True
    named = replace(source, url=source.location)  # working out its URL may take a look at every other repository
    return locate(lake, named, scheduled=True).tip_commit() is not None


def checked_origin(lake: Lake, repo: str, source: Source, *, scheduled: bool = False) -> Origin:
    """Check a source's settings and find its files. A git URL is fetched."""
    if unknown := sorted(set(source.edge_types) - EDGE_WEIGHTS.keys()):
        raise UsageError(f"unknown edge type {unknown[0]!r}: choose from {', '.join(sorted(EDGE_WEIGHTS))}")
    origin = locate(lake, source, scheduled=scheduled)
    refuse_shared_url(lake, valid_name(repo), origin.url)
    return origin


def _job(repo: str, origin: Origin, day: date, commit: str | None, refs: tuple[str, ...], *, on_disk: bool) -> Job:
    return Job(
        repo=repo,
        source=redacted(origin.source),
        url=origin.url,
        day=day.isoformat(),
        folder=str(origin.folder) if origin.folder and on_disk else None,
        git=str(origin.git.folder) if origin.git else None,
        place=origin.place,
        commit=commit,
        refs=refs,
        workers=default_workers(),
        planned_at=planning_time(),
        notes=origin.notes,
    )


def index(
    lake: Lake,
    job: Job,
    progress: Progress | None = None,
    *,
    batch: "Batch | None" = None,
    inspect: Inspect | None = None,
) -> Draft:
    """Run every stage under the repository's lock. The returned draft holds the run's counts, timings and notes.

    If there is a `batch`, a past day is only added to it. That takes no lock, and the caller publishes it later.
    """
    batch = batch if job.is_past else None
    with nullcontext() if batch else lake.repo_lock(job.repo):
        if job.folder is not None:  # a working tree is read only now, however long the wait for the lock was
            job = replace(job, planned_at=planning_time())
        # A writer that was paused and lost its lease may wake up beside the next one, so they must not share files.
        name = "past" if batch else f"index-{os.getpid()}" if lake.url else "index"
        draft = Draft.start(lake, name, job, progress, batch)
        try:
            for stages in ROUNDS:
                _run_together(draft, stages)
                if inspect:
                    for stage in stages:
                        inspect(draft, stage)
            if not batch:
                record_run(draft)
        finally:
            draft.tables.discard()
    return draft


def run_stage(draft: Draft, stage: str) -> None:
    """Run one stage. Those between discovery and finalization are skipped if the lake already has the build."""
    with draft.running(stage):
        if stage in ("discovery", "finalization") or not draft.stored_build():
            log.debug("running %s", stage)
            import_module(f"pipeline.stages.{stage}").run(draft)  # late, since most stages load Polars
        else:
            log.debug("skipping %s: the lake has this build", stage)


def _run_together(draft: Draft, stages: Sequence[str]) -> None:
    """Run independent stages in threads. They overlap because Polars releases the GIL."""
    *others, last = stages
    with ThreadPoolExecutor() as threads:
        outcomes = threads.map(partial(run_stage, draft), others)
        run_stage(draft, last)
        list(outcomes)


def run_of(draft: Draft) -> Run:
    finished_at = datetime.now(UTC).isoformat(timespec="milliseconds")
    return Run(draft.job.repo, draft.state.build_id, finished_at, draft.state.timings)


def record_run(draft: Draft) -> None:
    write_runs(draft.lake, draft.job.repo, [run_of(draft)])
    if draft.job.is_past:
        record_rebuilt(draft.lake, draft.job.repo, [draft.job.day])


@contextmanager
def recording_failure_now(lake: Lake, repo: str, source: Source) -> Iterator[None]:
    """Record an error of the block as today's failure, unless flags have made the source differ from codelake.toml."""
    try:
        yield
    except Exception as error:
        with suppress(Exception):  # the settings or the store may be what failed
            if read_config(lake).sources.get(repo) == source:
                record_failure(lake, repo, today(lake), error)
        raise
