"""Stage 4: hashes the edges into a Merkle tree, whose root identifies the graph. It writes the table `merkle`."""

import polars as pl

from pipeline.build.column_cache import ColumnCache, computed
from pipeline.build.draft import Draft
from pipeline.hash_columns import digest_column
from pipeline.identity import digest

GROUP_PREFIX, PACKAGE_PREFIX, ROOT_PREFIX, BODIES_PREFIX = "group", "package", "root", "bodies"


def run(draft: Draft) -> None:
    nodes = draft.tables.read("nodes")
    tree = merkle_tree(nodes, draft.tables.read("edges"), ColumnCache(draft))
    draft.tables.write("merkle", tree)
    root = tree["hash"][-1]
    draft.state.roots = {"merkle_root": root, "snapshot_hash": digest("snapshot", root), "body_root": body_root(nodes)}


def merkle_tree(nodes: pl.DataFrame, edges: pl.DataFrame, cache: ColumnCache | None = None) -> pl.DataFrame:
    """The tree's rows: one for each group (a package's edges of one type), one for each package, and the root."""
    hashes = pl.col("edge_hash")
    members = (
        edges.select("edge_type", hashes, package=_packages(nodes, edges["source_hash"]), contents=hashes.hash())
        .drop_nulls("package")
        .group_by("package", "edge_type")
        .agg(hashes, pl.col("contents").sum())  # the sum wraps
    )
    group_hash = digest_column(GROUP_PREFIX, hashes.list.sort().list.join("\0")).alias("hash")
    hashed = cache.column(members, "contents", group_hash) if cache else computed(members, group_hash)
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
