"""The measures that the past records. Each is one query over validity intervals, and restores no build."""

import json
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from pipeline.lake.connection import Connection, Result
from pipeline.lake.statements import statement
from pipeline.query.symbols import CONSTRUCTOR_NAMES
from pipeline.trends.called import Called, called_symbol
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


def called(connection: Connection, trend: Trend) -> Called:
    key = ("symbol", trend.symbol, trend.repo)
    return _memoised(connection, key, lambda: called_symbol(connection, trend.symbol, trend.repo))


def _ask(connection: Connection, trend: Trend, ending: str, **values: Any) -> Result:
    values |= (
        {"targets": _targets(connection, called(connection, trend).node_hash)}
        if trend.symbol
        else {"measure": trend.measure}
    )
    if trend.by == "team":
        values |= {"default_teams": json.dumps(default_teams(connection.lake)), "no_team": NO_TEAM}
    else:
        values |= {"by": trend.by}
    names = (MEASURES[trend.measure].facts, "by_team" if trend.by == "team" else "by_column", "series")
    facts, split, whole = (statement(f"trends/{name}") for name in names)
    sql = whole.format(facts=facts, split=split, ending=statement(f"trends/{ending}"))
    return connection.query(connection.catalog.expand(sql), values | {"repo": trend.repo})


def _targets(connection: Connection, node_hash: str) -> str:
    values = {"node_hash": node_hash, "constructors": CONSTRUCTOR_NAMES}
    sql = connection.catalog.expand(statement("trends/targets"))
    rows = _memoised(connection, ("targets", node_hash), lambda: connection.query(sql, values).rows)
    return " ".join(node_hash for (node_hash,) in rows)
