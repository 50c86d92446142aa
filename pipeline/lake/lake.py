"""A lake: its store, its format, its locks, and the private local folders beside them."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from pipeline.errors import InputError, UsageError
from pipeline.lake import layout
from pipeline.lake.bucket.url import SQL_PROTOCOL, bucket_url, local_folder
from pipeline.lake.folder import FolderStore
from pipeline.lake.store import LOCKS, REQUESTS_AT_ONCE, Store

if TYPE_CHECKING:
    from pipeline.lake.bucket.store import BucketStore

S = TypeVar("S")
T = TypeVar("T")
FORMAT_VERSION = 2
DEFAULT_FOLDER = ".codelake"

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")
_OWN_ENTRIES = (layout.FORMAT, layout.CONFIG, LOCKS)
_WRITTEN = (  # every name that codelake makes at the top of a lake's folder
    *(layout.TABLES, layout.PAST, layout.BUILDS, layout.LAYERS),
    *(layout.FORMAT, layout.CATALOG, layout.REFS, layout.RUNS, layout.OUTCOMES, layout.GC, LOCKS),
    *("cache", "cache-*", "work", "dagster", "trusted"),
)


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
    root: Path  # is local. It holds the cache and the drafts, and relative paths in the settings start here
    url: str | None = None  # of the bucket and prefix that hold the published data; else `root` does

    @classmethod
    def open(cls, location: str | os.PathLike[str], *, create: bool = False) -> "Lake":
        """`location` is a folder, or a bucket's URL. One that has settings and no data is a new lake."""
        if url := bucket_url(location):
            if not (find_spec("obstore") and find_spec("fsspec")):
                raise UsageError("a lake in a bucket needs the extra `cloud`: run `pip install 'codelake[cloud]'`")
            lake = cls(local_folder(url), url)
        else:
            lake = cls(Path(location).expanduser().resolve())
        if lake.root.is_file():
            raise InputError(f"{lake.root} is a file: name a folder with --lake")
        if (stored := lake.store.get(layout.FORMAT)) is None:
            entries = lake.store.names("")
            if not create and (layout.CONFIG not in entries or layout.REFS in entries):
                raise InputError(f"no lake at {lake.location}: run `codelake index PATH`, or name one with --lake")
            lake._create(entries)
        elif (version := lake._version(stored)) > FORMAT_VERSION:
            raise InputError(
                f"the lake at {lake.location} has format {version}, and this codelake reads up to format"
                f" {FORMAT_VERSION}: upgrade codelake"
            )
        return lake

    @property
    def location(self) -> str:
        """What `open` and `--lake` take."""
        return self.url or str(self.root)

    def _create(self, entries: list[str]) -> None:
        if entries and not any(name in _OWN_ENTRIES for name in entries):
            raise InputError(
                f"{self.location} holds other files and is not a lake: name an empty or new folder with --lake"
            )
        is_new = layout.CONFIG in entries and layout.REFS not in entries
        if is_new and (taken := sorted(set(_WRITTEN).intersection(entries) - {LOCKS})):
            raise InputError(  # gc would delete from it
                f"{self.location} cannot become a lake, since codelake needs the name `{taken[0]}` in it:"
                " keep codelake.toml in a folder of its own"
            )
        if self.url is None:
            self._hide_from_git(has_settings=layout.CONFIG in entries)
        self.store.put(layout.FORMAT, f"{FORMAT_VERSION}\n".encode())

    def _hide_from_git(self, *, has_settings: bool) -> None:
        """Settings that were there first come from version control, which must go on seeing the user's own files."""
        rules = self.store.get(".gitignore") or b""
        own = "".join(f"/{name}\n" for name in _WRITTEN) if has_settings else "*\n"
        if own.encode() not in rules.replace(b"\r\n", b"\n"):
            self.store.put(".gitignore", rules + b"\n" * (rules[-1:] not in b"\n") + own.encode())

    def format(self) -> int:
        return self._version(self.store.get(layout.FORMAT) or b"")

    def _version(self, stored: bytes) -> int:
        version = stored.strip()
        if not re.fullmatch(rb"[1-9][0-9]{0,8}", version):
            raise InputError(
                f"{self.store.address(layout.FORMAT)} is damaged: restore it, or write the lake's format in it,"
                f" {FORMAT_VERSION} for this release"
            )
        return int(version)

    @cached_property
    def _folder(self) -> FolderStore:
        return FolderStore(self.root)

    @property
    def store(self) -> Store:
        return self.bucket or self._folder

    @property
    def bucket(self) -> "BucketStore | None":
        if self.url is None:
            return None
        from pipeline.lake.bucket.store import bucket_store

        return bucket_store(self.url, self.root / "cache" / "listings")

    def local_path(self, setting: str) -> Path:
        """Where a path in the settings leads. A relative one starts at the lake's folder, which a bucket lacks."""
        path = Path(os.path.expanduser(setting))  # pathlib's raises for an unknown user
        if self.url and not path.is_absolute():
            raise InputError(f"the path {setting!r} is relative, and the lake is in a bucket: make it absolute")
        return self.root / path

    def sql_address(self, key: str) -> str:
        """The name by which a `Connection` opens a key."""
        return f"{SQL_PROTOCOL}://{key}" if self.url else self.store.address(key)

    def map(self, function: Callable[[S], T], items: Iterable[S]) -> list[T]:
        """For a function that only asks the store. A bucket is slow to answer, and so is asked many things at once."""
        if self.url is None:
            return list(map(function, items))
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
            return list(threads.map(function, items))

    def read_matching(self, pattern: str, shape: type[T]) -> dict[str, T]:
        found = self.store.get_matching(pattern).items()
        return {key: decode_json(content, shape, self.store.address(key)) for key, content in found}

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

    def local_lock(self, name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        """A lock for something in `root`. It yields whether it is held."""
        return self._folder.lock(name, wait=wait)

    def repo_lock(self, repo: str) -> AbstractContextManager[None]:
        return self.lock(f"repo-{repo}")

    def shared_lock(self) -> AbstractContextManager[None]:
        """The lock for `catalog.sql` and `codelake.toml`. Hold it only briefly."""
        return self.lock("lake")
