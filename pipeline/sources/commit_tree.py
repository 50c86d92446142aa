"""Reads a commit's files from git's objects, without a checkout."""

import posixpath
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from pipeline.errors import InputError
from pipeline.sources.git import Entry, Git, GitError
from pipeline.sources.repository import damage, has_folder
from pipeline.sources.tree import Kind, files_above

_CHUNK_BYTES = 2**20


class MissingBlobError(InputError):
    """The repository lacks a file's content."""


def source_entries(git: Git, commit: str, subfolder: str) -> dict[str, Entry]:
    """Every path below a commit's subfolder, and the `files_above` it. Empty if the commit lacks the subfolder."""
    above = {posixpath.normpath(f"{subfolder}/{path}"): path for path in files_above(subfolder)}
    try:
        found = git.entries(commit, "", *above) if above else {}
        return git.entries(commit, subfolder) | {above[path]: entry for path, entry in found.items() if path in above}
    except GitError as error:
        if has_folder(git, commit, subfolder):
            raise damage(git, error) from None
        return {}


class CommitTree:
    """A commit's subfolder as a `Tree`."""

    def __init__(self, git: Git, commit: str, subfolder: str) -> None:
        self._git, self._top = git, f"{commit}:{subfolder}"
        self._absent: set[str] = set()  # the blobs that a partial clone is known to lack
        self._entries = source_entries(git, commit, subfolder)
        self._children: dict[str, list[tuple[str, Kind]]] = defaultdict(list)
        for path, entry in self._entries.items():
            folder, _, name = path.rpartition("/")
            self._children[folder].append((name, entry.kind))
        self._lock = threading.Lock()
        self._objects = git.start("cat-file", "--batch-command")

    def entries(self, folder: str) -> Iterator[tuple[str, Kind]]:
        return iter(self._children[folder])

    def files_among(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if path in self._entries and self._entries[path].kind == "file"]

    def stat(self, path: str) -> tuple[int, str | None]:
        with self._lock:
            return self._request("info", path), self._entries[path].blob

    def read(self, path: str) -> bytes:
        assert self._objects.stdout
        with self._lock:
            return self._objects.stdout.read(self._request("contents", path) + 1)[:-1]

    def head(self, path: str, size: int) -> bytes:
        """git sends a blob whole, so the rest is read and dropped. One that a partial clone lacks counts as empty."""
        assert self._objects.stdout
        with self._lock:
            try:
                length = self._request("contents", path)
            except InputError:
                if self._is_partial:
                    return b""
                raise
            head = self._objects.stdout.read(min(size, length))
            for rest in range(length + 1 - len(head), 0, -_CHUNK_BYTES):
                self._objects.stdout.read(min(rest, _CHUNK_BYTES))
            return head

    def _request(self, verb: str, path: str) -> int:
        assert self._objects.stdin and self._objects.stdout
        if path not in self._entries:
            raise FileNotFoundError(0, "not in the commit")
        if self._entries[path].blob in self._absent:
            raise self._not_fetched(path)
        try:
            self._objects.stdin.write(f"{verb} {self._entries[path].blob}\n".encode())
            self._objects.stdin.flush()
            header = self._objects.stdout.readline().split()
        except BrokenPipeError:
            header = []
        if len(header) == 3:
            return int(header[2])
        if self._is_partial:
            if not header:
                self._restart()
            raise self._not_fetched(path)
        if not header:  # git has ended, so every later file would count as unreadable
            raise InputError(f"git stopped while reading {path} in {self._git.folder}: run `git fsck` there")
        lost = GitError("", f"the blob {self._entries[path].blob} of {path} is missing")
        raise MissingBlobError(str(damage(self._git, lost)))

    def _restart(self) -> None:
        """Git ends when it may not fetch a blob. To spare it the others, they are all looked up now."""
        self.close()
        listing = self._git.try_run("rev-list", "--objects", "--missing=print", "--quiet", self._top) or ""
        self._absent = {line[1:] for line in listing.split("\n") if line.startswith("?")}
        self._objects = self._git.start("cat-file", "--batch-command")

    def _not_fetched(self, path: str) -> MissingBlobError:
        return MissingBlobError(
            f"{self._git.folder} is a partial clone that lacks the content of {path}:"
            " clone it without --filter, or name its URL"
        )

    @cached_property
    def _is_partial(self) -> bool:
        return self._git.is_partial()

    def close(self) -> None:
        self._objects.communicate()
