"""The graph in memory, between resolution and storage. It is a set of frames that refer to nodes by 64-bit ids."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from extractors.facts import Flag
from pipeline.vocabulary import CONFIDENCE, EDGE_WEIGHTS

EDGE_TYPE = pl.Enum(sorted(EDGE_WEIGHTS))
PROVENANCE = pl.Enum(sorted(CONFIDENCE))

# One row for each place that defines a node. A node without a place, such as an external one, has null lines.
DEFINITIONS = pl.Schema(
    {
        "id": pl.UInt64(),
        "package": pl.String(),
        "symbol": pl.String(),
        "kind": pl.String(),
        "name": pl.String(),
        "qualified_name": pl.String(),
        "language": pl.String(),
        "path": pl.String(),
        "start_line": pl.Int32(),
        "end_line": pl.Int32(),
        "is_test": pl.Boolean(),
        "signature": pl.String(),
        "doc": pl.String(),
        "visibility": pl.String(),
        "body_hash": pl.String(),
        "complexity": pl.Int32(),
        "parent": pl.UInt64(),  # the node that contains it
        "flags": pl.Int32(),  # `extractors.facts.Flag`
        "variant": pl.String(),  # `Definition.variant`
        "arity": pl.Int32(),
    }
)
SITES = pl.Schema(
    {
        "source": pl.UInt64(),
        "target": pl.UInt64(),
        "edge_type": EDGE_TYPE,
        "provenance": PROVENANCE,
        "confidence": pl.Float64(),
        "path": pl.String(),
        "line": pl.Int32(),
        "col": pl.Int32(),  # null for a derived edge, which has no site of its own
    }
)
UNRESOLVED = pl.Schema(
    {
        "source": pl.UInt64(),
        "path": pl.String(),
        "line": pl.Int32(),
        "col": pl.Int32(),
        "name": pl.String(),
        "edge_type": pl.String(),
        "reason": pl.String(),
        "candidates": pl.List(pl.String()),
    }
)
ANCESTRY = pl.Schema({"id": pl.UInt64(), "ancestor": pl.UInt64(), "rank": pl.Int32()})  # rank 1 is nearest
NODE_ORDER = ("path", "start_line", "symbol", "kind", "package")  # with nulls last, it gives `node_id`
EDGE_KEY = ("source", "target", "edge_type")  # the sites that agree in these are one edge
# What a traversal must know of some edges. The column `adjacency.mark` describes the two marks.
MARKS = pl.Schema({"source": pl.UInt64(), "target": pl.UInt64(), "edge_type": EDGE_TYPE, "mark": pl.String()})
DIRECT, DELEGATED = "direct", "delegated"


def node_id(package: pl.Expr | None = None, symbol: pl.Expr | None = None, kind: pl.Expr | None = None) -> pl.Expr:
    """A node's id is a hash of its package, symbol and kind, so any step can compute it without a lookup."""
    given = {"package": package, "symbol": symbol, "kind": kind}
    fields = [pl.col(name) if value is None else value for name, value in given.items()]
    return pl.concat_str(fields, separator="\0").hash().alias("id")


def edge_id() -> pl.Expr:
    """One number for an edge's key, which joins and groups faster than the key's four columns."""
    kind = pl.col("edge_type").to_physical().cast(pl.UInt64) * 256 + pl.col("provenance").to_physical()
    return (((kind.hash() ^ pl.col("source")).hash()) ^ pl.col("target")).alias("edge_id")


def from_rows(rows: Sequence[Sequence[Any]], schema: Mapping[str, Any]) -> pl.DataFrame:
    """Build a frame from rows. They are transposed first, because Polars takes columns several times faster."""
    columns = zip(*rows, strict=True) if rows else [()] * len(schema)
    return pl.DataFrame(dict(zip(schema, map(list, columns), strict=True)), schema=schema)


