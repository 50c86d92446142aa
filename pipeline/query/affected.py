"""Symbols, files or a diff in; what a change to them may reach out: code by depth, routes, pages, tests and owners."""

from collections.abc import Sequence
from typing import Any

from pipeline.errors import UsageError
from pipeline.lake.connection import Connection, Result
from pipeline.query.patches import changed_symbols
from pipeline.query.symbols import Answer, Seed, ask, find_symbol, hidden_uses

COLUMNS = ["section", "depth", "repo", "symbol", "kind", "path", "line", "edge_type", "via", "confidence", "site"]
SECTIONS = ("changed", "code", "route", "page", "test", "owner")

_NESTING = 1000  # deeper than any extractor nests definitions


def affected(
    connection: Connection,
    names: Sequence[str] = (),
    diff: str | None = None,
    depth: int = 3,
    min_confidence: float = 0,
    repo: str | None = None,
) -> Answer:
    """A file or class stands for all that it holds. `diff` is the text of a unified diff, and `repo` says whose."""
    if not names and diff is None:
        raise UsageError("name a symbol or a file, or give a diff")
    seeds, notes = ([], []) if diff is None else changed_symbols(connection, diff, repo)
    if named := [find_symbol(connection, name).seed for name in names]:
        members = ask(connection, "members", named, max_depth=_NESTING).records()
        seeds += named + [Seed(row["repo"], row["node_id"]) for row in members]
    if not seeds:
        return Answer(Result(COLUMNS, []), [*notes, "the diff touches no indexed code"])
    # A subclass without a constructor of its own runs the changed one, and has an edge only to the class.
    seeds += [Seed(*row) for row in ask(connection, "constructed", seeds).rows]
    reached = ask(connection, "affected", seeds, max_depth=depth + 1, min_confidence=min_confidence).records()
    rows = [row | {"section": _section(row)} for row in reached if row["depth"] <= depth]
    if beyond := len(reached) - len(rows):
        notes.append(f"{beyond} more at depth {depth + 1}: raise the depth to follow them")
    rows += _owners(connection, rows)
    rows.sort(key=lambda row: SECTIONS.index(row["section"]))
    return Answer(
        Result(COLUMNS, [tuple(map(row.get, COLUMNS)) for row in rows]), notes + hidden_uses(connection, seeds)
    )


def _section(row: dict[str, Any]) -> str:
    if not row["depth"]:
        return "changed"
    return "test" if row["is_test"] else row["kind"] if row["kind"] in ("route", "page") else "code"


def _owners(connection: Connection, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each owner of a file that was reached, with the nearest such file."""
    depths = {(row["repo"], row["path"]): row["depth"] for row in reversed(rows) if row["path"]}
    files = [{"repo": repo, "path": path} for repo, path in depths]
    owned = [
        row
        | {"section": "owner", "edge_type": "owned_by", "via": row["file"], "depth": depths[row["repo"], row["file"]]}
        for row in (ask(connection, "owners", files=files).records() if files else ())
    ]
    nearest: dict[tuple[str, str], dict[str, Any]] = {}
    for row in sorted(owned, key=lambda row: row["depth"]):
        nearest.setdefault((row["repo"], row["symbol"]), row)
    return list(nearest.values())
