"""The route for a symbol's diagram: what uses it on the left, and what it uses on the right."""

from collections import defaultdict, deque

from fastapi import APIRouter

from pipeline.query.symbols import Seed
from pipeline.query.traversal import with_constructors
from pipeline.web.layout import Arrow, Box, Diagram, lay_out
from pipeline.web.reader import Marked, Row, Viewed, rows
from pipeline.web.routes.symbols import node_of

router = APIRouter(tags=["symbols"])

_A_SIDE, _MOST_BOXES, _ID_DIGITS = 6, 120, 10


@router.get("/symbol/{node_hash}/graph")
def graph(view: Viewed, node_hash: str, opened: Marked) -> Diagram:
    """At most 7 boxes on a side of each box, of which the last may count the rest, and 120 in all."""
    with view.connection() as connection:
        centre = node_of(connection, node_hash)
        own, *makers = with_constructors(connection, Seed(centre["repo"], centre["node_id"]), centre["kind"])
        wanted = " ".join(opened)
        others = [Seed(**row) for row in rows(connection, "opened", ids=wanted, digits=_ID_DIGITS)] if opened else []
        seeds = [seed._asdict() | {"stands_for": seed.node_id} for seed in {own, *others} - set(makers)]
        seeds += [seed._asdict() | {"stands_for": own.node_id} for seed in makers]
        found = rows(connection, "around", seeds=seeds, limit=_A_SIDE)
    around = defaultdict(list)
    for row in found:
        around[row["near_repo"], row["near_id"], row["side"]].append(row)
    first = _box(centre, centre["repo"]).model_copy(update={"mark": "focus"})
    boxes, arrows, notes = {first.id: first}, dict[tuple[str, str], Arrow](), []
    waiting = deque([(centre, "left"), (centre, "right")])
    while waiting and len(boxes) + _A_SIDE < _MOST_BOXES:
        near, side = waiting.popleft()
        near_id, neighbours = near["node_hash"][:_ID_DIGITS], around[near["repo"], near["node_id"], side]
        for far in neighbours:
            box = _box(far, centre["repo"])
            if box.id not in boxes:
                state = "open" if box.id in opened else "closed" if far["leads_on"] else None
                boxes[box.id] = box.model_copy(update={"side": side, "state": state})
                waiting += [(far, side)] * (state == "open")
            source, target = (box.id, near_id) if side == "left" else (near_id, box.id)
            label = "" if far["edge_type"] == "calls" else far["edge_type"].replace("_", " ")
            arrows[source, target] = Arrow(source=source, target=target, label=label, hint=far["edge_type"])
        if neighbours and (rest := neighbours[0]["total"] - len(neighbours)):
            more = Box(
                id=f"{near_id}-{side}", name=f"{rest:,} more", kind="more", detail="see the list", hint=near["symbol"]
            )
            boxes[more.id] = more.model_copy(update={"side": side, "node_hash": near["node_hash"]})
            source, target = (more.id, near_id) if side == "left" else (near_id, more.id)
            arrows[source, target] = Arrow(source=source, target=target, is_dashed=True)
    if waiting:
        notes.append(f"The graph stops at {_MOST_BOXES} boxes: close some to open others.")
    return lay_out(boxes.values(), arrows.values(), notes)


def _box(node: Row, home: str) -> Box:
    file = (node["path"] or "").rpartition("/")[2]
    place = node["repo"] if node["repo"] != home else file if node["kind"] != "file" else ""
    return Box(
        id=node["node_hash"][:_ID_DIGITS],
        name=node["symbol"],
        kind=node["kind"],
        detail=" · ".join(filter(None, ["test" if node["is_test"] else node["kind"], place])),
        hint=f"{node['path']}:{node['line']}" if node["path"] else "",
        node_hash=node["node_hash"],
    )
