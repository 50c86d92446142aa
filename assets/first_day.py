"""Chooses the first day of the partitions, so that their number stays within what Dagster's UI and daemon can handle.

Without a `first_day` in codelake.toml, it follows from the number of sources and the date. Dagster fails a run or a
backfill whose partitions disappear, and each run loads the definitions anew. So the day is recorded in the lake, and
only the sensor `settings` moves it, when nothing under way needs the days that go.
"""

from datetime import date, datetime, timedelta

import dagster as dg
from msgspec import Struct

from assets.internals import BulkActionStatus
from assets.names import Names
from assets.partitions import DAY_TAG
from assets.ranges.tags import range_of
from pipeline.errors import InputError
from pipeline.lake import layout
from pipeline.lake.config import Config
from pipeline.lake.lake import Lake
from pipeline.nights import configured_first_day, zone_of

EARLIEST = date(2020, 1, 1)
MAX_PARTITIONS = 100_000  # of an asset, as Dagster advises
WINDOW_PARTITIONS = 25_000  # of a lake that cannot have all days anyway; it keeps the UI quick
MIN_WINDOW_DAYS = 14

_OPEN_BACKFILLS = (BulkActionStatus.REQUESTED, BulkActionStatus.CANCELING, BulkActionStatus.FAILING)
_OPEN_RUNS = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]


class _Record(Struct, frozen=True):
    first_day: date


def first_day(lake: Lake, config: Config) -> date:
    return _configured(config) or _recorded(lake) or default_first_day(len(config.sources), _today(config))


def default_first_day(sources: int, today: date) -> date:
    """A window starts on the first of a month, or a short one on a Monday, so that it seldom moves."""
    if sources * ((today - EARLIEST).days + 1) <= MAX_PARTITIONS:
        return EARLIEST
    days = max(WINDOW_PARTITIONS // sources, MIN_WINDOW_DAYS)
    day = today - timedelta(days - 1)
    while day.day != 1 if days > 62 else day.weekday() != 0:
        day += timedelta(1)
    return day


def advance_first_day(context: dg.SensorEvaluationContext, lake: Lake, config: Config, loaded: date) -> date:
    """Record the day that the partitions should now start on, and return it. They now start on `loaded`."""
    if configured := _configured(config):
        return configured
    day = default_first_day(len(config.sources), _today(config))
    if day > loaded and _needs_days_before(context.instance, Names.of(config), day):
        day = loaded
    if day != _recorded(lake):
        lake.write_json(layout.FIRST_DAY, _Record(day))
    return day


def _needs_days_before(instance: dg.DagsterInstance, names: Names, day: date) -> bool:
    """Any open backfill counts, since the days of one from the asset catalog cannot be read without the asset graph."""
    backfills = (backfill for status in _OPEN_BACKFILLS for backfill in instance.get_backfills(status=status))
    if any(names.runs_stages(backfill.job_name, backfill.asset_selection) for backfill in backfills):
        return True
    runs = instance.get_runs(dg.RunsFilter(statuses=_OPEN_RUNS))
    return any(_starts_before(run, day) for run in runs if names.runs_stages(run.job_name, run.asset_selection))


def _starts_before(run: dg.DagsterRun, day: date) -> bool:
    span = range_of(run.tags)
    return span.first < day if span else run.tags.get(DAY_TAG, str(day)) < str(day)


def _today(config: Config) -> date:
    return datetime.now(zone_of(config.schedule)).date()


def _recorded(lake: Lake) -> date | None:
    try:
        record = lake.read_json(layout.FIRST_DAY, _Record)
    except InputError:  # it is damaged, and the sensor writes it again
        return None
    return record.first_day if record else None


def _configured(config: Config) -> date | None:
    day = configured_first_day(config.schedule)
    if day and day > _today(config):
        text = config.schedule.first_day
        raise InputError(f"codelake.toml has the first_day {text}, which is in the future: name an earlier one")
    return day
