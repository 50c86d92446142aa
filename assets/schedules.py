"""The nightly schedule, which starts one run for each repository at the time that codelake.toml gives."""

from collections.abc import Iterator

import dagster as dg
from dagster._core.storage.tags import RETRY_STRATEGY_TAG

from assets.assets import GROUP
from assets.partitions import first_day, partition_key
from assets.reporting import LAKE_CHECKS
from pipeline.errors import InputError
from pipeline.indexing import nightly_day, time_zone
from pipeline.lake.config import read_config
from pipeline.lake.lake import Lake

BUILD_DAY = dg.define_asset_job(
    "build_day",
    dg.AssetSelection.groups(GROUP) - dg.AssetSelection.checks(*(spec.key for spec in LAKE_CHECKS)),
    description="Build and publish one day, or a range of days, of one repository.",
    run_tags={RETRY_STRATEGY_TAG: "ALL_STEPS"},  # by the time of an automatic retry, the draft may be gone
)


def nightly(lake: Lake) -> dg.ScheduleDefinition:
    config, zone = read_config(lake), time_zone(lake)

    def request_runs(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
        night = context.scheduled_execution_time.astimezone(zone).date()
        for repo, source in sorted(config.sources.items()):
            day = nightly_day(lake, source, night)
            if day >= first_day(lake):
                yield dg.RunRequest(run_key=repo, partition_key=partition_key(repo, day))

    try:
        return dg.ScheduleDefinition(
            name="nightly",
            description="Builds the previous day of each repository, or today for a folder without git history.",
            job=BUILD_DAY,
            cron_schedule=config.schedule.cron,
            execution_timezone=zone.key,
            execution_fn=request_runs,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError as error:
        cron = config.schedule.cron
        raise InputError(f"codelake.toml has the cron line {cron!r}: write five fields, like '0 2 * * *'") from error
