"""Walks the call graph: callers, callees, call trees, and paths between two symbols."""

from collections import defaultdict
from typing import Any

from extractors.facts import CLASS_KINDS
from pipeline.lake.connection import Connection, Result
from pipeline.query.absence import entered, hidden_calls, hidden_uses
from pipeline.query.symbols import (
    Answer,
    Seed,
    ask,
    constructions,
    find_symbol,
    overridden,
    with_members,
)

_COLUMNS = ["depth", "repo", "symbol", "kind", "path", "line", "via", "confidence", "site"]
_PATH_COLUMNS = ["step", "repo", "symbol", "kind", "path", "line", "edge_type", "confidence", "site"]


def callers(connection: Connection, name: str, depth: int = 1, min_confidence: float = 0) -> Answer:
    symbol = find_symbol(connection, name)
    seeds = with_constructors(connection, symbol.seed, symbol.kind)
    found = ask(connection, "calls", seeds, outwards=False, max_depth=depth, min_confidence=min_confidence)
    notes = overridden(connection, symbol) + entered(connection, seeds)
    notes += hidden_uses(connection, seeds, found_none=not found.rows)
    if not found.rows:
        notes.append(f"no call of {symbol.symbol} is known: `explain` shows its other edges")
    return Answer(_table(found.records(), _COLUMNS), notes)


def callees(connection: Connection, name: str, depth: int = 1, min_confidence: float = 0) -> Answer:
    symbol = find_symbol(connection, name)
    seeds = with_constructors(connection, symbol.seed, symbol.kind)
    found = ask(connection, "calls", seeds, outwards=True, max_depth=depth, min_confidence=min_confidence)
    return Answer(_table(found.records(), _COLUMNS), hidden_calls(connection, seeds))


def path(connection: Connection, origin: str, goal: str, depth: int = 32, min_confidence: float = 0) -> Answer:
    start, end = find_symbol(connection, origin), find_symbol(connection, goal)
    ends = [[seed._asdict() for seed in with_members(connection, [symbol])] for symbol in (start, end)]

    def between(origins: object, goals: object) -> list[dict[str, Any]]:
        limits = {"max_depth": depth, "min_confidence": min_confidence}
        return ask(connection, "chain", origins=origins, goals=goals, **limits).records()

    notes = []
    if not (steps := between(*ends)):
        reverse = f"; but {end.symbol} depends on {start.symbol}" if between(*reversed(ends)) else ""
        notes.append(f"no path of up to {depth} steps leads from {start.symbol} to {end.symbol}{reverse}")
    notes += hidden_calls(connection, [start.seed]) + hidden_uses(connection, [end.seed])
    return Answer(_table(steps, _PATH_COLUMNS), notes)


def tree(connection: Connection, name: str, depth: int = 3, min_confidence: float = 0, *, up: bool = False) -> Answer:
    """The callees, or with `up` the callers, each once and right below the node that it was reached from."""
    symbol = find_symbol(connection, name)
    seeds = with_constructors(connection, symbol.seed, symbol.kind)
    rows = ask(
        connection, "call_tree", seeds, max_depth=depth, min_confidence=min_confidence, outwards=not up
    ).records()
    below = defaultdict(list)
    for row in rows:
        below[row["via_repo"], row["via_id"]].append(row)
    ordered, waiting = [], below.pop((None, None))[::-1]
    while waiting:
        ordered.append(row := waiting.pop())
        if not row["depth"] or (row["repo"], row["node_id"]) not in seeds:
            waiting += reversed(below[row["repo"], row["node_id"]])
    inner = [Seed(row["repo"], row["node_id"]) for row in ordered if row["depth"] < depth]
    return Answer(_table(ordered, _COLUMNS), (hidden_uses if up else hidden_calls)(connection, inner))


def with_constructors(connection: Connection, seed: Seed, kind: str) -> list[Seed]:
    """The seed and, if it is a class, its constructors, since constructing a class calls one of them."""
    pairs = constructions(connection, [seed]) if kind in CLASS_KINDS else []
    return [seed, *(constructor for _, constructor in pairs)]


def _table(rows: list[dict[str, Any]], columns: list[str]) -> Result:
    return Result(columns, [tuple(row[column] for column in columns) for row in rows])
