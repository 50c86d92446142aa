"""Routes for a project's flows: the pages or endpoints to start from, and a diagram of one or all of them."""

from collections import defaultdict
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from pipeline.errors import UsageError
from pipeline.identity import key
from pipeline.query.flows.steps import flows, is_outdated
from pipeline.web.layout import Arrow, Box, Diagram, Site, lay_out
from pipeline.web.reader import Marked, Row, Text, Viewed, rows

router = APIRouter(tags=["flows"])

ALL = "all"

_OPEN_AT_FIRST, _GLANCE, _MOST_BOXES, _MOST_ARROWS, _LISTED = 48, 20, 150, 300, 300
_HARMLESS = (None, "repeated", "cut", "unreached")


class Start(BaseModel):
    id: str
    name: str
    repo: str
    is_unreached: bool
    dangling: int = Field(description="Its links and calls that lead nowhere.")


class Flow(BaseModel):
    is_outdated: bool
    total: int = Field(description="The starts that match; at most 300 are listed.")
    starts: list[Start]
    start: str = Field(description="The one that is drawn, or `all`.")
    diagram: Diagram


class LooseEnd(Site):
    kind: Literal["link", "page", "call"]
    name: str
    reason: str


class LooseEnds(BaseModel):
    pages: int = Field(description="The pages that were looked at.")
    calls: int = Field(description="The HTTP calls that were looked at.")
    counts: dict[str, int] = Field(description="By kind.")
    ends: list[LooseEnd] = Field(description="The first 300 of each kind.")


class _Steps:
    """The trees, with each step that they repeat as one box."""

    def __init__(self, steps: list[Row], view: str) -> None:
        self.rows: dict[str, Row] = {}
        self.below: dict[str, dict[str, Row]] = defaultdict(dict)
        self.apps: list[str] = []
        self.starts: dict[str, None] = {}
        self.unreached: set[str] = set()
        placed: dict[tuple[int, ...], str] = {}
        for step in steps:
            own = key(*(str(step[column]) for column in ("repo", "layer", "name", "path", "line")))[:10]
            self.rows.setdefault(own, step)
            placed[tuple(step["position"])] = own
            if not step["depth"]:
                self.apps.append(own)
            elif (parent := placed[tuple(step["position"][:-1])]) != own:
                self.below[parent].setdefault(own, step)
            if step["layer"] == "page" if view == "frontend" else step["depth"] == 1:
                self.starts[own] = None
            if step["note"] == "unreached":
                self.unreached.add(own)

    def start(self, own: str) -> Start:
        dangling = sum(_is_dangling(step) for step in self.below[own].values())
        return Start(**self.rows[own], id=own, is_unreached=own in self.unreached, dangling=dangling)

    def size(self, own: str) -> int:
        """Stops counting once the flow is too large to read at a glance."""
        seen, waiting = {own}, [own]
        while waiting and len(seen) <= _GLANCE:
            fresh = self.below[waiting.pop()].keys() - seen
            seen |= fresh
            waiting += fresh
        return len(seen)

    def box(self, own: str) -> Box:
        step = self.rows[own]
        note = "unreachable" if own in self.unreached else None if step["note"] == "repeated" else step["note"]
        remark = note.replace("_", " ") if note else step["repo"] if step["layer"] in ("page", "endpoint") else None
        return Box(
            id=own,
            name=step["name"],
            kind=step["layer"],
            detail=" · ".join(filter(None, [step["layer"], remark])),
            hint=f"{step['path']}:{step['line']}" if step["path"] else "",
            node_hash=step["node_hash"],
            site=Site(**step) if step["path"] and not step["node_hash"] else None,
            mark="fault" if _is_dangling(step) else "warning" if note else None,
        )


@router.get("/flows")
def flow(
    lake: Viewed,
    project: Text,
    opened: Marked,
    closed: Marked,
    view: Literal["backend", "frontend", "full"] = "full",
    start: Text = "",
    containing: Text = "",
) -> Flow:
    """`start` is the id of a page or endpoint, or `all`. Without it, the largest flow that is still readable."""
    with lake.connection() as connection:
        outdated = is_outdated(connection, project) and connection.catalog.is_current
        steps = _Steps(flows(connection, project, view, None).records(), view)
    if not start:
        sizes = {} if view == "frontend" else {own: steps.size(own) for own in steps.starts}
        start = max(sizes, key=lambda own: sizes[own] * (sizes[own] <= _GLANCE), default=ALL)
    if start != ALL and start not in steps.starts:
        raise UsageError(f"the {view} flow of {project} no longer has this start: choose another")
    matching = [own for own in steps.starts if containing.lower() in steps.rows[own]["name"].lower()]
    return Flow(
        is_outdated=outdated,
        total=len(matching),
        starts=[steps.start(own) for own in matching[:_LISTED]],
        start=start,
        diagram=_diagram(steps, start, set(opened), set(closed), of_pages=view == "frontend"),
    )


@router.get("/flows/loose-ends")
def loose_ends(lake: Viewed, project: Text) -> LooseEnds:
    """A project's links to no page, pages that no link leads to, and HTTP calls that reach no route."""
    with lake.connection() as connection:
        is_outdated(connection, project)  # refuses an unknown project
        (found,) = rows(connection, "loose_ends", project=project, limit=_LISTED)
    return LooseEnds(**found)


def _is_dangling(step: Row) -> bool:
    return step["layer"] == "link" or (step["note"] not in _HARMLESS and not step["node_hash"])


def _diagram(steps: _Steps, start: str, opened: set[str], closed: set[str], *, of_pages: bool) -> Diagram:
    """Level by level. A level that would crowd the diagram starts closed."""
    level = steps.apps[:_MOST_BOXES] if start == ALL else [start]
    boxes, arrows, is_cut = {own: steps.box(own) for own in level}, list[Arrow](), False
    is_first = has_room = True
    while level:
        beyond = {child for own in level for child in steps.below[own]} - boxes.keys()
        has_room = has_room and len(boxes) + len(beyond) <= _OPEN_AT_FIRST
        is_open = is_first or (has_room and not (of_pages and start != ALL))
        following = []
        for own in level:
            # Pages all link to each other, so a page is drawn only where it is first reached.
            children = {child: step for child, step in steps.below[own].items() if not (of_pages and child in boxes)}
            if not children:
                continue
            if own in closed or not (is_open or own in opened):
                boxes[own].state = "closed"
                continue
            boxes[own].state = "open"
            for child, step in children.items():
                if len(boxes) >= _MOST_BOXES or len(arrows) >= _MOST_ARROWS:
                    is_cut = True
                    break
                if child not in boxes:
                    boxes[child] = steps.box(child)
                    following.append(child)
                hint = f"via {step['via']}" if step["via"] else step["access"] or ""
                arrows.append(Arrow(source=own, target=child, hint=hint, is_dashed=boxes[child].mark is not None))
        level, is_first = following, False
    notes = [f"The diagram stops at {len(boxes)} boxes: close some, or choose one start."] * is_cut
    if of_pages and start == ALL and boxes:
        notes.append("Each page is drawn where it is first reached. Choose one to see all its links.")
    return lay_out(boxes.values(), arrows, notes, narrow=start != ALL and not of_pages)
