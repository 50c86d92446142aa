"""Keeps a connection to a lake's latest builds open between a server's requests."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.lake.catalog import Catalog
from pipeline.lake.connection import Connection
from pipeline.lake.store import Lake


class Reader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._connection: Connection | None = None
        self._lock = threading.Lock()

    @property
    def lake(self) -> Lake:
        return Lake.open(self._folder)

    @contextmanager
    def current(self) -> Iterator[Connection]:
        """For one thread at a time. The connection is replaced when a ref or layer has moved."""
        with self._lock:
            lake = self.lake
            if self._connection is None or self._connection.catalog != Catalog.of(lake):
                self._connection = Connection(lake)
                self._connection.db.execute("SET parquet_metadata_cache = true")
            yield self._connection
