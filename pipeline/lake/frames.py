"""Reads and writes the lake's Parquet files as Polars frames, with the columns and types that the registry declares."""

import io
import tempfile
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from pipeline.lake.refs import predates
from pipeline.lake.schema import TABLES, tables_of
from pipeline.lake.store import DATA_FILE, TABLES_FILE, Lake, replace_file, write_json

_TYPES: dict[str, pl.DataType] = {
    "VARCHAR": pl.String(),
    "INTEGER": pl.Int32(),
    "BIGINT": pl.Int64(),
    "FLOAT": pl.Float32(),
    "DOUBLE": pl.Float64(),
    "BOOLEAN": pl.Boolean(),
    "DATE": pl.Date(),
    "TIMESTAMP": pl.Datetime("us"),
}
_ROW_GROUP_ROWS = 65_536


def _polars_type(sql_type: str) -> pl.DataType:
    return pl.List(_TYPES[sql_type[:-2]]) if sql_type.endswith("[]") else _TYPES[sql_type]


def schema_of(table: str) -> pl.Schema:
    return pl.Schema({column.name: _polars_type(column.type) for column in TABLES[table].columns})


def declared(table: str, frame: pl.DataFrame | None) -> pl.DataFrame:
    """A frame in the table's columns and types; None gives the empty table."""
    schema = schema_of(table)
    if frame is None:
        return schema.to_frame()
    return frame.select(pl.col(name).cast(dtype) for name, dtype in schema.items())


def write_table(folder: Path, table: str, frame: pl.DataFrame | None) -> None:
    """Write `folder/<table>/data.parquet` atomically, and flush it to the disk."""
    encoded = io.BytesIO()  # Polars would report a full disk with an error of its own, without the errno
    declared(table, frame).write_parquet(
        encoded, compression="zstd", compression_level=1, row_group_size=_ROW_GROUP_ROWS
    )
    replace_file(folder / table / DATA_FILE, encoded.getvalue())


def scan(lake: Lake, table: str, repo: str, build: str) -> pl.LazyFrame:
    """Read a stored table with today's columns. A table newer than the build is empty, and a newer column is null."""
    if predates(lake, TABLES[table], repo, build):
        return pl.LazyFrame(schema=schema_of(table))
    return pl.scan_parquet(
        lake.table_file(table, repo, build),
        schema=schema_of(table),
        missing_columns="insert",
        extra_columns="ignore",
        hive_partitioning=False,
        glob=False,
    )


def store_part(lake: Lake, scope: str, repo: str, part: str, frames: Mapping[str, pl.DataFrame]) -> None:
    """Store every table of a layer's scope under an id. No reader sees them until a ref or layer names it."""
    names = [table.name for table in tables_of(scope)]
    lake.work.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=lake.work, prefix=".part-") as folder:
        for name in names:
            write_table(Path(folder), name, frames.get(name))
            write_json(Path(folder, name, TABLES_FILE), names)
        lake.move_in(Path(folder), names, repo, part)
