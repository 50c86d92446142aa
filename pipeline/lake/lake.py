"""A lake: its store, its format, its locks, and the private local folders beside them."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from pipeline.errors import InputError, UsageError
from pipeline.lake import layout
from pipeline.lake.folder import FolderStore
from pipeline.lake.store import Store

T = TypeVar("T")
FORMAT_VERSION = 2
DEFAULT_FOLDER = ".codelake"

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:/")  # a `Path` keeps one slash of the two
_OWN_ENTRIES = (layout.FORMAT, layout.CONFIG, "locks")


def valid_name(name: str, what: str = "repository") -> str:
    """Return the name if it is safe as a folder name, a partition value and a Dagster key."""
    if not _NAME.fullmatch(name) or name.lower() == "null":
        raise UsageError(
            f"{name!r} cannot be a {what} name: use up to 100 letters, digits, '.', '_' and '-',"
            " starting with a letter or digit"
        )
    return name


def encode_json(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def decode_json(content: bytes, shape: type[T], source: str | Path) -> T:
    try:
        return msgspec.json.decode(content, type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{source} is damaged ({error}): restore it, or delete it and index again") from error


@dataclass(frozen=True)
class Lake:
    root: Path  # holds the cache and the drafts, and relative paths in the settings start here

    @classmethod
    def open(cls, folder: str | os.PathLike[str], *, create: bool = False) -> "Lake":
        if scheme := _URL.match(os.fspath(folder)):
            raise UsageError(f"a lake cannot be at a {scheme[0]}/ URL: name a folder, which may be on a mounted disk")
        lake = cls(Path(folder).expanduser().resolve())
        if lake.root.is_file():
            raise InputError(f"{lake.root} is a file: name a folder with --lake")
        if not lake.store.has(layout.FORMAT):
            if not create:
                raise InputError(f"no lake at {lake.root}: run `codelake index PATH`, or name one with --lake")
            lake._create()
        if (version := lake.format()) > FORMAT_VERSION:
            raise InputError(
                f"the lake at {lake.root} has format {version}, and this codelake reads up to format {FORMAT_VERSION}:"
                " upgrade codelake"
            )
        return lake

    def _create(self) -> None:
        entries = self.store.names("")
        if entries and not any(name in _OWN_ENTRIES for name in entries):
            raise InputError(
                f"{self.root} holds other files and is not a lake: name an empty or new folder with --lake"
            )
        self.store.put(".gitignore", b"*\n")
        self.store.put(layout.FORMAT, f"{FORMAT_VERSION}\n".encode())

    def format(self) -> int:
        version = (self.store.get(layout.FORMAT) or b"").strip()
        if not re.fullmatch(rb"[1-9][0-9]{0,8}", version):
            raise InputError(
                f"{self.store.address(layout.FORMAT)} is damaged: restore it, or write the lake's format in it,"
                f" {FORMAT_VERSION} for this release"
            )
        return int(version)

    @cached_property
    def store(self) -> Store:
        return FolderStore(self.root)

    def read_json(self, key: str, shape: type[T]) -> T | None:
        content = self.store.get(key)
        return None if content is None else decode_json(content, shape, self.store.address(key))

    def write_json(self, key: str, value: object) -> None:
        self.store.put(key, encode_json(value))

    @cached_property
    def cache(self) -> Path:
        """The cache folder. It holds the code's string constants, so it is private, and each further user gets their
        own.
        """
        first = self.root / "cache"
        with suppress(OSError):
            if first.stat().st_uid != os.geteuid():
                return self.root / f"cache-{os.geteuid()}"
        return first

    def make_cache(self) -> None:
        self.cache.mkdir(0o700, exist_ok=True)
        if self.cache.stat().st_mode & 0o077:
            with suppress(OSError):  # some mounted disks have no modes
                self.cache.chmod(0o700)

    @property
    def work(self) -> Path:
        """Where tables are written before they are put in the store."""
        return self.root / "work"

    def is_short_of_space(self) -> bool:
        """Less than a twentieth of the disk is free, and less than 1 GiB."""
        disk = shutil.disk_usage(self.root)
        return disk.free < min(disk.total // 20, 2**30)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Wait for a lock. To avoid deadlock, take a repository's lock first."""
        with self.store.lock(name, wait=True):
            yield

    def lock_if_free(self, name: str) -> AbstractContextManager[bool]:
        """Try to take a lock, and yield whether that worked. It never waits, so it cannot deadlock."""
        return self.store.lock(name, wait=False)

    def repo_lock(self, repo: str) -> AbstractContextManager[None]:
        return self.lock(f"repo-{repo}")

    def shared_lock(self) -> AbstractContextManager[None]:
        """The lock for `catalog.sql` and `codelake.toml`. Hold it only briefly."""
        return self.lock("lake")
