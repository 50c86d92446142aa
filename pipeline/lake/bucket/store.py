"""The store of a lake in a bucket."""

import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path, PurePosixPath

import msgspec

from pipeline import identity
from pipeline.errors import LeaseLostError
from pipeline.lake import layout
from pipeline.lake.bucket.client import Client, Stored
from pipeline.lake.bucket.leases import Leases
from pipeline.lake.folder import replace_file
from pipeline.lake.store import REQUESTS_AT_ONCE, Entry


def is_immutable(key: str) -> bool:
    """Whether the key's name follows from its content. Storing it publishes nothing."""
    return key.partition("/")[0] in (layout.TABLES, layout.PAST, layout.BUILDS)


class BucketStore:
    """Keys that can change are put conditionally, and only while this process has all the leases that it took."""

    def __init__(self, url: str, listings: Path) -> None:
        self._client, self._listings = Client(url), listings
        self._leases = Leases(self._client, self._fence)
        self._known: dict[str, Stored] = {}  # the last version seen of each key that can change

    def get(self, key: str) -> bytes | None:
        found = self._latest(key)
        return found.content if found else None

    def _latest(self, key: str) -> Stored | None:
        found = self._client.get(key, self._known.get(key))
        self._remember(key, found)
        return found

    def _remember(self, key: str, stored: Stored | None) -> None:
        if stored and not is_immutable(key):
            self._known[key] = stored
        else:
            self._known.pop(key, None)

    def get_matching(self, pattern: str) -> dict[str, bytes]:
        """It takes one listing, and a read of each key that has changed since this machine last saw it."""
        folder, depth = pattern.partition("*")[0].rpartition("/")[0], pattern.count("/")
        listed = self._client.below(folder)
        etags = {key: etag for key, _, etag in listed if key.count("/") == depth and PurePosixPath(key).match(pattern)}
        file = self._listings / identity.key(pattern)
        saved = _saved(file) if etags else {}

        def content(key: str) -> Stored | None:
            for known in (self._known.get(key), saved.get(key)):
                if known and etags[key] and known.etag.strip('"') == etags[key].strip('"'):  # Azure lists them bare
                    return known
            return self._latest(key)

        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            found = {key: stored for key, stored in zip(etags, threads.map(content, etags), strict=True) if stored}
        if found != saved:
            with suppress(OSError):
                replace_file(file, zlib.compress(msgspec.msgpack.encode(found), 1), durable=False)
        return {key: stored.content for key, stored in found.items()}

    def get_range(self, key: str, start: int, end: int) -> tuple[bytes, int]:
        """The bytes that a key has in the range, and its size."""
        if found := self._client.get_range(key, start, end):
            return found
        raise FileNotFoundError(f"{self.address(key)} is missing: `codelake verify` says what to do")

    def has(self, key: str) -> bool:
        return self._client.has(key)

    def put(self, key: str, content: bytes | Path, *, durable: bool = True) -> None:
        if is_immutable(key):
            self._leases.check(asks=False)
            self._client.put(key, content)
            return
        while not self._swap(key, content if isinstance(content, bytes) else content.read_bytes(), self._latest(key)):
            pass

    def put_if(self, key: str, content: bytes, expected: bytes | None, *, durable: bool = True) -> bool:
        found = self._latest(key)
        return (found.content if found else None) == expected and self._swap(key, content, found)

    def _swap(self, key: str, content: bytes, found: Stored | None) -> bool:
        """The version was read before the leases are confirmed, so it is none that a later holder wrote."""
        self._leases.check(asks=True)
        self._remember(key, written := self._client.swap(key, content, found))
        if written and found is None and key.startswith((f"{layout.REFS}/", f"{layout.LAYERS}/")):
            self._take_back_if_late(key, content)
        return written is not None

    def _fence(self, lock: str) -> None:
        """Give a new version to the pointers that a lock guards, so that a late put of its last holder fails."""
        repo = lock.removeprefix("repo-")
        for key, *_ in self._client.below(f"{layout.LAYERS}/{lock}" if repo == lock else f"{layout.REFS}/{repo}"):
            while key.endswith(".json") and (found := self._latest(key)):
                if self._client.swap(key, found.content + b" ", found):
                    break

    def _take_back_if_late(self, key: str, content: bytes) -> None:
        """A pointer that did not exist cannot be fenced, so its first put may have arrived after the lease was lost."""
        try:
            self._leases.check(asks=False)
        except LeaseLostError:
            if self.get(key) == content:
                self._client.delete(key)
            raise

    def names(self, folder: str) -> list[str]:
        return [name for name in self._client.names(folder) if not name.startswith(".")]

    def entries(self, folder: str) -> list[Entry]:
        return [Entry(key, size) for key, size, _ in self._client.below(folder) if key != folder]

    def abandoned(self, folder: str, *, deep: bool = True) -> list[Entry]:
        """A killed upload leaves no object. The bucket's lifecycle rule removes its parts."""
        return []

    def delete(self, key: str) -> None:
        self._leases.check(asks=not is_immutable(key))
        self._client.delete(key)
        self._remember(key, None)

    def address(self, key: str) -> str:
        return f"{self._client.url}/{key}"

    def lock(self, name: str, *, wait: bool) -> AbstractContextManager[bool]:
        return self._leases.lock(name, wait=wait)


def _saved(file: Path) -> dict[str, Stored]:
    try:
        return msgspec.msgpack.decode(zlib.decompress(file.read_bytes()), type=dict[str, Stored])
    except (OSError, zlib.error, msgspec.DecodeError):
        return {}


@cache
def bucket_store(url: str, listings: Path) -> BucketStore:
    """A process has one for each lake, so that it knows all of its own leases."""
    return BucketStore(url, listings)
