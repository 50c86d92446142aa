"""The lake's cache. Everything in it only saves work, and is safe to delete."""

import logging
import os
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from pipeline.lake.folder import replace_file
from pipeline.lake.lake import Lake

log = logging.getLogger(__name__)

T = TypeVar("T")
_TOUCH_SECONDS = 3600
_CHECKSUM_BYTES = 4


class Cache:
    """Values by key under `cache/<kind>/`. A missing or damaged entry is a miss; its mtime is its last use.

    Each entry starts with a checksum of its key and content. Entries are written without `fsync`, and a changed byte
    often still decodes, to another number or name.
    """

    def __init__(self, lake: Lake, kind: str) -> None:
        self.kind, self.folder = kind, lake.cache / kind
        self._prefix = os.path.join(self.folder, "")  # a string, because thousands of `Path` objects are slow
        self.lake = lake
        self._prepare()

    def _prepare(self) -> None:
        self.lake.make_cache()

    def has(self, key: str) -> bool:
        return os.path.exists(self._prefix + key)

    def get(self, key: str, shape: type[T]) -> T | None:
        try:
            return msgspec.msgpack.decode(self.get_encoded(key), type=shape)
        except msgspec.DecodeError:
            return None

    def get_encoded(self, key: str) -> bytes:
        """The entry's bytes, or empty bytes for a miss."""
        try:
            with open(self._prefix + key, "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_mtime < time.time() - _TOUCH_SECONDS:
                    with suppress(OSError):
                        os.utime(file.name)
                recorded, encoded = file.read(_CHECKSUM_BYTES), file.read()
        except OSError:
            return b""
        if recorded != _checksum(key, encoded):
            log.warning("ignoring the damaged cache entry %s", self._prefix + key)
            return b""
        return encoded

    def put(self, key: str, value: object) -> None:
        self.put_encoded(key, msgspec.msgpack.encode(value))

    def put_encoded(self, key: str, encoded: bytes) -> None:
        replace_file(self.folder / key, _checksum(key, encoded), encoded, durable=False)


Caches = Callable[[str], Cache]  # opens the cache of a kind


class ReadersCache(Cache):
    """For a query. It adds entries only to a lake that the user owns or has a cache in, and never fails for them."""

    def _prepare(self) -> None:
        pass

    def may_write(self, path: Path) -> bool:
        lake = self.lake
        is_ours = lake.cache.is_dir() or lake.root.stat().st_uid == os.geteuid()
        return is_ours and path.resolve().is_relative_to(lake.root)  # a shipped lake may hold links

    def put_encoded(self, key: str, encoded: bytes) -> None:
        with suppress(OSError):
            if self.may_write(self.folder):
                self.lake.make_cache()
                super().put_encoded(key, encoded)


class MemoryCache(ReadersCache):
    """For a server that writes nothing to the lake. What it adds stays in memory, until the lake's entry changes."""

    def __init__(self, lake: Lake, kind: str) -> None:
        super().__init__(lake, kind)
        self._added: dict[str, tuple[bytes, bytes]] = {}  # by key: the checksum of the lake's entry, and our own entry

    def get_encoded(self, key: str) -> bytes:
        stored = super().get_encoded(key)
        checksum, added = self._added.get(key, (b"", b""))
        return added if checksum == _checksum(key, stored) else stored

    def put_encoded(self, key: str, encoded: bytes) -> None:
        self._added[key] = _checksum(key, super().get_encoded(key)), encoded


def _checksum(key: str, encoded: bytes) -> bytes:
    return zlib.crc32(encoded, zlib.crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)
