"""Turns a trend's totals into one list of values for each series."""

from collections import defaultdict
from collections.abc import Container, Iterable

from pipeline.trends.days import Timeline
from pipeline.trends.definitions import MEASURES, Trend
from pipeline.trends.facts import Total

Values = list[float | None]


def series_of(
    trend: Trend,
    timeline: Timeline,
    totals: Iterable[Total],
    unknown: Container[str] = (),
    gaps: Container[tuple[str, str]] = (),
) -> dict[str, Values]:
    """The largest first. A value is None on an `unknown` day, in a gap, and before its repository's first day."""
    sums: dict[str, dict[str, tuple[float, int]]] = defaultdict(dict)
    for name, day, amount, facts in totals:
        before = sums[name].get(day, (0, 0))
        sums[name][day] = before[0] + amount, before[1] + facts
    starts = timeline.starts()
    is_count = MEASURES[trend.measure].unit == "count"
    # A count of nothing is worth a line, unless it would be one for every repository that never called the symbol.
    if is_count and trend.by in ("repo", "none") and not (trend.symbol and sums):
        sums = {name: {} for name in (starts if trend.by == "repo" else ["all"])} | sums

    def value(name: str, day: str) -> float | None:
        if day in unknown or (name, day) in gaps or (trend.by == "repo" and day < starts.get(name, day)):
            return None
        amount, facts = sums[name].get(day, (0, 0))
        if not facts and (not is_count or trend.measure == "complex_functions"):  # no function has a complexity
            return None
        return amount if is_count else amount / facts

    def size(name: str) -> float:
        return max((amount if is_count else facts for amount, facts in sums[name].values()), default=0)

    names = sorted(sums, key=lambda name: (-size(name), name))
    return {name: [value(name, day) for day in timeline.days] for name in names}
