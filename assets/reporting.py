"""Keeps the check results that Dagster's UI shows true for all sources together.

The UI shows one result for each check: the newest, and only if it is tied to the asset's latest materialization, of
whichever partition. A run's own result would hide the other sources' failures, and any build would blank a result that
no run made. So a result for all sources is recorded after a stage has materialized, and by a sensor whenever the UI
would show something else.
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice

import dagster as dg

from assets.checks import CHECKS, severity
from assets.health import FRESH, NO_RUN_FAILED, SourceChecks
from assets.internals import TargetMaterialization
from assets.names import Names
from pipeline.errors import CodelakeError
from pipeline.lake.lake import Lake
from pipeline.nights import GRACE_HOURS
from pipeline.stages import STAGES

SOURCES_SHOWN = 200  # each run stores its results again, so without a limit a bad night's log would grow quadratically
_NAMED_IN_SUMMARY = 10
_LAKE_CHECKS = {
    FRESH: f"Every source has the day that the schedule asked for {GRACE_HOURS} hours ago, or a later one.",
    NO_RUN_FAILED: "No source has a failed run for last night's day or a later one, unless that day was built since.",
}


def lake_check_specs(names: Names) -> list[dg.AssetCheckSpec]:
    """These are about the whole lake, so they are not part of the job that builds a day."""
    asset = names.key(STAGES[-1])
    return [dg.AssetCheckSpec(name, asset=asset, description=text) for name, text in _LAKE_CHECKS.items()]


def _all_specs(names: Names) -> list[dg.AssetCheckSpec]:
    return [*(check.spec(names) for check in CHECKS), *lake_check_specs(names)]


def lake_check(lake: Lake, names: Names, spec: dg.AssetCheckSpec) -> dg.AssetChecksDefinition:
    @dg.asset_check(asset=spec.asset_key, name=spec.name, description=spec.description)
    def check(context: dg.AssetCheckExecutionContext) -> dg.AssetCheckResult:
        checks = SourceChecks(context.instance, lake, names, datetime.now(UTC))
        checks.evaluate(checks.sources)
        problems = checks.problems(spec.name)
        return dg.AssetCheckResult(
            passed=not problems,
            metadata=_shown(problems),
            description=_summary(problems),
            severity=severity(blocking=spec.blocking),
        )

    return check


def freshness_sensor(lake: Lake, names: Names) -> dg.SensorDefinition:
    @dg.sensor(
        name=names.name("freshness"),
        description="Updates each check's result to cover all sources, even after a failed run or when nothing runs.",
        minimum_interval_seconds=20,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def report(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        checks = SourceChecks(context.instance, lake, names, datetime.now(UTC))
        checks.evaluate_changed()
        if not checks.is_complete:
            return dg.SensorResult(skip_reason="Some sources have not been read yet. The next tick goes on.")
        if results := list(_new_results(context.instance, checks, _all_specs(names))):
            return dg.SensorResult(asset_events=[*results])
        return dg.SensorResult(skip_reason="No result has changed.")

    return report


def report_after(stage: str, context: dg.AssetExecutionContext, lake: Lake, names: Names, repos: list[str]) -> None:
    """Record the results that the stage's materialization has outdated. Publishing may change any for these sources."""
    has_published = stage == STAGES[-1]
    if specs := [spec for spec in _all_specs(names) if has_published or spec.asset_key == names.key(stage)]:
        try:
            checks = SourceChecks(context.instance, lake, names, datetime.now(UTC))
            checks.evaluate(repos if has_published else ())
        except (CodelakeError, OSError) as error:  # a mistake in codelake.toml's schedule should not fail this build
            context.log.warning(f"The checks of the other sources were not updated: {error}")
            return
        for result in _new_results(context.instance, checks, specs) if checks.is_complete else ():
            context.instance.report_runless_asset_event(result)


def _new_results(
    instance: dg.DagsterInstance, checks: SourceChecks, specs: Iterable[dg.AssetCheckSpec]
) -> Iterator[dg.AssetCheckEvaluation]:
    for spec in specs:
        problems = checks.problems(spec.name)
        result = dg.AssetCheckEvaluation(
            spec.asset_key,
            spec.name,
            passed=not problems,
            metadata=_shown(problems),
            target_materialization_data=_latest_materialization(instance, spec.asset_key),
            severity=severity(blocking=spec.blocking),
            description=_summary(problems),
        )
        shown = instance.get_latest_asset_check_evaluation_record(spec.key)
        if shown is None or shown.evaluation != result:
            yield result


def _latest_materialization(instance: dg.DagsterInstance, asset: dg.AssetKey) -> TargetMaterialization | None:
    for record in instance.fetch_materializations(asset, limit=1).records:
        return TargetMaterialization(storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp)
    return None


def _shown(problems: dict[str, str]) -> dict[str, str]:
    return dict(islice(problems.items(), SOURCES_SHOWN))


def _summary(problems: dict[str, str]) -> str:
    if not problems:
        return "Passes for every source."
    more = f" and {len(problems) - _NAMED_IN_SUMMARY:,} more" if len(problems) > _NAMED_IN_SUMMARY else ""
    return f"Fails for {', '.join(islice(problems, _NAMED_IN_SUMMARY))}{more}."
