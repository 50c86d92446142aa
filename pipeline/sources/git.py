"""Runs git on a repository so that nothing in the repository's configuration can start a program.

A checkout that was copied or unpacked brings its own `.git/config`. Git would take from it a file system monitor,
hooks, content filters, and the transport through which a partial clone fetches a missing object. Each is turned off
for every command here. Callers of `diff`, `blame` and `log` also pass the flags that turn off external diffs, text
conversion and signature checks.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pipeline import processes
from pipeline.errors import InputError
from pipeline.sources.tree import Kind

KINDS: dict[bytes, Kind] = {b"040000": "folder", b"120000": "symlink", b"160000": "submodule"}  # by git's mode
NOT_INSTALLED = "git is not on PATH"

# Set inside hooks, or by a user for their own commands.
_DROPPED_VARIABLES = re.compile(r"GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|PREFIX|\w+_PATHSPECS)")
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
_NO_TRANSPORT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "diff.autoRefreshIndex": "false",  # `git diff` would write the index
    "gc.autoDetach": "false",  # no process outlives its command
    "maintenance.autoDetach": "false",
    "safe.bareRepository": "all",  # the user named the folder, or it is the lake's own mirror
}
_FILTER_OFF = {"clean": "", "smudge": "", "process": "", "required": "false"}
_URL_USER = re.compile(r"(?<=://)\S*@")  # a rewrite rule in the user's git settings may put a token there


def environment(settings: Mapping[str, str] = {}) -> dict[str, str]:
    """The user's environment, plus git settings that override every configuration file."""
    variables = {name: value for name, value in os.environ.items() if not _DROPPED_VARIABLES.fullmatch(name)}
    count = variables.get("GIT_CONFIG_COUNT", "")
    number = int(count) if count.isdecimal() else 0
    for name, value in (_SETTINGS | dict(settings)).items():  # `-c` cannot spell a filter whose name holds `=`
        variables |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
        number += 1
    return variables | _VARIABLES | {"GIT_CONFIG_COUNT": str(number)}


class GitError(InputError):
    """A command failed. `cause` is what git said."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


def failure_cause(stderr: bytes, exit_code: int) -> str:
    """The first line that states an error. A server's lines are left out: they may quote credentials."""
    lines = _URL_USER.sub("", stderr.decode(errors="replace")).strip().splitlines()
    causes = (line for line in lines if not line.lower().startswith(("warning:", "hint:", "remote:")))
    return next(causes, f"exit code {exit_code}").removeprefix("fatal: ")


def object_format(commit: str | None) -> str:
    """The hash function of the repository that a commit's id is from."""
    return "sha256" if commit and len(commit) == 64 else "sha1"


class Entry(NamedTuple):
    kind: Kind
    blob: str


@dataclass(frozen=True)
class Git:
    folder: Path  # a working tree's top, or a bare repository

    def start(self, *words: str) -> processes.Process:
        """Start a command that answers requests until its input is closed, such as `cat-file --batch-command`."""
        command, env = self._command(words), self._environment
        with self._explaining_start_errors(words[0]):
            return processes.start(command, env=env, stdin=processes.PIPE, stderr=processes.DEVNULL)

    def run(self, *words: str) -> bytes:
        return self._run(words, self._environment)

    def try_run(self, *words: str) -> str | None:
        """A command's output, or None if it fails."""
        try:
            return os.fsdecode(self.run(*words)).removesuffix("\n")
        except GitError:
            return None

    @cached_property
    def _environment(self) -> dict[str, str]:
        """Turns off every content filter, even the user's own: a repository can add commands to that of Git LFS."""
        names = os.fsdecode(self._run(("config", "--list", "--name-only", "-z"), environment())).split("\0")
        filters = {name.rpartition(".")[0] for name in names if name.startswith("filter.")}
        off = {f"{driver}.{name}": value for driver in sorted(filters) for name, value in _FILTER_OFF.items()}
        return environment(off) | _NO_TRANSPORT

    def _command(self, words: tuple[str, ...]) -> list[str]:
        literal = [] if words[0] == "check-ignore" else ["--literal-pathspecs"]  # which that command refuses
        return ["git", "-C", str(self.folder), "--no-pager", *literal, *words]

    @contextmanager
    def _explaining_start_errors(self, subcommand: str) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise GitError(f"git is not on PATH: install it to read {self.folder}", NOT_INSTALLED) from error
        except (ValueError, OSError) as error:  # a user's revision may hold a NUL, or be too long for a command
            raise GitError(f"git {subcommand} cannot be started: {error}", str(error)) from error

    def _run(self, words: tuple[str, ...], env: dict[str, str]) -> bytes:
        with self._explaining_start_errors(words[0]):
            exit_code, output, errors = processes.run(self._command(words), env=env)
        if exit_code:
            cause = failure_cause(errors, exit_code)
            raise GitError(f"git {words[0]} failed in {self.folder}: {cause}", cause)
        return output

    @cached_property
    def is_bare(self) -> bool:
        return self.run("rev-parse", "--is-bare-repository") == b"true\n"

    def path(self, name: str) -> Path:
        """Where a file of `.git` is, which for a worktree or a submodule is outside its folder."""
        return self.folder / os.fsdecode(self.run("rev-parse", "--git-path", name)[:-1])

    def is_shallow(self) -> bool:
        return self.try_run("rev-parse", "--is-shallow-repository") == "true"

    def is_partial(self) -> bool:
        is_promised = self.try_run("config", "--get-regexp", r"^remote\..*\.promisor$", "true")
        return bool(is_promised or self.try_run("config", "--get", "extensions.partialClone"))

    def commit(self, revision: str) -> str | None:
        return self.try_run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def branch_ref(self, branch: str) -> str:
        """The full ref of a branch. With the short name, git would prefer a tag of the same name."""
        refs = (f"refs/heads/{branch}", f"refs/remotes/{branch}")
        return next((ref for ref in refs if self.commit(ref)), branch)

    def last_commit_before(self, tip: str, moment: datetime) -> str | None:
        """The newest first-parent commit of `tip` that was committed before a moment."""
        latest = int(moment.timestamp()) - 1
        return self.run("rev-list", "--first-parent", "-1", f"--min-age={latest}", tip, "--").decode().strip() or None

    def entries(self, commit: str, subfolder: str, *paths: str) -> dict[str, Entry]:
        """Every path below a commit's subfolder, relative to it; or only the given ones."""
        found, depth = {}, "-z" if paths else "-rtz"
        for line in self.run("ls-tree", depth, "--full-tree", f"{commit}:{subfolder}", *paths).split(b"\0")[:-1]:
            head, _, path = line.partition(b"\t")
            mode, _, blob = head.split()
            found[os.fsdecode(path)] = Entry(KINDS.get(mode, "file"), blob.decode())
        return found
