"""Publishes the edges between repositories: one layer for each repository that imports from another in the lake.

The result depends only on the current refs. Every run comes here after it has moved its ref, so the last of several
concurrent runs sees them all.
"""

from functools import cache
from pathlib import Path

from pipeline.build.layers.cross_repo_names import Match, Names, matches_by_repository
from pipeline.identity import code_version, key
from pipeline.lake.cache import Cache
from pipeline.lake.lake import Lake
from pipeline.lake.layers import publish_layer, remove_layer
from pipeline.lake.parts import has_part
from pipeline.lake.reading import read_build
from pipeline.lake.records import Layer, Ref
from pipeline.lake.refs import current_refs, read_layers
from pipeline.lake.schema.cross_repo import CROSS_REPO


def link_repositories(lake: Lake) -> None:
    with lake.lock(CROSS_REPO):
        refs = current_refs(lake)
        builds = {ref.repo: ref.build for ref in refs if refs[1:] and read_build(lake, ref.repo, ref.build)}
        stored = {
            layer.name: layer
            for layer in read_layers(lake, CROSS_REPO)
            if all(has_part(lake, CROSS_REPO, *part) for part in layer.parts.items())
        }
        known = Cache(lake, CROSS_REPO)
        if builds and known.get("settled", str) == _state(builds, stored):
            return
        matches = matches_by_repository({ref.repo: cached_names(lake, ref) for ref in refs if ref.repo in builds})
        wanted = {repo: _layer(repo, own, builds) for repo, own in matches.items()}
        for layer in read_layers(lake, CROSS_REPO):
            if layer.name not in wanted:
                remove_layer(lake, CROSS_REPO, layer.name)
        _publish(lake, [layer for repo, layer in wanted.items() if stored.get(repo) != layer], matches, builds)
        if builds:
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


def cached_names(lake: Lake, ref: Ref) -> Names:
    """The cache holds one build of each repository."""
    stored, version = Cache(lake, CROSS_REPO), key(link_version(), ref.build)
    known = stored.get(key(ref.repo), tuple[str, Names])
    if known and known[0] == version:
        return known[1]
    from pipeline.build.layers.cross_repo_edges import read_names  # imports Polars

    names = read_names(lake, ref.repo, ref.build)
    stored.put(key(ref.repo), (version, names))
    return names
