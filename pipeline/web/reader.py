"""The lake as it is now, for one request at a time, and the statements of `sql/web`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Query, Request

from pipeline.lake.catalog import SQL_FOLDER, Catalog
from pipeline.lake.connection import Connection
from pipeline.lake.store import Lake

Row = dict[str, Any]
Text = Annotated[str, Query(max_length=4_000)]
Offset = Annotated[int, Query(ge=0, le=10**9, description="The rows to skip.")]
Marked = Annotated[list[str], Query(max_length=200, default_factory=list, description="Ids of boxes.")]


class Reader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._connection: Connection | None = None
        self._turn = threading.Lock()

    @property
    def lake(self) -> Lake:
        return Lake.open(self._folder)

    @contextmanager
    def current(self) -> Iterator[Connection]:
        """A warm connection, replaced when a ref or layer has moved."""
        with self._turn:
            lake = self.lake
            if self._connection is None or self._connection.catalog != Catalog.of(lake):
                self._connection = Connection(lake)
                self._connection.db.execute("SET parquet_metadata_cache = true")
            yield self._connection


def _reader(request: Request) -> Reader:
    reader: Reader = request.app.state.reader
    return reader


Reading = Annotated[Reader, Depends(_reader)]


@cache
def _statement(name: str) -> str:
    return (SQL_FOLDER / "web" / f"{name}.sql").read_text(encoding="utf-8")


def rows(connection: Connection, statement: str, /, **values: Any) -> list[Row]:
    return connection.query(_statement(statement), values).records()
