"""Draws the steps of a flow as a text tree or a Mermaid chart."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Step = Mapping[str, Any]

_SHAPES = {"table": "[({})]", "endpoint": "([{}])", "page": "[/{}/]", "topic": ">{}]", "app": "[[{}]]"}
_UNSAFE = re.compile(r"[^\w ./{}(),:@-]")


def as_tree(steps: Sequence[Step]) -> Iterator[str]:
    positions = {tuple(step["position"]) for step in steps}
    repos = {tuple(step["position"]): step["repo"] for step in steps}
    for step in steps:
        position = tuple(step["position"])
        continued = [(*position[:at], position[at] + 1) in positions for at in range(1, len(position))]
        branch = "".join("│  " if more else "   " for more in continued[:-1])
        branch += "".join("├─ " if more else "└─ " for more in continued[-1:])
        parts = (
            f"{step['layer'].upper()} {step['name']}",
            step["access"] and f"[{step['access']}]",
            step["via"] and f"via {step['via']}",
            step["repo"] != repos.get(position[:-1], step["repo"]) and f"in {step['repo']}",
            step["path"] and f"{step['path']}:{step['line']}",
            step["note"] and f"({step['note'].replace('_', ' ')})",
        )
        yield branch + "  ".join(filter(None, parts))


def as_mermaid(steps: Sequence[Step]) -> Iterator[str]:
    """A step that the tree repeats is one box here."""
    yield "flowchart LR"
    boxes: dict[tuple[Any, ...], str] = {}
    placed: dict[tuple[int, ...], str] = {}
    arrows: dict[str, None] = {}
    for step in steps:
        identity = tuple(step[column] for column in ("repo", "layer", "name", "path", "line"))
        if identity not in boxes:
            boxes[identity] = f"n{len(boxes) + 1}"
            label = f'"{step["layer"]}<br>{_as_text(step["name"])}"'
            yield f"    {boxes[identity]}{_SHAPES.get(step['layer'], '[{}]').format(label)}"
        position = tuple(step["position"])
        placed[position] = boxes[identity]
        if parent := placed.get(position[:-1]):
            arrow = ("-->" if step["node_hash"] else "-.->") + (f'|"{step["access"]}"|' if step["access"] else "")
            arrows[f"    {parent} {arrow} {boxes[identity]}"] = None
    yield from arrows


def _as_text(name: str) -> str:
    return _UNSAFE.sub(lambda found: f"#{ord(found[0])};", name)
