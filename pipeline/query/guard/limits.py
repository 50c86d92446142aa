"""Runs a query within limits on time, rows and memory. Past one of them, it raises `LimitError`."""

import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import duckdb

from pipeline.errors import LimitError
from pipeline.lake.connection import Connection, Result

MIB = 1 << 20

_BATCH_ROWS = 256
_INTERRUPT_EVERY_SECONDS = 0.02


@dataclass(frozen=True)
class Limits:
    seconds: float = 5
    rows: int = 10_000
    memory_mib: int = 256
    cuts_rows: bool = False  # past the row limit, give one row more than it instead of an error

    def out_of_time(self) -> LimitError:
        return LimitError(f"The query passed the time limit of {self.seconds:g} s. Narrow it.")

    def out_of_rows(self) -> LimitError:
        return LimitError(f"The query passed the row limit of {self.rows:,}. Narrow it, or add a LIMIT.")

    def out_of_memory(self) -> LimitError:
        return LimitError(f"The query passed the memory limit of {self.memory_mib:,} MiB. Narrow it.")


def run_limited(connection: Connection, sql: str, parameters: Mapping[str, Any] | None, limits: Limits) -> Result:
    """`parameters` is None for SQL as a user typed it. Positions in a compiled query would mean nothing."""
    with within(limits, connection, sql, is_typed=parameters is None):
        return _fetch(connection.db.execute(sql, parameters or None), limits)


@contextmanager
def within(limits: Limits, connection: Connection, sql: str, *, is_typed: bool) -> Iterator[None]:
    """Run the SQL, and fetch its rows, inside the block. The connection stays usable, with DuckDB's own limit."""
    with (
        connection.ready_for(sql, is_typed=is_typed),
        _memory_limit(connection.db, limits),
        _time_limit(connection.db, limits),
    ):
        yield


def _fetch(cursor: duckdb.DuckDBPyConnection, limits: Limits) -> Result:
    """DuckDB's memory limit does not count the rows that it has handed over, so they are counted here."""
    result, size = Result([column[0] for column in cursor.description or ()], []), 0
    while batch := cursor.fetchmany(_BATCH_ROWS):
        result.rows.extend(batch)
        size += _bytes(batch)
        if len(result.rows) > limits.rows:
            if limits.cuts_rows:
                return Result(result.columns, result.rows[: limits.rows + 1])
            raise limits.out_of_rows()
        if size > limits.memory_mib * MIB:
            raise limits.out_of_memory()
    return result


def _bytes(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return sys.getsizeof(value) + sum(map(_bytes, inner))


@contextmanager
def _memory_limit(db: duckdb.DuckDBPyConnection, limits: Limits) -> Iterator[None]:
    try:
        db.execute(f"SET memory_limit = '{limits.memory_mib:d}MiB'")
        yield
    except duckdb.Error as error:
        # While rows are fetched, DuckDB wraps the cause in an error of another class.
        if isinstance(error, duckdb.OutOfMemoryException) or "Out of Memory Error" in str(error):
            raise limits.out_of_memory() from error
        raise
    finally:
        db.execute("RESET memory_limit")


@contextmanager
def _time_limit(db: duckdb.DuckDBPyConnection, limits: Limits) -> Iterator[None]:
    deadline = time.monotonic() + limits.seconds
    done = threading.Event()

    def watch() -> None:
        done.wait(min(limits.seconds, threading.TIMEOUT_MAX))
        while not done.is_set():  # an interrupt that falls between two steps of a query is lost
            db.interrupt()
            done.wait(_INTERRUPT_EVERY_SECONDS)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except duckdb.Error:
        if time.monotonic() < deadline:
            raise
    finally:
        done.set()
        watcher.join()
    if time.monotonic() >= deadline:
        raise limits.out_of_time()
