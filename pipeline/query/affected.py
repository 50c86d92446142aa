"""Finds what a change to some symbols or files may affect: code by depth, routes, pages, tests and owners."""

from collections.abc import Sequence
from typing import Any

from pipeline.errors import UsageError
from pipeline.lake.connection import Connection, Result
from pipeline.query.history.moments import chosen_repositories
from pipeline.query.symbols import Answer, Seed, ask, constructions, find_symbol, hidden_uses, with_members

COLUMNS = ["section", "depth", "repo", "symbol", "kind", "path", "line", "edge_type", "via", "confidence", "site"]
SECTIONS = ("changed", "code", "route", "page", "test", "owner")


def affected(
    connection: Connection,
    names: Sequence[str] = (),
    diff: str | None = None,
    depth: int = 3,
    min_confidence: float = 0,
    repo: str | None = None,
) -> Answer:
    """`diff` is the text of a unified diff. `repo` is the repository of the diff and of the names."""
    if not names and diff is None:
        raise UsageError("name a symbol or a file, or give a diff")
    chosen_repositories(connection.lake, repo)
    seeds: list[Seed] = []
    notes: list[str] = []
    if diff is not None:
        from pipeline.query.patches import changed_symbols  # reading source takes slow imports

        seeds, notes = changed_symbols(connection, diff, repo)
    named = [find_symbol(connection, name, repo) for name in names]
    seeds += with_members(connection, named)
    if not seeds:
        return Answer(Result(COLUMNS, []), [*notes, "the diff touches no indexed code"])
    # A subclass without a constructor of its own runs the changed one, and has an edge only to the class.
    if diff is not None or any(symbol.kind != "function" for symbol in named):
        seeds += [made for made, _ in constructions(connection, seeds)]
    reached = ask(connection, "affected", seeds, max_depth=depth, min_confidence=min_confidence).records()
    rows = [row | {"section": _section(row)} for row in reached]
    if last := sum(row["depth"] == depth and row["section"] in ("code", "route") for row in rows):
        notes.append(f"{last} at depth {depth} were not followed further: raise the depth")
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
        for row in (ask(connection, "owners", owned=files).records() if files else ())
    ]
    nearest: dict[tuple[str, str], dict[str, Any]] = {}
    for row in sorted(owned, key=lambda row: row["depth"]):
        nearest.setdefault((row["repo"], row["symbol"]), row)
    return list(nearest.values())
