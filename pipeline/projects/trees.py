"""Expands a flow from its first step into a finite tree, for the rows of `flow_steps`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pipeline.projects.members import Row

REPEATED, CUT = "repeated", "cut"


class Step(NamedTuple):
    layer: str
    name: str
    repo: str
    path: str | None = None
    line: int | None = None
    node_hash: str | None = None
    via: str | None = None
    note: str | None = None
    lines: range | None = None  # of an anonymous handler, whose node is the one around it
    access: str | None = None  # of a table
    only_reads: bool = False  # it handles a GET, so a view's class that can also write does not
    tables: tuple[tuple[str, str], ...] = ()  # each node and access, if the caller decides them: an inherited method's

    def row(self, view: str, position: tuple[int, ...]) -> Row:
        return self._asdict() | {"view": view, "position": list(position)}


def unfold(
    root: Step, following: Callable[[Step], list[Step]], opened: set[object], limit: float = float("inf")
) -> Iterator[tuple[tuple[int, ...], Step]]:
    """Yields each step with its position. A step is expanded only where it is nearest to the root, which
    ends cycles.
    """
    pending: list[tuple[tuple[int, ...], Step]] = [((), root)]
    for position, step in pending:  # grows
        children, identity = following(step), (step.node_hash, step.lines, step.tables)
        if children and (identity in opened or len(pending) >= limit):
            yield position, step._replace(note=REPEATED if identity in opened else CUT)
            continue
        opened.add(identity)
        pending += [((*position, number), child) for number, child in enumerate(children, 1)]
        yield position, step
