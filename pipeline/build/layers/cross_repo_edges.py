"""Resolves external names to the nodes of the repositories that provide them, and builds the edges to those nodes."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache

import polars as pl

from extractors.facts import CLASS_KINDS, INTERFACE_KINDS
from extractors.traversal import reachable
from pipeline.build.layers.cross_repo_names import SEPARATOR, Match, Names
from pipeline.hash_columns import edge_hash
from pipeline.lake.lake import Lake
from pipeline.lake.reading import scan

_CACHED_PROVIDERS = 8  # a change to a library relinks all of its users, which can then share one copy of it
_NAMED = {"language": pl.String, "symbol": pl.String}


def read_names(lake: Lake, repo: str, build: str) -> Names:
    provided = scan(lake, "exports", repo, build).filter(pl.col("module").is_null()).select("language", "name")
    return Names(provided.collect().rows(), _externals(lake, repo, build).select(*_NAMED).collect().rows())


def _externals(lake: Lake, repo: str, build: str) -> pl.LazyFrame:
    return scan(lake, "nodes", repo, build).filter(pl.col("kind") == "external").select(*_NAMED, outside="node_hash")


class Provider:
    """What one build exports, indexed for lookups by name."""

    def __init__(self, lake: Lake, repo: str, build: str) -> None:
        exports = scan(lake, "exports", repo, build).select("language", "module", "name", "node_hash", "opens")
        offered = exports.collect()
        self.exports = {row[:3]: row[3:] for row in offered.filter(pl.col("name") != "*").iter_rows()}
        self.wildcards: dict[tuple[str, str], list[str]] = defaultdict(list)
        for language, module, _, _, source in offered.filter(pl.col("name") == "*").iter_rows():
            self.wildcards[language, module].append(source)
        nodes = scan(lake, "nodes", repo, build).select("node_hash", "name", "kind", "path").collect()
        self.nodes = {row[0]: row[1:] for row in nodes.iter_rows()}
        self.files = dict(nodes.filter(pl.col("kind") == "file").select("path", "node_hash").iter_rows())
        self.members: dict[tuple[str, str], set[str]] = defaultdict(set)
        self.bases: dict[str, set[str]] = defaultdict(set)
        structure = scan(lake, "edges", repo, build).filter(pl.col("edge_type").is_in(["member_of", "extends"]))
        for source, target, edge_type in structure.select("source_hash", "target_hash", "edge_type").collect().rows():
            if edge_type == "extends":
                self.bases[source].add(target)
            else:
                self.members[target, self.nodes[source][0]].add(source)

    def find(self, match: Match) -> set[str]:
        """The nodes that a name may mean: none if the build lacks it, several if it is ambiguous."""
        node, module = self.exports[match.language, None, match.root]
        found = {node}
        steps = SEPARATOR.split(match.name[len(match.root) :])[1:]
        for position, step in enumerate(steps, 1):
            if len(found) != 1:
                return set()
            if module is None:
                found = self._member(found.pop(), step)
                continue
            owners = self._owners(match.language, module, step.removesuffix("()"))
            if len(owners) != 1:
                return set(owners)
            (module,) = owners.values()
            node, inner = self.exports.get((match.language, module, step), (None, None))
            # A call of a capitalised name is assumed to construct, so its external name has no `()`.
            result = self.exports.get((match.language, module, f"{step}()")) if position < len(steps) else None
            if node is None and step.endswith("()"):
                node, _ = self.exports.get((match.language, module, step[:-2]), (None, None))
                node = node if node and self.nodes[node][1] in CLASS_KINDS else None
            found, module = {result[0] if result else node} - {None}, inner
        return found

    def _owners(self, language: str, module: str, name: str) -> dict[str, str]:
        """Map each node that the name may mean to a module that exports it: this one, or one behind its `*`."""

        def sources(current: str) -> list[str]:
            return [] if (language, current, name) in self.exports else self.wildcards.get((language, current), [])

        owners: dict[str, str] = {}
        for current in reachable([module], sources):
            if listed := self.exports.get((language, current, name)):
                owners.setdefault(listed[0], current)
        return owners

    def _member(self, owner: str, name: str) -> set[str]:
        """Look up a member. Inheritance is followed only through single bases, where order cannot matter."""
        seen = set()
        while (owner, name) not in self.members and len(self.bases[owner]) == 1 and owner not in seen:
            seen.add(owner)
            (owner,) = self.bases[owner]
        return set(self.members.get((owner, name), ()))

    def describe(self, node: str) -> tuple[str, str, str]:
        """The node, its kind, and its file, which is the target of an `imports` edge."""
        _, kind, path = self.nodes[node]
        return node, kind, self.files.get(path, node)


class Linker:
    def __init__(self, lake: Lake, builds: Mapping[str, str]) -> None:
        self.lake, self.builds = lake, builds
        self._provider = lru_cache(_CACHED_PROVIDERS)(lambda repo: Provider(lake, repo, builds[repo]))

    def tables(self, repo: str, matches: list[Match]) -> dict[str, pl.DataFrame]:
        return _links(_uses(self.lake, repo, self.builds[repo]), matches, self._provider)


def _links(uses: pl.LazyFrame, matches: list[Match], provider: Callable[[str], Provider]) -> dict[str, pl.DataFrame]:
    linked, ambiguous = [], []
    for match in sorted(matches, key=lambda match: match.providers):
        if len(match.providers) > 1:
            candidates = [f"{name}::{match.root}" for name in match.providers]
            ambiguous.append((match.language, match.name, "several_providers", candidates))
        elif len(found := provider(match.providers[0]).find(match)) == 1:
            linked.append((match.language, match.name, *provider(match.providers[0]).describe(found.pop())))
        elif found:
            ambiguous.append((match.language, match.name, "ambiguous", [f"{match.providers[0]}::{match.name}"]))
    targets = pl.DataFrame(linked, _NAMED | dict.fromkeys(("node", "kind", "file"), pl.String), orient="row")
    choices = pl.DataFrame(ambiguous, _NAMED | {"reason": pl.String, "candidates": pl.List(pl.String)}, orient="row")
    sites = _retargeted(uses.join(targets.lazy(), on=list(_NAMED))).collect()
    unresolved = uses.join(choices.lazy(), on=list(_NAMED)).with_columns(name="symbol", source_hash="inside")
    return {
        "cross_repo_edges": sites.unique("edge_hash", keep="first", maintain_order=True),
        "cross_repo_sites": sites.unique(["edge_hash", "path", "line", "col"], maintain_order=True),
        "cross_repo_unresolved": unresolved.sort("path", "line", "col", "name", "edge_type").collect(),
    }


def _uses(lake: Lake, repo: str, build: str) -> pl.LazyFrame:
    """Each site of an edge between a node `inside` the repository and an external name."""
    backwards = pl.col("edge_type") == "decorates"
    return (
        scan(lake, "edges", repo, build)
        .select(
            "edge_hash", "edge_type", "provenance", "confidence",
            inside=pl.when(backwards).then("target_hash").otherwise("source_hash"),
            outside=pl.when(backwards).then("source_hash").otherwise("target_hash"),
        )
        .join(_externals(lake, repo, build), on="outside")
        .join(scan(lake, "nodes", repo, build).select(inside="node_hash", own_kind="kind"), on="inside")
        .join(scan(lake, "sites", repo, build), on="edge_hash")
    )  # fmt: skip


def _retargeted(uses: pl.LazyFrame) -> pl.LazyFrame:
    edge_type = pl.col("edge_type")
    backwards, other = edge_type == "decorates", pl.when(edge_type == "imports").then("file").otherwise("node")
    implements = pl.col("kind").is_in(INTERFACE_KINDS) & ~pl.col("own_kind").is_in(INTERFACE_KINDS)
    return (
        uses.filter((edge_type == "imports") | ~pl.col("kind").is_in(["file", "package"]))
        .with_columns(
            source_hash=pl.when(backwards).then(other).otherwise("inside"),
            target_hash=pl.when(backwards).then("inside").otherwise(other),
            edge_type=pl.when((edge_type == "extends") & implements).then(pl.lit("implements")).otherwise(edge_type),
        )
        .with_columns(edge_hash())
        .sort("path", "line", "col", "edge_hash")
    )
