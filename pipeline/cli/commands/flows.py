"""`codelake flows`."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from pipeline.cli.options import DEFAULT_LAKE, Format, LakeOption, connect
from pipeline.cli.output import note, show
from pipeline.display import printable


class View(StrEnum):
    BACKEND = "backend"
    FRONTEND = "frontend"
    FULL = "full"


class Style(StrEnum):
    TREE = "tree"
    MERMAID = "mermaid"
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def flows(
    view: Annotated[
        View,
        Argument(help="backend: endpoint to table; frontend: page to page; full: page to table.", case_sensitive=False),
    ],
    project: Annotated[str, Argument(help="A project that `codelake link` has linked.")],
    depth: Annotated[int | None, Option("--depth", min=1, max=10_000, help="The most levels below an app.")] = None,
    style: Annotated[Style, Option("--format", case_sensitive=False, help="How to print the steps.")] = Style.TREE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Trace a project from pages through endpoints to tables."""
    from pipeline.query.flows.drawing import as_mermaid, as_tree
    from pipeline.query.flows.steps import flows, is_outdated

    connection = connect(lake)
    if is_outdated(connection, project):
        note(f"note: a repository of {project} has a newer build: run `codelake link {project}`")
    steps = flows(connection, project, view, depth)
    if not steps.rows:
        missing = {View.BACKEND: "routes", View.FRONTEND: "pages", View.FULL: "pages that make an HTTP call"}
        note(f"{project} has no {missing[view]}")
    if style in (Style.TREE, Style.MERMAID):
        for line in (as_tree if style == Style.TREE else as_mermaid)(steps.records()):
            print(printable(line))
    else:
        show(steps, Format(style))
