"""Says when the nightly schedule ticks, by the same rules as Dagster's scheduler.

A cron line is read on the wall clock of the schedule's time zone. A time that a change of the clocks skips ticks at
the end of the gap, and a time that it repeats ticks the second time. Where the clocks change at midnight, Dagster
may tick up to an hour earlier or later that night, which the grace covers.
"""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pipeline.errors import InputError
from pipeline.lake.config import Schedule

GRACE_HOURS = 6  # for a night's runs to get through the queue


def zone_of(schedule: Schedule) -> ZoneInfo:
    try:
        return ZoneInfo(schedule.timezone)
    except (ZoneInfoNotFoundError, ValueError) as error:
        raise InputError(
            f"codelake.toml names the unknown time zone {schedule.timezone!r}: use one like Europe/Oslo"
        ) from error


def configured_first_day(schedule: Schedule) -> date | None:
    try:
        return date.fromisoformat(schedule.first_day) if schedule.first_day else None
    except ValueError as error:
        raise InputError(f"codelake.toml has the first_day {schedule.first_day!r}: write it like 2024-01-31") from error


def last_tick(schedule: Schedule, now: datetime) -> datetime:
    """The schedule's latest tick up to and including `now`, in its time zone."""
    from croniter import CroniterError, croniter

    zone = zone_of(schedule)
    start = now.astimezone(zone).replace(tzinfo=None, second=0, microsecond=0) + timedelta(seconds=1)
    try:
        if len(schedule.cron.split()) > 5:  # croniter would take a sixth field for seconds
            raise CroniterError(schedule.cron)
        ticks = croniter(schedule.cron, start)
        while (tick := _moment(ticks.get_prev(datetime), zone)) > now:
            pass
    except CroniterError as error:
        raise InputError(
            f"codelake.toml has the cron line {schedule.cron!r}: write five fields, like '0 2 * * *'"
        ) from error
    return tick.astimezone(zone)


def last_night(schedule: Schedule, now: datetime) -> date:
    """The date of the schedule's latest tick."""
    return last_tick(schedule, now).date()


def first_time_of_day(schedule: Schedule) -> time:
    """The time of the first tick on a day that has any."""
    from croniter import croniter

    day = last_night(schedule, datetime.now(UTC))  # this also refuses a bad line
    return croniter(schedule.cron, datetime.combine(day, time()) - timedelta(seconds=1)).get_next(datetime).time()


def _moment(wall: datetime, zone: ZoneInfo) -> datetime:
    """When the zone's clocks last show this time, in UTC."""
    while (moment := wall.replace(tzinfo=zone, fold=1).astimezone(UTC)).astimezone(zone).replace(tzinfo=None) != wall:
        wall += timedelta(minutes=1)
    return moment
