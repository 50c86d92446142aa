"""Ranks the definitions that a task needs, within a limit of rows or tokens."""

from bisect import bisect_right
from itertools import accumulate

from pipeline.lake.connection import Connection, Result

CHARACTERS_PER_TOKEN = 4


def context(connection: Connection, text: str, limit: int = 20, budget: int | None = None) -> Result:
    sql = "SELECT * EXCLUDE (node_hash) FROM context($text, max_rows := $limit)"
    return within_budget(connection.query(sql, {"text": text, "limit": limit}), budget)


def context_graph(connection: Connection, text: str, limit: int = 20) -> Result:
    return connection.query("FROM context_graph($text, max_rows := $limit)", {"text": text, "limit": limit})


def within_budget(result: Result, budget: int | None) -> Result:
    """The leading rows that fit, measured as JSON objects, which is the longest way to print them."""
    if budget is None:
        return result
    sizes = accumulate(len(str(record)) + 2 for record in result.records())
    return Result(result.columns, result.rows[: bisect_right(list(sizes), budget * CHARACTERS_PER_TOKEN)])
