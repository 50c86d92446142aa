"""Keeps the check results that Dagster's UI shows true for all sources together.

The UI shows one result for each check: the newest, and only if it is tied to the asset's latest materialization, of
whichever partition. A run's own result would hide the other sources' failures, and any build would blank a result that
no run made. So a result for all sources is recorded after a stage has materialized, and by a sensor whenever the UI
would show something else.
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData

from assets.checks import CHECKS, severity
from assets.freshness import GRACE_HOURS
from assets.health import FRESH, NO_RUN_FAILED, Health
from pipeline.errors import CodelakeError
from pipeline.lake.lake import Lake
from pipeline.stages import STAGES

# These are about the whole lake, so they are not part of the job that builds a day.
LAKE_CHECKS = (
    dg.AssetCheckSpec(
        FRESH,
        asset=STAGES[-1],
        description=f"Every source has the day that the schedule asked for {GRACE_HOURS} hours ago, or a later one.",
    ),
    dg.AssetCheckSpec(
        NO_RUN_FAILED,
        asset=STAGES[-1],
        description="No source has a failed run for last night's day or a later one, unless that day was built since.",
    ),
)
_ALL_CHECKS = (*(check.spec() for check in CHECKS), *LAKE_CHECKS)


def lake_check(lake: Lake, spec: dg.AssetCheckSpec) -> dg.AssetChecksDefinition:
    @dg.asset_check(asset=spec.asset_key, name=spec.name, description=spec.description)
    def check(context: dg.AssetCheckExecutionContext) -> dg.AssetCheckResult:
        problems = Health(context.instance, lake, datetime.now(UTC)).problems(spec.name)
        return dg.AssetCheckResult(
            passed=not problems, metadata=problems, description=_summary(problems), severity=severity(spec)
        )

    return check


def freshness_sensor(lake: Lake) -> dg.SensorDefinition:
    @dg.sensor(
        name="freshness",
        description="Updates each check's result to cover all sources, even after a failed run or when nothing runs.",
        minimum_interval_seconds=20,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def report(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        if results := list(_new_results(context.instance, lake, _ALL_CHECKS)):
            return dg.SensorResult(asset_events=[*results])
        return dg.SensorResult(skip_reason="No result has changed.")

    return report


def report_after(stage: str, context: dg.AssetExecutionContext, lake: Lake) -> None:
    """Record the results that the stage's materialization has outdated. Publishing a build may change any of them."""
    if specs := [spec for spec in _ALL_CHECKS if stage in (spec.asset_key.path[0], STAGES[-1])]:
        try:
            for result in _new_results(context.instance, lake, specs):
                context.instance.report_runless_asset_event(result)
        except CodelakeError as error:  # a mistake in codelake.toml's schedule should not fail this build
            context.log.warning(f"The checks of the other sources were not updated: {error}")


def _new_results(
    instance: dg.DagsterInstance, lake: Lake, specs: Iterable[dg.AssetCheckSpec]
) -> Iterator[dg.AssetCheckEvaluation]:
    health = Health(instance, lake, datetime.now(UTC))
    for spec in specs:
        target = _latest_materialization(instance, spec.asset_key)
        problems = health.problems(spec.name)
        result = dg.AssetCheckEvaluation(
            spec.asset_key,
            spec.name,
            passed=not problems,
            metadata=problems,
            target_materialization_data=target,
            severity=severity(spec),
            description=_summary(problems),
        )
        shown = instance.get_latest_asset_check_evaluation_record(spec.key)
        if shown is None or shown.evaluation != result:
            yield result


def _latest_materialization(
    instance: dg.DagsterInstance, asset: dg.AssetKey
) -> AssetCheckEvaluationTargetMaterializationData | None:
    for record in instance.fetch_materializations(asset, limit=1).records:
        return AssetCheckEvaluationTargetMaterializationData(
            storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
        )
    return None


def _summary(problems: dict[str, str]) -> str:
    return f"Fails for {', '.join(problems)}." if problems else "Passes for every source."
