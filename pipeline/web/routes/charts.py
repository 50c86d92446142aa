"""The route that lays out a line chart with pygal. It is given only dates and numbers, as Graphviz is."""

import math
from datetime import datetime, timedelta
from typing import Annotated
from xml.etree.ElementTree import Element

from fastapi import APIRouter
from pydantic import BaseModel, Field, NaiveDatetime

from pipeline.errors import UsageError
from pipeline.trends.definitions import Unit
from pipeline.web.plots import MAX_DAYS

router = APIRouter(tags=["trends"])

_MOST_LINES, _LABEL_WIDTH, _FONT_SIZE = 8, 110, 12
_ORIGIN, _DAY = datetime(1970, 1, 1), timedelta(1)
_TAGS = ("g", "path", "text", "circle")
_ATTRIBUTES = ("class", "transform", "d", "x", "y", "cx", "cy")

Value = Annotated[float, Field(ge=-1e300, le=1e300)]


class Lines(BaseModel):
    days: list[NaiveDatetime] = Field(min_length=1, max_length=MAX_DAYS)
    lines: list[list[Value | None]] = Field(max_length=_MOST_LINES, description="Each has one value for each day.")
    unit: Unit = "count"
    width: int = Field(ge=200, le=4_000)
    height: int = Field(ge=100, le=2_000)


class Shape(BaseModel):
    """An SVG element. A line is in a group of the class `serie-N`, and has a circle for each value."""

    tag: str
    attributes: dict[str, str]
    text: str | None
    children: "list[Shape]"


@router.post("/chart")
def chart(given: Lines) -> Shape:
    """Up to 8 lines over 1,000 days."""
    import pygal
    from pygal.style import Style

    if any(len(line) != len(given.days) for line in given.lines):
        raise UsageError("each line needs one value for each day")
    places = [(day - _ORIGIN) / _DAY for day in given.days]
    values = [value for line in given.lines for value in line if value is not None]
    if not values:
        raise UsageError("the lines have no value")
    low, high = _range(values, given.unit)
    drawn = pygal.XY(
        width=given.width,
        height=given.height,
        margin=10,
        margin_right=36,  # for half of the last date
        show_legend=False,
        style=Style(label_font_size=_FONT_SIZE, major_label_font_size=_FONT_SIZE),
        js=[],
        css=[],
        xrange=(places[0], places[-1]) if places[0] < places[-1] else (places[0] - 1, places[0] + 1),
        range=(low, high),
        x_labels=_date_labels(given.days, given.width),
        truncate_label=-1,
        min_scale=2,
        max_scale=max(3, given.height // 50),
        order_min=0 if given.unit == "count" and all(value.is_integer() for value in values) else None,
        value_formatter=lambda value: f"{value * 100:.12g}%" if given.unit == "share" else f"{value:,.12g}",
    )
    for line in given.lines:
        drawn.add("", [(place, value) for place, value in zip(places, line, strict=True) if value is not None])
    return _shape(next(part for part in drawn.render_tree() if part.tag == "g"))


def _range(values: list[float], unit: Unit) -> tuple[float, float]:
    """It starts at zero, unless the values keep so far from it that their changes would not show."""
    low, high = min(values), max(values)
    if 0 < low <= high / 2:
        return 0, high
    room = 0 if high > low else 1 if unit == "count" else 0.01
    room = max(room, abs(high) * 1e-9)
    return max(low - room, 0) if low >= 0 else low - room, high + room


def _date_labels(days: list[datetime], width: int) -> list[dict[str, object]]:
    """From the last day backwards, as many as have room."""
    room = (days[-1] - days[0]) / max(1, math.floor((width - _LABEL_WIDTH) / _LABEL_WIDTH))
    labelled = [days[-1]]
    for day in reversed(days):
        labelled += [day] * (labelled[-1] - day >= room > timedelta())
    is_short = timedelta() < days[-1] - days[0] < _DAY
    return [
        {"value": (day - _ORIGIN) / _DAY, "label": f"{day:%H:%M:%S}" if is_short else day.date().isoformat()}
        for day in reversed(labelled)
    ]


def _shape(element: Element) -> Shape:
    kept = (part for part in element if part.tag in _TAGS and "tooltip-overlay" not in part.get("class", ""))
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    return Shape(tag=element.tag, attributes=attributes, text=element.text, children=list(map(_shape, kept)))
