"""Finds the symbol whose call sites a trend counts."""

from typing import Any, NamedTuple

from pipeline.errors import UsageError
from pipeline.lake.connection import Connection
from pipeline.lake.statements import statement
from pipeline.query.history.names import once_named
from pipeline.query.symbols import NameNotUniqueError, Symbol, abridged, find_symbol, hash_of

Row = dict[str, Any]


class Called(NamedTuple):
    node_hash: str
    symbol: str
    repo: str
    first_day: str | None  # None for a library's name


def called_symbol(connection: Connection, name: str, repo: str) -> Called:
    """A deprecated function gets removed in the end, so the past counts too. `repo` decides between equal names."""
    try:
        found = find_symbol(connection, name)
    except NameNotUniqueError as error:
        if not error.candidates and (earlier := once_named(connection, name)):
            return _called(_only(name, earlier, repo))
        found = _preferred(error, repo)
    node_hash = hash_of(connection, found)
    if found.kind == "external":  # it may be the public name of a definition in another repository
        providers = connection.query(connection.catalog.expand(statement("trends/provider")), {"name": found.symbol})
        node_hash = providers.rows[0][0] if len(providers.rows) == 1 else node_hash
    days = once_named(connection, node_hash)  # a worktree's build has no day
    return _called(days[0]) if days else Called(node_hash, found.symbol, found.repo, None)


def _called(row: Row) -> Called:
    first_day = None if row["kind"] == "external" else row["first_day"].isoformat()
    return Called(row["node_hash"], row["symbol"], row["repo"], first_day)


def _preferred(error: NameNotUniqueError, repo: str) -> Symbol:
    """Each repository has its own node for a library's name, and any of those stands for all."""
    found = [each for each in error.candidates if each.repo == repo] or list(error.candidates)
    if len(found) == 1 or ({each.kind for each in found} == {"external"} and len({each.symbol for each in found}) == 1):
        return found[0]
    raise error


def _only(name: str, earlier: list[Row], repo: str) -> Row:
    own = [row for row in earlier if row["kind"] not in ("external", "constructor")]
    own = own or list({row["symbol"]: row for row in earlier}.values())
    own = [row for row in own if row["repo"] == repo] or own
    if len(own) > 1:
        listing = abridged([f"{row['repo']}/{row['path']}::{row['symbol']}" for row in own], 10)
        raise UsageError(f"{name!r} has named {len(own)} symbols; choose one: {listing}")
    return own[0]
