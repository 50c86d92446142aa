"""Boxes and arrows in; their places, by Graphviz's `dot`, out.

Graphviz reads `<...>`, backslashes and entities in a label as markup, so it is given numbers and sizes, never a name.
"""

import threading
import unicodedata
from collections.abc import Iterable
from typing import Literal

import msgspec
import pygraphviz
from pydantic import BaseModel, Field

_LONGEST = 34  # characters of a label
_LABEL_WIDTH, _DETAIL_WIDTH = 7.6, 6.4  # of a character, in the page's monospace fonts
_PADDING, _HEIGHT, _POINTS_AN_INCH = 28, 44, 72
_one_at_a_time = threading.Lock()  # Graphviz keeps its state in globals


class Box(BaseModel):
    id: str
    name: str
    kind: str
    detail: str = Field(default="", description="The second line, shortened to fit.")
    label: str = Field(default="", description="The name, shortened to fit.")
    hint: str = ""
    node_hash: str | None = None
    mark: Literal["focus", "warning", "fault"] | None = None
    state: Literal["open", "closed"] | None = Field(default=None, description="Null if nothing lies beyond it.")
    side: Literal["left", "right"] = Field(default="right", description="Where it opens.")
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = _HEIGHT


class Arrow(BaseModel):
    source: str
    target: str
    hint: str = ""
    label: str = ""
    strength: float = Field(default=0, description="From 0 to 1.")
    is_dashed: bool = False
    points: list[tuple[float, float]] = Field(
        default=[], description="A start, then three for each cubic Bézier curve."
    )
    label_at: tuple[float, float] | None = None


class Diagram(BaseModel):
    boxes: list[Box]
    arrows: list[Arrow]
    notes: list[str]
    width: float
    height: float


def lay_out(
    boxes: Iterable[Box], arrows: Iterable[Arrow], notes: Iterable[str] = (), *, downwards: bool = False
) -> Diagram:
    """Callers bound the graph. Arrows whose ends are not among the boxes are dropped."""
    sized = [_sized(box) for box in boxes]
    numbers = {box.id: str(number) for number, box in enumerate(sized)}
    kept = [arrow for arrow in arrows if arrow.source in numbers and arrow.target in numbers]
    with _one_at_a_time:
        graph = pygraphviz.AGraph(directed=True, strict=False, rankdir="TB" if downwards else "LR")
        graph.graph_attr.update(nodesep=0.3 if downwards else 0.16, ranksep=0.6, nslimit=4, mclimit=0.5)
        graph.node_attr.update(shape="box", fixedsize="true", label="", height=_HEIGHT / _POINTS_AN_INCH)
        graph.edge_attr.update(arrowhead="none", **({} if downwards else {"tailport": "e", "headport": "w"}))
        for box in sized:
            graph.add_node(numbers[box.id], width=box.width / _POINTS_AN_INCH)
        for number, arrow in enumerate(kept):
            room = {"label": "n" * (len(arrow.label) + 1), "fontsize": 12} if arrow.label else {}
            graph.add_edge(numbers[arrow.source], numbers[arrow.target], key=str(number), id=str(number), **room)
        placed = msgspec.json.decode(graph.draw(format="json0", prog="dot"))
        graph.close()
    _, _, width, height = map(float, placed["bb"].split(","))

    def point(text: str) -> tuple[float, float]:
        x, y = map(float, text.split(","))
        return x, round(height - y, 2)

    for node in placed.get("objects", ()):
        box = sized[int(node["name"])]
        x, y = point(node["pos"])
        box.x, box.y = x - box.width / 2, y - box.height / 2
    for edge in placed.get("edges", ()):
        arrow = kept[int(edge["id"])]
        arrow.points = [point(text) for text in edge.get("pos", "").split()]
        arrow.label_at = point(edge["lp"]) if edge.get("lp") else None
    return Diagram(boxes=sized, arrows=kept, notes=list(notes), width=width, height=height)


def _sized(box: Box) -> Box:
    label, detail = _shortened(box.name), _shortened(box.detail)
    width = _PADDING + round(max(_columns(label) * _LABEL_WIDTH, _columns(detail) * _DETAIL_WIDTH))
    return box.model_copy(update={"label": label, "detail": detail, "width": width})


def _shortened(text: str) -> str:
    """The end of a name says most."""
    return text if len(text) <= _LONGEST else f"{text[:11]}…{text[12 - _LONGEST :]}"


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
