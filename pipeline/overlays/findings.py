"""What overlays found in one language in; the same as an addition to the graph out."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import polars as pl

from pipeline.graph import DEFINITIONS, UNRESOLVED, Addition, as_definitions, as_edges, conform, node_id
from pipeline.lake.frames import schema_of
from pipeline.overlays.code import Site
from pipeline.resolve.links import Identity, shared_identity
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import Rows, nearest_node

Node = Symbol | Identity  # a hidden symbol, such as a lambda, stands for the node around it
_IDENTITY = ("package", "symbol", "kind")


class Findings:
    def __init__(self) -> None:
        self._nodes: list[dict[str, Any]] = []
        self._edges: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._unresolved: list[dict[str, Any]] = []
        self._tables: dict[str, list[dict[str, Any]]] = defaultdict(list)

    def node(self, identity: Identity, **columns: Any) -> Identity:
        """A new node, or one more place of it; `columns` are those of `graph.DEFINITIONS`."""
        self._nodes.append(dict(zip(_IDENTITY, identity, strict=True)) | columns)
        return identity

    def shared(self, kind: str, name: str) -> Identity:
        """The repository's one node of that name, which manifests and other languages meet on."""
        return self.node(shared_identity(kind, name))

    def edge(self, source: Node, target: Node, edge_type: str, at: Site, provenance: str = "ast_resolved") -> None:
        self._edges[provenance].append({"source": source, "target": target, "edge_type": edge_type, **_place(at)})

    def unresolved(self, at: Site, name: str, edge_type: str, reason: str, candidates: Sequence[str] = ()) -> None:
        described = {"name": name, "edge_type": edge_type, "reason": reason, "candidates": sorted(candidates)[:20]}
        self._unresolved.append({"source": at.actor, **described, **_place(at)})

    def row(self, table: str, **columns: Any) -> None:
        """A row of a build's table. For its column `x_hash`, pass the node as `x`."""
        self._tables[table].append(columns)

    def addition(self, rows: Rows, definitions: pl.DataFrame) -> Addition:
        ids = definitions.select("row", placed="id")

        def frame(records: list[dict[str, Any]], schema: dict[str, Any], nodes: Sequence[str]) -> pl.DataFrame:
            plain = pl.DataFrame(records and [{n: r.get(n) for n in schema} for r in records], schema=schema)
            return plain.with_columns(_ids([r.get(name) for r in records], rows, ids).alias(name) for name in nodes)

        places = {"path": pl.String, "line": pl.Int32, "col": pl.Int32, "edge_type": pl.String}
        sites = [
            as_edges(frame(records, places, ("source", "target")), None, provenance).unique(maintain_order=True)
            for provenance, records in self._edges.items()
        ]
        tables = {}
        for name, records in self._tables.items():
            columns = schema_of(name)
            nodes = [column.removesuffix("_hash") for column in columns if column.endswith("_hash")]
            plain = {column: dtype for column, dtype in columns.items() if not column.endswith("_hash")}
            tables[name] = frame(records, plain, nodes).unique(maintain_order=True)
        described = {name: dtype for name, dtype in UNRESOLVED.items() if name != "source"}
        return Addition(
            pl.concat([Addition().sites, *sites]),
            as_definitions(frame(self._nodes, dict(DEFINITIONS), ())).unique(maintain_order=True),
            conform(frame(self._unresolved, described, ("source",)), UNRESOLVED).unique(maintain_order=True),
            tables=tables,
        )


def _place(site: Site) -> dict[str, Any]:
    return {"path": site.unit.path, "line": site.line, "col": site.col}


def _ids(nodes: list[Node | None], rows: Rows, ids: pl.DataFrame) -> pl.Series:
    described = [
        (rows.place(nearest_node(node)), None, None, None)
        if isinstance(node, Symbol)
        else (None, *(node or (None,) * 3))
        for node in nodes
    ]
    schema = {"row": pl.Int32} | dict.fromkeys(_IDENTITY, pl.String)
    frame = pl.DataFrame(described, schema=schema, orient="row").join(ids, on="row", how="left", maintain_order="left")
    return frame.select(pl.when(pl.col("kind").is_null()).then("placed").otherwise(node_id())).to_series()
