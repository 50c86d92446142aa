"""Updates each type's ancestors after enrichment has corrected its bases, so that the passes use the new ones."""

import polars as pl

from pipeline.graph import ANCESTRY, Graph, conform

_PAIR = ("id", "ancestor")


def corrected_ancestry(graph: Graph, sites: pl.DataFrame) -> pl.DataFrame:
    before, after = _ancestors(graph.sites, graph), _ancestors(sites, graph)
    kept = graph.ancestry.join(before.join(after, on=_PAIR, how="anti"), on=_PAIR, how="anti", maintain_order="left")
    gained = (
        after.join(before, on=_PAIR, how="anti")
        .join(kept, on=_PAIR, how="anti")
        .join(kept.group_by("id").agg(last=pl.col("rank").max()), on="id", how="left")
        .sort("id", "depth", "ancestor")
        .with_columns(rank=pl.col("last").fill_null(0) + pl.col("ancestor").cum_count().over("id"))
    )
    return pl.concat([kept, conform(gained, ANCESTRY)])


def _ancestors(sites: pl.DataFrame, graph: Graph) -> pl.DataFrame:
    """Each type's ancestors in the repository, with the `depth` at which each is first met."""
    bases = (
        sites.filter(pl.col("edge_type").is_in(["extends", "implements"]))
        .join(graph.nodes.drop_nulls("path").select(target="id"), on="target", how="semi")
        .select(id="source", ancestor="target")
        .unique()
    )
    found = newest = bases.with_columns(depth=pl.lit(1))
    while newest.height:
        newest = (
            newest.join(bases.select(ancestor="id", next="ancestor"), on="ancestor")
            .select("id", ancestor="next", depth=pl.col("depth") + 1)
            .unique()
            .join(found, on=_PAIR, how="anti")
        )
        found = pl.concat([found, newest])
    return found.filter(pl.col("id") != pl.col("ancestor"))
