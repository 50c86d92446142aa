"""Turns git blame's line ranges into author nodes, `authored_by` edges, and each file's lines by author."""

from collections.abc import Mapping

import polars as pl

from pipeline.graph import as_definitions
from pipeline.hash_columns import edge_hash, node_hash
from pipeline.sources.blame import BlamedRange
from pipeline.vocabulary import CONFIDENCE

_RANGE_COLUMNS = {"path": pl.String, "line": pl.Int32, "count": pl.Int32, "symbol": pl.String, "name": pl.String}


def author_tables(
    definitions: pl.LazyFrame, url: str, blamed: Mapping[str, list[BlamedRange]]
) -> dict[str, pl.DataFrame]:
    rows = [(path, *found) for path, in_file in blamed.items() for found in in_file]
    ranges = pl.DataFrame(rows, schema=_RANGE_COLUMNS, orient="row")
    edges = main_authors(definitions, ranges)
    names = (
        ranges.group_by("symbol", "name")
        .agg(pl.col("count").sum())
        .sort("symbol", -pl.col("count"), "name")
        .unique("symbol", keep="first", maintain_order=True)
        .with_columns(package=pl.lit("authors"), kind=pl.lit("author"))
    )
    authors = as_definitions(names.join(edges, on="symbol", how="semi", maintain_order="left")).with_columns(
        node_hash(url), node_id=None
    )
    edges = (
        edges.join(authors.select("symbol", target_hash="node_hash"), on="symbol")
        .with_columns(
            edge_type=pl.lit("authored_by"), provenance=pl.lit("git_blame"), confidence=CONFIDENCE["git_blame"]
        )
        .with_columns(edge_hash())
        .sort("path", "line", "source_hash")
    )
    by_file = (
        ranges.group_by("path", author_email="symbol")
        .agg(lines=pl.col("count").sum())
        .join(names.select(author_email="symbol", author="name"), on="author_email")
        .sort("path", "author_email")
    )
    return {"author_nodes": authors, "author_edges": edges, "file_authors": by_file}


def main_authors(definitions: pl.LazyFrame, ranges: pl.DataFrame) -> pl.DataFrame:
    """For each node, the author of most of its lines, and the first of those lines. The earlier author wins a tie."""
    ordered = ranges.sort("path", "line").with_row_index("range")
    lines = (
        ordered.lazy()
        .select("path", "range", line=pl.int_ranges("line", pl.col("line") + pl.col("count"), dtype=pl.Int32))
        .explode("line")
    )
    return (
        definitions.select(
            "path", source_hash="node_hash", line=pl.int_ranges("start_line", pl.col("end_line") + 1, dtype=pl.Int32)
        )
        .explode("line")
        .join(lines, on=["path", "line"])
        .group_by("source_hash", "range")
        .agg(pl.col("line").min(), lines=pl.len())
        .join(ordered.lazy().select("range", "path", "symbol"), on="range")
        .sort("range")
        .group_by("source_hash", "symbol")
        .agg(pl.col("range", "path", "line").first(), pl.col("lines").sum())
        .sort("lines", "range", descending=[True, False])
        .unique("source_hash", keep="first", maintain_order=True)
        .collect()
    )
