"""Finds the sources whose run for a recent day failed, and whose day has not been built since."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

import dagster as dg

from assets.partitions import DAY_TAG, REPO_TAG, partition_key
from pipeline.lake.lake import Lake
from pipeline.lake.records import CURRENT, DAYS
from pipeline.lake.refs import read_ref
from pipeline.stages import STAGES

_EXPLANATIONS = {
    dg.DagsterEventType.ASSET_CHECK_EVALUATION,
    dg.DagsterEventType.STEP_FAILURE,
    dg.DagsterEventType.RUN_FAILURE,
}


@dataclass(frozen=True)
class FailedRun:
    summary: str
    blocked_by: frozenset[str]  # the names of the blocking checks that failed in it


def failed_runs(instance: dg.DagsterInstance, first: date, last: date) -> dict[str, list[dg.RunRecord]]:
    """The failed runs for the days from `first` to `last`, by source, newest first."""
    days = [str(first + timedelta(offset)) for offset in range((last - first).days + 1)]
    by_source: dict[str, list[dg.RunRecord]] = {}
    for record in instance.get_run_records(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE], tags={DAY_TAG: days})):
        by_source.setdefault(record.dagster_run.tags.get(REPO_TAG, ""), []).append(record)
    return by_source


def open_failure(instance: dg.DagsterInstance, lake: Lake, records: list[dg.RunRecord]) -> FailedRun | None:
    """The newest of these failed runs whose day has not been built since, if any."""
    runs = (record.dagster_run for record in records if not _was_built_since(instance, lake, record))
    return _explain(instance, run) if (run := next(runs, None)) else None


def _was_built_since(instance: dg.DagsterInstance, lake: Lake, record: dg.RunRecord) -> bool:
    repo, day = record.dagster_run.tags[REPO_TAG], record.dagster_run.tags[DAY_TAG]
    failed_at = record.end_time or record.update_timestamp.timestamp()
    for name in (CURRENT, f"{DAYS}/{day}"):
        ref = read_ref(lake, repo, name)
        if ref and ref.day >= day and datetime.fromisoformat(ref.published_at).timestamp() > failed_at:
            return True
    # A ref's time is in whole seconds, which cannot order a failure and a quick retry.
    later = dg.AssetRecordsFilter(
        dg.AssetKey(STAGES[-1]),
        asset_partitions=[partition_key(repo, date.fromisoformat(day))],
        after_timestamp=failed_at,
    )
    return bool(instance.fetch_materializations(later, limit=1).records)


def _explain(instance: dg.DagsterInstance, run: dg.DagsterRun) -> FailedRun:
    causes, blocked_by = [], set()
    for entry in instance.all_logs(run.run_id, of_type=_EXPLANATIONS):
        event = entry.get_dagster_event()
        verdict = event.event_specific_data
        if event.is_step_failure and (error := event.step_failure_data.error):
            while error.cause:  # Dagster wraps the error that a user can act on
                error = error.cause
            causes.append(error.message.strip().partition("\n")[0].removeprefix(f"{dg.Failure.__module__}.Failure: "))
        elif event.is_job_failure:
            causes.append(event.message or "")
        elif isinstance(verdict, dg.AssetCheckEvaluation) and verdict.blocking and not verdict.passed:
            blocked_by.add(verdict.check_name)
    cause = f"stopped by {', '.join(sorted(blocked_by))}" if blocked_by else next(iter(causes), "no reason was logged")
    return FailedRun(f"run {run.run_id[:8]} for {run.tags[DAY_TAG]} failed: {cause}", frozenset(blocked_by))
