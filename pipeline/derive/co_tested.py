"""`co_tested_with` between the symbols that one file tests."""

import polars as pl

from pipeline.graph import Addition, Graph, as_edges

MAX_TARGETS = 20  # of a file
MAX_PAIRS = 20  # of a file


def co_tested(graph: Graph) -> Addition:
    """Pairs of symbols that a file first uses close together come first, so that the cap leaves no symbol out."""
    names = graph.nodes.select("package", "symbol", "kind", target="id")
    subjects = (
        graph.edges_of("tests")
        .group_by("path", "target")
        .agg(pl.col("line").min())
        .join(names, on="target")
        .sort("package", "symbol", "kind")
        .select("target", "line", "path", order=pl.col("target").rle_id())
        .sort("path", "line", "order")
        .with_columns(turn=pl.int_range(pl.len()).over("path"))
        .filter(pl.col("turn") < MAX_TARGETS)
    )
    gap, forwards = pl.col("turn_right") - pl.col("turn"), pl.col("order") < pl.col("order_right")
    pairs = (
        subjects.with_columns(file=pl.col("path").rle_id())
        .join(subjects.with_columns(file=pl.col("path").rle_id()).drop("path"), on="file")
        .filter(gap > 0)
        .sort("file", gap, "turn")
        .filter(pl.int_range(pl.len()).over("file") < MAX_PAIRS)
        .select(
            "path",
            source=pl.when(forwards).then("target").otherwise("target_right"),
            target=pl.when(forwards).then("target_right").otherwise("target"),
            line="line_right",
        )
        .unique(["source", "target"], keep="first", maintain_order=True)
    )
    return Addition(as_edges(pairs, "co_tested_with", "co_test_inference"))
