"""Encodes the whole result of an untrusted query as a file, batch by batch, in the query's own process."""

import csv
import io
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING, Literal

import duckdb

from pipeline.display import as_cell, distinct_names
from pipeline.errors import UsageError
from pipeline.lake.connection import Connection
from pipeline.query.guard.checks import admit
from pipeline.query.guard.limits import MIB, Limits, within

if TYPE_CHECKING:
    from pipeline.query.cypher.compiler import Compiled

Format = Literal["csv", "tsv", "parquet"]

LIMITS = Limits(seconds=60, rows=1_000_000, memory_mib=512)

_TEXT_BATCH_ROWS, _PARQUET_BATCH_ROWS = 1_024, 32_768


def encode_result(query: "str | Compiled", style: Format, connection: Connection, limits: Limits) -> bytes:
    """`query` is SQL, or compiled Cypher. The file may fill half of the memory limit, since it is copied to be sent."""
    if isinstance(query, str):
        admit(connection, query)
    sql, parameters, names = (
        (query, None, []) if isinstance(query, str) else (query.sql, query.parameters, query.columns)
    )

    def encode() -> bytes:
        file, rows = io.BytesIO(), 0
        if style == "parquet":
            batches = _as_parquet(connection.db.sql(sql, params=parameters or None), names, file)
        else:
            batches = _as_text(connection.db.execute(sql, parameters or None), names, file, style)
        with closing(batches):  # an open result would keep the connection busy
            for count in batches:
                if (rows := rows + count) > limits.rows:
                    raise limits.out_of_rows()
                if 2 * file.tell() > limits.memory_mib * MIB:
                    raise limits.out_of_memory()
        return file.getvalue()

    return within(limits, connection, sql, encode, is_typed=isinstance(query, str))


def _as_text(cursor: duckdb.DuckDBPyConnection, names: list[str], file: io.BytesIO, style: Format) -> Generator[int]:
    """Yields the size of each batch that it has written, as `_as_parquet` does."""

    def write(rows: list[tuple[object, ...]]) -> None:
        text = io.StringIO()
        csv.writer(text, "excel-tab" if style == "tsv" else "excel").writerows(map(as_cell, row) for row in rows)
        file.write(text.getvalue().encode())

    write([tuple(names or (column[0] for column in cursor.description))])
    while batch := cursor.fetchmany(_TEXT_BATCH_ROWS):
        write(batch)
        yield len(batch)


def _as_parquet(result: duckdb.DuckDBPyRelation | None, names: list[str], file: io.BytesIO) -> Generator[int]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    assert result is not None  # only a statement that is no query has none
    batches, names = result.to_arrow_reader(_PARQUET_BATCH_ROWS), distinct_names(names or result.columns)
    schema = pa.schema(field.with_name(name) for field, name in zip(batches.schema, names, strict=True))
    try:
        with batches, ParquetWriter(file, schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_batch(batch.rename_columns(names))
                yield batch.num_rows
    except pa.ArrowNotImplementedError as error:
        raise UsageError(f"Parquet cannot hold a column's type ({error}): cast it, or download CSV") from error
    except (OSError, pa.ArrowException) as error:  # Arrow's wrapping of an error that DuckDB met while it streamed
        raise duckdb.Error(str(error)) from error
