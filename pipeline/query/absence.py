"""Writes the notes that say what an answer could not see: unresolved references, unread files and frameworks' calls."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from pipeline.lake.connection import Connection
from pipeline.query.symbols import Seed, abridged, ask


class TestCounts(NamedTuple):
    files: int
    requests: int  # that tests send over HTTP


def count_tests(connection: Connection, seeds: Iterable[Seed]) -> TestCounts:
    """Counts the tests of the seeds' repositories."""
    return TestCounts(*ask(connection, "test_counts", seeds).rows[0])


def no_tests(counts: TestCounts, min_confidence: float, *, has_route: bool) -> list[str]:
    """The note that says why a change has no tests to run."""
    if not counts.files:
        return ["no tests to run: the repository has no indexed test file"]
    steps = f"edges with a confidence of {min_confidence:g} or more" if min_confidence else "edges or unresolved names"
    unknown = ", and no HTTP request of theirs is known" if has_route and not counts.requests else ""
    return [f"no tests to run: no chain of {steps} leads here from the {counts.files} test files{unknown}"]


def unlinked_calls(connection: Connection) -> list[str]:
    """A note, if the lake has requests that no project has joined to routes."""
    ((count,),) = ask(connection, "unlinked_calls").rows
    return (
        [f"{count} API calls are not linked to routes, so pages may be missing: run `codelake link`"] if count else []
    )


def hidden_uses(connection: Connection, seeds: Iterable[Seed], *, found_none: bool = False) -> list[str]:
    """Notes on what may use the seeds without an edge. If the answer `found_none`, every unread language counts."""
    seeds, notes = list(seeds), []
    if rows := ask(connection, "unresolved_names", seeds).rows:
        listing = abridged([f"{name} ({count}, as at {example})" for name, count, example in rows], 3)
        notes.append(f"unresolved references may hide more uses: {listing}; see the view `unresolved`")
    return notes + unread_users(connection, seeds, every_language=found_none)


def unread_users(connection: Connection, seeds: Collection[Seed], *, every_language: bool = False) -> list[str]:
    """Notes on the source files that may use the seeds, and were not read or only outlined."""
    rows = ask(connection, "unread_files", seeds, every_language=every_language).rows if seeds else []
    notes = []
    for outlined, what, view in (
        (False, "source files that were not read", "files"),
        (True, "the unresolved calls of files in the outline tier", "language_coverage"),
    ):
        if found := [f"{count} {name} (such as {example})" for name, count, example, kind in rows if kind == outlined]:
            notes.append(f"{what} may hide more uses: {abridged(found, 3)}; see the view `{view}`")
    return notes


def hidden_calls(connection: Connection, seeds: Iterable[Seed]) -> list[str]:
    """A note, if the seeds make calls that have no edge."""
    rows = ask(connection, "unresolved_calls", seeds).rows
    listing = abridged([name for name, _ in rows], 5)
    return [f"unresolved calls may hide more callees: {listing}; see the view `unresolved`"] if rows else []


def entered(connection: Connection, seeds: Iterable[Seed]) -> list[str]:
    """A note, if a framework runs some of the seeds by itself."""
    rows = ask(connection, "entered", seeds, shared_fixtures=False).rows
    listing = abridged([f"{symbol} ({framework}: {reason})" for symbol, framework, reason in rows], 3)
    return [f"run by a framework, with no call in the code: {listing}; see the view `entry_points`"] if rows else []


def shared_fixtures(connection: Connection, seeds: Iterable[Seed]) -> list[str]:
    """A note, if some of the seeds are fixtures that run once, before many tests that do not ask for them."""
    listing = abridged([symbol for symbol, _, _ in ask(connection, "entered", seeds, shared_fixtures=True).rows], 3)
    listed = "only the tests that ask for it are listed, but if it fails, all do"
    return [f"it runs in an automatic fixture of the whole session or package ({listing}): {listed}"] if listing else []
