"""Runs a compiled Cypher query. It gives all rows, or raises `LimitError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from pipeline.errors import LimitError, UsageError
from pipeline.lake.connection import Connection, Result
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref
from pipeline.query.cypher.compiler import Compiled
from pipeline.query.cypher.values import LIMIT_MARK
from pipeline.query.guard.limits import Limits, run_limited
from pipeline.query.guard.process import run_apart


def run_cypher(lake: Lake, query: Compiled, limits: Limits, refs: list[Ref] | None = None) -> Result:
    """In a process of its own, so that the limits hold inside one expression too."""
    return run_apart(lake, partial(run, query), limits, refs)


def run(query: Compiled, connection: Connection, limits: Limits) -> Result:
    with path_limits():
        return Result(query.columns, run_limited(connection, query.sql, query.parameters, limits).rows)


@contextmanager
def path_limits() -> Iterator[None]:
    """The compiled SQL raises an error when a walk passes a limit. This turns it into a `LimitError`."""
    try:
        yield
    except UsageError as error:
        if reached := str(error).partition(f"Invalid Input Error: {LIMIT_MARK}")[2]:
            raise LimitError(reached) from error
        raise


def absent_names(connection: Connection, query: Compiled) -> list[str]:
    """A note for each label or type that the query names and the lake lacks, since it may be a typo."""
    lines = []
    for noun, named, listing in (
        ("node has the label", query.labels, "SELECT DISTINCT kind FROM nodes"),
        ("relationship has the type", query.types, "SELECT DISTINCT edge_type FROM edges"),
    ):
        known = sorted(name for (name,) in connection.query(listing).rows) if named else []
        lines += [f"no {noun} `{name}`; the lake has {', '.join(known)}" for name in sorted(named - set(known))]
    return lines
