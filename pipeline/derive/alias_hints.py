"""Adds `type_hint_of` edges through type aliases: a hint of `Id = User | Team` also counts for `User` and `Team`."""

import polars as pl

from pipeline.graph import Addition, Graph, as_edges

MAX_DEPTH = 8  # of aliases of aliases
MAX_TYPES = 20  # an alias of more types says little about any one of them

_ENDS = ["source", "target"]


def alias_hints(graph: Graph) -> Addition:
    aliases = graph.nodes.filter(pl.col("kind") == "type")["id"].implode()
    external = graph.nodes.filter(pl.col("kind") == "external")["id"].implode()
    hints = graph.edges_of("type_hint_of").filter(~pl.col("target").is_in(external))
    steps = (
        hints.filter(pl.col("source").is_in(aliases))
        .select(alias="source", target="target")
        .filter(pl.len().over("alias") <= MAX_TYPES)
    )
    behind = reached = steps
    for _ in range(MAX_DEPTH - 1):
        further = reached.rename({"target": "step"}).join(steps.rename({"alias": "step"}), on="step").drop("step")
        reached = further.unique().join(behind, on=["alias", "target"], how="anti")
        if reached.is_empty():
            break
        behind = pl.concat([behind, reached])
    types = behind.filter(~pl.col("target").is_in(aliases)).filter(pl.len().over("alias") <= MAX_TYPES)
    followed = (
        hints.filter(~pl.col("source").is_in(aliases))
        .select("source", "path", "line", alias="target")
        .join(types, on="alias")
        .filter(pl.col("source") != pl.col("target"))
        .join(hints, on=_ENDS, how="anti")
    )
    return Addition(as_edges(followed, "type_hint_of", "type_hint_resolved"))
