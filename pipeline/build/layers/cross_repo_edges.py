"""Resolves external names to the nodes of the repositories that provide them, and builds the edges to those nodes."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cached_property, lru_cache, partial
from itertools import product
from typing import NamedTuple

import polars as pl

from extractors.facts import CLASS_KINDS, INTERFACE_KINDS
from extractors.traversal import reachable
from pipeline.build.layers.cross_repo_absence import Absence
from pipeline.build.layers.cross_repo_names import SEPARATOR, Match, Names, home_of
from pipeline.hash_columns import edge_hash
from pipeline.lake.lake import Lake
from pipeline.lake.reading import scan

_CACHED_PROVIDERS = 8  # a change to a library relinks all of its users, which can then share one copy of it
_QUOTE = "['\"]"
_NAMED = {"language": pl.String, "symbol": pl.String}


def read_names(lake: Lake, repo: str, build: str) -> Names:
    provided = scan(lake, "exports", repo, build).filter(pl.col("module").is_null()).select("language", "name", "opens")
    rows = provided.collect().rows()
    manifests = scan(lake, "files", repo, build).select("path").filter(pl.col("path").str.contains(r"(^|/)go\.mod$"))
    go_modules = {posixpath.dirname(path) for path in manifests.collect()["path"]}
    homes = sorted({(row[0], home) for row in rows if (home := home_of(row[0], row[1], row[2], go_modules))})
    return Names([row[:2] for row in rows], _externals(lake, repo, build).select(*_NAMED).collect().rows(), homes)


def _externals(lake: Lake, repo: str, build: str) -> pl.LazyFrame:
    return (
        scan(lake, "nodes", repo, build)
        .filter(pl.col("kind") == "external")
        .select(*_NAMED, outside="node_hash", external_id="node_id")
    )


class Gap(NamedTuple):
    """Where a lookup stopped: at a name that a module or another node was not found to have."""

    owner: str
    module: str | None  # the `module` of the owner's names, if it is one
    name: str
    is_last: bool


class Provider:
    """What one build exports, indexed for lookups by name."""

    def __init__(self, lake: Lake, repo: str, build: str) -> None:
        self._read_absence = partial(Absence, lake, repo, build)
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
        self._add_kotlin_members()

    def _add_kotlin_members(self) -> None:
        """A class also offers its companion's members, and Java reaches each property by its accessors."""
        held = [(owner, node) for (owner, _), nodes in self.members.items() for node in nodes]
        held = [(owner, node) for owner, node in held if (self.nodes[node][2] or "").endswith(".kt")]
        classes = {node: owner for owner, node in held if self.nodes[node][:2] == ("Companion", "object")}
        added: dict[tuple[str, str], set[str]] = defaultdict(set)
        for owner, node in held:
            name, kind, _ = self.nodes[node]
            accessors = [verb + name[:1].upper() + name[1:] for verb in ("get", "set") if kind == "property"]
            for holder, spelling in product({owner, classes.get(owner, owner)}, (name, *accessors)):
                added[holder, spelling].add(node)
        self.members.update(added | self.members)

    def find(self, match: Match) -> set[str]:
        """The nodes that a name may mean: none if it is not found, several if it is ambiguous."""
        found = self._follow(match)
        return set() if isinstance(found, Gap) else found

    def lacks(self, match: Match, added: Collection[str]) -> bool:
        """Whether the build surely has no such name. `added` has the consumer's `_added_names`."""
        language = match.language
        if match.is_subpath:
            return self._absence.lacks_path(language, match.name)
        gap = self._follow(match)
        if not isinstance(gap, Gap) or not gap.name.replace("$", "_").isidentifier():
            return False
        if gap.module is None:
            is_plain = gap.is_last and gap.name not in added
            return is_plain and self._absence.type_lacks(language, gap.owner, gap.name)
        return f"{match.root}.{gap.name}" not in added and all(
            self._absence.module_lacks(language, self._listed[language, module], gap.name, gap.is_last)
            for module in reachable([gap.module], lambda module: self.wildcards.get((language, module), []))
        )

    @cached_property
    def _absence(self) -> Absence:
        return self._read_absence()

    @cached_property
    def _listed(self) -> dict[tuple[str, str], dict[str, str]]:
        """Each module's rows of `exports`, as nodes by name."""
        listed: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for (language, module, name), (node, _) in self.exports.items():
            listed[language, module][name] = node
        return listed

    def _follow(self, match: Match) -> set[str] | Gap:
        if match.is_subpath:
            return set()
        node, module = self.exports[match.language, None, match.root]
        found = {node}
        steps = SEPARATOR.split(match.name[len(match.root) :])[1:]
        for position, step in enumerate(steps, 1):
            if len(found) != 1:
                return set()
            gap = Gap(found.pop(), module, step.removesuffix("()"), position == len(steps))
            if module is None:
                if not (found := self._member(gap.owner, step)):
                    return gap
                continue
            owners = self._owners(match.language, module, gap.name)
            if not owners and match.language == "java" and step.endswith("Kt") and not gap.is_last:
                found = {gap.owner}  # the class in which Java finds a Kotlin file's top-level definitions
                continue
            if len(owners) != 1:
                return set(owners) or gap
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
        build = self.builds[repo]
        return _links(_uses(self.lake, repo, build), matches, self._provider, _added_names(self.lake, repo, build))


