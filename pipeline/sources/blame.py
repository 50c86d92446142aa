"""Runs git blame to find who last changed each line."""

import hashlib
import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.sources.git import Git, GitError
from pipeline.sources.repository import damage

BlamedRange = tuple[int, int, str, str]  # first line, number of lines, e-mail address, name

_HUNK = re.compile(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)\n(?:author (.*)\nauthor-mail <(.*)>\n)?", re.MULTILINE)


@dataclass(frozen=True)
class History:
    git: Git
    commit: str
    subfolder: str  # paths are relative to it
    working_tree: bool  # blame the files on disk, whose uncommitted lines have no author

    @property
    def mailmap_file(self) -> Path | None:
        """The `.mailmap` on disk. Like git, this follows no symbolic link."""
        file = self.git.folder / ".mailmap"
        return file if os.path.isfile(file) and not os.path.islink(file) else None

    @cached_property
    def mailmap_on_disk(self) -> str:
        try:
            return hashlib.sha256(file.read_bytes()).hexdigest() if (file := self.mailmap_file) else ""
        except OSError:
            return ""

    @cached_property
    def mailmap(self) -> str:
        """Changes whenever the commit's `.mailmap` or the one on disk does."""
        return key(self.mailmap_on_disk, self.git.try_run("rev-parse", f"{self.commit}:.mailmap") or "")

    @cached_property
    def why_incomplete(self) -> str | None:
        """Why blame and the log would be wrong here, or would need the network."""
        if self.git.is_shallow():
            return "this is a shallow clone: run `git fetch --unshallow`"
        if self.git.is_partial():
            return "this is a partial clone, whose old files git would have to fetch: clone it without --filter"
        return None

    def check_commits(self, checked: str | None) -> None:
        """Raise if git has lost a commit: blame would silently give its lines to the next one.

        The history of `checked` is known to be complete, and is skipped.
        """
        try:
            self.git.run("rev-list", "--quiet", self.commit, *([f"^{checked}"] if checked else []), "--")
        except GitError as error:
            raise damage(self.git, error) from None

    def touched_since(self, other: str) -> set[str] | None:
        """Paths changed by commits that only one of the two histories has; None if `other` is gone."""
        words = ("--format=", "--name-only", "-z", "--no-renames", "--no-show-signature", "--root", "-c")
        try:
            listing = self.git.run("log", *words, "--end-of-options", f"{other}...{self.commit}", "--")
        except GitError:
            return None
        paths = (os.fsdecode(path).lstrip("\n") for path in listing.split(b"\0"))
        return {path.removeprefix(self._prefix) for path in paths if path.startswith(self._prefix)}

    def blame(self, paths: Iterable[str], workers: int) -> dict[str, list[BlamedRange] | GitError]:
        """Blame each file. A problem with a file on disk is returned for that file; unreadable history is raised."""
        paths = list(paths)
        pool = ThreadPoolExecutor(workers)
        try:
            return dict(zip(paths, pool.map(self._blame, paths), strict=True))
        finally:
            pool.shutdown(cancel_futures=True)

    @property
    def _prefix(self) -> str:
        return f"{self.subfolder}/" if self.subfolder else ""

    def _blame(self, path: str) -> list[BlamedRange] | GitError:
        revision = () if self.working_tree else (self.commit,)
        # A user's `blame.ignoreRevsFile` names a file that a mirror lacks, and would give each user other authors.
        options = ("--incremental", "--no-textconv", "--no-ignore-revs-file", "--encoding=UTF-8")
        mailmap = ("-c", f"mailmap.blob={self.commit}:.mailmap")  # git adds the one on disk, if there is one
        try:
            return _ranges(self.git.run(*mailmap, "blame", *options, *revision, "--", self._prefix + path))
        except GitError as error:
            if not self.working_tree:
                raise InputError(
                    f"git cannot read the history of {path} in {self.git.folder} ({error.cause}):"
                    " mend the repository (`git fsck` helps), clone it again, or pass --skip-blame"
                ) from None
            replace(self, working_tree=False)._blame(path)
            return error


def _ranges(output: bytes) -> list[BlamedRange]:
    """Parse `git blame --incremental`, which gives a commit's author only the first time that it lists the commit."""
    authors: dict[bytes, tuple[str, str]] = {}
    ranges = []
    for commit, line, count, name, address in _HUNK.findall(output):
        if commit not in authors:
            authors[commit] = (address or name).decode(errors="replace").lower(), name.decode(errors="replace")
        if commit.strip(b"0"):
            ranges.append((int(line), int(count), *authors[commit]))
    return sorted(ranges)
