"""The job that builds a day, and the nightly schedule, which starts it for each repository."""

from collections.abc import Iterator
from datetime import date

import dagster as dg

from assets.names import BUILD_DAY, Names
from assets.partitions import partition_key
from assets.reporting import lake_check_specs
from assets.run_tags import RETRY_STRATEGY_TAG
from pipeline.errors import InputError
from pipeline.indexing import nightly_day
from pipeline.lake.config import Config
from pipeline.lake.lake import Lake
from pipeline.nights import zone_of
from pipeline.stages import STAGES


def nightly(lake: Lake, config: Config, names: Names, first_day: date) -> dg.ScheduleDefinition:
    zone = zone_of(config.schedule)
    job = dg.define_asset_job(
        names.name(BUILD_DAY),
        dg.AssetSelection.assets(*map(names.key, STAGES))
        - dg.AssetSelection.checks(*(spec.key for spec in lake_check_specs(names))),
        description="Build and publish one day, or a range of days, of one repository.",
        run_tags={RETRY_STRATEGY_TAG: "ALL_STEPS"},  # so that an automatic retry evaluates the checks of its own draft
        executor_def=dg.in_process_executor,
    )

    def request_runs(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest]:
        night = context.scheduled_execution_time.astimezone(zone).date()
        for repo, source in sorted(config.sources.items()):
            if (day := nightly_day(lake, source, night)) >= first_day:
                yield dg.RunRequest(run_key=repo, partition_key=partition_key(repo, day))

    try:
        return dg.ScheduleDefinition(
            name=names.name("nightly"),
            description="Builds the previous day of each repository, or today for a folder without git history.",
            job=job,
            cron_schedule=config.schedule.cron,
            execution_timezone=zone.key,
            execution_fn=request_runs,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError as error:
        cron = config.schedule.cron
        raise InputError(f"codelake.toml has the cron line {cron!r}: write five fields, like '0 2 * * *'") from error
