"""Deletes files and folders for gc, and counts what it deleted."""

import logging
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

log = logging.getLogger(__name__)

MINUTE, HOUR, DAY = 60, 3600, 86_400


@dataclass
class Sweep:
    """One run of gc. A dry run counts in the same way, but deletes nothing."""

    root: Path  # of the lake
    dry_run: bool = False
    now: float = field(default_factory=time.time)
    counts: Counter[tuple[str | None, str]] = field(default_factory=Counter)  # by repository and kind
    sizes: Counter[tuple[str | None, str]] = field(default_factory=Counter)
    in_grace: int = 0  # builds and layer parts that are unreferenced, but that a reader may still have open
    problems: list[str] = field(default_factory=list)

    def is_older(self, moment: float, seconds: float) -> bool:
        return seconds == 0 or moment < self.now - seconds

    def may_change(self, path: Path) -> bool:
        """Whether a path is really inside the lake. A lake that came with a repository may hold links to any file."""
        folder = path.parent
        if folder.resolve().is_relative_to(self.root):
            return True
        link = next(above for above in (folder, *folder.parents) if above.parent.resolve().is_relative_to(self.root))
        if (problem := f"{link} is a link out of the lake, so nothing in it is collected") not in self.problems:
            self.problems.append(problem)
        return False

    def remove(self, repo: str | None, kind: str, *paths: Path) -> None:
        """Delete paths in the order given, and count them as one item."""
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

    def remove_scratch(self, repo: str | None, top: Path, *, deep: bool = True) -> None:
        """Remove the temporary files that `replace_file` left when it was killed. Recent ones may still be in use."""
        for folder, _, names in islice(os.walk(top), None if deep else 1):
            for file in [Path(folder, name) for name in names if name[0] == "." and name.endswith(".tmp")]:
                if self.is_older(changed_at([file]), HOUR):
                    self.remove(repo, "temporary files", file)


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def entries(folder: Path) -> list[Path]:
    return [folder / name for name in names_in(folder)]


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
