"""Writes the SQL that reads a list of a lake's Parquet files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline.lake.table import Column

_HIVE = "hive_partitioning = true, hive_types_autocast = false"
_FROM_NAME = ", ".join(f"regexp_extract(filename, '.*/{name}=([^/]*)/', 1) AS {name}" for name in ("repo", "build"))


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def names_of(columns: Iterable[Column]) -> str:
    return ", ".join(f'"{column.name}"' for column in columns)


def no_rows(columns: Iterable[Column]) -> str:
    nulls = ", ".join(f'NULL::{column.type} AS "{column.name}"' for column in columns)
    return f"SELECT NULL::VARCHAR AS repo, {nulls} WHERE false"


@dataclass(frozen=True)
class ParquetSql:
    prefix: str  # of every key: empty in `catalog.sql`, so that the lake can be moved
    is_portable: bool  # whether it must also run in DuckDB 1.4 and 1.5

    def of_keys(self, keys: Iterable[str], columns: Sequence[Column]) -> str:
        return self.of_files([self.prefix + key for key in keys], columns)

    def of_files(self, files: Sequence[str], columns: Sequence[Column]) -> str:
        """A source with `repo` too, and `build` if the paths have one. A column that is newer than a file is null."""
        listing = ",\n    ".join(map(quote, files))
        schema = ", ".join(f"'{c.name}': {{name: '{c.name}', type: '{c.type}', default_value: NULL}}" for c in columns)
        arguments = f"[\n    {listing}\n], schema = MAP {{{schema}}}"
        if not self.is_portable and "=" not in self.prefix:
            return f"read_parquet({arguments}, {_HIVE})"
        # Before 2.0, DuckDB refuses a schema together with partitions. It would also take a folder like `path=x` above
        # the lake for a column's value.
        return f"(SELECT *, {_FROM_NAME} FROM read_parquet({arguments}, hive_partitioning = false, filename = true))"
