"""Keeps a connection to a lake's latest builds open between a server's requests."""

import threading
from collections.abc import Container, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from pipeline.errors import InputError
from pipeline.lake.cache import MemoryCache
from pipeline.lake.catalog import Catalog
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref
from pipeline.query.freshness.notes import Staleness, TrackingConnection, concerned, stale_builds
from pipeline.sources.recorded import refs_seen_from


class Reader:
    """It writes nothing to the lake. `here` is the folder of the one whom it serves, if that is on this machine."""

    def __init__(self, location: str | Path, here: Path | None = None) -> None:
        self._location, self.here = location, here
        self._connection: TrackingConnection | None = None
        self._lock = threading.Lock()
        self._caches = cache(lambda kind: MemoryCache(self.lake, kind))

    @property
    def lake(self) -> Lake:
        return Lake.open(self._location)

    @property
    def refs(self) -> list[Ref] | None:
        """The builds that stand in for the current ones in a further worktree; else None."""
        return refs_seen_from(self.lake, self.here)

    @contextmanager
    def current(self) -> Iterator[TrackingConnection]:
        """For one thread at a time. The connection is replaced when a ref, a layer or the history changes."""
        with self._lock:
            lake, refs = self.lake, self.refs
            if self._connection is None or not self._connection.catalog.is_as(Catalog.of(lake, refs)):
                self._connection = TrackingConnection(lake, refs)
                self._connection.db.execute("SET parquet_metadata_cache = true")
            try:
                yield self._connection
            except InputError:  # it may hold the bytes of a damaged file, which will be mended under the same name
                self._connection = None
                raise

    def stale(self, repo: str | None = None, except_for: Container[str] = ()) -> list[Staleness]:
        """Check one repository, or those that this thread's latest answers concern."""
        with self.current() as connection:
            refs = connection.catalog.refs if repo else concerned(connection, self.here)
        refs = [ref for ref in refs if repo in (None, ref.repo) and ref.repo not in except_for]
        return stale_builds(connection, refs, self._caches, self.here)  # with a cursor of its own, so nobody waits
