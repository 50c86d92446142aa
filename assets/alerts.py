"""The sensor that sends the night's alert, once the night's runs are over or its grace has passed."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from assets.names import Names
from assets.run_tags import SCHEDULE_TAG
from assets.source_sync import NIGHTLY_SYNC
from pipeline.alerts.delivery import ADDRESS_VARIABLE, has_address
from pipeline.alerts.nightly import send_alert
from pipeline.errors import CodelakeError
from pipeline.lake.config import Config
from pipeline.lake.lake import Lake
from pipeline.nights import GRACE_HOURS, last_night, last_tick

QUIET = timedelta(minutes=2)  # after the last run's end, for Dagster to start a retry or the schedule's next run

_FINISHED = (dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED)
_UNFINISHED = [status for status in dg.DagsterRunStatus if status not in _FINISHED]


def alert_definitions(lake: Lake, config: Config, names: Names) -> dg.Definitions:
    schedule = config.schedule

    @dg.sensor(
        name=names.name("alerts"),
        description=f"Tells {ADDRESS_VARIABLE} once a night which sources failed, are stale or shrank.",
        minimum_interval_seconds=300,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def alert(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        if not has_address():
            return dg.SkipReason(f"{ADDRESS_VARIABLE} is not set, so no alert is sent.")
        now = _now()
        tick = last_tick(schedule, now)
        if context.cursor == str(tick.date()):  # this only saves work: it is the lake that prevents a second message
            return dg.SkipReason(f"The night of {tick.date()} is dealt with.")
        is_late = last_night(schedule, now - timedelta(hours=GRACE_HOURS)) == tick.date()
        if not is_late and not _runs_are_over(context.instance, names, tick, now):
            return dg.SkipReason(f"Waiting for the runs of {tick.date()}.")
        try:
            done = send_alert(lake, now, schedule)
        except CodelakeError as error:  # the tick fails and leaves the cursor, so the next one tries again
            raise dg.Failure(str(error)) from None
        context.update_cursor(str(tick.date()))
        return dg.SkipReason(done)

    return dg.Definitions(sensors=[alert])


def _now() -> datetime:
    return datetime.now(UTC)


def _runs_are_over(instance: dg.DagsterInstance, names: Names, tick: datetime, now: datetime) -> bool:
    since, builds = tick.astimezone(UTC) - timedelta(seconds=1), names.name("nightly")
    tonight = dg.RunsFilter(tags={SCHEDULE_TAG: builds}, created_after=since)
    latest = instance.get_run_records(tonight, limit=1, order_by="update_timestamp")
    if not latest or latest[0].update_timestamp > now - QUIET:
        return False
    unfinished = dg.RunsFilter(tags={SCHEDULE_TAG: [builds, names.name(NIGHTLY_SYNC)]}, statuses=_UNFINISHED)
    return not instance.get_run_ids(unfinished, limit=1)
