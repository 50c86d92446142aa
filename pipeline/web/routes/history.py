"""Routes for a repository's snapshots, and for what changed between two of them."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from pipeline.errors import UsageError
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref
from pipeline.query.history.log import log
from pipeline.query.history.moments import refs_at
from pipeline.web.latest import Latest
from pipeline.web.reader import Offset, Reading, Text
from pipeline.web.side_by_side import Pair, side_by_side

if TYPE_CHECKING:
    import polars as pl

router = APIRouter(tags=["history"])

_PAGE = 100
_comparison: "Latest[pl.DataFrame]" = Latest()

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
    node_hash: str = Field(description="Of the symbol, or of the edge's source. A removed one is in `before`.")
    target_hash: str | None


class Changes(BaseModel):
    counts: dict[str, int] = Field(description="Before any filter, under keys such as `symbol added`.")
    total: int
    changes: list[Change]


class Side(BaseModel):
    path: str | None
    line: int | None
    is_at_hand: bool = Field(description="Whether the indexed bytes were found, on disk or in git.")


class SourceChange(BaseModel):
    node_hash: str
    before: Side | None = Field(description="Null if the build does not have the symbol.")
    after: Side | None
    pairs: list[Pair] = Field(description="Empty unless both sides are at hand.")
    is_cut: bool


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

    found = _changes(reader.lake, *_refs(reader.lake, repo, before, after))
    counts = {f"{noun} {verb}": count for noun, verb, count in found.group_by("what", "change").len().rows()}
    text = pl.concat_str("name", "target", "path", separator=" ", ignore_nulls=True).str.to_lowercase()
    chosen = found.filter(
        pl.col("what") == what,
        text.str.contains(containing.lower(), literal=True),
        pl.col("change") == change if change else pl.lit(True),
    )
    page = [Change(**row) for row in chosen.slice(offset, _PAGE).to_dicts()]
    return Changes(counts=counts, total=chosen.height, changes=page)


@router.get("/diff/source")
def source_change(
    reader: Reading,
    repo: Text,
    node_hash: Text,
    before: Text,
    after: Text = "current",
    side: Literal["before", "after"] = "after",
    path: Text = "",
    line: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> SourceChange:
    """A symbol's source in two builds, in up to 1,500 rows. Unchanged lines are folded.

    An edge's site may lie outside its source. So given a `path` and `line` in one `side`, the definition around that
    line is shown instead, and the line is not folded.
    """
    from pipeline.query.history.versions import definition_around, version_in

    lake = reader.lake
    refs = _refs(lake, repo, before, after)
    node_hash = (path and definition_around(lake, refs[side == "after"], path, line)) or node_hash
    with ThreadPoolExecutor() as pool:
        versions = list(pool.map(lambda ref: version_in(lake, ref, node_hash), refs))
    if not any(versions):
        raise UsageError("neither build has this symbol")
    old, new = (
        Side(path=each.path, line=each.line, is_at_hand=each.lines is not None) if each else None for each in versions
    )
    is_at_hand = all(side.is_at_hand for side in (old, new) if side)
    pairs, is_cut = side_by_side(versions[0], versions[1], line) if is_at_hand else ([], False)
    return SourceChange(node_hash=node_hash, before=old, after=new, pairs=pairs, is_cut=is_cut)


def _refs(lake: Lake, repo: str, before: str, after: str) -> tuple[Ref, Ref]:
    return refs_at(lake, before, repo)[0], refs_at(lake, after, repo)[0]


def _changes(lake: Lake, before: Ref, after: Ref) -> "pl.DataFrame":
    from pipeline.query.history.diff import changes_between

    key = (lake.location, before.repo, before.build, after.build)
    return _comparison.get(key, lambda: changes_between(lake, before, after))
