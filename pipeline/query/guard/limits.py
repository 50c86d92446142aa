"""Runs a query within limits on time, rows and memory. Past one of them, it raises `LimitError`."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import duckdb

from pipeline.errors import LimitError
from pipeline.lake.connection import Connection, Result

T = TypeVar("T")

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


class _OutOfMemoryError(LimitError):
    """DuckDB itself ran out, as opposed to the result's being too large."""


def run_limited(connection: Connection, sql: str, parameters: Mapping[str, Any] | None, limits: Limits) -> Result:
    """`parameters` is None for SQL as a user typed it. Positions in a compiled query would mean nothing."""

    def work() -> Result:
        return _fetch(connection.db.execute(sql, parameters or None), limits)

    return within(limits, connection, sql, work, is_typed=parameters is None)


def within(limits: Limits, connection: Connection, sql: str, work: Callable[[], T], *, is_typed: bool) -> T:
    """`work` runs the SQL and fetches its rows. The connection stays usable afterwards, with DuckDB's own limits.

    Each join takes memory for each thread, so a query that fits on a small machine could fail on a large one. Hence
    one that runs out of memory is tried again on one thread, in the time that is left.
    """
    db = connection.db
    with connection.ready_for(sql, is_typed=is_typed):
        deadline = time.monotonic() + limits.seconds
        ((threads,),) = db.execute("SELECT current_setting('threads')").fetchall()
        try:
            with _memory_limit(db, limits), _time_limit(db, limits, deadline):
                return work()
        except _OutOfMemoryError:
            if threads == 1:
                raise
        db.execute("SET threads = 1")
        try:
            with _memory_limit(db, limits), _time_limit(db, limits, deadline):
                return work()
        finally:
            db.execute(f"SET threads = {threads:d}")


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
            raise _OutOfMemoryError(str(limits.out_of_memory())) from error
        raise
    finally:
        db.execute("RESET memory_limit")


@contextmanager
def _time_limit(db: duckdb.DuckDBPyConnection, limits: Limits, deadline: float) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        done.wait(min(deadline - time.monotonic(), threading.TIMEOUT_MAX))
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
