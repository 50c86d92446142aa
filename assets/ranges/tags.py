"""Reads a run's range from its tags. Dagster's own context gives only the first partition of such a run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from dagster._core.storage.tags import ASSET_PARTITION_RANGE_END_TAG as END_TAG
from dagster._core.storage.tags import ASSET_PARTITION_RANGE_START_TAG as START_TAG

from assets.partitions import split_key


@dataclass(frozen=True)
class Range:
    first_repo: str
    first: date
    last_repo: str
    last: date

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(offset) for offset in range((self.last - self.first).days + 1)]

    def repos(self, sources: Iterable[str]) -> list[str]:
        """There is one, unless the run was launched with these tags by hand, or by another Dagster deployment."""
        between = (repo for repo in sources if self.first_repo < repo < self.last_repo)
        return sorted({self.first_repo, *between, self.last_repo})


def range_of(tags: Mapping[str, str]) -> Range | None:
    if START_TAG not in tags or END_TAG not in tags:
        return None
    return Range(*split_key(tags[START_TAG]), *split_key(tags[END_TAG]))
