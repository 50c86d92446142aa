"""Writes tests' ids as the lines that `xargs` or `paste` hands to a runner."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from pipeline.errors import UsageError
from pipeline.lake.connection import Connection
from pipeline.query.runners.suite import is_below
from pipeline.query.symbols import abridged, ask

_JOINED = frozenset(
    {"go", "maven", "dotnet", "gtest", "swift"}
)  # these take one argument, into which the lines are joined
_TAKES_PATTERNS = frozenset({"jest", "playwright"})  # these read a path as a regular expression
_TAKES_NAMES = _JOINED | {"django", "unittest", "gradle", "cargo", "xcodebuild"}


class TestId(NamedTuple):
    """A test, or a class or file of tests. A path in its `id` starts at the repository's root."""

    repo: str
    runner: str
    id: str
    path: str
    line: int
    possible: bool
    node_id: int  # for an inherited test, that of the base class's method
    symbol: str
    kind: str
    folder: str  # of its project, where the runner is started
    reached_id: int  # the reached node that selected it, such as its `setUp`


def arguments(tests: Iterable[TestId], folder: str = "") -> list[str]:
    """One line for each distinct id, for a runner that is started in `folder`."""
    ordered = sorted(tests, key=lambda test: (test.runner, test.path, test.line))
    # pytest reads `[` as the start of a test's parameters, so it is given the folder above such a path.
    paths = (test.path.removeprefix(f"{folder}/") for test in ordered if test.runner == "pytest")
    whole = {posixpath.dirname(path.partition("[")[0]) for path in paths if "[" in path}
    lines = []
    for test in ordered:
        path = test.path.removeprefix(f"{folder}/")
        around = [one for one in whole if is_below(path, one)] if test.runner == "pytest" else []
        lines.append(_quoted(f"./{min(around)}") if around else _line(test, path))
    return list(dict.fromkeys(lines))


def for_one_command(
    connection: Connection, tests: Sequence[TestId], repos: Collection[str], folder: str = ""
) -> tuple[list[str], list[str]]:
    """The lines for the tests that are in a folder of some repositories, and notes on what one command cannot run."""
    folder = posixpath.normpath(folder.replace("\\", "/")).rstrip("/")
    folder = "" if folder == "." else folder
    paths = (path for repo in repos for (path,) in ask(connection, "file_paths", repo=repo).rows)
    if folder and repos and not any(is_below(path, folder) for path in paths):
        raise UsageError(f"the repository has no folder {folder!r}: give --folder a path from its root")
    own = [test for test in tests if test.repo in repos]
    chosen = [test for test in own if is_below(test.path, folder)]
    notes = []
    if others := [test.repo for test in tests if test.repo not in repos]:
        notes.append(f"tests of other repositories are left out: {_counted(others)}; `--format json` lists them")
    if outside := len(own) - len(chosen):
        notes.append(f"{outside} tests outside {folder}/ are left out")
    if len({test.runner for test in chosen}) > 1:
        notes.append(f"these are for several runners: {_counted(test.runner for test in chosen)}; choose with --runner")
    if inner := [f"{test.folder}/" for test in chosen if is_below(test.folder, folder) and test.folder]:
        notes.append(f"some belong to a project in a subfolder: {_counted(inner)}; to run them there, add --folder")
    return arguments(chosen, folder), notes


def _counted(names: Iterable[str]) -> str:
    return abridged([f"{name} ({count})" for name, count in sorted(Counter(names).items())], 5)


def _line(test: TestId, path: str) -> str:
    if test.runner == "phpunit":  # a pattern for `--filter`
        return test.id.replace("\\", "\\\\") + (r"\b" if "::" in test.id else "::")
    if test.runner in _JOINED:
        return test.id
    if test.runner in _TAKES_NAMES:
        return _quoted(f"--tests={test.id}" if test.runner == "gradle" else test.id)
    if test.runner in _TAKES_PATTERNS:
        return _quoted(re.sub(r"[\\^$*+?()[\]{}|]|^-", r"\\\g<0>", path))
    return _quoted("./" * path.startswith(("-", "@")) + path + test.id.removeprefix(test.path))


def _quoted(argument: str) -> str:
    """An argument as `xargs` reads it."""
    return re.sub(r"""[\s'"\\]""", r"\\\g<0>", argument) or "''"
