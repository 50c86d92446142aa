"""Evaluates a rule that is a query. It runs under the guard for untrusted SQL, and each row is a violation."""

from functools import partial
from typing import Any

from pipeline.display import plain
from pipeline.errors import UsageError
from pipeline.lake.connection import Connection, Result, user_errors
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref
from pipeline.lake.rules_sql import CLOSED_SCOPES
from pipeline.lake.schema import tables_of
from pipeline.lake.syntax import name_of, parse, parts_of, with_names
from pipeline.query.guard.checks import check, confine
from pipeline.query.guard.limits import Limits, run_limited
from pipeline.query.guard.process import run_apart
from pipeline.rules.definitions import Rule
from pipeline.rules.outcomes import MAX_VIOLATIONS, Outcome, Violation

LIMITS = Limits(seconds=60, rows=MAX_VIOLATIONS, memory_mib=1024, cuts_rows=True)

_MAX_TEXT = 500
_MAX_LINE = 2**31 - 1


def run_query(lake: Lake, rule: Rule, refs: list[Ref]) -> Outcome:
    """The query sees only these builds."""
    result = run_apart(lake, partial(_run, rule.sql), LIMITS, refs)
    repos, columns = [ref.repo for ref in refs], [column.lower() for column in result.columns]
    rows = [_violation(rule, dict(zip(columns, row, strict=True)), repos) for row in result.rows[: LIMITS.rows]]
    rows.sort(key=lambda one: (one.repo or "", one.path or "", one.line or 0, repr(one)))
    return Outcome(rule.name, rows, capped=repos if len(result.rows) > LIMITS.rows else [])


def _run(sql: str, connection: Connection, limits: Limits) -> Result:
    with user_errors():
        confine(connection)
        check(connection.db, sql)
        parts = list(parts_of(parse(connection.db, sql)))
    read = {name_of(part) for part in parts if part.get("type") == "BASE_TABLE"} - with_names(parts)
    if closed := sorted(read.intersection(table.view for scope in CLOSED_SCOPES for table in tables_of(scope))):
        raise UsageError(f"{closed[0]} is filled later than rules are evaluated: query `edges`, or use `no_cycles`")
    return run_limited(connection, sql, None, limits)


def _violation(rule: Rule, row: dict[str, Any], repos: list[str]) -> Violation:
    """Columns that have no field go into the message."""

    def text(*names: str) -> str | None:
        value = next((row.pop(name) for name in names if name in row), None)
        return None if value is None else str(plain(value))[:_MAX_TEXT]

    repo = text("repo") if row.get("repo") in repos else repos[0] if len(repos) == 1 and "repo" not in row else None
    lines = [name for name in ("line", "start_line") if type(row.get(name)) is int and 0 < row[name] <= _MAX_LINE]
    line = row.pop(lines[0]) if lines else None
    path, source, target, message = text("path"), text("source", "symbol"), text("target"), text("message")
    target_repo, target_path, edge_type = text("target_repo"), text("target_path"), text("edge_type")
    details = ", ".join(f"{name} = {plain(value)}" for name, value in row.items() if value is not None)
    message = ": ".join(filter(None, (message or " -> ".join(filter(None, (source, target))), details)))
    message = message[:_MAX_TEXT] or "the rule's query returns it"
    return Violation(repo, rule.name, path, line, source, target, target_repo, target_path, edge_type, message)
