"""What both ways to a trend give: totals for each series and day, and the rows behind one of them."""

from typing import NamedTuple

from msgspec import Struct

from pipeline.lake.config import StoredConfig
from pipeline.lake.lake import Lake


class Total(NamedTuple):
    series: str
    day: str
    amount: float
    facts: int  # what a mean or a share is taken over


class Fact(Struct, frozen=True):
    repo: str | None
    path: str | None
    line: int | None
    name: str
    node_hash: str | None
    weight: int | None = None


class Page(NamedTuple):
    total: int
    facts: list[Fact]


def default_teams(lake: Lake) -> dict[str, str]:
    """The team of each source that has one. It stands in where CODEOWNERS names nobody."""
    config = StoredConfig.of(lake).config
    return {repo: source.team for repo, source in config.sources.items() if source.team} if config else {}
