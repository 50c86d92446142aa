"""Deletes keys of the store and local files for gc, and counts what it deleted."""

import logging
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.lake.folder import OutsideLakeError, refuse_link_out
from pipeline.lake.lake import Lake
from pipeline.lake.store import Entry

log = logging.getLogger(__name__)

MINUTE, HOUR, DAY = 60, 3600, 86_400
TEMPORARY = "temporary files"


@dataclass
class Sweep:
    """One run of gc. A dry run counts in the same way, but deletes nothing."""

    lake: Lake
    dry_run: bool = False
    now: float = field(default_factory=time.time)
    counts: Counter[tuple[str | None, str]] = field(default_factory=Counter)  # by repository and kind
    sizes: Counter[tuple[str | None, str]] = field(default_factory=Counter)
    in_grace: int = 0  # items that are unreferenced, but that a reader may still have open
    compacted: int = 0  # builds
    problems: list[str] = field(default_factory=list)

    def is_older(self, moment: float, seconds: float) -> bool:
        return seconds == 0 or moment < self.now - seconds

    def delete(self, repo: str | None, kind: str, stored: Sequence[Entry]) -> None:
        """Delete keys of the store in the order given, and count them as one item."""
        log.debug("%s %s (%s)", "would remove" if self.dry_run else "removing", stored[0].key, kind)
        with self._inside_the_lake():
            for key, size in stored:
                if not self.dry_run:
                    self.lake.store.delete(key)
                self.sizes[repo, kind] += size
            self.counts[repo, kind] += 1

    def delete_abandoned(self, repo: str | None, folder: str, *, deep: bool = True) -> None:
        for entry in self.lake.store.abandoned(folder, deep=deep):
            self.delete(repo, TEMPORARY, [entry])

    def may_change(self, path: Path) -> bool:
        with self._inside_the_lake():
            refuse_link_out(self.lake.root, path)
            return True
        return False

    @contextmanager
    def _inside_the_lake(self) -> Iterator[None]:
        try:
            yield
        except OutsideLakeError as error:
            if str(error) not in self.problems:
                self.problems.append(str(error))

    def remove(self, repo: str | None, kind: str, *paths: Path) -> None:
        """Delete local files and folders in the order given, and count them as one item."""
        if not all(map(self.may_change, paths)):
            return
        self.counts[repo, kind] += 1
        log.debug("%s %s (%s)", "would remove" if self.dry_run else "removing", paths[0], kind)
        for path in paths:
            self.sizes[repo, kind] += sum(found.st_size for found in _stats(files_below(path)))
            if self.dry_run:
                continue
            with suppress(FileNotFoundError):
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def entries(folder: Path) -> list[Path]:
    try:
        return [folder / name for name in sorted(os.listdir(folder))]
    except (FileNotFoundError, NotADirectoryError):
        return []


def files_below(path: Path) -> Iterator[Path]:
    """The files in and below a folder, or the file itself. Links are not followed."""
    if path.is_symlink() or not path.is_dir():
        yield path
        return
    for folder, _, names in os.walk(path):
        yield from map(Path(folder).joinpath, names)


def changed_at(paths: Iterable[Path]) -> float:
    """The latest mtime of those that exist, or 0."""
    return max((found.st_mtime for found in _stats(paths)), default=0)


def _stats(paths: Iterable[Path]) -> Iterator[os.stat_result]:
    for path in paths:
        with suppress(FileNotFoundError):
            yield path.lstat()
