"""Defines the partitions from codelake.toml: one for each repository and day."""

from datetime import date

import dagster as dg

from pipeline.errors import InputError, UsageError
from pipeline.indexing import time_zone, today
from pipeline.lake.config import Source, read_config
from pipeline.lake.lake import Lake
from pipeline.source_list import partition_name

REPO, DAY = "repo", "day"
# Dagster puts these on every run of a partition. A run of a range gets those of its first partition.
REPO_TAG, DAY_TAG = f"dagster/partition/{REPO}", f"dagster/partition/{DAY}"


def repo_days(lake: Lake) -> dg.MultiPartitionsDefinition:
    # The offset adds the day that has not ended yet.
    days = dg.DailyPartitionsDefinition(start_date=str(first_day(lake)), timezone=time_zone(lake).key, end_offset=1)
    repos = dg.StaticPartitionsDefinition(sorted(map(partition_name, read_config(lake).sources)))
    return dg.MultiPartitionsDefinition({REPO: repos, DAY: days})


def first_day(lake: Lake) -> date:
    text = read_config(lake).schedule.first_day
    try:
        day = date.fromisoformat(text)
    except ValueError as error:
        raise InputError(f"codelake.toml has the first_day {text!r}: write it like 2024-01-31") from error
    if day > today(lake):
        raise InputError(f"codelake.toml has the first_day {text}, which is in the future: name an earlier one")
    return day


def partition_key(repo: str, day: date) -> dg.MultiPartitionKey:
    return dg.MultiPartitionKey({REPO: repo, DAY: day.isoformat()})


def split_key(key: str) -> tuple[str, date]:
    day, _, repo = key.partition("|")
    return repo, date.fromisoformat(day)


def source_of(lake: Lake, repo: str) -> Source:
    source = read_config(lake).sources.get(repo)
    if source is None:
        raise UsageError(f"{repo} is no longer a source: add it again with `codelake source add`")
    return source
