"""The store of a lake that is a folder, and the atomic replacement of a local file."""

import glob
import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

from pipeline.errors import InputError
from pipeline.lake.store import LOCKS, Entry

log = logging.getLogger(__name__)

SCRATCH_SECONDS = 3600  # a younger temporary file may still be in use


class OutsideLakeError(InputError):
    """A lake that came with a repository may hold links to any file, and nothing is deleted through them."""


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside the path, and move that file into place at the end."""
    scratch = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except BaseException as error:
        with suppress(OSError):
            scratch.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)
        raise


def replace_file(path: Path, *content: bytes, durable: bool = True, mode: int | None = None) -> None:
    """Write a file atomically: readers see the old content or the new, even if the writer dies."""
    with _replacing(path) as scratch, scratch.open("wb") as file:
        if mode is not None:
            os.fchmod(file.fileno(), mode)
        file.writelines(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def is_scratch(name: str) -> bool:
    return name.startswith(".") and name.endswith(".tmp")


def refuse_link_out(root: Path, path: Path) -> None:
    folder = path.parent
    if not folder.resolve().is_relative_to(root):
        link = next(above for above in (folder, *folder.parents) if above.parent.resolve().is_relative_to(root))
        raise OutsideLakeError(f"{link} is a link out of the lake, so nothing in it is collected")


@dataclass(frozen=True)
class FolderStore:
    root: Path

    def get(self, key: str) -> bytes | None:
        try:
            with open(self.address(key), "rb", buffering=0) as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def get_matching(self, pattern: str) -> dict[str, bytes]:
        found = {key: self.get(key) for key in sorted(glob.glob(pattern, root_dir=self.root))}
        return {key: content for key, content in found.items() if content is not None}

    def has(self, key: str) -> bool:
        return os.path.isfile(self.address(key))

    def put(self, key: str, content: bytes | Path, *, durable: bool = True) -> None:
        if isinstance(content, bytes):
            replace_file(self.root / key, content, durable=durable)
            return
        with _replacing(self.root / key) as scratch:
            try:
                scratch.hardlink_to(content)
            except OSError:  # another disk, or one without links
                shutil.copyfile(content, scratch)
                with scratch.open("rb") as file:
                    os.fsync(file.fileno())

    def put_if(self, key: str, content: bytes, expected: bytes | None, *, durable: bool = True) -> bool:
        with self.lock(f"put-{key.replace('/', '-')}", wait=True):
            if self.get(key) != expected:
                return False
            self.put(key, content, durable=durable)
            return True

    def names(self, folder: str) -> list[str]:
        try:
            return sorted(name for name in os.listdir(self.address(folder)) if not name.startswith("."))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def entries(self, folder: str) -> list[Entry]:
        return [Entry(key, found.st_size) for key, found in self._files(folder, deep=True, scratch=False)]

    def abandoned(self, folder: str, *, deep: bool = True) -> list[Entry]:
        before = time.time() - SCRATCH_SECONDS
        files = self._files(folder, deep=deep, scratch=True)
        return [Entry(key, found.st_size) for key, found in files if found.st_mtime < before]

    def _files(self, folder: str, *, deep: bool, scratch: bool) -> list[tuple[str, os.stat_result]]:
        files, start = [], len(self.address(""))
        for below, _, names in islice(os.walk(self.address(folder)), None if deep else 1):
            for path in (os.path.join(below, name) for name in names if is_scratch(name) == scratch):
                with suppress(FileNotFoundError):
                    files.append((path[start:], os.lstat(path)))
        return sorted(files)

    def delete(self, key: str) -> None:
        path = self.root / key
        refuse_link_out(self.root, path)
        path.unlink(missing_ok=True)
        # A folder exists only through its keys. Those that writers share under different locks must stay.
        with suppress(OSError):
            for folder in takewhile(self._has_one_writer, path.parents):
                folder.rmdir()

    def _has_one_writer(self, folder: Path) -> bool:
        parts = folder.relative_to(self.root).parts
        return len(parts) > (2 if parts[:1] in (("tables",), ("past",)) else 1)

    def address(self, key: str) -> str:
        return f"{self.root}/{key}"

    @contextmanager
    def lock(self, name: str, *, wait: bool) -> Iterator[bool]:
        from filelock import FileLock

        (self.root / LOCKS).mkdir(exist_ok=True)
        lock = FileLock(self.root / LOCKS / f"{name}.lock", is_singleton=True)
        try:
            held = lock.acquire(blocking=False)
        except TimeoutError:
            held = None
        if held is None and not wait:
            yield False
            return
        if held is None:
            log.info("waiting for the lock %s, which another writer holds", name)
            held = lock.acquire()
            log.info("got the lock %s", name)
        with held:
            yield True
