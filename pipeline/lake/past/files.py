"""Reads and writes the Parquet files of the past.

In a file, an interval is the dates `valid_from` and `valid_to`, so that any tool can ask for a day. The positions that
are no days are in `side_from` and `side_to`. A row that no day has lacks `valid_from`.
"""

from collections.abc import Iterable

import polars as pl

from pipeline.lake.frames import encode, scan_file, schema_of_table
from pipeline.lake.history import SIDE, History, get_hashed, put_hashed
from pipeline.lake.past.intervals import END, OPEN, POSITION, START, rows_at
from pipeline.lake.table import Table

_COMPRESSION_LEVEL = 3
_BOUNDS = {START: ("valid_from", "side_from"), END: ("valid_to", "side_to")}
_BOUND_TYPES = {
    name: dtype for names in _BOUNDS.values() for name, dtype in zip(names, (pl.Date(), POSITION), strict=True)
}


def scan_plain(history: History, schema: pl.Schema, keys: Iterable[str]) -> pl.LazyFrame:
    """The files' rows. Each file is checked against its hash, so that damage is never copied into a new one."""
    frames = [scan_file(get_hashed(history.lake, key), schema) for key in keys]
    return pl.concat(frames) if frames else pl.LazyFrame(schema=schema)


def write_plain(history: History, table: Table, rows: pl.DataFrame) -> list[str]:
    """Store rows, and return the keys of the files: none if there are no rows."""
    if rows.is_empty():
        return []
    return [put_hashed(history.lake, table.name, history.repo, encode(rows, _COMPRESSION_LEVEL), ".parquet")]


def scan_rows(history: History, table: Table, keys: Iterable[str] | None = None) -> pl.LazyFrame:
    """The rows of some of a table's files, or of all, with their intervals."""
    schema = schema_of_table(table)
    keys = history.pack.files.get(table.name, ()) if keys is None else keys
    bounds = (
        pl.coalesce(pl.col(day).cast(POSITION), pl.col(side) + SIDE, OPEN).cast(POSITION).alias(bound)
        for bound, (day, side) in _BOUNDS.items()
    )
    return scan_plain(history, pl.Schema({**schema, **_BOUND_TYPES}), keys).select(*schema, *bounds)


def scan_at(history: History, table: Table, position: int) -> pl.LazyFrame:
    def may_hold(key: str) -> bool:
        start, end = history.pack.settled.get(key, (position, OPEN))
        return start <= position < end

    return rows_at(scan_rows(history, table, filter(may_hold, history.pack.files.get(table.name, ()))), position)


def write_rows(history: History, table: Table, rows: pl.DataFrame) -> list[str]:
    """As `write_plain`. The versions of a row end up side by side, where what they share compresses to nothing."""
    flat = [name for name, dtype in rows.schema.items() if not dtype.is_nested()]
    bounds = []
    for bound, (day, side) in _BOUNDS.items():
        position = pl.col(bound)
        bounds.append(pl.when(position < SIDE).then(position).cast(pl.Date).alias(day))
        bounds.append(pl.when(position >= SIDE, position != OPEN).then(position - SIDE).alias(side))
    order = sorted(flat, key=lambda name: (name != "path", name != "source_hash"))
    return write_plain(history, table, rows.sort(order).with_columns(bounds).drop(START, END))
