"""Routes for a measure by day, the rows behind one of its values, and the trends that codelake.toml saves."""

from contextlib import suppress
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from msgspec.structs import asdict, replace
from pydantic import BaseModel, Field

from pipeline.errors import UsageError
from pipeline.query.reader import Reader
from pipeline.trends import measured, recorded
from pipeline.trends.days import Timeline
from pipeline.trends.definitions import MEASURES, Trend, checked, saved_trends
from pipeline.trends.series import series_of
from pipeline.web.plots import Plot, plotted
from pipeline.web.reader import Offset, Reading, Text, Viewed

router = APIRouter(tags=["trends"])

_PAGE = 100


class Measure(BaseModel):
    name: str
    title: str
    meaning: str
    rows: str = Field(description="What stands behind a value.")
    weight: str | None = Field(description="The number that orders those rows.")


class Saved(BaseModel):
    name: str
    settings: dict[str, Any] = Field(description="Its keys in codelake.toml.")
    error: str | None


class Choices(BaseModel):
    measures: list[Measure]
    saved: list[Saved]


class Curve(Plot):
    waiting: int = Field(description="The days that are still being measured. Ask again for their values.")
    symbol: str | None = Field(description="The name of what is called.")


class Fact(BaseModel):
    repo: str | None
    path: str | None
    line: int | None
    name: str
    node_hash: str | None
    weight: int | None


class Facts(BaseModel):
    total: int
    rows: list[Fact]


def _trend(
    measure: Text = "lines",
    by: Text = "repo",
    repo: Text = "",
    symbol: Text = "",
    days: Annotated[int, Query(ge=0, le=100_000, description="How far back to go; 0 is all the way.")] = 0,
) -> Trend:
    return checked(Trend(measure, by, repo, symbol, days))


Chosen = Annotated[Trend, Depends(_trend)]


@router.get("/trends")
def choices(reader: Reading) -> Choices:
    """The measures, and the trends that codelake.toml saves."""
    saved = [
        Saved(name=name, settings={}, error=own)
        if isinstance(own, str)
        else Saved(name=name, settings=asdict(own), error=None)
        for name, own in saved_trends(reader.lake).items()
    ]
    return Choices(measures=[Measure(name=name, **own._asdict()) for name, own in MEASURES.items()], saved=saved)


@router.get("/trend")
def curve(request: Request, view: Viewed, trend: Chosen) -> Curve:
    """A measure on up to 120 built days, which end at `at`."""
    lake, measure = view.reader.lake, MEASURES[trend.measure]
    timeline = Timeline(lake, trend.repo, view.at, trend.days)
    notes, waiting, symbol = timeline.notes(adds_up=trend.by != "repo"), 0, None
    if measure.facts:
        with view.reader.current() as connection:
            lines = series_of(trend, timeline, recorded.totals(connection, trend, timeline.days))
            called = recorded.called(connection, trend) if trend.symbol else None
        symbol = called.symbol if called else None
        if called and called.first_day and called.first_day > max(timeline.days[0], timeline.first_day(called.repo)):
            notes.append(
                f"{symbol} is there since {called.first_day}: calls under an earlier name or file do not count"
            )
    else:
        found = measured.progress(request.app.state.measurer, lake, trend, timeline)
        lines, waiting = series_of(trend, timeline, found.totals, found.unknown, found.gaps), found.waiting
        notes += found.notes
    return Curve(**dict(plotted(timeline.days, lines, len(lines), measure.unit, notes)), waiting=waiting, symbol=symbol)


def compute_saved(reader: Reader) -> None:
    """Compute the saved trends that one query gives, before the overview has to wait for them."""
    for trend in saved_trends(reader.lake).values():
        if isinstance(trend, Trend) and not trend.sql and MEASURES[trend.measure].facts:
            with suppress(UsageError), reader.current() as connection:  # the overview reports it
                days = Timeline(reader.lake, trend.repo, "", trend.days).days
                recorded.totals(connection, replace(trend, title=""), days)


@router.get("/trend/rows")
def facts(reader: Reading, trend: Chosen, series: Text, day: date, offset: Offset = 0) -> Facts:
    """What one series is made of on one day, 100 at a time."""
    if MEASURES[trend.measure].facts:
        with reader.current() as connection:
            page = recorded.page(connection, trend, series, day.isoformat(), offset, _PAGE)
    else:
        timeline = Timeline(reader.lake, trend.repo, day.isoformat())
        page = measured.page(reader.lake, trend, timeline, series, day.isoformat(), offset, _PAGE)
    return Facts(total=page.total, rows=[Fact(**asdict(fact)) for fact in page.facts])
