"""Names the tests to run as their runners do.

Say that a change reaches `Base.setUp`, the helper `make_till` and `test_ring` in `tests/test_till.py`:

1. `suite.py` reads the repository's Python test code: each node with its members, bases and decorators.
2. `selection.py` asks `python.py` what each reached node is. `test_ring` is a test. `setUp` runs for its class, and so
   for each subclass that pytest collects. `make_till` is dropped, since the tests that call it were reached as well.
3. `python.py` names what is left: `tests/test_till.py::test_ring` and `tests/test_till.py::TillTest`.
4. `lines.py` writes these ids as the arguments of a command.

A language is one module that fills in `conventions.py`, and one line of `LANGUAGES`.
"""

from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

from pipeline.errors import UsageError
from pipeline.lake.connection import Connection
from pipeline.python_gc import python_gc_paused
from pipeline.query.runners.conventions import Conventions, Place
from pipeline.query.runners.cpp import Cpp
from pipeline.query.runners.dotnet import DotNet
from pipeline.query.runners.go import Go
from pipeline.query.runners.java import Java
from pipeline.query.runners.javascript import JavaScript
from pipeline.query.runners.lines import TestId, for_one_command
from pipeline.query.runners.php import Php
from pipeline.query.runners.python import Python
from pipeline.query.runners.ruby import Ruby
from pipeline.query.runners.rust import Rust
from pipeline.query.runners.selection import Cause, Selection
from pipeline.query.runners.suite import Suite
from pipeline.query.runners.swift import Swift
from pipeline.query.source_text import IndexedFiles
from pipeline.query.symbols import Seed, ask

__all__ = ["TestId", "for_one_command", "tests_to_run"]

LANGUAGES: dict[str, type[Conventions]] = {
    "python": Python,
    "typescript": JavaScript,
    "go": Go,
    "java": Java,
    "csharp": DotNet,
    "rust": Rust,
    "ruby": Ruby,
    "cpp": Cpp,
    "swift": Swift,
    "php": Php,
}
RUNNERS = [runner for language in LANGUAGES.values() for runner in language.runners]


@python_gc_paused()
def tests_to_run(connection: Connection, rows: Iterable[Mapping[str, Any]], runner: str | None = None) -> list[TestId]:
    """The tests that some reached test code stands for, nearest first. No id lies within another.

    `rows` are records of `sql/questions/affected.sql`. A method that is reached only because an override of it changed
    runs no changed code itself, so it stands for no test.
    With a `runner`, only the tests that it can run are named, in its own form.
    """
    if runner not in (None, *RUNNERS):
        raise UsageError(f"unknown test runner {runner!r}: choose one of {', '.join(RUNNERS)}")
    causes = [
        (row["repo"], Cause(row["possible"], row["depth"], row["node_id"])) for row in rows if not row["is_indirect"]
    ]
    seeds = [Seed(repo, cause.node_id) for repo, cause in causes]
    found = []
    for repo, language in ask(connection, "node_languages", seeds).rows if seeds else ():
        if language not in LANGUAGES or runner not in (None, *LANGUAGES[language].runners):
            continue
        with closing(IndexedFiles(connection, repo)) as files:
            suite = Suite(connection, repo, language, files)
            conventions = LANGUAGES[language](suite, runner)
            reached = [cause for own, cause in causes if own == repo and cause.node_id in suite.nodes]
            for place, name, cause in Selection(conventions).select(reached):
                found.append((cause.possible, cause.depth, _described(repo, conventions, place, name, cause)))
    found.sort(key=lambda one: (*one[:2], one[2].repo, one[2].path, one[2].line, one[2].id))
    return [test for _, _, test in found if runner in (None, test.runner)]


def _described(repo: str, conventions: Conventions, place: Place, name: str, cause: Cause) -> TestId:
    file, last = place[0], place[-1]
    is_inherited = len(place) > 1 and last.parent is not place[-2]
    return TestId(
        repo=repo,
        runner=conventions.runner(file),
        id=name,
        path=file.path,
        line=next(node.line for node in reversed(place) if node.path == file.path),
        possible=cause.possible,
        node_id=last.node_id,
        symbol=f"{place[-2].symbol}.{last.name}" if is_inherited else last.symbol,
        kind=last.kind,
        folder=conventions.folder(file),
        reached_id=cause.node_id,
    )
