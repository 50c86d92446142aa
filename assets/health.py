"""Evaluates every check for every source, from the lake and the run history, whichever run happened to be last."""

from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import cached_property, partial

import dagster as dg
import polars as pl

from assets.checks import has_dropped, has_nodes, no_file_failed, no_sudden_drop, rows_are_valid
from assets.failures import Attempt, FailedRun, failed_runs, open_failure
from assets.freshness import GRACE_HOURS, due_day, last_night, staleness
from assets.partitions import first_day
from pipeline.errors import CodelakeError
from pipeline.indexing import time_zone
from pipeline.lake.config import read_config
from pipeline.lake.history import read_history
from pipeline.lake.lake import Lake
from pipeline.lake.reading import scan
from pipeline.lake.records import Ref
from pipeline.lake.refs import read_ref

FRESH, NO_RUN_FAILED = "sources_are_fresh", "no_run_failed"
_PATHS_SHOWN = 3


class Health:
    """The state of all sources at one moment."""

    def __init__(self, instance: dg.DagsterInstance, lake: Lake, now: datetime) -> None:
        self._instance, self._lake = instance, lake
        self._sources, self._first_day = read_config(lake).sources, first_day(lake)
        self._today = now.astimezone(time_zone(lake)).date()
        self._night = last_night(lake, now)
        self._night_past_grace = last_night(lake, now - timedelta(hours=GRACE_HOURS))
        self._failures: dict[str, FailedRun | None] = {}

    def problems(self, check: str) -> dict[str, str]:
        """The reason for each source that fails the check."""
        checks: dict[str, Callable[[str], str | None]] = {
            FRESH: self._stale,
            NO_RUN_FAILED: self._failed,
            no_file_failed.__name__: self._failed_files,
            no_sudden_drop.__name__: self._sudden_drop,
            has_nodes.__name__: partial(self._blocked, check),
            rows_are_valid.__name__: partial(self._blocked, check),
        }
        found = {}
        for repo in sorted(self._sources):
            try:
                if problem := checks[check](repo):
                    found[repo] = problem
            except (CodelakeError, OSError, pl.exceptions.PolarsError) as error:  # one source must not hide the others
                found[repo] = f"cannot be checked: {error}"
        return found

    def _stale(self, repo: str) -> str | None:
        current = read_ref(self._lake, repo)
        due = due_day(self._lake, self._sources[repo], current, self._night_past_grace)
        return staleness(current, due) if due >= self._first_day else None

    def _failed(self, repo: str) -> str | None:
        return failure.summary if (failure := self._failure(repo)) else None

    def _blocked(self, check: str, repo: str) -> str | None:
        return failure.summary if (failure := self._failure(repo)) and check in failure.blocked_by else None

    def _failed_files(self, repo: str) -> str | None:
        if (latest := self._latest(repo)) is None:
            return None
        files = scan(self._lake, "files", repo, latest.build)
        paths = files.filter(status="failed").select("path").sort("path").collect()["path"]
        if paths.is_empty():
            return None
        more = f" and {len(paths) - _PATHS_SHOWN} more" if len(paths) > _PATHS_SHOWN else ""
        return f"failed on {latest.day}: {', '.join(paths[:_PATHS_SHOWN])}{more}"

    def _sudden_drop(self, repo: str) -> str | None:
        """Compares with each day back to the one before last night's, so that building today does not hide a drop."""
        if (latest := self._latest(repo)) is None:
            return None
        start = min(due_day(self._lake, self._sources[repo], latest, self._night), date.fromisoformat(latest.day))
        for day, earlier in reversed(read_history(self._lake, repo).days.items()):
            if day < latest.day and has_dropped(earlier, latest.node_count, latest.edge_count):
                return f"{_size(latest)}; {_size(earlier)}"
            if day < start.isoformat():
                break
        return None

    def _latest(self, repo: str) -> Ref | None:
        """The current build, or the latest day of a source that has only been backfilled."""
        if current := read_ref(self._lake, repo):
            return current
        return next(reversed(read_history(self._lake, repo).days.values()), None)

    def _failure(self, repo: str) -> FailedRun | None:
        if repo not in self._failures:
            self._failures[repo] = open_failure(self._instance, self._lake, self._failed_runs.get(repo, []))
        return self._failures[repo]

    @cached_property
    def _failed_runs(self) -> dict[str, list[Attempt]]:
        """The failed runs since last night's day. A source that lacks an earlier night is reported as stale instead."""
        return failed_runs(self._instance, self._sources, self._night_past_grace - timedelta(1), self._today)


def _size(ref: Ref) -> str:
    return f"{ref.node_count} nodes and {ref.edge_count} edges on {ref.day}"
