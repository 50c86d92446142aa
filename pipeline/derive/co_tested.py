"""Adds `co_tested_with` edges between the symbols that one test file tests."""

import polars as pl

from pipeline.graph import Addition, Graph, as_edges

MAX_TARGETS = 20  # for each test file
MAX_PAIRS = 20  # for each test file


def co_tested(graph: Graph) -> Addition:
    """Symbols that a file first uses close together are paired first, so that the cap on pairs leaves no symbol out."""
    names = graph.nodes.select("package", "symbol", "kind", target="id")
    subjects = (
        graph.edges_of("tests")
        .group_by("path", "target")
        .agg(pl.col("line").min())
        .join(names, on="target")
        .sort("package", "symbol", "kind")
        .select("target", "line", "path", order=pl.col("target").rle_id())
        .sort("path", "line", "order")
        .with_columns(position=pl.int_range(pl.len()).over("path"))
        .filter(pl.col("position") < MAX_TARGETS)
    )
    gap, forwards = pl.col("position_right") - pl.col("position"), pl.col("order") < pl.col("order_right")
    pairs = (
        subjects.with_columns(file=pl.col("path").rle_id())
        .join(subjects.with_columns(file=pl.col("path").rle_id()).drop("path"), on="file")
        .filter(gap > 0)
        .sort("file", gap, "position")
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
