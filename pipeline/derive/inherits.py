"""Adds `inherits` edges from a class to each method of its ancestors that no nearer method overrides."""

import polars as pl

from pipeline.derive.methods import heritable_methods
from pipeline.graph import Addition, Graph, as_edges


def inherits(graph: Graph) -> Addition:
    """Test classes are left out: thousands of them times their base's methods would outnumber all other edges."""
    slot = pl.concat_str("name", pl.when("overloads").then("variant").otherwise(pl.lit("")))
    methods = heritable_methods(graph).select("private", target="id", ancestor="parent", slot=slot.hash())
    ancestry = graph.ancestry.rename({"id": "source"})
    candidates = (
        graph.edges_of("extends")
        .select("source", "path", "line", ancestor="target")
        .join(graph.nodes.filter(~pl.col("is_test")).select(source="id"), on="source", how="semi")
        .join(ancestry, on=["source", "ancestor"])
        .join(methods.filter(~pl.col("private")), on="ancestor")
        .join(methods.select("slot", source="ancestor"), on=["source", "slot"], how="anti")
    )
    overridden = (
        graph.edges_of("overrides")
        .select("target", id="source")
        .join(graph.nodes.select("id", source="parent"), on="id")
    )
    shadowed = (
        candidates.filter(pl.col("rank") > 1)
        .select("source", "target", "slot", own_rank="rank")
        .join(ancestry, on="source")
        .filter(pl.col("rank") < pl.col("own_rank"))
        .join(methods, on=["ancestor", "slot"], how="semi")
    )
    replaced = pl.concat(frame.select("source", "target") for frame in (overridden, shadowed))
    kept = candidates.join(replaced, on=["source", "target"], how="anti")
    return Addition(as_edges(kept, "inherits", "inheritance_propagation"))
