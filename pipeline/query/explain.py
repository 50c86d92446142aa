"""Describes one symbol: its definition, source, owners, and edges with their evidence."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pipeline.lake.connection import Connection, Result
from pipeline.query.absence import entered, hidden_calls, hidden_uses
from pipeline.query.source_text import indexed_lines
from pipeline.query.symbols import Answer, Symbol, ask, find_symbol

COLUMNS = [
    "section", "repo", "symbol", "kind", "path", "line",
    "edge_type", "provenance", "confidence", "site", "sites", "text",
]  # fmt: skip

Row = dict[str, Any]


def explain(
    connection: Connection, name: str, min_confidence: float = 0, limit: int = 20, source_lines: int = 60
) -> Answer:
    """The sections are `definition`, `doc`, `source`, `owner`, `incoming` and `outgoing`.

    `limit` caps the edges of each type and direction.
    """
    symbol = find_symbol(connection, name)
    places = ask(connection, "definition", repo=symbol.repo, node_id=symbol.node_id).records()
    first, own = places[0], symbol._asdict()
    notes: list[str] = []
    head = first["signature"] or first["qualified_name"]
    rows = [
        own | {"section": "definition", "path": at["path"], "line": at["start_line"], "text": head} for at in places
    ]
    if first["doc"]:
        rows.append(own | {"section": "doc", "text": first["doc"]})
    if first["path"] and source_lines:
        rows += _source(connection, symbol, first, source_lines, notes)
    if symbol.path:
        owners = ask(connection, "owners", owned=[{"repo": symbol.repo, "path": symbol.path}]).records()
        rule = {"section": "owner", "edge_type": "owned_by", "provenance": "codeowners", "confidence": 1.0}
        rows += [owner | rule for owner in owners]
    edges = ask(connection, "neighbours", node_hash=first["node_hash"], min_confidence=min_confidence).records()
    rows += _capped(edges, limit, notes)
    is_unused = not any(edge["section"] == "incoming" and edge["edge_type"] != "contains" for edge in edges)
    notes += entered(connection, [symbol.seed]) + hidden_uses(connection, [symbol.seed], found_none=is_unused)
    notes += hidden_calls(connection, [symbol.seed])
    return Answer(Result(COLUMNS, [tuple(map(row.get, COLUMNS)) for row in rows]), notes)


def _source(connection: Connection, symbol: Symbol, place: Row, most: int, notes: list[str]) -> list[Row]:
    path, start, end = place["path"], place["start_line"], place["end_line"]
    lines = indexed_lines(connection, symbol.repo, path)
    if lines is None:
        notes.append(f"no source is shown: {path} has changed or moved since it was indexed")
        return []
    if end - start >= most:
        notes.append(f"the source goes on to line {end}")
    text = "\n".join(lines[start - 1 : min(end, start - 1 + most)])
    return [symbol._asdict() | {"section": "source", "path": path, "line": start, "text": text}]


def _capped(edges: list[Row], limit: int, notes: list[str]) -> Iterator[Row]:
    seen: Counter[str] = Counter()
    for edge in edges:
        group = f"{edge['section']} {edge['edge_type']}"
        seen[group] += 1
        if seen[group] <= limit:
            yield edge
    if left := [f"{count - limit} {group}" for group, count in seen.items() if count > limit]:
        notes.append(f"left out past the limit of {limit}: {', '.join(left)}")
