"""Lets DuckDB read a lake in a bucket through the store, so that it needs no extension and gets no credentials.

obstore's own adapter would spend three requests on each file before the first row. This one spends one.
"""

from datetime import UTC, datetime
from functools import lru_cache
from io import BytesIO
from typing import Any

from fsspec import AbstractFileSystem
from fsspec.spec import AbstractBufferedFile

from pipeline.lake.bucket.store import BucketStore, is_immutable
from pipeline.lake.bucket.url import SQL_PROTOCOL

FIRST_BYTES = 65_536  # the first read of a file asks for these, which is all of a small repository's table
_FIRST_READS_KEPT = 1024
_EPOCH = datetime.fromtimestamp(0, UTC)


class LakeFileSystem(AbstractFileSystem):  # type: ignore[misc]
    protocol = SQL_PROTOCOL
    cachable = False

    def __init__(self, store: BucketStore) -> None:
        super().__init__()
        self.store = store
        self._matched: dict[str, bytes] = {}  # the keys that can change, as the last pattern found them
        self._first_read = lru_cache(_FIRST_READS_KEPT)(lambda key: store.get_range(key, 0, FIRST_BYTES))

    def read_range(self, key: str, start: int, end: int) -> bytes:
        first, size = self._first_read(key)
        rest = max(start, len(first)), min(end, size)
        return first[start:end] + (self.store.get_range(key, *rest)[0] if rest[0] < rest[1] else b"")

    def glob(self, path: str, **_: Any) -> list[str]:
        pattern = self._strip_protocol(path)
        if is_immutable(pattern):  # the views name each table's file
            return [pattern]
        self._matched.update(found := self.store.get_matching(pattern))
        return list(found)

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        key = self._strip_protocol(path)
        if not is_immutable(key) and key not in self._matched:
            raise FileNotFoundError(self.store.address(key))
        size = self._first_read(key)[1] if is_immutable(key) else len(self._matched[key])
        return {"name": key, "size": size, "type": "file"}

    def isdir(self, path: str) -> bool:
        return False

    def modified(self, path: str) -> datetime:
        """DuckDB keeps what it has read of a file for as long as this stays the same."""
        return _EPOCH if is_immutable(self._strip_protocol(path)) else datetime.now(UTC)

    def _open(self, path: str, mode: str = "rb", **_: Any) -> Any:
        if mode != "rb":
            raise PermissionError("a query cannot write to the lake")
        size = self.info(path)["size"]
        return (
            _RangeFile(self, path, cache_type="none", size=size) if is_immutable(path) else BytesIO(self._matched[path])
        )


class _RangeFile(AbstractBufferedFile):  # type: ignore[misc]
    fs: LakeFileSystem

    def _fetch_range(self, start: int, end: int) -> bytes:
        return self.fs.read_range(self.path, start, end)
