"""Collects the nodes, edges and rows that frameworks find, and turns them into records of plain data."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from pipeline.dataflow.code import Site
from pipeline.identity import Identity, shared_identity
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import Rows, is_node, nearest_node

Node = Symbol | Identity  # a hidden symbol, such as a lambda, stands for the node around it
IDENTITY = ("package", "symbol", "kind")
Record = dict[str, Any]  # a node in it is an `Identity`, which is decoded as a list, or a definition's row


class Place(NamedTuple):
    """Like a `Site`, in a file that is no part of the program, such as a template or a manifest."""

    path: str
    line: int
    col: int = 1

    @property
    def enclosing(self) -> Identity:
        return self.path, self.path, "file"


class Records(NamedTuple):
    """One language's findings as plain data."""

    nodes: list[Record]
    edges: dict[str, list[Record]]  # by provenance
    unresolved: list[Record]
    tables: dict[str, list[Record]]
    handed_over: list[Record]
    direct: list[Record]


class Findings:
    def __init__(self) -> None:
        self.framework = ""  # the one whose search is under way
        self._nodes: list[Record] = []
        self._edges: dict[str, list[Record]] = defaultdict(list)
        self._unresolved: list[Record] = []
        self._handed_over: list[Record] = []
        self._direct: list[Record] = []
        self._tables: dict[str, list[Record]] = defaultdict(list)

    def node(self, identity: Identity, **columns: Any) -> Identity:
        """Adds a node, or one more definition of it. `columns` are those of `graph.DEFINITIONS`."""
        self._nodes.append(dict(zip(IDENTITY, identity, strict=True)) | columns)
        return identity

    def shared(self, kind: str, name: str) -> Identity:
        """Adds a node that all languages and manifests of the repository share by name, such as a topic."""
        return self.node(shared_identity(kind, name))

    def edge(
        self, source: Node, target: Node, edge_type: str, at: Site | Place, provenance: str = "ast_resolved"
    ) -> None:
        self._edges[provenance].append({"source": source, "target": target, "edge_type": edge_type, **_place(at)})

    def link(self, at: Site | Place, target: Node, edge_type: str) -> None:
        """Adds an edge from the code at a site to what a framework leads it to, as `job.delay()` leads to `job`.

        If the resolver left a reference of that type unresolved at the same place, the edge replaces its row.
        """
        self.edge(at.enclosing, target, edge_type, at, "framework")

    def runs(self, source: Node, target: Node, at: Site | Place) -> None:
        """Says that using `source` makes a framework run `target`: a dependency, middleware, a fixture or a hook."""
        self.edge(source, target, "runs", at, "framework")

    def handed_over(self, source: Node, function: Symbol) -> None:
        """Says that `source` names a function only to register it, and that another edge shows what then runs it."""
        self._handed_over.append({"source": source, "target": function})

    def direct(self, source: Node, member: Symbol) -> None:
        """Says that other edges show what answers the calls of a member from `source`, so that no override does."""
        self._direct.append({"source": source, "target": member})

    def entry_point(self, symbol: Symbol, reason: str) -> None:
        """Says that the framework runs a definition by itself. A lambda is no node, and so gets no row."""
        if is_node(symbol.whole):
            self.row("entry_points", node=symbol, framework=self.framework, reason=reason)

    def unresolved(
        self, at: Site | Place, name: str, edge_type: str, reason: str, candidates: Sequence[str] = ()
    ) -> None:
        """Records an edge that could not be drawn, and why."""
        described = {"name": name, "edge_type": edge_type, "reason": reason, "candidates": sorted(candidates)[:20]}
        self._unresolved.append({"source": at.enclosing, **described, **_place(at)})

    def row(self, table: str, **columns: Any) -> None:
        """Adds a row to a table of the build. For a column `x_hash`, pass the node as `x`."""
        self._tables[table].append(columns)

    def records(self, rows: Rows) -> Records:
        def plain(records: list[Record]) -> list[Record]:
            return [
                {name: rows.row(nearest_node(value)) if type(value) is Symbol else value for name, value in one.items()}
                for one in records
            ]

        edges, tables = ({key: plain(found) for key, found in each.items()} for each in (self._edges, self._tables))
        marks = plain(self._handed_over), plain(self._direct)
        return Records(self._nodes, edges, plain(self._unresolved), tables, *marks)


def candidate(symbol: Symbol) -> str:
    """How a row of `unresolved` names a definition."""
    return f"{symbol.unit.path}::{symbol.definition.symbol}"


def _place(at: Site | Place) -> dict[str, Any]:
    return {"path": at.path if isinstance(at, Place) else at.unit.path, "line": at.line, "col": at.col}
