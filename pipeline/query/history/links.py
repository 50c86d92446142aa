"""Links the repositories as they were at an earlier moment. The lake stores whole links only for current builds."""

import io
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import Path

import polars as pl

from pipeline.build.fingerprint import pipeline_version
from pipeline.build.layers.cross_repo_edges import Linker, read_names
from pipeline.build.layers.cross_repo_names import Names, matches_by_repository
from pipeline.identity import code_version, key
from pipeline.lake.cache import ReadersCache
from pipeline.lake.frames import declared, encode
from pipeline.lake.lake import Lake
from pipeline.lake.refs import read_layers
from pipeline.lake.schema import TABLES, tables_of
from pipeline.lake.schema.cross_repo import CROSS_REPO
from pipeline.lake.schema.projects import PROJECT, PROJECT_EDGES
from pipeline.projects import tables as projects
from pipeline.projects.members import Members
from pipeline.projects.tables import Tables


class Links(Mapping[str, pl.DataFrame]):
    """The tables of the layers that join some builds. Each layer is computed when it is first needed, and cached."""

    def __init__(self, lake: Lake, builds: Mapping[str, str]) -> None:
        self._lake, self._builds, self._cache = lake, builds, ReadersCache(lake, "links")
        self._projects = {
            layer.name: {repo: builds[repo] for repo in layer.members if repo in builds}
            for layer in read_layers(lake, PROJECT)
        }
        scopes = (CROSS_REPO, PROJECT, PROJECT_EDGES) if self._projects else (CROSS_REPO,)
        self._names = [table.name for scope in scopes for table in tables_of(scope)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> pl.DataFrame:
        scope = TABLES[name].scope
        parts = self._imports if scope == CROSS_REPO else self._flows if scope == PROJECT else self._requests
        return pl.concat([projects.as_frame(name, []), *(part[name] for part in parts)])

    @cached_property
    def _imports(self) -> list[Tables]:
        builds, linker = self._builds, Linker(self._lake, self._builds)
        found = matches_by_repository({repo: self._names_of(repo) for repo in builds if len(builds) > 1})

        def link(repo: str) -> Tables:
            frames, own = linker.tables(repo, found[repo]), pl.lit(repo).alias("repo")
            names = (table.name for table in tables_of(CROSS_REPO))
            return {name: declared(name, frames.get(name)).select(own, pl.all()) for name in names}

        parts = []
        for repo, matches in found.items():
            members = sorted({repo}.union(*(match.providers for match in matches)))
            parts.append(
                self._cached(partial(link, repo), CROSS_REPO, repo, *(name + builds[name] for name in members))
            )
        return parts

    def _names_of(self, repo: str) -> Names:
        entry = key(_version(), repo, self._builds[repo])
        if (names := self._cache.get(entry, Names)) is None:
            self._cache.put(entry, names := read_names(self._lake, repo, self._builds[repo]))
        return names

    @cached_property
    def _flows(self) -> list[Tables]:
        return [
            self._cached(
                partial(projects.project_tables, name, Members(self._lake, builds)), PROJECT, name, repr(builds)
            )
            for name, builds in self._projects.items()
            if builds
        ]

    @cached_property
    def _requests(self) -> list[Tables]:
        def link() -> Tables:
            members = {name: Members(self._lake, builds) for name, builds in self._projects.items() if builds}
            return projects.graph_tables(*projects.call_tables(members))

        return [self._cached(link, PROJECT_EDGES, repr(self._projects))]

    def _cached(self, compute: Callable[[], Tables], *inputs: str) -> Tables:
        entry = key(_version(), *inputs)
        if encoded := self._cache.get(entry, dict[str, bytes]):
            return {name: pl.read_parquet(io.BytesIO(content)) for name, content in encoded.items()}
        tables = compute()
        self._cache.put(entry, {name: encode(frame) for name, frame in tables.items()})
        return tables


@cache
def _version() -> str:
    return key(pipeline_version(), code_version(Path(projects.__file__).parent.glob("*.py")))
