"""The measures, and the trends that codelake.toml saves."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from pipeline.errors import UsageError
from pipeline.lake.config import Section, read_config
from pipeline.lake.lake import Lake

Unit = Literal["count", "mean", "share"]


class Measure(NamedTuple):
    title: str
    meaning: str
    rows: str  # what stands behind a value
    weight: str | None = None  # the number that orders those rows
    facts: str | None = None  # the query in `sql/trends`; None if each day has to be measured
    unit: Unit = "count"


MEASURES = {
    "lines": Measure("Lines", "The lines of the indexed files, outside tests.", "Files", "Lines", "files"),
    "test_lines": Measure("Lines of tests", "The lines of the indexed test files.", "Files", "Lines", "files"),
    "files": Measure("Files", "The indexed files, outside tests.", "Files", "Lines", "files"),
    "functions": Measure("Functions", "Functions and methods, outside tests.", "Functions", "Complexity", "functions"),
    "complexity": Measure(
        "Mean complexity",
        "The mean cyclomatic complexity of the functions outside tests.",
        *("Functions", "Complexity", "functions", "mean"),
    ),
    "complex_functions": Measure(
        "Complex functions",
        "The functions outside tests with a cyclomatic complexity above 10.",
        *("Functions", "Complexity", "functions"),
    ),
    "tested_share": Measure(
        "Tested share",
        "The share of functions that edges lead to from their repository's tests. It is not measured coverage.",
        *("Untested functions", "Lines", None, "share"),
    ),
    "violations": Measure("Violations", "The places that break today's rules.", "Violations"),
    "call_sites": Measure(
        "Call sites",
        "The places that call a symbol, tests included. A call that is unresolved is not counted.",
        *("Call sites", None, "call_sites"),
    ),
}
SPLITS = ("repo", "team", "language", "rule", "none")
NO_TEAM = "no owner"


class Trend(Section, frozen=True):
    measure: str = ""
    by: str = "repo"
    repo: str = ""  # all, if empty
    symbol: str = ""
    days: Annotated[int, Meta(ge=0, le=100_000)] = 0  # before the last one; all, if 0
    title: str = ""
    sql: str = ""  # a query with a date column, in place of the measure


def checked(trend: Trend) -> Trend:
    if trend.sql:
        if trend != Trend(sql=trend.sql, title=trend.title):
            raise UsageError("a trend with `sql` takes only `title`: remove the other keys")
    elif trend.measure not in MEASURES:
        raise UsageError(f"unknown measure {trend.measure!r}: choose from {', '.join(MEASURES)}")
    elif trend.by not in SPLITS:
        raise UsageError(f"cannot split by {trend.by!r}: choose from {', '.join(SPLITS)}")
    elif trend.by == "rule" and trend.measure != "violations":
        raise UsageError("only violations can be split by rule")
    elif bool(trend.symbol) != (trend.measure == "call_sites"):
        raise UsageError("the measure `call_sites` needs a `symbol`, and the others take none")
    return trend


def saved_trends(lake: Lake) -> Mapping[str, Trend | str]:
    """Each trend by its name, or else the mistake in it."""
    section = read_config(lake).trends
    return {name: _parsed(table) for name, table in (section if isinstance(section, dict) else {"trends": 0}).items()}


def _parsed(table: Any) -> Trend | str:
    if not isinstance(table, dict):
        return "it is not a table: write each trend's keys under a line like [trends.NAME]"
    try:
        return checked(msgspec.convert(table, Trend, strict=False))
    except (msgspec.ValidationError, UsageError) as error:
        return str(error)
