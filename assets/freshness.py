"""Finds the sources that have missed a night of the schedule.

Dagster's own freshness policy would be met by any partition, so one repository, or a backfill, would hide the others.
"""

from datetime import date, datetime, timedelta

from dagster._utils.schedules import get_latest_completed_cron_tick

from pipeline.indexing import nightly_day, time_zone
from pipeline.lake.config import Source, read_config
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref

GRACE_HOURS = 6  # for a night's runs to get through the queue


def last_night(lake: Lake, now: datetime) -> date:
    """The date of the schedule's latest tick."""
    return get_latest_completed_cron_tick(read_config(lake).schedule.cron, now, time_zone(lake).key).date()


def due_day(lake: Lake, source: Source, latest: Ref | None, night: date) -> date:
    """The day that the schedule asks for on `night`. A source with a built commit needs no call to git."""
    return night - timedelta(1) if latest and latest.commit else nightly_day(lake, source, night)


def staleness(current: Ref | None, due: date) -> str | None:
    if current and current.day >= due.isoformat():
        return None
    return f"has {current.day if current else 'no current build'}; {due} is due"
