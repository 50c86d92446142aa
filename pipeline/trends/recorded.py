"""The measures that the past records. Each is one query over validity intervals, and restores no build."""

import json
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from pipeline.errors import UsageError
from pipeline.lake.connection import Connection, Result
from pipeline.lake.statements import statement
from pipeline.query.history.names import once_named
from pipeline.query.symbols import CONSTRUCTORS, NameNotUniqueError, abridged, find_symbol, hash_of
from pipeline.trends.definitions import MEASURES, NO_TEAM, Trend
from pipeline.trends.facts import Fact, Page, Total, default_teams

T = TypeVar("T")

_MEMOISED = 64
_results: WeakKeyDictionary[Connection, dict[Hashable, Any]] = WeakKeyDictionary()


def _memoised(connection: Connection, key: Hashable, compute: Callable[[], T]) -> T:
    """A connection shows one state of the lake, so its results hold for as long as it lives."""
    own = _results.setdefault(connection, {})
    result: T = own.pop(key) if key in own else compute()
    own[key] = result
    if len(own) > _MEMOISED:
        del own[next(iter(own))]
    return result


def totals(connection: Connection, trend: Trend, days: list[str]) -> list[Total]:
    key = (trend, *days, *default_teams(connection.lake).items())
    listed = " ".join(days)
    return _memoised(
        connection, key, lambda: [Total(*row) for row in _ask(connection, trend, "totals", days=listed).rows]
    )


def page(connection: Connection, trend: Trend, series: str, day: str, offset: int, limit: int) -> Page:
    rows = _ask(connection, trend, "rows", series=series, day=day, offset=offset, limit=limit).rows
    return Page(rows[0][-1] if rows else 0, [Fact(*row[:-1]) for row in rows])


class Called(NamedTuple):
    node_hash: str
    symbol: str


def called_symbol(connection: Connection, name: str) -> Called:
    return _memoised(connection, ("symbol", name), lambda: _find(connection, name))


def _find(connection: Connection, name: str) -> Called:
    """A deprecated function gets removed in the end, so the past counts too.

    Each repository has its own node for a library's name. Any of those stands for all.
    """
    try:
        found = find_symbol(connection, name)
    except NameNotUniqueError as error:
        if len({(each.kind, each.symbol) for each in error.candidates}) == 1 and error.candidates[0].kind == "external":
            found = error.candidates[0]
        elif error.candidates or not (earlier := once_named(connection, name)):
            raise
        else:
            return _only(name, earlier)
    return Called(hash_of(connection, found), found.symbol)


def _only(name: str, earlier: list[dict[str, Any]]) -> Called:
    own = [row for row in earlier if row["kind"] != "external"] or list(
        {row["symbol"]: row for row in earlier}.values()
    )
    if len(own) > 1:
        listing = abridged([f"{row['node_hash']} ({row['symbol']} in {row['path'] or row['repo']})" for row in own], 10)
        raise UsageError(f"{name!r} has named {len(own)} symbols; choose one: {listing}")
    return Called(own[0]["node_hash"], own[0]["symbol"])


def _ask(connection: Connection, trend: Trend, ending: str, **values: Any) -> Result:
    values |= {"targets": _targets(connection, trend.symbol)} if trend.symbol else {"measure": trend.measure}
    if trend.by == "team":
        values |= {"default_teams": json.dumps(default_teams(connection.lake)), "no_team": NO_TEAM}
    else:
        values |= {"by": trend.by}
    names = (MEASURES[trend.measure].facts, "by_team" if trend.by == "team" else "by_column", "series")
    facts, split, whole = (statement(f"trends/{name}") for name in names)
    sql = whole.format(facts=facts, split=split, ending=statement(f"trends/{ending}"))
    return connection.query(connection.catalog.expand(sql), values | {"repo": trend.repo})


def _targets(connection: Connection, name: str) -> str:
    constructors = [f"{language} {own}" for language, names in CONSTRUCTORS.items() for own in names]
    values = {"node_hash": called_symbol(connection, name).node_hash, "constructors": constructors}
    sql = connection.catalog.expand(statement("trends/targets"))
    rows = _memoised(connection, ("targets", name), lambda: connection.query(sql, values).rows)
    return " ".join(node_hash for (node_hash,) in rows)
