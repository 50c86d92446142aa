"""Routes for the map of a repository: its folders or communities, and the strongest uses between them."""

import math
import posixpath
from collections import Counter
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from pipeline.lake.connection import Connection
from pipeline.web.layout import Arrow, Box, Diagram, lay_out
from pipeline.web.reader import Row, Text, Viewed, require_build, rows

router = APIRouter(tags=["overview"])

_DRAWN, _LISTED, _ARROWS_A_BOX = 16, 500, 2
_MOST = 2 / 3


class Part(BaseModel):
    id: str = Field(description="A path, or a community's number.")
    name: str
    kind: Literal["folder", "file", "community"]
    size: int = Field(description="Its definitions outside tests.")
    node_hash: str | None = None


class Map(BaseModel):
    within: str = Field(description="The folder, or the community's name.")
    total: int
    parts: list[Part]
    diagram: Diagram


@router.get("/map/folders")
def folders(view: Viewed, repo: Text, under: Annotated[str | None, Query(max_length=4_000)] = None) -> Map:
    """Without `under`, the deepest folder that holds two thirds of the definitions. `/` is the root."""
    with view.connection() as connection:
        require_build(connection, repo)
        files = rows(connection, "map_files", repo=repo, community=None)
        prefix = f"{under.strip('/')}/".lstrip("/") if under else ""
        parts = _children(files, prefix)
        while (main := _main_folder(parts)) and (under is None or (prefix and len(parts) == 1)):
            parts = _children(files, prefix := f"{main.id}/")
        return _map(prefix.rstrip("/"), parts, rows(connection, "map_uses", repo=repo, prefix=prefix, community=None))


@router.get("/map/communities")
def communities(view: Viewed, repo: Text, community: Annotated[int | None, Query(ge=1, le=10**9)] = None) -> Map:
    """With a number, that community's files. Empty until the build is analysed."""
    with view.connection() as connection:
        require_build(connection, repo)
        parts = [Part(**row) for row in rows(connection, "communities", repo=repo)]
        if community is None:
            return _map("", parts, rows(connection, "community_uses", repo=repo))
        name = next((part.name for part in parts if part.id == str(community)), "")
        return _community(connection, repo, community, name)


def _community(connection: Connection, repo: str, community: int, name: str) -> Map:
    files = [
        Part(**row, id=row["path"], name="/".join(row["path"].split("/")[-2:]), kind="file")
        for row in rows(connection, "map_files", repo=repo, community=community)
    ]
    return _map(name, files, rows(connection, "map_uses", repo=repo, prefix="", community=community))


def _children(files: list[Row], prefix: str) -> list[Part]:
    parts: dict[str, Part] = {}
    for file in files:
        if file["path"].startswith(prefix):
            name, slash, _ = file["path"].removeprefix(prefix).partition("/")
            if name not in parts:
                parts[name] = Part(id=prefix + name, name=name + slash, kind="folder" if slash else "file", size=0)
                parts[name].node_hash = None if slash else file["node_hash"]
            parts[name].size += file["size"]
    return list(parts.values())


def _main_folder(parts: list[Part]) -> Part | None:
    total = sum(part.size for part in parts)
    return next((part for part in parts if part.kind == "folder" and part.size > _MOST * total), None)


def _map(within: str, parts: list[Part], uses: list[Row]) -> Map:
    """`uses` come strongest first. A part that no arrow touches is only listed, unless none has one."""
    parts = sorted(parts, key=lambda part: (-part.size, part.id))
    connected = {use[end] for use in uses for end in ("source", "target")}
    drawn = {part.id: part for part in ([part for part in parts if part.id in connected] or parts)[:_DRAWN]}
    between = [use for use in uses if use["source"] in drawn and use["target"] in drawn]
    arrows = [
        Arrow(
            **use,
            hint=f"{drawn[use['source']].name} uses {drawn[use['target']].name}: {use['uses']:,} edges",
            strength=math.sqrt(use["uses"] / between[0]["uses"]),
        )
        for use in _strongest(between)
    ]
    boxes = [_box(part) for part in drawn.values()]
    notes = [f"{len(drawn)} of {len(parts):,} parts are drawn."] * (len(drawn) < len(parts))
    notes += [f"The strongest {len(arrows)} of {len(between)} arrows are drawn."] * (len(arrows) < len(between))
    diagram = lay_out(boxes, arrows, notes, downwards=bool(arrows))
    return Map(within=within, total=len(parts), parts=parts[:_LISTED], diagram=diagram)


def _strongest(uses: list[Row]) -> list[Row]:
    """Each part's strongest uses of others, and one for each part that those leave alone."""
    taken: Counter[str] = Counter()
    kept = []
    for use in uses:
        taken[use["source"]] += 1
        kept += [use] * (taken[use["source"]] <= _ARROWS_A_BOX)
    for use in uses:
        kept += [use] * all(use["target"] not in (each["source"], each["target"]) for each in kept)
    return kept


def _box(part: Part) -> Box:
    size = f"{part.size:,} symbol{'s' * (part.size != 1)}"
    if part.kind != "community":
        return Box(**part.model_dump(), detail=size)
    home, _, hubs = part.name.partition(": ")
    name, folder = hubs.partition(", ")[0] or home, posixpath.basename(posixpath.dirname(home) if "." in home else home)
    return Box(id=part.id, name=name, kind=part.kind, detail=" · ".join(filter(None, [folder, size])), hint=part.name)
