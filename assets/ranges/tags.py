"""Reads a run's range from its tags. Dagster's own context gives only the first partition of such a run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from assets.partitions import is_partition_key, split_key
from assets.run_tags import END_TAG, START_TAG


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
    if not all(is_partition_key(tags.get(tag, "")) for tag in (START_TAG, END_TAG)):
        return None
    return Range(*split_key(tags[START_TAG]), *split_key(tags[END_TAG]))
