"""Selects the part of a build that is analysed: the repository's own code, without tests or external names."""

from typing import NamedTuple

import polars as pl

from extractors.facts import CLASS_KINDS
from pipeline.vocabulary import EDGE_WEIGHTS

FUNCTION_KINDS = ("function", "method", "constructor")

# These edges repeat another edge, or express similarity rather than use.
_REDUNDANT = ("similar_to", "co_tested_with", "tests", "tested_by", "inherits", "deployed_by")
_REDUNDANT_HINTS = "interface_type_hint_propagation"
# `contains` keeps a definition with its file unless its uses outweigh it. An import mostly repeats other edges.
_WEIGHTS = EDGE_WEIGHTS | {"contains": 0.5, "imports": 0.05}
_NESTING_DOUBLINGS = 6  # 64 levels


class OwnCode(NamedTuple):
    """The analysed graph. Each node counts toward a `unit`: its type, the function around it, or itself."""

    nodes: pl.DataFrame  # `id` is the row's number, and follows the order of the hashes
    edges: pl.DataFrame  # from `source` to `target`; `weight` is a whole number, so sums are equal in any order

    @classmethod
    def of(cls, nodes: pl.LazyFrame, edges: pl.LazyFrame) -> "OwnCode":
        own = (
            nodes.filter(pl.col("path").is_not_null(), ~pl.col("is_test"))
            .select("node_hash", "symbol", "kind", "path", "end_line", line="start_line")
            .sort("node_hash")
            .with_row_index("id")
            .collect()
        )
        weight = pl.col("edge_type").replace_strict(_WEIGHTS, default=0.0) * pl.col("confidence") * 1000
        between = (
            edges.filter(~pl.col("edge_type").is_in(_REDUNDANT), pl.col("provenance") != _REDUNDANT_HINTS)
            .join(own.lazy().select(source_hash="node_hash", source="id"), on="source_hash")
            .join(own.lazy().select(target_hash="node_hash", target="id"), on="target_hash")
            .filter(pl.col("source") != pl.col("target"))
            .select("source", "target", "edge_type", "provenance", "path", "line", weight=weight.round().cast(pl.Int64))
            .sort(pl.all())
            .collect()
        )
        unit = _units(own, between)
        backwards = pl.col("edge_type") == "decorates"
        user, used = (
            pl.lit(unit).gather(pl.when(backwards).then(other).otherwise(end))
            for end, other in (("source", "target"), ("target", "source"))
        )
        between = between.filter(pl.col("weight") > 0).with_columns(user=user, used=used)
        return cls(own.with_columns(unit=unit), between)

    @property
    def uses(self) -> pl.DataFrame:
        """The edges by which one unit, `user`, uses another, `used`."""
        return self.edges.filter(pl.col("edge_type") != "contains", pl.col("user") != pl.col("used"))


def _units(nodes: pl.DataFrame, edges: pl.DataFrame) -> pl.Series:
    outer, inner = (pl.lit(nodes["kind"]).gather(pl.col(end)) for end in ("source", "target"))
    is_part = outer.is_in(FUNCTION_KINDS) | (~outer.is_in(["file", "package"]) & ~inner.is_in(CLASS_KINDS))
    parts = edges.filter(pl.col("edge_type") == "contains", is_part).unique("target", keep="first", maintain_order=True)
    unit = nodes["id"].replace(parts["target"], parts["source"])
    for _ in range(_NESTING_DOUBLINGS):
        unit = unit.gather(unit)
    return unit