def _added_names(lake: Lake, repo: str, build: str) -> set[str]:
    """What a consumer may add to a provider: a member of any name that it defines, and what `declare module` holds."""
    nodes = scan(lake, "nodes", repo, build)
    members = nodes.filter(pl.col("kind").is_in(["method", "field", "property"])).select("name")
    declared = nodes.filter(pl.col("symbol").str.contains(_QUOTE)).select(
        name=pl.col("symbol").str.replace_all(_QUOTE, "")
    )
    return set(pl.concat([members, declared]).collect()["name"])


def _links(
    uses: pl.LazyFrame, matches: list[Match], provider: Callable[[str], Provider], added: Collection[str]
) -> dict[str, pl.DataFrame]:
    linked = []
    unlinked: list[tuple[str, str, str, list[str] | None]] = []
    for match in sorted(matches, key=lambda match: match.providers):
        if len(match.providers) > 1:
            candidates = [f"{name}::{match.root}" for name in match.providers]
            unlinked.append((match.language, match.name, "several_providers", candidates))
        elif len(found := provider(match.providers[0]).find(match)) == 1:
            linked.append((match.language, match.name, *provider(match.providers[0]).describe(found.pop())))
        elif found:
            unlinked.append((match.language, match.name, "ambiguous", [f"{match.providers[0]}::{match.name}"]))
        elif provider(match.providers[0]).lacks(match, added):
            unlinked.append((match.language, match.name, "not_in_provider", None))
    targets = pl.DataFrame(linked, _NAMED | dict.fromkeys(("node", "kind", "file"), pl.String), orient="row")
    choices = pl.DataFrame(unlinked, _NAMED | {"reason": pl.String, "candidates": pl.List(pl.String)}, orient="row")
    sites = _retargeted(uses.join(targets.lazy(), on=list(_NAMED))).collect()
    unresolved = uses.join(choices.lazy(), on=list(_NAMED)).with_columns(name="symbol", source_hash="inside")
    # A `using` names a namespace, which any library may declare.
    unresolved = unresolved.remove(language="csharp", edge_type="imports", reason="not_in_provider")
    return {
        "cross_repo_edges": sites.unique("edge_hash", keep="first", maintain_order=True),
        "cross_repo_sites": sites.unique(["edge_hash", "path", "line", "col"], maintain_order=True),
        "linked_edges": sites.unique("external_edge", maintain_order=True).select(
            "external_id",
            edge_hash="external_edge",
            edge_type="external_type",
            external_hash="outside",
            link_hash="edge_hash",
        ),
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
            external_edge="edge_hash",
            external_type="edge_type",
            source_hash=pl.when(backwards).then(other).otherwise("inside"),
            target_hash=pl.when(backwards).then("inside").otherwise(other),
            edge_type=pl.when((edge_type == "extends") & implements).then(pl.lit("implements")).otherwise(edge_type),
        )
        .with_columns(edge_hash())
        .sort("path", "line", "col", "edge_hash", "external_edge")
    )
