"""Refuses untrusted SQL unless it is one statement that only reads the catalog.

There are two defences. `check` inspects DuckDB's own parse of the statement. `confine` makes DuckDB itself refuse every
file outside the folders that the catalog reads, and every change of its settings.
"""

import glob
from typing import Any

import duckdb

from pipeline.errors import LimitError, UsageError
from pipeline.lake import layout
from pipeline.lake.catalog import Catalog
from pipeline.lake.connection import Connection, Result, user_errors
from pipeline.lake.parquet_sql import quote
from pipeline.lake.past.restore import restore_folders
from pipeline.lake.positions import at_byte
from pipeline.lake.statements import statement
from pipeline.lake.syntax import name_of, parse, parts_of, with_names
from pipeline.query.guard.limits import Limits, run_limited

MAX_CHARACTERS = 20_000

_CATALOG_FOLDERS = (layout.TABLES, layout.PAST, layout.REFS, layout.RUNS, layout.OUTCOMES)
_READING_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_ROW_MAKERS = {"range", "generate_series", "unnest", "json_each", "json_tree"}
_ONE_SELECT = "send exactly one read-only statement: SELECT, DESCRIBE, SUMMARIZE or SHOW TABLES"


def run_checked(sql: str, connection: Connection, limits: Limits) -> Result:
    admit(connection, sql)
    return run_limited(connection, sql, None, limits)


def admit(connection: Connection, sql: str) -> None:
    with user_errors():
        confine(connection)
        check(connection.db, sql)


def confine(connection: Connection) -> None:
    """Locks the connection for the rest of its life. Only the memory limit and the threads can still be set."""
    lake = connection.lake
    readable = [*map(lake.sql_address, _CATALOG_FOLDERS), *map(str, restore_folders(lake))]
    # DuckDB checks both the pattern that a view names and the files that it matches.
    folders = [quote(f"{spelling}/") for folder in readable for spelling in (folder, glob.escape(folder))]
    connection.db.execute(f"SET allowed_directories = [{', '.join(folders)}]")
    connection.db.execute(statement("guard/lock"))


def check(db: duckdb.DuckDBPyConnection, sql: str) -> None:
    parts = list(parts_of(_parsed(db, sql)))
    closed = {name for (name,) in db.execute(statement("guard/closed_names")).fetchall()}
    catalog = set(Catalog.names())
    # Outside its WITH, DuckDB would read an alias as a file or as one of its own views, so such aliases do not count.
    tables = catalog | {alias for alias in with_names(parts) - closed if alias.isidentifier()}
    for part in parts:
        kind = part.get("type")
        if "cte_map" in part and kind not in _READING_NODES:
            raise UsageError(f"the lake cannot be changed: {_ONE_SELECT}")
        if kind == "BASE_TABLE" and name_of(part) not in tables:
            message = f"{name_of(part)!r} is not a table of the lake: SHOW TABLES lists them"
            raise UsageError(at_byte(sql, part.get("query_location"), message))
        if kind == "TABLE_FUNCTION" and name_of(part) not in catalog | _ROW_MAKERS:
            raise UsageError(f"{name_of(part)}() is not a macro of the lake: only its tables can be read")
        if kind == "SHOW_REF" and not part.get("query") and name_of(part) != '"tables"':
            raise UsageError(f"only the lake's tables can be shown: {_ONE_SELECT}")
        if part.get("function_name", "").lower() in closed:
            raise UsageError(f"{part['function_name']}() is not open to queries: only the lake's tables can be read")


def _parsed(db: duckdb.DuckDBPyConnection, sql: str) -> Any:
    if len(sql) > MAX_CHARACTERS:
        raise LimitError(f"the statement is longer than {MAX_CHARACTERS:,} characters: shorten it")
    if "\0" in sql:
        raise UsageError("the statement holds a NUL character: remove it")
    try:
        parsed = parse(db, sql)
    except RecursionError as error:
        raise LimitError("the statement is nested too deeply: flatten it") from error
    if parsed.get("error_type") in ("parser", "syntax"):
        raise UsageError(at_byte(sql, parsed.get("position"), f"Parser Error: {parsed['error_message']}"))
    if parsed["error"] or len(parsed.get("statements", ())) != 1:
        raise UsageError(_ONE_SELECT)
    return parsed["statements"][0]
