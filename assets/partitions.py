"""Defines the partitions: one for each repository in codelake.toml, and each day from `assets.first_day` on."""

import re
from datetime import date

import dagster as dg

from pipeline.errors import UsageError
from pipeline.lake.config import Config, Source, read_config
from pipeline.lake.lake import Lake
from pipeline.nights import zone_of
from pipeline.source_list import partition_name

REPO, DAY = "repo", "day"
# Dagster puts these on every run of a partition. A run of a range gets those of its first partition.
REPO_TAG, DAY_TAG = f"dagster/partition/{REPO}", f"dagster/partition/{DAY}"
_KEY = re.compile(r"\d{4}-\d\d-\d\d\|[^|]+")


def repo_days(config: Config, first: date) -> dg.MultiPartitionsDefinition:
    # The offset adds the day that has not ended yet.
    days = dg.DailyPartitionsDefinition(start_date=str(first), timezone=zone_of(config.schedule).key, end_offset=1)
    repos = dg.StaticPartitionsDefinition(sorted(map(partition_name, config.sources)))
    return dg.MultiPartitionsDefinition({REPO: repos, DAY: days})


def partition_key(repo: str, day: date) -> dg.MultiPartitionKey:
    return dg.MultiPartitionKey({REPO: repo, DAY: day.isoformat()})


def is_partition_key(key: str) -> bool:
    """Whether a key has the form of ours. Other code in the same instance has keys of its own."""
    return bool(_KEY.fullmatch(key))


def split_key(key: str) -> tuple[str, date]:
    day, _, repo = key.partition("|")
    return repo, date.fromisoformat(day)


def source_of(lake: Lake, repo: str) -> Source:
    source = read_config(lake).sources.get(repo)
    if source is None:
        raise UsageError(f"{repo} is no longer a source: add it to codelake.toml again")
    return source
