"""Joins one side of a change to the repositories around it. The lake stores such links only for current builds."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.build.layers.cross_repo import names_of
from pipeline.build.layers.cross_repo_edges import Linker, read_names
from pipeline.build.layers.cross_repo_names import Match, matches_by_repository
from pipeline.lake.config import read_config
from pipeline.lake.connection import Connection
from pipeline.lake.frames import declared
from pipeline.lake.lake import Lake
from pipeline.lake.reading import read_build
from pipeline.lake.records import Ref
from pipeline.lake.refs import current_refs
from pipeline.lake.schema import tables_of
from pipeline.lake.schema.cross_repo import CROSS_REPO
from pipeline.projects.members import Members
from pipeline.projects.tables import call_tables, graph_tables


@dataclass(frozen=True)
class Side:
    """One side of the change, with the current builds of the repositories that it may concern."""

    ref: Ref
    connection: Connection
    linked: pl.DataFrame  # as `api_links`
    unlinked: pl.DataFrame  # as `unlinked_calls`


class Surroundings:
    """The repositories that import the reviewed one, and those that share a project with it."""

    def __init__(self, lake: Lake, sides: Sequence[Ref]) -> None:
        self._lake, self._repo = lake, sides[0].repo
        others = {ref.repo: ref for ref in current_refs(lake) if ref.repo != self._repo}
        manifests = lake.map(lambda ref: read_build(lake, ref.repo, ref.build), others.values())
        self.incomplete = [repo for repo, manifest in zip(others, manifests, strict=True) if not manifest]
        others = {repo: ref for repo, ref in others.items() if repo not in self.incomplete}
        names = names_of(lake, {repo: ref.build for repo, ref in others.items()})
        self._matches = {
            side.build: matches_by_repository(names | {side.repo: read_names(lake, side.repo, side.build)})
            for side in (sides if others else ())
        }
        importers = {
            repo
            for matches in self._matches.values()
            for repo, own in matches.items()
            if any(self._repo in match.providers for match in own)
        }
        projects = {name: project.repos for name, project in read_config(lake).projects.items()}
        # A repository outside all projects may still hold both its pages and its routes.
        self._projects = {name: repos for name, repos in projects.items() if self._repo in repos} or {"": (self._repo,)}
        self.system = sorted(
            {self._repo, *(repo for repos in self._projects.values() for repo in repos if repo in others)}
        )
        self.apart = sorted(others.keys() - set(self.system))  # their requests and messages are not matched
        self._refs = [ref for repo, ref in others.items() if repo in importers or repo in self.system]

    def side(self, ref: Ref) -> Side:
        refs = [ref, *self._refs]
        builds = {one.repo: one.build for one in refs}
        members = {
            name: Members(self._lake, {repo: builds[repo] for repo in repos if repo in builds})
            for name, repos in self._projects.items()
        }
        linked, unlinked = call_tables(members)
        tables = graph_tables(linked, unlinked) | self._imports(builds, self._matches.get(ref.build, {}))
        return Side(ref, Connection(self._lake, refs, tables), linked, unlinked)

    def _imports(self, builds: dict[str, str], matches: dict[str, list[Match]]) -> dict[str, pl.DataFrame]:
        linker = Linker(self._lake, builds)
        parts = {
            repo: linker.tables(repo, own)
            for repo in builds
            if (own := [match for match in matches.get(repo, ()) if not builds.keys().isdisjoint(match.providers)])
        }
        return {
            table.name: pl.concat(
                declared(table.name, frames.get(table.name)).with_columns(repo=pl.lit(repo))
                for repo, frames in (parts or {self._repo: {}}).items()
            )
            for table in tables_of(CROSS_REPO)
        }
