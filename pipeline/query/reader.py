"""Keeps connections to a lake's latest builds, and to a few past moments, open between a server's requests."""

import threading
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.lake.cache import MemoryCache
from pipeline.lake.catalog import Catalog
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref
from pipeline.lake.refs import current_refs, read_layers
from pipeline.query.freshness.notes import Staleness, TrackingConnection, concerned, stale_builds
from pipeline.query.history.connecting import connect_to
from pipeline.query.history.moments import refs_at
from pipeline.sources.recorded import refs_seen_from

_PAST_MOMENTS = 4
_PAST_SECONDS = 300  # well within the time after which gc, or a later restore, may delete the files that its views name


class _Past(NamedTuple):
    connection: Connection
    lock: threading.Lock
    opened_at: float


class Reader:
    """It writes nothing to the lake. `here` is the folder of the one whom it serves, if that is on this machine."""

    def __init__(self, location: str | Path, here: Path | None = None) -> None:
        self._location, self.here = location, here
        self._connection: TrackingConnection | None = None
        self._lock, self._opening = threading.Lock(), threading.Lock()
        self._past: dict[str, _Past] = {}  # the least recently used first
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

    def past_refs(self, moment: str) -> list[Ref] | None:
        """The builds of a moment, as `--at` takes it. None if the moment is empty, or those are the current builds."""
        if not moment:
            return None
        lake = self.lake
        refs = refs_at(lake, moment, here=self.here)
        parts = [{ref.repo: ref.parts for ref in each} for each in (refs, self.refs or current_refs(lake))]
        return None if parts[0] == parts[1] else refs

    @contextmanager
    def at(self, moment: str) -> Iterator[Connection]:
        """As `current`. Each moment has a lock of its own, so that restoring a past build keeps nobody else waiting."""
        if (refs := self.past_refs(moment)) is None:
            with self.current() as connection:
                yield connection
            return
        lake = self.lake
        key = repr((refs, read_layers(lake)))
        with self._opening:
            past = self._past.pop(key, None)
            if past is None or time.monotonic() > past.opened_at + _PAST_SECONDS:
                past = _Past(connect_to(lake, refs), threading.Lock(), time.monotonic())
                past.connection.db.execute("SET parquet_metadata_cache = true")
            self._past = dict([*self._past.items(), (key, past)][-_PAST_MOMENTS:])
        with past.lock:
            try:
                yield past.connection
            except InputError:
                with self._opening:
                    self._past.pop(key, None)
                raise

    def stale(self, repo: str | None = None, except_for: Container[str] = ()) -> list[Staleness]:
        """Check one repository, or those that this thread's latest answers concern."""
        with self.current() as connection:
            refs = connection.catalog.refs if repo else concerned(connection, self.here)
        refs = [ref for ref in refs if repo in (None, ref.repo) and ref.repo not in except_for]
        return stale_builds(connection, refs, self._caches, self.here)  # with a cursor of its own, so nobody waits
