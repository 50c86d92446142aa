"""Reads the steps of a linked project's flows, in tree order."""

from pipeline.errors import UsageError
from pipeline.lake.connection import Connection, Result
from pipeline.lake.lake import valid_name
from pipeline.lake.schema.projects import PROJECT


def is_outdated(connection: Connection, project: str) -> bool:
    layers = {layer.name: layer for layer in connection.catalog.layers if layer.scope == PROJECT}
    if valid_name(project, "project") not in layers:
        known = ", ".join(layers) or "none"
        raise UsageError(
            f"{project} is not a linked project (the lake has {known}): run `codelake link {project} REPO...`"
        )
    return layers[project].is_outdated(connection.catalog.refs)


def flows(connection: Connection, project: str, view: str, depth: int | None) -> Result:
    given = {"project": project, "view": str(view), "depth": depth}
    return connection.query("FROM flow($project, $view, max_depth := $depth)", given)
