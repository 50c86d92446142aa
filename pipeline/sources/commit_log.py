"""Reads commits, and the lines that each changed in each file, from `git log`.

Git runs in an empty repository that shares only the real one's objects. Settings, attributes, grafts and replace refs
therefore neither start a program nor change a count, and a checkout gives the same rows as its mirror.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from pipeline import processes
from pipeline.lake.schema.commit_log import ADDED, DELETED, MODIFIED, RENAMED
from pipeline.sources.git import Git, GitError, failure_cause
from pipeline.sources.tree import stored_path

_KINDS = {b"A": ADDED, b"D": DELETED, b"R": RENAMED}
_HEADER = ("%H", "%P", "%aN", "%aE", "%at", "%ct", "%s")
_COMMITS_AT_ONCE = 500
_BLOB_DIGITS = 16
_KEPT_VARIABLES = ("GIT_EXEC_PATH", "GIT_ALTERNATE_OBJECT_DIRECTORIES")
_LAST_SECOND = 253_402_300_799  # of the year 9999


class Commit(Struct, array_like=True, gc=False):
    parents: list[str]
    author: str
    email: str
    authored_at: int | None  # in seconds since 1970
    committed_at: int | None
    subject: str


class Change(Struct, array_like=True, gc=False):
    kind: str
    path: str
    old_path: str | None  # before a rename
    added: int | None = None
    removed: int | None = None
    blob: str = ""  # the start of the id of the content that was added or deleted


@dataclass(frozen=True)
class Log:
    folder: Path  # the empty repository
    environment: Mapping[str, str]
    subfolder: str  # only changes below it are read, and paths are relative to it

    def commits(self, tip: str, known: Iterable[str], mailmap: Path | None) -> dict[str, Commit]:
        """The commits that `tip` reaches and none of the `known` ones does. A known one may be gone.

        Authors are mapped by the tip's `.mailmap`, and then by the file `mailmap`.
        """
        settings = ("-c", f"mailmap.blob={tip}:.mailmap", *(("-c", f"mailmap.file={mailmap}") if mailmap else ()))
        options = ("-z", "--encoding=UTF-8", f"--format={'%x00'.join(_HEADER)}", "--ignore-missing")
        output = self._run(*settings, "log", *options, tip, *(f"^{commit}" for commit in known), "--")
        fields = iter(output.decode(errors="replace").split("\0")[:-1])
        return {
            commit: Commit(parents.split(), name, (email or name).lower(), _time(authored), _time(committed), subject)
            for commit, parents, name, email, authored, committed, subject in zip(*[fields] * len(_HEADER), strict=True)
        }

    def changes(self, commits: Sequence[str], workers: int) -> dict[str, list[Change]]:
        """What each commit changed. One that git cannot compare with its parent, for lack of an object, is left out."""
        pool = ThreadPoolExecutor(workers)
        try:
            return {
                commit: own for found in pool.map(self._readable, _batches(commits)) for commit, own in found.items()
            }
        finally:
            pool.shutdown(cancel_futures=True)

    def uncounted_changes(self, commits: Sequence[str]) -> dict[str, list[Change]]:
        """The same from trees alone, so without counts, and with only the renames that keep a file's content."""
        return {commit: own for batch in _batches(commits) for commit, own in self._diffs(batch, "-M100%").items()}

    def _readable(self, commits: Sequence[str]) -> dict[str, list[Change]]:
        try:
            return self._diffs(commits, "-M", "--numstat")
        except GitError:
            half = len(commits) // 2
            return self._readable(commits[:half]) | self._readable(commits[half:]) if half else {}

    def _diffs(self, commits: Sequence[str], *options: str) -> dict[str, list[Change]]:
        form = ("-z", "--format=%H", "--raw", "--no-abbrev", "--root", "-l1000", "--no-walk=unsorted")
        below = (f"--relative={self.subfolder}/", "--", self.subfolder) if self.subfolder else ("--",)
        output = self._run("log", *form, *options, *commits, *below)
        return {commit: [] for commit in commits} | _parse_diffs(output)

    def _run(self, *words: str) -> bytes:
        command = ["git", "-C", str(self.folder), "--no-pager", "--literal-pathspecs", *words]
        exit_code, output, errors = processes.run(command, env=self.environment)
        if exit_code:
            cause = failure_cause(errors, exit_code)
            raise GitError(f"git log failed: {cause}", cause)
        return output


@contextmanager
def opened_log(git: Git, subfolder: str, object_format: str) -> Iterator[Log]:
    with tempfile.TemporaryDirectory(prefix="codelake-log-") as name:
        folder = Path(name)
        (folder / "refs").mkdir()
        (folder / "HEAD").write_text("ref: refs/heads/none\n")
        (folder / "config").write_text(
            f"[core]\nrepositoryformatversion = 1\nbare = true\nattributesFile = {os.devnull}\n"
            f"[extensions]\nobjectformat = {object_format}\n"
        )
        kept = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name in _KEPT_VARIABLES}
        own = {"GIT_DIR": name, "GIT_OBJECT_DIRECTORY": str(git.path("objects").absolute()), "LC_ALL": "C"}
        without_settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
        yield Log(folder, kept | own | without_settings, subfolder)


def _batches(commits: Sequence[str]) -> list[Sequence[str]]:
    return [commits[start : start + _COMMITS_AT_ONCE] for start in range(0, len(commits), _COMMITS_AT_ONCE)]


def _time(text: str) -> int | None:
    """Git stores any digits as a date."""
    is_number = text.isascii() and text.isdecimal() and len(text) < 20
    return int(text) if is_number and int(text) <= _LAST_SECOND else None


def _parse_diffs(output: bytes) -> dict[str, list[Change]]:
    """Each commit's id is followed by a `--raw` record for each file, and then by a `--numstat` record for each."""
    found: dict[str, list[Change]] = {}
    changes: list[Change] = []
    by_path: dict[bytes, Change] = {}
    fields = iter(output.split(b"\0")[:-1])
    for field in fields:
        if field.startswith((b":", b"\n:")):
            _, _, before, after, status = field.split()
            kind = _KINDS.get(status[:1], MODIFIED)
            old_path, path = _name(next(fields)) if kind == RENAMED else None, next(fields)
            blob = {ADDED: after, DELETED: before}.get(kind, b"")[:_BLOB_DIGITS].decode()
            changes.append(change := Change(kind, _name(path), old_path, blob=blob))
            by_path[path] = change
        elif b"\t" in field:
            added, removed, path = field.split(b"\t", 2)
            if not path:  # a rename's two paths follow
                _, path = next(fields), next(fields)
            if added != b"-":
                by_path[path].added, by_path[path].removed = int(added), int(removed)
        else:
            changes, by_path = found.setdefault(field.decode(), []), {}
    return found


def _name(path: bytes) -> str:
    return stored_path(path.decode(errors="surrogateescape"))
