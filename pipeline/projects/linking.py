"""Links a project: records it in codelake.toml, and publishes its links and flows as a layer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import polars as pl
import tomlkit

from pipeline.errors import InputError, UsageError
from pipeline.identity import key
from pipeline.lake.config import edit_config, read_config
from pipeline.lake.lake import Lake, valid_name
from pipeline.lake.layers import publish_layer, remove_layer, store_parts, write_pointer, writing_layers
from pipeline.lake.parts import has_part
from pipeline.lake.reading import read_build, scan
from pipeline.lake.records import Layer
from pipeline.lake.refs import current_refs, read_layers
from pipeline.lake.schema.projects import PROJECT, PROJECT_EDGES
from pipeline.projects.members import Members
from pipeline.projects.tables import Tables, graph_tables, project_tables

_ALL = "all"


def link_project(lake: Lake, project: str, repos: Sequence[str] = ()) -> dict[str, int]:
    """Links the given repositories, or else those in codelake.toml. Returns the row count of each table."""
    valid_name(project, "project")
    with _writing(lake):
        recorded = read_config(lake).projects.get(project)
        wanted = sorted(set(repos or (recorded.repos if recorded else ())))
        if not wanted:
            raise UsageError(f"the project {project} has no repositories: run `codelake link {project} REPO...`")
        builds = _builds(lake, wanted)
        tables = project_tables(project, Members(lake, builds))
        layer, rows_of = _as_layer(PROJECT, project, wanted, tables, builds)
        store_parts(lake, layer, rows_of)  # first, so that a failure to store them leaves codelake.toml as it was
        if recorded is None or set(recorded.repos) != set(wanted):
            with edit_config(lake) as document:
                projects = document.setdefault("projects", tomlkit.table(is_super_table=True))
                projects[project] = {"repos": wanted}
        write_pointer(lake, layer)
    return {name: frame.height for name, frame in tables.items()}


def remove_project(lake: Lake, project: str) -> None:
    valid_name(project, "project")
    with _writing(lake):
        with edit_config(lake) as document:
            was_recorded = document.get("projects", {}).pop(project, None) is not None
        if not was_recorded and all(layer.name != project for layer in read_layers(lake, PROJECT)):
            raise UsageError(f"there is no project {project}: `codelake status` shows them")
        remove_layer(lake, PROJECT, project)


def due_projects(lake: Lake) -> list[str]:
    """The projects of codelake.toml that were not linked from their repositories' current builds."""
    builds = {ref.repo: ref.build for ref in current_refs(lake)}
    linked = {layer.name: layer.members for layer in read_layers(lake, PROJECT)}
    return [
        name
        for name, project in sorted(read_config(lake).projects.items())
        if linked.get(name) != {repo: builds.get(repo) for repo in project.repos}
    ]


def _builds(lake: Lake, repos: list[str]) -> dict[str, str]:
    builds = {ref.repo: ref.build for ref in current_refs(lake)}
    for repo in repos:
        if repo not in builds:
            known = ", ".join(builds) or "none"
            raise UsageError(f"{valid_name(repo)} has no current build (those that do: {known}): index it first")
        if not read_build(lake, repo, builds[repo]):
            raise InputError(f"the current build of {repo} lacks tables: index it again")
    return {repo: builds[repo] for repo in repos}


@contextmanager
def _writing(lake: Lake) -> Iterator[None]:
    with writing_layers(lake, PROJECT, PROJECT_EDGES):
        yield
        _lend_edges(lake)


def _lend_edges(lake: Lake) -> None:
    layers = read_layers(lake, PROJECT)
    parts = [part for layer in layers for part in layer.parts.items() if has_part(lake, PROJECT, *part)]
    if not parts:
        remove_layer(lake, PROJECT_EDGES, _ALL)
        return
    links, unlinked = (
        pl.concat(scan(lake, table, repo, part).with_columns(repo=pl.lit(repo)) for repo, part in parts).collect()
        for table in ("api_links", "unlinked_calls")
    )
    repos = sorted({repo for repo, _ in parts})
    publish_layer(lake, *_as_layer(PROJECT_EDGES, _ALL, repos, graph_tables(links, unlinked), {}))


def _as_layer(
    scope: str, name: str, repos: list[str], tables: Tables, members: dict[str, str]
) -> tuple[Layer, Callable[[str], Tables]]:
    """A layer with one part for each repository's rows, and a function that gives those rows.

    A part's id is the hash of its rows, so that equal rows are stored once.
    """
    rows = {repo: {table: frame.filter(repo=repo) for table, frame in tables.items()} for repo in repos}
    parts = {repo: key(scope, *(frame.write_ndjson() for frame in own.values())) for repo, own in rows.items()}
    return Layer(scope, name, parts, members, outlives_members=True), rows.__getitem__
