"""The lake's current builds in; a layer of cross-repository edges for each one that imports from another out.

The result depends on the refs alone. Every writer comes here after moving its ref, so the last one sees them all.
"""

from collections.abc import Iterator

from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.refs import Layer, Ref, current_refs, has_part, read_build, read_layers, remove_layer, write_layer
from pipeline.lake.schema.cross_repo import CROSS_REPO
from pipeline.lake.store import Lake
from pipeline.stages.cross_repo_claims import Names, claims_by_repository


def link_repositories(lake: Lake) -> None:
    with lake.lock(CROSS_REPO):
        refs = current_refs(lake)
        builds = {ref.repo: ref.build for ref in refs if refs[1:] and read_build(lake, ref.repo, ref.build)}
        stored = {
            layer.name: layer
            for layer in read_layers(lake, CROSS_REPO)
            if all(has_part(lake, CROSS_REPO, *part) for part in layer.parts.items())
        }
        cache = Cache(lake, CROSS_REPO)
        if builds and cache.get("settled", str) == _state(builds, stored):
            return
        wanted = dict(_layers(lake, [ref for ref in refs if ref.repo in builds]))
        for layer in read_layers(lake, CROSS_REPO):
            if layer.name not in wanted:
                remove_layer(lake, CROSS_REPO, layer.name)
        for repo, layer in wanted.items():
            if stored.get(repo) != layer:
                write_layer(lake, layer)
        if builds:
            cache.put("settled", _state(builds, wanted))


def _state(builds: dict[str, str], layers: dict[str, Layer]) -> str:
    return key(*map("=".join, builds.items()), *sorted(layer.parts[name] for name, layer in layers.items()))


def _layers(lake: Lake, refs: list[Ref]) -> Iterator[tuple[str, Layer]]:
    builds, linker = {ref.repo: ref.build for ref in refs}, None
    for repo, claims in claims_by_repository({ref.repo: _names(lake, ref) for ref in refs}).items():
        members = {name: builds[name] for name in sorted({repo}.union(*(claim.providers for claim in claims)))}
        part = key(CROSS_REPO, repo, *map("=".join, members.items()))
        if not has_part(lake, CROSS_REPO, repo, part):
            from pipeline.stages.cross_repo_edges import Linker  # imports Polars

            linker = linker or Linker(lake, builds)
            linker.store(repo, part, claims)
        yield repo, Layer(CROSS_REPO, repo, {repo: part}, members)


def _names(lake: Lake, ref: Ref) -> Names:
    cache = Cache(lake, CROSS_REPO)
    known = cache.get(key(ref.repo), tuple[str, Names])
    if known and known[0] == ref.build:
        return known[1]
    from pipeline.stages.cross_repo_edges import read_names  # imports Polars

    names = read_names(lake, ref.repo, ref.build)
    cache.put(key(ref.repo), (ref.build, names))
    return names
