"""What overlays find in one language, as plain records that can leave the process."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from pipeline.frameworks.code import Site
from pipeline.identity import Identity, shared_identity
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import Rows, nearest_node

Node = Symbol | Identity  # a hidden symbol, such as a lambda, stands for the node around it
IDENTITY = ("package", "symbol", "kind")
Record = dict[str, Any]  # a node in it is an `Identity` or a definition's row


class Records(NamedTuple):
    nodes: list[Record]
    edges: dict[str, list[Record]]  # by provenance
    unresolved: list[Record]
    tables: dict[str, list[Record]]


class Findings:
    def __init__(self) -> None:
        self._nodes: list[Record] = []
        self._edges: dict[str, list[Record]] = defaultdict(list)
        self._unresolved: list[Record] = []
        self._tables: dict[str, list[Record]] = defaultdict(list)

    def node(self, identity: Identity, **columns: Any) -> Identity:
        """A new node, or one more place of it; `columns` are those of `graph.DEFINITIONS`."""
        self._nodes.append(dict(zip(IDENTITY, identity, strict=True)) | columns)
        return identity

    def shared(self, kind: str, name: str) -> Identity:
        """The repository's one node of that name, which manifests and other languages meet on."""
        return self.node(shared_identity(kind, name))

    def edge(self, source: Node, target: Node, edge_type: str, at: Site, provenance: str = "ast_resolved") -> None:
        self._edges[provenance].append({"source": source, "target": target, "edge_type": edge_type, **_place(at)})

    def unresolved(self, at: Site, name: str, edge_type: str, reason: str, candidates: Sequence[str] = ()) -> None:
        described = {"name": name, "edge_type": edge_type, "reason": reason, "candidates": sorted(candidates)[:20]}
        self._unresolved.append({"source": at.enclosing, **described, **_place(at)})

    def row(self, table: str, **columns: Any) -> None:
        """A row of a build's table. For its column `x_hash`, pass the node as `x`."""
        self._tables[table].append(columns)

    def records(self, rows: Rows) -> Records:
        def plain(records: list[Record]) -> list[Record]:
            return [
                {name: rows.row(nearest_node(value)) if type(value) is Symbol else value for name, value in one.items()}
                for one in records
            ]

        edges, tables = ({key: plain(found) for key, found in each.items()} for each in (self._edges, self._tables))
        return Records(self._nodes, edges, plain(self._unresolved), tables)


def _place(site: Site) -> dict[str, Any]:
    return {"path": site.unit.path, "line": site.line, "col": site.col}
