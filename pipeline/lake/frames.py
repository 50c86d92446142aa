"""Turns Polars frames into Parquet and back, with the columns and types that the registry declares."""

import io
from collections.abc import Callable

import polars as pl

from pipeline.lake.schema import TABLES
from pipeline.lake.table import Table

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

Scan = Callable[[str], pl.LazyFrame]  # reads the tables of one build, or of one part of a layer, by name


def _polars_type(sql_type: str) -> pl.DataType:
    return pl.List(_TYPES[sql_type[:-2]]) if sql_type.endswith("[]") else _TYPES[sql_type]


def schema_of(table: str) -> pl.Schema:
    return schema_of_table(TABLES[table])


def schema_of_table(table: Table) -> pl.Schema:
    return pl.Schema({column.name: _polars_type(column.type) for column in table.columns})


def declared(table: str, frame: pl.DataFrame | None) -> pl.DataFrame:
    """A frame in the table's columns and types; None gives the empty table."""
    schema = schema_of(table)
    if frame is None:
        return schema.to_frame()
    return frame.select(pl.col(name).cast(dtype) for name, dtype in schema.items())


def encode(frame: pl.DataFrame, level: int = 1) -> bytes:
    encoded = io.BytesIO()
    frame.write_parquet(encoded, compression="zstd", compression_level=level, row_group_size=_ROW_GROUP_ROWS)
    return encoded.getvalue()


def encode_table(table: str, frame: pl.DataFrame | None) -> bytes:
    return encode(declared(table, frame))


def scan_file(file: str | bytes, schema: pl.Schema) -> pl.LazyFrame:
    """Read a file, or its content, with today's columns. One that is newer than the file is null."""
    return pl.scan_parquet(
        file, schema=schema, missing_columns="insert", extra_columns="ignore", hive_partitioning=False, glob=False
    )
