"""Ends a command that answered from the current builds with a note, if a source has moved on since."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING

from pipeline.display import printable
from pipeline.errors import UsageError

if TYPE_CHECKING:
    from pipeline.query.freshness.notes import Staleness, TrackingConnection

ANSWERED_FROM: ContextVar["TrackingConnection | None"] = ContextVar("answered_from", default=None)


@contextmanager
def noting_staleness() -> Iterator[None]:
    """Runs around every command. The note also precedes a usage error: a name may be unknown because it is new."""
    ANSWERED_FROM.set(None)
    try:
        yield
    except (UsageError, BrokenPipeError):
        _check(everything=False)
        raise
    else:
        _check(everything=False)
    finally:
        ANSWERED_FROM.set(None)


def check_concerned_builds() -> None:
    """Print the note now, for a command that ends with an exit code of its own."""
    _check(everything=False)


def check_every_build() -> "list[Staleness]":
    """Check all repositories now, however many there are. The note is then printed at once."""
    return _check(everything=True)


def _check(*, everything: bool) -> "list[Staleness]":
    connection = ANSWERED_FROM.get()
    if connection is None:
        return []
    from pipeline.lake.cache import ReadersCache
    from pipeline.query.freshness.notes import concerned, stale_builds, stale_note
    from pipeline.sources.worktrees import working_folder

    ANSWERED_FROM.set(None)
    here = working_folder()
    refs = connection.catalog.refs if everything else concerned(connection, here)
    stale = stale_builds(connection, refs, partial(ReadersCache, connection.lake), here)
    if text := stale_note(stale):
        try:
            sys.stdout.flush()
        finally:
            print(printable(f"note: {text}"), file=sys.stderr)
    return stale
