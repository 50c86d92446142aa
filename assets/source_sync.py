"""The job that runs the syncs of codelake.toml, and its schedule, which ticks shortly before the night's builds."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import dagster as dg

from assets.batches import failing_without_retry
from assets.names import Names
from pipeline.lake.config import Config, Schedule, read_config
from pipeline.lake.lake import Lake
from pipeline.nights import first_time_of_day, zone_of
from pipeline.source_sync.syncing import sync_sources

NIGHTLY_SYNC = "nightly_sync"
LEAD = timedelta(minutes=30)  # for a rate limit to pass, and for the sensor `settings` to load the new sources


def source_sync_definitions(lake: Lake, config: Config, names: Names) -> dg.Definitions:
    @dg.op(name=names.name("sync"))
    def sync(context: dg.OpExecutionContext) -> None:
        with failing_without_retry():
            report = sync_sources(lake, tell=context.log.info)
            if report.changes:
                context.log.info("\n".join(" ".join(filter(None, change)) for change in report.changes))
            report.raise_problems()
        context.add_output_metadata(Counter[str](change.action for change in report.changes))

    @dg.job(
        name=names.name("sync_sources"),
        description="Add and retire sources to match the organisations and groups in codelake.toml.",
        executor_def=dg.in_process_executor,
    )
    def job() -> None:
        sync()

    def request_run(_: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        return dg.RunRequest() if read_config(lake).syncs else dg.SkipReason("codelake.toml remembers no sync.")

    schedule = dg.ScheduleDefinition(
        name=names.name(NIGHTLY_SYNC),
        description="Syncs the sources every day, half an hour before the time of the nightly builds.",
        job=job,
        cron_schedule=_cron_before(config.schedule),
        execution_timezone=zone_of(config.schedule).key,
        execution_fn=request_run,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    return dg.Definitions(jobs=[job], schedules=[schedule])


def _cron_before(schedule: Schedule) -> str:
    """It ticks every day, since no cron line can name the eve of each day that another names."""
    moment = datetime.combine(datetime.now(UTC).date(), first_time_of_day(schedule)) - LEAD
    return f"{moment.minute} {moment.hour} * * *"
