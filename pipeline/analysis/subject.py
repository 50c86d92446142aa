"""A build's nodes and edges in; the part that is analysed out: the repository's own code, without its tests."""

from typing import NamedTuple

import polars as pl

from pipeline.vocabulary import EDGE_WEIGHTS

# These repeat another edge, or say that two things are alike and not that one uses the other.
_ECHOES = ("similar_to", "co_tested_with", "tests", "tested_by", "inherits", "deployed_by")
_ECHOED_HINTS = "interface_type_hint_propagation"
_NESTING_WEIGHT = 0.5  # keeps a member with its type, and a definition with its file, unless use pulls harder
_WEIGHTS = EDGE_WEIGHTS | {"contains": _NESTING_WEIGHT}


class Subject(NamedTuple):
    nodes: pl.DataFrame  # `id` follows the order of the hashes
    edges: pl.DataFrame  # from `source` to `target`; `weight` is a whole number, so sums are equal in any order

    @classmethod
    def of(cls, nodes: pl.LazyFrame, edges: pl.LazyFrame) -> "Subject":
        own = (
            nodes.filter(pl.col("path").is_not_null(), ~pl.col("is_test"))
            .select("node_hash", "symbol", "kind", "path", line="start_line")
            .sort("node_hash")
            .with_row_index("id")
            .collect()
        )
        weight = pl.col("edge_type").replace_strict(_WEIGHTS, default=0.0) * pl.col("confidence") * 1000
        between = (
            edges.filter(~pl.col("edge_type").is_in(_ECHOES), pl.col("provenance") != _ECHOED_HINTS)
            .join(own.lazy().select(source_hash="node_hash", source="id"), on="source_hash")
            .join(own.lazy().select(target_hash="node_hash", target="id"), on="target_hash")
            .filter(pl.col("source") != pl.col("target"))
            .select("source", "target", "edge_type", "path", "line", weight=weight.round().cast(pl.Int64))
            .sort(pl.all())
        )
        return cls(own, between.collect())

    @property
    def uses(self) -> pl.DataFrame:
        """The edges that are not nesting, each from the user to what it uses."""
        backwards = pl.col("edge_type") == "decorates"
        return self.edges.filter(pl.col("weight") > 0, pl.col("edge_type") != "contains").with_columns(
            user=pl.when(backwards).then("target").otherwise("source"),
            used=pl.when(backwards).then("source").otherwise("target"),
        )
