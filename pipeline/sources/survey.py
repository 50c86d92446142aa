"""Records what a listing of a folder looked at, so that a query can tell from timestamps alone that it still holds.

A listing takes git, the ignore rules and every extractor's patterns. Its result depends only on the folders and files
that it opened, and on git's index. While those are as they were, nothing needs to be listed again.
"""

import hashlib
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from extractors.registry import max_bytes
from pipeline.identity import key
from pipeline.lake.config import Source
from pipeline.sources.tree import IGNORE_FILES, Folder, Kind, Tree
from pipeline.sources.worktrees import common_folder, git_folder, worktree_top

SURVEYS = "surveys"  # the kind of cache
_ABSENT = "absent"
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Seen(Struct, array_like=True, gc=False):
    signature: str | None  # of `Tree.stat`; None if the path had only just changed
    digest: str | None = None  # of a file's content or a folder's entries


class Survey(Struct):
    files: dict[str, Seen] = {}  # those that go to an extractor
    folders: dict[str, Seen] = {}
    inputs: dict[str, Seen] = {}  # the other files that decided the listing, such as ignore files
    git_state: str = ""  # a working tree's `git_state`, or the commit that was listed
    unread: set[str] = set()  # files that an extractor was tried on, and skipped


def survey_key(repo: str, folder: str | None, source: Source) -> str:
    return key(repo, os.fsencode(folder or "").hex(), str(source.gitignore), *source.exclude)


def git_state(folder: Path) -> str:
    """Changes whenever git may track or ignore other files of a folder, apart from the `.gitignore` files in it."""
    top = worktree_top(folder)
    if top is None:
        return ""
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))
    files = (git_folder(top) / "index", common_folder(top) / "info/exclude", settings / "git/ignore")
    return " ".join(map(_stamp, files))


def _stamp(file: Path) -> str:
    try:
        found = file.stat()
    except OSError:
        return _ABSENT
    return f"{found.st_ino}:{found.st_mtime_ns}:{found.st_size}"


class Recorder:
    """A `Tree` that notes in a survey what is read from another. Each signature is taken before the reading."""

    def __init__(self, tree: Tree, survey: Survey) -> None:
        self._tree, self._survey = tree, survey

    def entries(self, folder: str) -> Iterator[tuple[str, Kind]]:
        if _SURROGATE.search(folder):  # a name that is not UTF-8 cannot be stored, and nothing below it is read
            return self._tree.entries(folder)
        seen = self._survey.folders[folder] = Seen(_signature(self._tree, folder))
        entries = list(self._tree.entries(folder))
        seen.digest = _entries_digest(entries)
        return iter(entries)

    def files_among(self, paths: Iterable[str]) -> list[str]:
        paths = list(paths)
        for path in paths:
            self._note(path)
        return self._tree.files_among(paths)

    def stat(self, path: str) -> tuple[int, str | None]:
        seen = self._survey.inputs[path] = Seen(_ABSENT)
        size, seen.signature = self._tree.stat(path)
        return size, seen.signature

    def read(self, path: str) -> bytes:
        seen, data = self._note(path), self._tree.read(path)
        if posixpath.basename(path) in IGNORE_FILES:
            seen.digest = hashlib.sha256(data).hexdigest()
        return data

    def head(self, path: str, size: int) -> bytes:
        self._note(path)
        return self._tree.head(path, size)

    def close(self) -> None:
        self._tree.close()

    def _note(self, path: str) -> Seen:
        if path not in self._survey.inputs:
            self._survey.inputs[path] = Seen(_signature(self._tree, path))
        return self._survey.inputs[path]


class Recheck:
    """Compares a survey with the folder as it is now. What was only touched gets its new signature in the survey."""

    def __init__(self, survey: Survey, folder: Path, lake: Path) -> None:
        self._survey, self._folder, self._tree = survey, folder, Folder(folder, lake)
        self.has_updated = False

    def edited_files(self) -> dict[str, str] | None:
        """The new digest of each file whose content differs. None if a listing might now find other files."""
        survey = self._survey
        try:
            if survey.git_state != git_state(self._folder):
                return None
            if any(self._differing(survey.folders, are_folders=True)) or any(self._differing(survey.inputs)):
                return None
            edited = dict(self._differing(survey.files))
        except OSError:
            return None
        return edited if all(edited.values()) else None

    def _differing(self, known: Mapping[str, Seen], *, are_folders: bool = False) -> Iterator[tuple[str, str]]:
        for path, seen in known.items():
            signature = _signature(self._tree, path)
            if signature and signature == seen.signature:
                continue
            digest = seen.digest and (_entries_digest(self._tree.entries(path)) if are_folders else self._digest(path))
            if not digest or digest != seen.digest:
                yield path, digest or ""
            elif signature:
                seen.signature, self.has_updated = signature, True

    def _digest(self, path: str) -> str:
        limit = max_bytes(path)
        data = self._tree.head(path, limit + 1)
        return hashlib.sha256(data).hexdigest() if len(data) <= limit else ""


def _signature(tree: Tree, path: str) -> str | None:
    try:
        return tree.stat(path)[1]
    except OSError:
        return _ABSENT


def _entries_digest(entries: Iterable[tuple[str, Kind]]) -> str:
    return key(ascii(sorted(entries)))