def conform(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """The schema's columns, in its order and types; those that the frame lacks are null."""
    absent = [pl.lit(None).alias(name) for name in schema if name not in frame.columns]
    return frame.with_columns(absent).select(pl.col(name).cast(dtype) for name, dtype in schema.items())


def as_definitions(frame: pl.DataFrame) -> pl.DataFrame:
    """Make definitions from `package`, `symbol` and `kind`. The names default to the symbol."""
    return conform(frame, DEFINITIONS).with_columns(
        node_id(),
        pl.col("name", "qualified_name").fill_null(pl.col("symbol")),
        pl.col("is_test").fill_null(value=False),
        pl.col("flags").fill_null(0),
    )


def as_edges(frame: pl.DataFrame, edge_type: str | None, provenance: str) -> pl.DataFrame:
    """Edges from `source`, `target`, `path` and `line`, with the provenance's confidence if it has one."""
    constants = {"edge_type": edge_type, "provenance": provenance, "confidence": CONFIDENCE[provenance]}
    given = {name: pl.lit(value) for name, value in constants.items() if value is not None}
    return conform(frame.with_columns(**given), SITES)


def marked(sites: pl.DataFrame, holds: pl.Expr, mark: str) -> pl.DataFrame:
    """Marks for the edges at all of whose sites a condition holds."""
    sites = sites.select(*EDGE_KEY, holds=holds)
    holding = sites.filter("holds")
    others = sites.filter(~pl.col("holds"), pl.col("source").is_in(holding["source"].implode()))
    edges = holding.join(others, on=EDGE_KEY, how="anti").unique(EDGE_KEY)
    return conform(edges.with_columns(mark=pl.lit(mark)), MARKS)


def first_sites(sites: pl.DataFrame) -> pl.DataFrame:
    """Keep the first site of each edge. The sites must be sorted by path, line and column."""
    return sites.filter(edge_id().is_first_distinct())


@dataclass(frozen=True)
class Addition:
    """What one resolver or pass adds to the graph."""

    sites: pl.DataFrame = field(default_factory=SITES.to_frame)
    definitions: pl.DataFrame = field(default_factory=DEFINITIONS.to_frame)
    unresolved: pl.DataFrame = field(default_factory=UNRESOLVED.to_frame)
    ancestry: pl.DataFrame = field(default_factory=ANCESTRY.to_frame)
    # Rows of further build tables, by table name. A UInt64 column `x` is a node id, stored as `x_hash`.
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    marks: pl.DataFrame = field(default_factory=MARKS.to_frame)


@dataclass(frozen=True)
class Graph:
    definitions: pl.DataFrame
    nodes: pl.DataFrame  # each node's first definition
    sites: pl.DataFrame
    edges: pl.DataFrame  # each edge's first site
    unresolved: pl.DataFrame
    ancestry: pl.DataFrame
    tables: Mapping[str, pl.DataFrame]
    manifests: Mapping[str, Any]  # `Facts.manifest` by path
    marks: pl.DataFrame = field(default_factory=MARKS.to_frame)
    subfolder: str = ""  # the source's path from the top of its repository

    @classmethod
    def of(cls, parts: Iterable[Addition], manifests: Mapping[str, Any]) -> "Graph":
        parts = [Addition(), *parts]
        definitions = _in_order(pl.concat(part.definitions for part in parts))
        sites = pl.concat(part.sites for part in parts).sort("path", "line", "col", maintain_order=True)
        names = {name for part in parts for name in part.tables}
        return cls(
            definitions,
            definitions.unique("id", keep="first", maintain_order=True),
            sites,
            first_sites(sites),
            pl.concat(part.unresolved for part in parts),
            pl.concat(part.ancestry for part in parts),
            {name: pl.concat(part.tables[name] for part in parts if name in part.tables) for name in names},
            manifests,
            pl.concat(part.marks for part in parts),
        )

    def with_derived(self, addition: Addition) -> "Graph":
        """Add a pass's edges. Only those with the provenance `framework` may be here already, or have sites."""
        ordered = addition.sites
        if ordered.select(edge_id().n_unique() < pl.len()).item():
            ordered = first_sites(ordered.sort("path", "line", "confidence"))
        if (ordered["provenance"] == "framework").any():
            known = self.edges.filter(provenance="framework").select(edge_id())["edge_id"]
            ordered = ordered.filter(~edge_id().is_in(known.implode()))
        written = addition.sites.filter(provenance="framework").drop_nulls("col")
        graph = replace(
            self,
            sites=self.sites if written.is_empty() else pl.concat([self.sites, written]),
            edges=pl.concat([self.edges, ordered]),
            unresolved=pl.concat([self.unresolved, addition.unresolved]),
            ancestry=pl.concat([self.ancestry, addition.ancestry]),
            tables={**self.tables, **addition.tables},
            marks=pl.concat([self.marks, addition.marks]),
        )
        if addition.definitions.is_empty():
            return graph
        added = _in_order(addition.definitions)
        nodes = pl.concat([self.nodes, added]).unique("id", keep="first", maintain_order=True)
        return replace(graph, definitions=pl.concat([self.definitions, added]), nodes=nodes)

    def edges_of(self, *edge_types: str) -> pl.DataFrame:
        return self.edges.filter(pl.col("edge_type").is_in(edge_types))


def _in_order(definitions: pl.DataFrame) -> pl.DataFrame:
    """A node stands at its first place, which is a declaration only if it has no other."""
    is_declaration = pl.col("flags").fill_null(0) & Flag.DECLARATION > 0
    return definitions.sort(is_declaration, "path", "start_line", nulls_last=True, maintain_order=True)
