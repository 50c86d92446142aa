"""`Tree`, the interface through which discovery reads a source, and `Folder`, which implements it for files on disk."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, Protocol

Kind = Literal["file", "folder", "symlink", "submodule", "special", "lake"]
GITIGNORE, OWN_IGNORE = IGNORE_FILES = (".gitignore", ".codelakeignore")

_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_SETTLE_NANOSECONDS = 2 * 10**9  # a file system's clock may be this coarse


def stored_path(path: str) -> str:
    """The path as the tables spell it: with an escape for each byte that is not UTF-8."""
    return path.encode(errors="backslashreplace").decode()


def files_above(subfolder: str) -> list[str]:
    """The possible ignore files and CODEOWNERS above a subfolder, outermost first. Each path starts with `../`."""
    depth = subfolder.count("/") + 1 if subfolder else 0
    ignore_files = ["../" * up + name for up in range(depth, 0, -1) for name in IGNORE_FILES]
    # Those of a source that is itself `docs` are inside it.
    owners = [name for name in _CODEOWNERS if depth and not name.startswith(f"{subfolder}/")]
    return ignore_files + ["../" * depth + name for name in owners]


class Tree(Protocol):
    """Paths are relative, with `/`; the root is the empty string. Failures are `OSError`."""

    def entries(self, folder: str) -> Iterator[tuple[str, Kind]]: ...

    def files_among(self, paths: Iterable[str]) -> list[str]:
        """The paths that are regular files, with no symbolic link on the way. They may be `files_above` the root."""

    def stat(self, path: str) -> tuple[int, str | None]:
        """The size, and a signature that changes whenever the content does (None if there is none yet)."""

    def read(self, path: str) -> bytes: ...

    def head(self, path: str, size: int) -> bytes:
        """The first bytes of a file that may be large or binary."""

    def close(self) -> None: ...


class Folder:
    def __init__(self, root: Path, lake: Path) -> None:
        self._prefix = os.path.join(root, "")
        self._lake = str(lake)
        self._settled_before = time.time_ns() - _SETTLE_NANOSECONDS

    def entries(self, folder: str) -> Iterator[tuple[str, Kind]]:
        with os.scandir(self._prefix + folder) as listing:
            for entry in listing:
                if entry.is_file(follow_symlinks=False):
                    yield entry.name, "file"
                elif entry.is_dir(follow_symlinks=False):
                    yield entry.name, "lake" if entry.path == self._lake else "folder"
                else:
                    yield entry.name, "symlink" if entry.is_symlink() else "special"

    def files_among(self, paths: Iterable[str]) -> list[str]:
        files = {path: os.path.normpath(self._prefix + path) for path in paths}
        return [path for path, file in files.items() if os.path.isfile(file) and os.path.realpath(file) == file]

    def stat(self, path: str) -> tuple[int, str | None]:
        found = os.lstat(self._prefix + path)
        settled = found.st_ctime_ns < self._settled_before
        return found.st_size, f"{found.st_mtime_ns} {found.st_ctime_ns} {found.st_size}" if settled else None

    def read(self, path: str) -> bytes:
        return self.head(path, -1)

    def head(self, path: str, size: int) -> bytes:
        with open(os.open(self._prefix + path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            return file.read(size)

    def close(self) -> None:
        pass
