"""A DuckDB connection with views over a lake's published builds."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import duckdb

from pipeline.errors import InputError, LimitError, StoreError, UsageError
from pipeline.lake.catalog import IN_MEMORY, Catalog, mentioned
from pipeline.lake.lake import Lake
from pipeline.lake.positions import at_offset, marked_offset
from pipeline.lake.records import Ref

_LISTS_OBJECTS = re.compile(
    r"\b(show\b|information_schema|duckdb_\w+|pragma|sqlite_\w+|pg_\w+|query(_table)?\s*\()", re.I
)
_ABOUT_THE_LAKE = re.compile(r"build=|/repo=|\.json is damaged")
_FROM_THE_STORE = re.compile(r"\b(?:StoreError|DeniedError|FileNotFoundError): (.+)")  # raised below DuckDB
_BUCKET_THREADS = 8  # each waits for one request at a time
_COMMENTS = re.compile(r"(?<=;)\n(?=COMMENT ON )")


class Result(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


class Connection:
    """Sees the builds that the refs named when it was opened. Each view is created when a query first uses it."""

    def __init__(self, lake: Lake, refs: list[Ref] | None = None, in_memory: Mapping[str, Any] = {}) -> None:
        """`in_memory` has frames, with a column `repo`, that take the place of some tables' stored parts.

        Each is looked up only when a view needs it.
        """
        self.lake, self.in_memory = lake, in_memory
        self.catalog = replace(Catalog.of(lake, refs), in_memory=frozenset(in_memory))
        self.db = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
        if bucket := lake.bucket:
            from pipeline.lake.bucket.file_system import LakeFileSystem

            self.db.register_filesystem(LakeFileSystem(bucket))
            self.db.execute(f"SET threads = {max(_BUCKET_THREADS, os.cpu_count() or 1)}")
        self._defined: set[str] = set()
        self._comments: list[str] = []  # COMMENT statements, which are run only when a query can see them

    def define(self, sql: str | None = None) -> None:
        """Make the views and macros that some SQL names, or all of them."""
        if sql is not None and not _LISTS_OBJECTS.search(sql):
            self._define(mentioned(sql))
            return
        self._define(Catalog.names())
        while self._comments:
            self.db.execute(self._comments.pop())

    def _define(self, names: Iterable[str]) -> None:
        for name, text in dict(self.catalog.statements(names, set(self._defined))).items():
            definition, *comments = _COMMENTS.split(text, maxsplit=1)
            for table in self.in_memory:
                if (relation := IN_MEMORY + table) in definition and relation not in self._defined:
                    self.db.from_arrow(self.in_memory[table].to_arrow()).create(relation)
                    self._defined.add(relation)
            self.db.execute(definition)
            self._comments += comments
            self._defined.add(name)

    @contextmanager
    def ready_for(self, sql: str, *, is_typed: bool = False) -> Iterator[None]:
        """Prepare the connection for some SQL. Run it on `db`, and fetch its rows, inside the `with` block."""
        with user_errors(sql if is_typed else ""):
            self.define(sql)
            yield

    def query(self, sql: str, parameters: Mapping[str, Any] | None = None, *, is_typed: bool = False) -> Result:
        with self.ready_for(sql, is_typed=is_typed):
            cursor = self.db.execute(sql, parameters or None)
            if cursor is None or not cursor.description:
                return Result([], [])
            return Result([column[0] for column in cursor.description], cursor.fetchall())


@contextmanager
def user_errors(typed: str = "") -> Iterator[None]:
    """Turn DuckDB's errors into our one-line errors. A mistake in the SQL that a user `typed` gets its position."""
    try:
        yield
    except duckdb.Error as error:
        if found := _FROM_THE_STORE.search(str(error)):
            raise StoreError(found[1]) from error
        lines = str(error).partition("\nLINE ")[0].splitlines()
        message = " ".join(line.strip() for line in lines if line.strip())[:600]
        if isinstance(error, duckdb.OutOfMemoryException | duckdb.InterruptException):
            raise LimitError(message) from error
        if isinstance(error, duckdb.IOException) or _ABOUT_THE_LAKE.search(message):
            raise InputError(message) from error
        raise UsageError(at_offset(typed, marked_offset(typed, str(error)), message)) from error
