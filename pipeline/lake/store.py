"""The interface through which all of a lake's published data is read and written.

A key is a relative path with `/`, and a folder is the start of some keys. The interface asks only for what an object
store can do, so nothing above it renames a folder or reads a modification time.
"""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

LOCKS = "locks"  # the folder in which a store keeps its locks
REQUESTS_AT_ONCE = 16


class Entry(NamedTuple):
    key: str
    size: int


class Store(Protocol):
    def get(self, key: str) -> bytes | None:
        """The content, or None if there is none."""

    def get_matching(self, pattern: str) -> dict[str, bytes]:
        """The content of each key that matches, sorted by key. A `*` stands for any part of one name."""

    def has(self, key: str) -> bool: ...

    def put(self, key: str, content: bytes | Path, *, durable: bool = True) -> None:
        """Readers see the old content or the new, even if the writer dies. A local file must not change afterwards."""

    def put_if(self, key: str, content: bytes, expected: bytes | None, *, durable: bool = True) -> bool:
        """Put only if the key still has the expected content, or for None is still absent. Returns whether it did."""

    def names(self, folder: str) -> list[str]:
        """The sorted names of the keys and folders directly in a folder."""

    def entries(self, folder: str) -> list[Entry]:
        """Every key below a folder, sorted."""

    def abandoned(self, folder: str, *, deep: bool = True) -> list[Entry]:
        """What puts left behind in a folder when they were killed, at least an hour ago."""

    def delete(self, key: str) -> None:
        """It is no error if the key is absent."""

    def address(self, key: str) -> str:
        """The key's path or URL."""

    def lock(self, name: str, *, wait: bool) -> AbstractContextManager[bool]:
        """Yields whether the lock is held. Its holder may take it again, and it is freed if its holder dies."""
