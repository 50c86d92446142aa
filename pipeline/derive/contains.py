"""Adds `contains` edges from each container to its definitions, and `member_of` edges from members to their types."""

import polars as pl

from extractors.facts import CLASS_KINDS
from pipeline.graph import Addition, Graph, as_edges


def contains(graph: Graph) -> Addition:
    nested = (
        graph.definitions.filter(pl.col("parent") != pl.col("id"))
        .unique(["parent", "id"], keep="first", maintain_order=True)
        .select("parent", "id", "path", line="start_line")
    )
    types = graph.nodes.filter(pl.col("kind").is_in(CLASS_KINDS)).select(parent="id")
    members = nested.join(types, on="parent", how="semi")
    return Addition(
        pl.concat(
            [
                as_edges(nested.rename({"parent": "source", "id": "target"}), "contains", "structural"),
                as_edges(members.rename({"id": "source", "parent": "target"}), "member_of", "structural"),
            ]
        )
    )
