"""Parses SQL with DuckDB's own parser, and walks the resulting tree of dictionaries."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb

from pipeline.lake.statements import statement

Part = dict[str, Any]


def parse(db: duckdb.DuckDBPyConnection, sql: str) -> Part:
    """Parse SQL. Only a query's result has `statements`.

    DuckDB's `extract_statements` is avoided, because it runs part of a PRAGMA while it parses.
    """
    parsed: Part = json.loads(db.execute(statement("syntax/parse"), {"sql": sql}).fetchall()[0][0])
    return parsed


def parts_of(tree: Any) -> Iterator[Part]:
    waiting = [tree]
    while waiting:
        part = waiting.pop()
        if isinstance(part, dict):
            yield part
            waiting.extend(part.values())
        elif isinstance(part, list):
            waiting.extend(part)


def name_of(part: Part) -> str:
    """The name of a table or table function."""
    return ".".join(part.get("function", part)["qualified_name"].get("path", ())).lower()


def with_names(parts: list[Part]) -> set[str]:
    """The names that WITH clauses define, in any scope."""
    return {entry["key"].lower() for part in parts for entry in part.get("cte_map", {}).get("map", ())}
