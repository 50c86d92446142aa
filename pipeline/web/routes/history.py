"""Routes for a repository's snapshots, and for what changed between two of them."""

from datetime import date
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from pipeline.query.history.log import log
from pipeline.web.reader import Offset, Reading, Text

router = APIRouter(tags=["history"])

_PAGE = 100

Kind = Literal["added", "removed", "changed"]


class Snapshot(BaseModel):
    day: date | None
    commit: str | None
    build: str
    is_current: bool
    node_count: int
    edge_count: int
    added: int | None
    removed: int | None


class Change(BaseModel):
    change: Kind
    kind: str
    name: str
    target: str | None
    path: str | None
    line: int | None


class Changes(BaseModel):
    counts: dict[str, int] = Field(description="Before any filter, under keys such as `symbol added`.")
    total: int
    changes: list[Change]


@router.get("/history")
def snapshots(reader: Reading, repo: Text) -> list[Snapshot]:
    """What `codelake log` lists, from the latest."""
    return [Snapshot(**row) for row in log(reader.lake, repo).records()]


@router.get("/diff")
def changes(
    reader: Reading,
    repo: Text,
    before: Text,
    after: Text = "current",
    what: Literal["symbol", "edge"] = "symbol",
    change: Kind | None = None,
    containing: Text = "",
    offset: Offset = 0,
) -> Changes:
    """What `codelake diff` lists, 100 at a time."""
    import polars as pl

    from pipeline.query.history.diff import diff

    found = diff(reader.lake, before, after, repo).changes
    counts = {f"{noun} {verb}": count for noun, verb, count in found.group_by("what", "change").len().rows()}
    text = pl.concat_str("name", "target", "path", separator=" ", ignore_nulls=True).str.to_lowercase()
    chosen = found.filter(
        pl.col("what") == what,
        text.str.contains(containing.lower(), literal=True),
        pl.col("change") == change if change else pl.lit(True),
    )
    page = [Change(**row) for row in chosen.slice(offset, _PAGE).to_dicts()]
    return Changes(counts=counts, total=chosen.height, changes=page)
