"""The Merkle tree over a build's edges, and the hash of its definitions' bodies."""

from collections.abc import Callable

import polars as pl

from pipeline.hash_columns import digest_column
from pipeline.identity import digest

GROUP_PREFIX, PACKAGE_PREFIX, ROOT_PREFIX, BODIES_PREFIX = "group", "package", "root", "bodies"

Column = Callable[[pl.DataFrame, str, pl.Expr], pl.Series]  # computes a value for each row; it may cache by a column


def _computed(frame: pl.DataFrame, _: str, value: pl.Expr) -> pl.Series:
    return frame.select(value).to_series()


def merkle_tree(nodes: pl.DataFrame, edges: pl.DataFrame, column: Column = _computed) -> pl.DataFrame:
    """The tree's rows: one for each group (a package's edges of one type), one for each package, and the root."""
    hashes = pl.col("edge_hash")
    members = (
        edges.select("edge_type", hashes, package=_packages(nodes, edges["source_hash"]), contents=hashes.hash())
        .drop_nulls("package")
        .group_by("package", "edge_type")
        .agg(hashes, pl.col("contents").sum())  # the sum wraps
    )
    group_hash = digest_column(GROUP_PREFIX, hashes.list.sort().list.join("\0")).alias("hash")
    hashed = column(members, "contents", group_hash)
    groups = members.select("package", "edge_type", hashed, edge_count=hashes.list.len(), level=pl.lit("group")).sort(
        "package", "edge_type"
    )
    packages = (
        groups.group_by("package", maintain_order=True)
        .agg(_pairs("edge_type", "hash"), pl.col("edge_count").sum())
        .with_columns(level=pl.lit("package"), hash=digest_column(PACKAGE_PREFIX, pl.col("content")))
    )
    root = packages.select(_pairs("package", "hash"), pl.col("edge_count").sum()).with_columns(
        level=pl.lit("root"), hash=digest_column(ROOT_PREFIX, pl.col("content"))
    )
    return pl.concat([groups, packages.drop("content"), root.drop("content")], how="diagonal")


def _packages(nodes: pl.DataFrame, sources: pl.Series) -> pl.Series:
    """The package of each edge's source. Edges are sorted by source, so each source is looked up only once."""
    runs = sources.rle_id()
    firsts = sources.filter(runs.ne_missing(runs.shift())).to_frame("node_hash")
    packages = nodes.select("node_hash", "package").unique("node_hash", keep="first")
    return firsts.join(packages, on="node_hash", how="left", maintain_order="left")["package"].gather(runs)


def body_root(nodes: pl.DataFrame) -> str:
    """A hash of all definitions' bodies. It changes with any edit of a definition, even one that changes no edge."""
    bodies = nodes.select("node_hash", "body_hash").drop_nulls().sort("node_hash")
    return digest(BODIES_PREFIX, bodies.select(_pairs("node_hash", "body_hash")).item())


def _pairs(first: str, second: str) -> pl.Expr:
    return pl.concat_str(first, second, separator="\0").str.join("\0").alias("content")
