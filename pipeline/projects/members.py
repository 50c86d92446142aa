"""Reads a table across all repositories of a project, with a `repo` column."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from pipeline.lake.lake import Lake
from pipeline.lake.reading import scan

Row = dict[str, Any]


@dataclass(frozen=True)
class Members:
    lake: Lake
    builds: Mapping[str, str]

    def table(self, name: str) -> pl.LazyFrame:
        return pl.concat(
            scan(self.lake, name, repo, build).with_columns(repo=pl.lit(repo)) for repo, build in self.builds.items()
        )

    def without_tests(self, name: str) -> pl.LazyFrame:
        return self.table(name).filter(~pl.col("is_test"))


def grouped(rows: list[Row], column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return dict(groups)
