"""Loads a project's code, without tests, as an in-memory graph for tracing flows."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import polars as pl

from extractors.facts import CLASS_KINDS, INTERFACE_KINDS, VARIABLE_KINDS
from pipeline.projects.members import Members, Row

_FOLLOWED = (
    *("calls", "references", "accesses_field", "renders", "navigates_to"),
    *("depends_on", "runs", "publishes", "consumes_rpc"),
)


class Node(NamedTuple):
    repo: str
    name: str
    symbol: str
    kind: str
    package: str
    path: str | None
    start_line: int
    end_line: int

    @property
    def owner(self) -> tuple[str, str, str]:
        """Its class, or else its module."""
        return self.repo, self.package, self.symbol.partition("(")[0].rpartition(".")[0]


class Hop(NamedTuple):
    target: str
    edge_type: str
    path: str
    line: int


class CodeGraph:
    """Nodes are keyed by hash. A node has one hop for each site of its edges, in source order."""

    def __init__(self, members: Members) -> None:
        own = members.without_tests("nodes").filter(pl.col("kind") != "external")
        self.nodes = {row[0]: Node(*row[1:]) for row in own.select("node_hash", *Node._fields).collect().iter_rows()}
        edges = members.table("edges")
        for end in ("source_hash", "target_hash"):
            edges = edges.join(own, left_on=end, right_on="node_hash", how="semi")
        self.parts = self._pairs(edges, "contains", "source_hash", "target_hash")
        self._bases = self._pairs(edges, "extends", "source_hash", "target_hash")
        self._owners = self._pairs(edges, "member_of", "source_hash", "target_hash")
        self._overriders = self._pairs(edges, "overrides", "target_hash", "source_hash")
        self.requested = self._pairs(edges, "consumes_endpoint", "source_hash", "target_hash")
        self.hops: dict[str, list[Hop]] = defaultdict(list)
        self.users: dict[str, list[str]] = defaultdict(list)
        written = (
            edges.filter(pl.col("edge_type").is_in(_FOLLOWED))
            .select("edge_hash", "source_hash", "edge_type", target="target_hash")
            .join(members.table("sites"), on="edge_hash")
            .sort("path", "line", "col", "edge_hash")
        )
        for source, *hop in written.select("source_hash", *Hop._fields).collect().iter_rows():
            for owner in self._sources(source, hop[-1]):
                self.hops[owner].append(Hop(*hop))
                self.users[hop[0]].append(owner)
        self._run = {hop.target for hops in self.hops.values() for hop in hops if hop.edge_type in ("calls", "renders")}

    def _sources(self, node: str, line: int) -> list[str]:
        """The node, and the top-level variable that the line initialises: `load` in `const load = thunk(()
        => get())`.
        """
        parts = self.parts.get(node, []) if self.nodes[node].kind == "file" else []
        after = bisect_right(parts, line, key=lambda part: self.nodes[part].start_line)
        last = self.nodes[parts[after - 1]] if after else None
        return [node, parts[after - 1]] if last and last.kind in VARIABLE_KINDS and line <= last.end_line else [node]

    def by_source(self, rows: list[Row], column: str) -> dict[str, list[Row]]:
        found = defaultdict(list)
        for row in rows:
            for owner in self._sources(row[column], row["line"]) if row[column] in self.nodes else ():
                found[owner].append(row)
        return found

    def followed(self, node: str) -> list[Hop]:
        """The hops to follow from a node. Using the object `api = { get, put }` does not use all of its functions."""
        hops = self.hops.get(node, [])
        only_lists = self.nodes[node].kind in ("variable", "constant") and node not in self._run
        return [hop for hop in hops if hop.edge_type != "references"] if only_lists else hops

    def _pairs(self, edges: pl.LazyFrame, edge_type: str, start: str, end: str) -> dict[str, list[str]]:
        found = defaultdict(list)
        ordered = edges.filter(edge_type=edge_type).sort("line", end)
        for one, other in ordered.select(start, end).collect().iter_rows():
            found[one].append(other)
        return found

    def members(self, cls: str) -> list[str]:
        """A class's members, with the inherited ones that it does not override."""
        owners: dict[str, str] = {}
        ancestors = depth_first([cls], lambda one: self._bases.get(one, ()))
        parts = ((owner, part) for owner in ancestors for part in self.parts.get(owner, ()))
        return [part for owner, part in parts if owners.setdefault(self.nodes[part].name, owner) == owner]

    def class_of(self, node: str) -> str:
        """The class of a member. Any other node is returned as it is."""
        return node if self.nodes[node].kind in CLASS_KINDS else self._owners.get(node, [node])[0]

    def in_interface(self, node: str) -> bool:
        return self.nodes[self.class_of(node)].kind in INTERFACE_KINDS

    def implementations(self, method: str) -> list[str]:
        """The overrides of an interface's method, or of a method with no edges of its own, such as an abstract one."""
        overriders = self._overriders.get(method, [])
        return overriders if overriders and (self.in_interface(method) or not self.hops.get(method)) else []

    def callbacks(self, function: str) -> list[str]:
        """The nested definitions that nothing refers to. They are taken to run when the function around them does."""
        if self.nodes[function].kind not in ("function", "method", "constructor"):
            return []
        pending = list(self.parts.get(function, ()))
        for part in pending:  # grows
            pending += self.parts.get(part, ())
        return [part for part in pending if part not in self.users]


def depth_first(starts: Iterable[str], following: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """Each reachable node once, in the order in which the code reads."""
    seen, pending = set(), list(starts)[::-1]
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            yield node
            pending += list(following(node))[::-1]
