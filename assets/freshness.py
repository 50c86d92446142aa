"""The schedule and each source's current build in; a check that names the sources which have missed a night out.

Dagster's own freshness policy would be met by any partition, so one repository, or a backfill, would hide the others.
"""

from datetime import UTC, datetime, timedelta

import dagster as dg
from dagster._utils.schedules import get_latest_completed_cron_tick

from assets.partitions import first_day
from pipeline.indexing import nightly_day, time_zone
from pipeline.lake.config import read_config
from pipeline.lake.refs import read_ref
from pipeline.lake.store import Lake
from pipeline.stages import STAGES

FRESH = dg.AssetCheckKey(dg.AssetKey(STAGES[-1]), "sources_are_fresh")
GRACE_HOURS = 6  # for a night's runs to get through the queue


def stale_sources(lake: Lake, now: datetime) -> dict[str, str]:
    config, zone = read_config(lake), time_zone(lake)
    night = get_latest_completed_cron_tick(config.schedule.cron, now - timedelta(hours=GRACE_HOURS), zone.key).date()
    stale = {}
    for repo, source in sorted(config.sources.items()):
        due, current = nightly_day(lake, source, night), read_ref(lake, repo)
        if due >= first_day(lake) and (current is None or current.day < due.isoformat()):
            stale[repo] = f"has {current.day if current else 'no current build'}; {due} is due"
    return stale


def freshness_check(lake: Lake) -> dg.AssetChecksDefinition:
    @dg.asset_check(
        asset=FRESH.asset_key,
        name=FRESH.name,
        description=f"Every source has the day that the schedule asked for {GRACE_HOURS} hours ago, or a later one.",
    )
    def check() -> dg.AssetCheckResult:
        stale = stale_sources(lake, datetime.now(UTC))
        return dg.AssetCheckResult(passed=not stale, metadata=stale, severity=dg.AssetCheckSeverity.WARN)

    return check


def freshness_sensor(lake: Lake) -> dg.SensorDefinition:
    @dg.sensor(
        name="freshness",
        description=f"Keeps the check {FRESH.name} up to date, also when nothing runs.",
        minimum_interval_seconds=60,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def report(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        stale = stale_sources(lake, datetime.now(UTC))
        if context.cursor == repr(stale):
            return dg.SensorResult(skip_reason="The verdict is as it was.")
        verdict = dg.AssetCheckEvaluation(
            FRESH.asset_key,
            FRESH.name,
            passed=not stale,
            metadata={repo: dg.MetadataValue.text(reason) for repo, reason in stale.items()},
            severity=dg.AssetCheckSeverity.WARN,
        )
        return dg.SensorResult(asset_events=[verdict], cursor=repr(stale))

    return report
