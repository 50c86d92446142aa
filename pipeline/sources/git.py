"""Git's objects, read with plumbing commands that touch no working tree and run no hook."""

import os
import re
import subprocess
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.sources.tree import Kind

_KINDS: dict[bytes, Kind] = {b"040000": "folder", b"120000": "symlink", b"160000": "submodule"}
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")  # set inside hooks
# Git would wait for ever on a server that has gone silent.
_STALL_LIMIT = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "120"}
_SETTINGS = ("-c", "core.fsmonitor=false", "-c", "gc.autoDetach=false")  # no process outlives its command
_URL_USER = re.compile(r"(?<=://)\S*@")  # a rewrite rule in the user's git settings may put a token there


def environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    return _STALL_LIMIT | kept | {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}


class Entry(NamedTuple):
    kind: Kind
    blob: str


@dataclass(frozen=True)
class Git:
    folder: Path  # a working tree's top, or a bare repository

    @classmethod
    def around(cls, path: Path) -> "Git | None":
        """The repository that a folder is in, if git is installed and accepts it."""
        if cls(path).ask("rev-parse", "--is-bare-repository") == "true":
            return cls(path)
        top = cls(path).ask("rev-parse", "--show-toplevel")
        return cls(Path(top)) if top else None

    def command(self, *words: str) -> list[str]:
        return ["git", "-C", str(self.folder), *_SETTINGS, "--literal-pathspecs", *words]

    def run(self, *words: str) -> bytes:
        try:
            done = subprocess.run(self.command(*words), capture_output=True, env=environment(), check=False)
        except FileNotFoundError as error:
            raise InputError("git is not on PATH: install it") from error
        if done.returncode:
            lines = _URL_USER.sub("", done.stderr.decode(errors="replace")).strip().splitlines()
            # What a server says may quote the request, credentials and all.
            causes = (line for line in lines if not line.lower().startswith(("warning:", "hint:", "remote:")))
            raise InputError(f"git {words[0]} failed in {self.folder}: {next(causes, f'exit code {done.returncode}')}")
        return done.stdout

    def ask(self, *words: str) -> str | None:
        """A command's output, or None if it fails."""
        try:
            return os.fsdecode(self.run(*words)).strip()
        except InputError:
            return None

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def commit(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def last_commit_before(self, tip: str, moment: datetime) -> str | None:
        """The newest first-parent commit of `tip` that was committed before a moment."""
        latest = int(moment.timestamp()) - 1
        return self.run("rev-list", "--first-parent", "-1", f"--min-age={latest}", tip, "--").decode().strip() or None

    def entries(self, commit: str, subfolder: str) -> dict[str, Entry]:
        """Every path below a commit's subfolder, relative to it."""
        found = {}
        for line in self.run("ls-tree", "-rtz", "--full-tree", f"{commit}:{subfolder}").split(b"\0")[:-1]:
            head, _, path = line.partition(b"\t")
            mode, _, blob = head.split()
            found[os.fsdecode(path)] = Entry(_KINDS.get(mode, "file"), blob.decode())
        return found


class CommitTree:
    """A commit as a `Tree`."""

    def __init__(self, git: Git, commit: str, subfolder: str) -> None:
        self._entries = git.entries(commit, subfolder)
        self._children: dict[str, list[tuple[str, Kind]]] = defaultdict(list)
        for path, entry in self._entries.items():
            folder, _, name = path.rpartition("/")
            self._children[folder].append((name, entry.kind))
        self._turn = threading.Lock()
        self._objects = subprocess.Popen(
            git.command("cat-file", "--batch-command"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment(),
        )

    def entries(self, folder: str) -> Iterator[tuple[str, Kind]]:
        return iter(self._children[folder])

    def stat(self, path: str) -> tuple[int, str | None]:
        with self._turn:
            return self._request("info", path), self._entries[path].blob

    def read(self, path: str) -> bytes:
        assert self._objects.stdout
        with self._turn:
            return self._objects.stdout.read(self._request("contents", path) + 1)[:-1]

    def _request(self, verb: str, path: str) -> int:
        assert self._objects.stdin and self._objects.stdout
        if path not in self._entries:
            raise FileNotFoundError(0, "not in the commit")
        self._objects.stdin.write(f"{verb} {self._entries[path].blob}\n".encode())
        self._objects.stdin.flush()
        header = self._objects.stdout.readline().split()
        if len(header) != 3:
            raise FileNotFoundError(0, "git does not have its content")
        return int(header[2])

    def close(self) -> None:
        self._objects.communicate()
