"""Cuts a selection of partitions into ranges: one for each repository and stretch of consecutive days.

Dagster cuts along the dimension that has fewer keys in the selection, so a week of ten repositories would be one run
for each day. It has no setting or hook for that, so its method is replaced.

So is the method that lists a range's keys. Dagster's raises an error for a day before the first one, or for a source
that is gone, and the page of an old backfill would not open.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import dagster as dg

from assets.internals import DefaultPartitionsSubset
from assets.partitions import DAY, REPO, is_partition_key, partition_key, split_key
from assets.ranges.tags import Range

_dagsters_ranges = DefaultPartitionsSubset.get_partition_key_ranges
_dagsters_keys = dg.MultiPartitionsDefinition.get_partition_keys_in_range


def split_by_repository() -> None:
    """Applies to this process, and to codelake's partitions only."""
    DefaultPartitionsSubset.get_partition_key_ranges = _ranges  # type: ignore[method-assign]
    dg.MultiPartitionsDefinition.get_partition_keys_in_range = _keys  # type: ignore[method-assign]


def _ranges(self: DefaultPartitionsSubset, partitions_def: dg.PartitionsDefinition) -> Sequence[dg.PartitionKeyRange]:
    keys = list(self.get_partition_keys())
    if _are_ours(partitions_def, keys):
        return _stretches(keys)
    return _dagsters_ranges(self, partitions_def)


def _keys(
    self: dg.MultiPartitionsDefinition, partition_key_range: dg.PartitionKeyRange, dynamic_partitions_store: Any = None
) -> Sequence[str]:
    start, end = partition_key_range
    if not _are_ours(self, [start, end]):
        return _dagsters_keys(self, partition_key_range, dynamic_partitions_store)
    span = Range(*split_key(start), *split_key(end))
    repos = span.repos(self.get_partitions_def_for_dimension(REPO).get_partition_keys())
    return [partition_key(repo, day) for day in span.days for repo in repos]


def _are_ours(partitions: dg.PartitionsDefinition, keys: Iterable[str]) -> bool:
    if not isinstance(partitions, dg.MultiPartitionsDefinition):
        return False
    kinds = {each.name: each.partitions_def for each in partitions.partitions_defs}
    is_alike = kinds.keys() == {DAY, REPO} and isinstance(kinds[REPO], dg.StaticPartitionsDefinition)
    return is_alike and all(map(is_partition_key, keys))


def _stretches(keys: Iterable[str]) -> list[dg.PartitionKeyRange]:
    def stretch(numbered: tuple[int, str]) -> tuple[str, int]:
        repo, day = split_key(numbered[1])
        return repo, day.toordinal() - numbered[0]  # the same while the days are consecutive

    groups = ([key for _, key in group] for _, group in groupby(enumerate(sorted(keys, key=split_key)), stretch))
    return [dg.PartitionKeyRange(group[0], group[-1]) for group in groups]
