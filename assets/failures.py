"""Finds the sources whose run for a recent day failed, and whose day has not been built since."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

import dagster as dg

from assets.names import Names
from assets.partitions import DAY_TAG, REPO_TAG, partition_key
from assets.ranges.report import BLOCKED_BY, FAILED, SKIPPED
from assets.ranges.tags import range_of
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


@dataclass(frozen=True)
class Attempt:
    """One day of a run that failed. If the run was for a range, the day itself may have gone well."""

    run: dg.DagsterRun
    repo: str
    day: date
    since: float  # a build after this time makes up for it


def failed_runs(
    instance: dg.DagsterInstance, names: Names, sources: Collection[str], first: date, last: date
) -> dict[str, list[Attempt]]:
    """The days from `first` to `last` that failed runs were to build, by source, newest run first."""
    earliest = datetime.combine(first - timedelta(1), time(), UTC)  # no day is built before it begins, in any time zone
    by_source: dict[str, list[Attempt]] = {}
    for record in instance.get_run_records(
        dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE], updated_after=earliest)
    ):
        run = record.dagster_run
        for attempt in _attempts(record, sources) if names.runs_stages(run.job_name, run.asset_selection) else ():
            if first <= attempt.day <= last:
                by_source.setdefault(attempt.repo, []).append(attempt)
    return by_source


def _attempts(record: dg.RunRecord, sources: Collection[str]) -> list[Attempt]:
    run = record.dagster_run
    if span := range_of(run.tags):
        since = record.start_time or record.update_timestamp.timestamp()  # what the run itself built counts too
        return [Attempt(run, repo, day, since) for repo in span.repos(sources) for day in reversed(span.days)]
    if DAY_TAG not in run.tags:
        return []
    failed_at = record.end_time or record.update_timestamp.timestamp()
    return [Attempt(run, run.tags.get(REPO_TAG, ""), date.fromisoformat(run.tags[DAY_TAG]), failed_at)]


def open_failure(instance: dg.DagsterInstance, lake: Lake, names: Names, attempts: list[Attempt]) -> FailedRun | None:
    """The newest of these attempts whose day was neither skipped nor built since, if any."""
    for attempt in attempts:
        if _was_built_since(instance, lake, names, attempt):
            continue
        if SKIPPED not in (seen := _observed(instance, attempt)):
            own = (seen[FAILED], seen.get(BLOCKED_BY, "").split()) if FAILED in seen else None
            cause, blocked_by = own or _explain(instance, attempt.run)
            return FailedRun(f"run {attempt.run.run_id[:8]} for {attempt.day} failed: {cause}", frozenset(blocked_by))
    return None


def _observed(instance: dg.DagsterInstance, attempt: Attempt) -> dict[str, str]:
    """What a run for a range recorded about a day that it did not build."""
    key = partition_key(attempt.repo, attempt.day)
    for entry in instance.all_logs(attempt.run.run_id, of_type=dg.DagsterEventType.ASSET_OBSERVATION):
        if (observation := entry.asset_observation) and observation.partition == key:
            return {name: str(value.value) for name, value in observation.metadata.items()}
    return {}


def _was_built_since(instance: dg.DagsterInstance, lake: Lake, names: Names, attempt: Attempt) -> bool:
    repo, day = attempt.repo, str(attempt.day)
    for name in (CURRENT, f"{DAYS}/{day}"):
        ref = read_ref(lake, repo, name)
        if ref and ref.day >= day and datetime.fromisoformat(ref.published_at).timestamp() > attempt.since:
            return True
    # A ref's time is in whole seconds, which cannot order a failure and a quick retry.
    later = dg.AssetRecordsFilter(
        names.key(STAGES[-1]),
        asset_partitions=[partition_key(repo, attempt.day)],
        after_timestamp=attempt.since,
    )
    return bool(instance.fetch_materializations(later, limit=1).records)


def _explain(instance: dg.DagsterInstance, run: dg.DagsterRun) -> tuple[str, Collection[str]]:
    """Why the run failed, and the blocking checks that stopped it."""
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
    return cause, blocked_by
