"""Publishes the edges between repositories: one layer for each repository that imports from another in the lake.

The result depends only on the current refs. Every run comes here after it has moved its ref, so the last of several
concurrent runs sees them all.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pipeline.build.layers.cross_repo_names import Match, Names, matches_by_repository
from pipeline.identity import code_version, key
from pipeline.lake.cache import Cache
from pipeline.lake.lake import Lake
from pipeline.lake.layers import publish_layer, remove_layer
from pipeline.lake.layout import ref_key
from pipeline.lake.parts import has_part, whole_build
from pipeline.lake.reading import read_build
from pipeline.lake.records import Layer
from pipeline.lake.refs import current_refs, read_layers
from pipeline.lake.schema import registry_key
from pipeline.lake.schema.cross_repo import CROSS_REPO

_NAMES = "names"


def link_repositories(lake: Lake, writer: str | None = None) -> None:
    """Only what has changed is read, and the layers that `writer` is in are mended. So a run costs few requests."""
    with lake.lock(CROSS_REPO):
        refs = current_refs(lake)
        builds = {ref.repo: ref.build for ref in refs if refs[1:]}
        published = read_layers(lake, CROSS_REPO)
        stored = {
            layer.name: replace(layer, registry="")
            for layer in published
            if (layer.registry == registry_key() and writer not in layer.members)
            or all(has_part(lake, CROSS_REPO, *part) for part in layer.parts.items())
        }
        known = Cache(lake, CROSS_REPO)
        if builds and known.get("settled", str) == _state(builds, stored):
            return
        is_whole = cache(lambda repo: whole_build(lake, repo, builds[repo]) is not None)
        names = names_of(lake, builds, saves=True)
        while True:  # a damaged build is left out, so that it does not stop the other repositories' runs
            matches = matches_by_repository(names)
            wanted = {repo: _layer(repo, own, builds) for repo, own in matches.items()}
            changed = [layer for repo, layer in wanted.items() if stored.get(repo) != layer]
            if not (damaged := {repo for layer in changed for repo in layer.members if not is_whole(repo)}):
                break
            names = {repo: own for repo, own in names.items() if repo not in damaged}
        for layer in published:
            if layer.name not in wanted:
                remove_layer(lake, CROSS_REPO, layer.name)
        _publish(lake, changed, matches, builds)
        if builds and len(names) == len(builds):
            known.put("settled", _state(builds, wanted))


@cache
def link_version() -> str:
    """A hash of the code that links. It is part of each layer's id, since the builds may be older than this code."""
    return code_version(Path(__file__).parent.glob("cross_repo*.py"))


def _state(builds: dict[str, str], layers: dict[str, Layer]) -> str:
    """A hash of the builds and their layers. While it stays the same, there is nothing to link."""
    parts = sorted(layer.parts[name] for name, layer in layers.items())
    return key(link_version(), *map("=".join, builds.items()), *parts)


def _layer(repo: str, matches: list[Match], builds: dict[str, str]) -> Layer:
    members = {name: builds[name] for name in sorted({repo}.union(*(match.providers for match in matches)))}
    return Layer(
        CROSS_REPO, repo, {repo: key(CROSS_REPO, link_version(), repo, *map("=".join, members.items()))}, members
    )


def _publish(lake: Lake, layers: list[Layer], matches: dict[str, list[Match]], builds: dict[str, str]) -> None:
    if layers:
        from pipeline.build.layers.cross_repo_edges import Linker  # imports Polars

        linker = Linker(lake, builds)
        for layer in layers:
            publish_layer(lake, layer, lambda repo: linker.tables(repo, matches[repo]))


def names_of(lake: Lake, builds: dict[str, str], *, saves: bool = False) -> dict[str, Names]:
    """The names of each build that is intact. The lake keeps those of the current builds, so that a writer on a new
    machine need not open every repository's tables.
    """
    stored, found = lake.store.get_matching(ref_key("*", _NAMES)), dict[str, Names]()
    for repo, build in builds.items():
        version = key(link_version(), build)
        with suppress(msgspec.DecodeError, UnicodeError):
            known = msgspec.json.decode(stored.get(ref_key(repo, _NAMES), b""), type=tuple[str, Names])
            found |= {repo: known[1]} if known[0] == version else {}
        if repo not in found and read_build(lake, repo, build):
            from pipeline.build.layers.cross_repo_edges import read_names  # imports Polars

            found[repo] = read_names(lake, repo, build)
            if saves:
                lake.write_json(ref_key(repo, _NAMES), (version, found[repo]))
    return found
