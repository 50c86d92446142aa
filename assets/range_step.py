"""The step that builds all days of a range, with `pipeline.backfill`."""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from datetime import date

import dagster as dg

from assets.names import Names
from assets.partitions import source_of
from assets.ranges.report import DayEvent, Report
from assets.ranges.tags import Range
from assets.remedies import explained, retry_if_due, step_failure
from assets.reporting import report_after
from assets.run_log import logging_to_run
from pipeline import indexing, logs
from pipeline.backfill import Backfill, Day
from pipeline.errors import CodelakeError
from pipeline.lake.config import Source, read_config
from pipeline.lake.lake import Lake
from pipeline.lake.outcomes import record_failure
from pipeline.sources.origin import Origin
from pipeline.stages import STAGES

log = logging.getLogger(__name__)

_FAILURES_SHOWN = 3


def build_range(
    context: dg.AssetExecutionContext, lake: Lake, names: Names, stage: str, span: Range
) -> Iterator[DayEvent | dg.AssetCheckEvaluation]:
    """Does nothing unless `stage` is the run's first step. That step fails at its end if any day did."""
    selected = [each for each in STAGES if names.key(each) in context.job_def.asset_layer.executable_asset_keys]
    steps = context.run.step_keys_to_execute
    if stage != next(each for each in selected if not steps or names.key(each).to_python_identifier() in steps):
        return
    with logging_to_run(logging.WARNING):
        repos, days = span.repos(read_config(lake).sources), span.days
        context.log.info(f"This step runs the stages for {', '.join(repos)}, {span}. Dagster skips the other steps.")
        report = Report(context.log, names, selected, len(repos) * len(days))
        for repo in repos:
            try:
                source = source_of(lake, repo)
                origin = indexing.checked_origin(lake, repo, source, scheduled=True)
            except CodelakeError as error:
                if len(repos) == 1:  # nothing else is at stake, so the step may be tried again
                    retry_if_due(context, error, repo)
                record_failure(lake, repo, span.last, explained(error, repo))
                if len(repos) == 1:
                    raise step_failure(explained(error, repo)) from None
                for day in days:
                    yield from _fail(report, repo, day, str(error))
            else:
                yield from _build(lake, report, repo, source, origin, days)
    yield from report.evaluations()
    report_after(STAGES[-1], context, lake, names, repos)
    if failed := report.failed:
        first = "; ".join(f"{row.repo} {row.day}: {row.note}" for row in failed[:_FAILURES_SHOWN])
        raise step_failure(f"{len(failed):,} of {len(repos) * len(days):,} days failed: {first}")


def _build(
    lake: Lake, report: Report, repo: str, source: Source, origin: Origin, days: Sequence[date]
) -> Iterator[DayEvent]:
    """An unexpected error ends a `Backfill`, so another one takes the days after it."""
    left = deque(days)
    while left:
        backfill = Backfill(lake, repo, source, progress=report.progress, inspect=report.inspect)
        try:
            for row in backfill.run(list(left), origin):
                left.popleft()
                yield from report.record(row)
        except Exception as error:
            if not left:
                raise
            log.exception("the backfill of %s was interrupted by an error", repo)
            # It came from publishing if finished days are left, and otherwise from the next day.
            for day in [day for day in left if report.is_done(repo, day)] or [left[0]]:
                yield from _fail(report, repo, day, logs.describe_failure(error))
                left.remove(day)


def _fail(report: Report, repo: str, day: date, why: str) -> Iterator[DayEvent]:
    row = Day(repo, day, "failed", note=why)
    if not report.is_done(repo, day):
        report.progress(row)
    yield from report.record(row)
