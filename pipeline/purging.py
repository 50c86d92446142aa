"""Drops a repository from a lake: its source, builds and history, and what the layers derived from it."""

from typing import NamedTuple

from pipeline.build.layers.cross_repo import link_repositories
from pipeline.errors import InputError, UsageError
from pipeline.lake import layout
from pipeline.lake.catalog import write_catalog
from pipeline.lake.config import edit_config, read_config
from pipeline.lake.gc.purge import delete_files, stored_files, unpublish
from pipeline.lake.gc.stored import owners
from pipeline.lake.lake import Lake, valid_name
from pipeline.lake.layers import remove_layer
from pipeline.lake.records import COMMITS, DAYS
from pipeline.lake.refs import all_refs, current_refs, read_layers
from pipeline.lake.schema.projects import PROJECT, PROJECT_EDGES
from pipeline.projects.linking import link_project, remove_project
from pipeline.toml_tables import remove_table


class Doomed(NamedTuple):
    days: list[str]
    commits: int
    files: int
    size: int  # in bytes
    projects: list[str]  # that it is a member of


def what_goes(lake: Lake, repo: str) -> Doomed:
    sources = read_config(lake, with_retired=True).sources
    if valid_name(repo) not in {*owners(lake), *lake.store.names(layout.OUTCOMES), *sources}:
        raise UsageError(f"the lake has no repository {repo}: `codelake status` and `codelake source list` show them")
    files = stored_files(lake, repo)
    try:
        names = sorted(all_refs(lake, repo))
    except InputError:  # a damaged history is a good reason to purge
        names = []
    days = [name.removeprefix(f"{DAYS}/") for name in names if name.startswith(DAYS)]
    commits = sum(name.startswith(COMMITS) for name in names)
    return Doomed(days, commits, len(files), sum(size for _, size in files), sorted(_projects_with(lake, repo)))


def _projects_with(lake: Lake, repo: str) -> dict[str, set[str]]:
    """The other members of each."""
    members = {layer.name: set(layer.members) for layer in read_layers(lake, PROJECT)}
    members |= {name: set(own.repos) for name, own in read_config(lake).projects.items() if repo in own.repos}
    return {name: repos - {repo} for name, repos in members.items() if repo in repos}


def purge(lake: Lake, repo: str) -> list[str]:
    """Returns the problems, if some files could not be deleted. If it is killed, running it again finishes it."""
    with lake.repo_lock(repo):
        if repo in read_config(lake, with_retired=True).sources:
            with edit_config(lake) as document:
                remove_table(document.get("sources", {}), repo)
        for name, others in _projects_with(lake, repo).items():
            _leave_project(lake, name, others)
        unpublish(lake, repo)
        link_repositories(lake)
        for layer in read_layers(lake):
            if repo in {*layer.parts, *layer.members} and layer.scope != PROJECT_EDGES:
                with lake.lock(layer.scope):
                    remove_layer(lake, layer.scope, layer.name)
        write_catalog(lake)
        problems = delete_files(lake, repo).problems
        write_catalog(lake)
    return problems


def _leave_project(lake: Lake, name: str, others: set[str]) -> None:
    if others and others <= {ref.repo for ref in current_refs(lake)}:
        link_project(lake, name, sorted(others))
        return
    remove_project(lake, name)
    if others:  # they are linked when all of them have builds
        with edit_config(lake) as document:
            document.setdefault("projects", {})[name] = {"repos": sorted(others)}
