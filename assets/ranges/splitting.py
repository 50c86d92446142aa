"""Cuts a selection of partitions into ranges: one for each repository and stretch of consecutive days.

Dagster cuts along the dimension that has fewer keys in the selection, so a week of ten repositories would be one run
for each day. It has no setting or hook for that, so its method is replaced.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby

import dagster as dg
from dagster._core.definitions.partitions.subset import DefaultPartitionsSubset

from assets.partitions import DAY, REPO, split_key

_dagsters_ranges = DefaultPartitionsSubset.get_partition_key_ranges


def split_by_repository() -> None:
    """Applies to this process, and to codelake's partitions only."""
    DefaultPartitionsSubset.get_partition_key_ranges = _ranges  # type: ignore[method-assign]


def _ranges(self: DefaultPartitionsSubset, partitions_def: dg.PartitionsDefinition) -> Sequence[dg.PartitionKeyRange]:
    if getattr(partitions_def, "partition_dimension_names", None) == [DAY, REPO]:
        return _stretches(self.get_partition_keys())
    return _dagsters_ranges(self, partitions_def)


def _stretches(keys: Iterable[str]) -> list[dg.PartitionKeyRange]:
    def stretch(numbered: tuple[int, str]) -> tuple[str, int]:
        repo, day = split_key(numbered[1])
        return repo, day.toordinal() - numbered[0]  # the same while the days are consecutive

    groups = ([key for _, key in group] for _, group in groupby(enumerate(sorted(keys, key=split_key)), stretch))
    return [dg.PartitionKeyRange(group[0], group[-1]) for group in groups]
