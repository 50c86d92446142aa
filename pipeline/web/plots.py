"""Lines over days, and how the result of a query becomes such lines."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, Field

from pipeline.display import as_text
from pipeline.lake.connection import Result
from pipeline.trends.definitions import Unit

MAX_DAYS, MAX_LINES = 1_000, 200

_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?", re.ASCII)
_HASH = re.compile(r"(?=.*\d)[0-9a-f]{7,}", re.ASCII)
_LONGEST_NAME, _FEW_ROWS = 200, 8


class Series(BaseModel):
    name: str
    values: list[float | None] = Field(description="One for each of the days; null where there is none.")


class Plot(BaseModel):
    days: list[str] = Field(description="Ascending ISO dates or times.")
    series: list[Series] = Field(description="The largest first, and at most 200.")
    unit: Unit = "count"
    notes: list[str] = []


def plot_of(result: Result) -> Plot | None:
    """The first column of dates is the axis. Each column of numbers gives a line for each value of the others."""
    if (axis := _axis(result)) is None or not (numeric := _columns(result, _is_number)):
        return None
    labels = [at for at in _columns(result, lambda value: isinstance(value, str | bool)) if at != axis]
    days = sorted({day for row in result.rows if (day := _day(row[axis]))})
    if len(days) > MAX_DAYS:
        return Plot(days=[], series=[], notes=[f"a chart takes {MAX_DAYS:,} dates: group these {len(days):,} by week"])
    ignored = [at for at in labels if _is_identifier([row[at] for row in result.rows], len(days))]
    labels = [at for at in labels if at not in ignored]
    lines: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in result.rows:
        for at in numeric:
            if (day := _day(row[axis])) and row[at] is not None and math.isfinite(row[at]):
                parts = ["null" if row[label] is None else as_text(row[label]) for label in labels]
                parts += [result.columns[at]] * (len(numeric) > 1 or not labels)
                lines[" · ".join(parts)[:_LONGEST_NAME]][day].append(float(row[at]))
    sums = {name: {day: sum(values) for day, values in own.items()} for name, own in lines.items()}
    names = sorted(sums, key=lambda name: (-max(map(abs, sums[name].values())), name))
    is_summed = any(len(values) > 1 for own in lines.values() for values in own.values())
    notes = ["rows with the same date and texts are added up"] * is_summed
    notes += [f"the column {result.columns[at]} is ignored, since it would cut the lines apart" for at in ignored]
    series = {name: [sums[name].get(day) for day in days] for name in names[:MAX_LINES]}
    return plotted(days, series, len(names), "count", notes)


def plotted(days: list[str], lines: dict[str, list[float | None]], total: int, unit: Unit, notes: list[str]) -> Plot:
    series = [Series(name=name, values=values) for name, values in lines.items()][:MAX_LINES]
    cut = [f"the largest {MAX_LINES} of {total:,} series are listed"] * (total > MAX_LINES)
    return Plot(days=days, series=series, unit=unit, notes=notes + cut)


def rows_on(result: Result, day: str) -> Result:
    axis = _axis(result) or 0
    return Result(result.columns, [row for row in result.rows if _day(row[axis]) == day])


def _axis(result: Result) -> int | None:
    return next(iter(_columns(result, _day)), None)


def _columns(result: Result, fits: Callable[[Any], object]) -> list[int]:
    """The columns in which each value fits or is null, and not all are null."""
    filled = ([row[at] for row in result.rows if row[at] is not None] for at in range(len(result.columns)))
    return [at for at, values in enumerate(filled) if values and all(map(fits, values))]


def _is_identifier(values: list[Any], days: int) -> bool:
    """Whether the values name rows and not series, as commits or their subjects do."""
    is_hashed = all(value is None or (isinstance(value, str) and _HASH.fullmatch(value)) for value in values)
    return days > 1 and (is_hashed or len(set(values)) == len(values) > _FEW_ROWS)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float, Decimal)


def _day(value: Any) -> str | None:
    """A time at midnight, as `date_trunc` gives, is its date. So is a text like `2024-01-31` or `2024-01`."""
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat().removesuffix("T00:00:00")
    if isinstance(value, str) and (found := _DATE.fullmatch(value)):
        with suppress(ValueError):
            value = date.fromisoformat(value if found[1] else f"{value}-01")
    return value.isoformat() if isinstance(value, date) else None
