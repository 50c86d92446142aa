"""Tells Dagster how each day of a range went: its materializations, its checks, and why it failed or was skipped."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import dagster as dg

from assets.checks import CHECKS, severity
from assets.metadata import stage_metadata
from assets.names import Names
from assets.partitions import partition_key
from assets.remedies import for_the_ui
from pipeline.backfill import Day
from pipeline.backfill_progress import Progress
from pipeline.build.draft import Draft
from pipeline.errors import CodelakeError
from pipeline.lake.records import Ref
from pipeline.stages import STAGES

# The metadata of the observation that a day gets instead of a build.
SKIPPED, FAILED, BLOCKED_BY = "skipped", "failed", "blocked_by"
_DAYS_SHOWN = 50

DayEvent = dg.AssetMaterialization | dg.AssetObservation


@dataclass
class _Pending:
    """What is known of a day that is not reported yet."""

    stages: dict[str, dict[str, Any]] = field(default_factory=dict)  # the metadata of those that have run
    blocked_by: list[str] = field(default_factory=list)
    reused: bool = False
    is_cut_short: bool = False  # because the later stages were not selected
    is_done: bool = False
    ref: Ref | None = None


class Report:
    """`inspect` and `progress` are the callbacks of a `Backfill`, and `record` takes the rows that it yields."""

    def __init__(self, log: logging.Logger, names: Names, stages: Sequence[str], total: int) -> None:
        self.failed: list[Day] = []
        self._log, self._names, self._stages, self._progress = log, names, stages, Progress(total)
        self._pending: dict[tuple[str, date], _Pending] = defaultdict(_Pending)
        self._last_built: dict[str, Ref] = {}  # by repository; it may not be published yet
        self._checked: dict[str, int] = defaultdict(int)  # days, by check
        self._problems: dict[str, dict[str, str]] = defaultdict(dict)  # by check and day

    def inspect(self, draft: Draft, stage: str) -> None:
        day = self._pending[draft.job.repo, date.fromisoformat(draft.job.day)]
        day.stages[stage], day.ref = stage_metadata(draft, stage, reused=day.reused), draft.ref
        if stage == STAGES[0]:
            day.reused = draft.stored_build() is not None
        self._check(draft, stage, day)
        if day.blocked_by:
            stops = (check.stop_message(draft.job.repo) for check in CHECKS if check.name in day.blocked_by)
            raise CodelakeError("; ".join(stops))
        if stage == self._stages[-1] != STAGES[-1]:
            day.is_cut_short = True
            raise CodelakeError(f"not published, since {STAGES[-1]} was not selected")

    def _check(self, draft: Draft, stage: str, day: _Pending) -> None:
        label = f"{draft.job.repo} {draft.job.day}"
        for check in (check for check in CHECKS if check.stage == stage):
            passed, counts = check.judge(draft, self._last_built.get(draft.job.repo))
            day.stages[stage][f"checks/{check.name}"] = passed
            self._checked[check.name] += 1
            if not passed:
                self._problems[check.name][label] = why = ", ".join(f"{name}: {n}" for name, n in counts.items())
                self._log.warning(f"{label}: {check.name} failed ({why})")
                if check.blocking:
                    day.blocked_by.append(check.name)

    def progress(self, row: Day) -> None:
        day = self._pending[row.repo, row.day]
        day.is_done = True
        if day.ref and row.outcome != "failed":
            self._last_built[row.repo] = day.ref
        self._log.info(self._progress.advance(f"{row.repo} {row.day}", "checked" if day.is_cut_short else row.outcome))

    def is_done(self, repo: str, day: date) -> bool:
        """Whether a day that is not recorded yet only waits to be published."""
        return (repo, day) in self._pending and self._pending[repo, day].is_done

    def record(self, row: Day) -> Iterator[DayEvent]:
        day, key = self._pending.pop((row.repo, row.day), _Pending()), partition_key(row.repo, row.day)
        label, row = f"{row.repo} {row.day}", row._replace(note=row.note and for_the_ui(row.note, row.repo))
        has_failed = row.outcome == "failed" and not day.is_cut_short
        if has_failed:
            day.stages.pop(STAGES[-1], None)  # its batch could not be published
        for stage, metadata in day.stages.items():
            if stage in self._stages:
                yield dg.AssetMaterialization(self._names.key(stage), metadata=metadata, partition=key)
        if has_failed:
            self.failed.append(row)
            self._log.error(f"{label} failed: {row.note}")
            stage = STAGES[len(day.stages) - bool(day.blocked_by)]
            why = {FAILED: row.note} | ({BLOCKED_BY: " ".join(day.blocked_by)} if day.blocked_by else {})
            yield dg.AssetObservation(self._names.key(stage), partition=key, metadata=why)
        elif row.outcome == "skipped":
            yield dg.AssetObservation(self._names.key(STAGES[0]), row.note, {SKIPPED: row.note}, key)
        elif row.note:
            self._log.warning(f"{label}: {row.note}")

    def evaluations(self) -> Iterator[dg.AssetCheckEvaluation]:
        """Dagster keeps one result for each check and run, so each result names the days that fail."""
        for check in CHECKS:
            if checked := self._checked[check.name]:
                problems = self._problems[check.name]
                yield dg.AssetCheckEvaluation(
                    self._names.key(check.stage),
                    check.name,
                    passed=not problems,
                    metadata=dict(list(problems.items())[-_DAYS_SHOWN:]),
                    severity=severity(blocking=check.blocking),
                    description=f"Fails for {len(problems):,} of the {checked:,} days that this run checked.",
                )
