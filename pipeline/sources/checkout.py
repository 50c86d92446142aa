"""Asks git which files of a working tree it tracks, and which of the others it ignores."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from extractors.paths import folders_above
from pipeline.errors import InputError
from pipeline.processes import Process
from pipeline.sources.git import KINDS, Git
from pipeline.sources.tree import Kind

_SKIPS_WORKTREE = b"S"
_FIELDS = 4  # of an answer: the ignore file, the line, the pattern and the path


class Checkout:
    """A folder of a working tree. Paths start with `prefix`, which stands for that folder."""

    def __init__(self, folder: Path, prefix: str = "") -> None:
        self._git, self._prefix = Git(folder), prefix
        self._check_ignore: Process | None = None
        self.tracked: dict[str, Kind] = {}  # folders too, without a closing slash
        self.sparse: dict[str, set[str]] = defaultdict(set)  # by folder: the names that a sparse checkout may lack
        for line in self._git.run("ls-files", "--stage", "-t", "-z").split(b"\0")[:-1]:
            head, _, name = line.partition(b"\t")
            path = prefix + os.fsdecode(name)
            self.tracked[path] = KINDS.get(head[2:8], "file")
            for above in folders_above(path):
                if above in self.tracked:
                    break
                self.tracked[above] = "folder"
            if head.startswith(_SKIPS_WORKTREE):
                for above in folders_above(path):
                    self.sparse[above].add(path.rpartition("/")[2])
                    path = above

    def is_foreign(self) -> bool:
        """Whether the folder is inside a repository but not part of it: git ignores it and tracks nothing in it."""
        return not self.tracked and bool(
            self._git.try_run("rev-parse", "--show-prefix") and self.ignore_reason(self._prefix)
        )

    def ignore_reason(self, path: str) -> str | None:
        """Why git would leave this path out if it were not tracked."""
        self._check_ignore = self._check_ignore or self._git.start(
            "check-ignore", "--stdin", "-z", "-v", "-n", "--no-index"
        )
        assert self._check_ignore.stdin and self._check_ignore.stdout
        with suppress(BrokenPipeError):
            # After `./`, git reads no leading colon as a pathspec's magic.
            self._check_ignore.stdin.write(os.fsencode(f"./{path[len(self._prefix) :]}".rstrip("/")) + b"\0")
            self._check_ignore.stdin.flush()
        answer = b""
        while answer.count(b"\0") < _FIELDS:
            if not (more := os.read(self._check_ignore.stdout.fileno(), 2**16)):
                raise InputError(f"git check-ignore failed in {self._git.folder}: see that `git status` works there")
            answer += more
        origin, _, pattern = answer.decode(errors="replace").split("\0")[:3]
        return f"ignored by {self._name(origin)}" if pattern and not pattern.startswith("!") else None

    def _name(self, origin: str) -> str:
        """The name of an ignore file to show in a reason, without any path that is specific to this machine."""
        if origin.endswith("info/exclude"):
            return ".git/info/exclude"
        return (
            self._prefix + origin if origin.endswith(".gitignore") and origin[0] != "/" else "git's core.excludesFile"
        )

    def close(self) -> None:
        if self._check_ignore:
            self._check_ignore.communicate()
