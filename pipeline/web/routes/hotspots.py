"""The route for a treemap of a folder's or file's functions, in which area is length and colour is risk."""

import posixpath
from collections import defaultdict
from typing import Literal, NamedTuple

import squarify
from fastapi import APIRouter
from pydantic import BaseModel, Field

from pipeline.web.reader import Row, Text, Viewed, Width, require_build, rows

router = APIRouter(tags=["hotspots"])

_HEIGHT, _HEADER, _GAP, _LISTED = 520, 20, 2, 50
_SMALLEST = 240  # square pixels; smaller parts are joined into one tile


class Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Tile(BaseModel):
    kind: Literal["folder", "file", "function", "rest"]
    name: str
    path: str = Field(description="What to show next; of the `rest`, the folder or file that holds it.")
    node_hash: str | None = Field(description="Of a function.")
    lines: int = Field(description="Of its functions.")
    risk: int = Field(description="Of its riskiest function.")
    riskiest: str
    area: Area = Area(0, 0, 0, 0)
    tiles: "list[Tile]" = []


class Hotspot(BaseModel):
    node_hash: str
    symbol: str
    path: str
    line: int
    lines: int
    complexity: int | None
    commit_count: int | None
    risk: int


class Treemap(BaseModel):
    under: str
    height: int
    tiles: list[Tile]
    total: int
    riskiest: list[Hotspot] = Field(description="The first 50.")
    has_commits: bool = Field(description="Without a commit log, `risk` is the complexity alone.")


@router.get("/hotspots")
def treemap(view: Viewed, repo: Text, under: Text = "", width: Width = 1_000) -> Treemap:
    """A folder shows its subfolders with their files, and its own files with their functions.

    Without `under`, it is the deepest folder that holds nine tenths of the lines. `/` is the root.
    """
    with view.connection() as connection:
        require_build(connection, repo)
        functions = rows(connection, "hotspots", repo=repo, under=under.strip("/"))
    place = under.strip("/")
    while not under and (inner := _main_folder(functions, place)):
        place, functions = inner
    whole = Area(0, 0, width, _HEIGHT)
    return Treemap(
        under=place,
        height=_HEIGHT,
        tiles=_tiles(functions, place, whole, is_outer=True),
        total=len(functions),
        riskiest=[Hotspot(**row) for row in functions[:_LISTED]],
        has_commits=any(row["commit_count"] is not None for row in functions),
    )


def _parts(functions: list[Row], place: str, *, is_outer: bool) -> dict[str, list[Row]]:
    """By path or, within a file, by hash. The riskiest function of each stays first."""
    parts, start = defaultdict(list), len(place) + bool(place)
    for row in functions:
        path = row["path"]
        child = path[:start] + path[start:].partition("/")[0] if is_outer else path
        parts[row["node_hash"] if path == place else child].append(row)
    return parts


def _lines(functions: list[Row]) -> int:
    return sum(row["lines"] for row in functions)


def _main_folder(functions: list[Row], place: str) -> tuple[str, list[Row]] | None:
    parts, total = _parts(functions, place, is_outer=True).items(), _lines(functions)
    return next(((path, own) for path, own in parts if path != own[0]["path"] and _lines(own) >= 0.9 * total), None)


def _tiles(functions: list[Row], place: str, area: Area, *, is_outer: bool) -> list[Tile]:
    parts = _parts(functions, place, is_outer=is_outer)
    if not parts:
        return []
    smallest = _SMALLEST * _lines(functions) / (area.width * area.height)
    small = [row for own in parts.values() if _lines(own) < smallest for row in own]
    pieces = [(_tile(key, place, own), own) for key, own in parts.items() if _lines(own) >= smallest]
    if small:
        rest = _tile(place, place, sorted(small, key=lambda row: -row["risk"]))
        pieces.append((rest.model_copy(update={"kind": "rest", "name": f"{len(parts) - len(pieces):,} more"}), small))
    pieces.sort(key=lambda piece: -piece[0].lines)
    sizes = squarify.normalize_sizes([tile.lines for tile, _ in pieces], area.width, area.height)
    for (tile, own), box in zip(pieces, squarify.squarify(sizes, *area), strict=True):
        tile.area = x, y, across, down = Area(box["x"], box["y"], box["dx"], box["dy"])
        if is_outer and tile.kind in ("folder", "file") and min(across, down) > 2 * _HEADER:
            inside = Area(x + _GAP, y + _HEADER, across - 2 * _GAP, down - _HEADER - _GAP)
            tile.tiles = _tiles(own, tile.path, inside, is_outer=False)
    return [tile for tile, _ in pieces]


def _tile(key: str, place: str, functions: list[Row]) -> Tile:
    first = functions[0]
    figures = {"lines": _lines(functions), "risk": first["risk"], "riskiest": first["symbol"]}
    if key == first["node_hash"]:
        return Tile(kind="function", name=first["symbol"], path=place, node_hash=key, **figures)
    is_file = key == first["path"]
    name = posixpath.basename(key) + "/" * (not is_file)
    return Tile(kind="file" if is_file else "folder", name=name, path=key, node_hash=None, **figures)
