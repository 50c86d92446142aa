"""Pairs the lines of two versions of a definition."""

from collections.abc import Iterator
from itertools import groupby, islice, zip_longest
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

from pipeline.query.changes.line_diff import hunks
from pipeline.web.highlight import Line, highlight

if TYPE_CHECKING:
    from pipeline.query.history.versions import Version

_CONTEXT, _SHORTEST_FOLD, _MOST_PAIRS = 6, 4, 1_500


class Numbered(BaseModel):
    number: int
    pieces: Line


class Pair(BaseModel):
    kind: Literal["same", "changed", "folded"]
    before: Numbered | None = None
    after: Numbered | None = None
    hidden: int = Field(default=0, description="The unchanged lines that a fold stands for.")


def side_by_side(before: "Version | None", after: "Version | None", marked: int = 0) -> tuple[list[Pair], bool]:
    """The pairs, and whether there are more. No fold hides the line `marked` of either side."""
    old, new = _numbered(before), _numbered(after)
    pairs, left, right = list[Pair](), 0, 0

    def pair(kind: Literal["same", "changed"], left_end: int, right_end: int) -> tuple[int, int]:
        lines = zip_longest(old[left:left_end], new[right:right_end])
        pairs.extend(Pair(kind=kind, before=one, after=other) for one, other in lines)
        return left_end, right_end

    for hunk in hunks(*(version.lines or [] if version else [] for version in (before, after))):
        left, right = pair("same", hunk.old.start - 1, hunk.new.start - 1)
        left, right = pair("changed", hunk.old.stop - 1, hunk.new.stop - 1)
    pair("same", len(old), len(new))
    shown = list(islice(_folded(pairs, marked), _MOST_PAIRS + 1))
    return shown[:_MOST_PAIRS], len(shown) > _MOST_PAIRS


def _numbered(version: "Version | None") -> list[Numbered]:
    if not version or not version.lines:
        return []
    lines = highlight(version.path or "", [], version.lines)
    return [Numbered(number=number, pieces=pieces) for number, pieces in enumerate(lines, version.line or 1)]


def _folded(pairs: list[Pair], marked: int) -> Iterator[Pair]:
    """The first line stays too, since it says what the definition is."""
    wanted = [
        at
        for at, pair in enumerate(pairs)
        if pair.kind == "changed" or marked in (side.number for side in (pair.before, pair.after) if side)
    ]
    near = {0, *(at + step for at in wanted for step in range(-_CONTEXT, _CONTEXT + 1))}
    for is_near, group in groupby(range(len(pairs)), near.__contains__):
        own = [pairs[at] for at in group]
        yield from own if is_near or len(own) < _SHORTEST_FOLD else [Pair(kind="folded", hidden=len(own))]
