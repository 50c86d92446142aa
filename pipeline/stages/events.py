"""Two builds of a repository in; the layer of edges added and removed between them out."""

import polars as pl

from pipeline.identity import key
from pipeline.lake.frames import scan, store_part
from pipeline.lake.refs import has_part
from pipeline.lake.schema.history import EVENTS
from pipeline.lake.store import Lake


def store_events(lake: Lake, repo: str, before: str, after: str) -> str:
    """The layer's id."""
    part = key(EVENTS, before, after)
    if not has_part(lake, EVENTS, repo, part):
        changes = [_only_in(lake, repo, after, before, "added"), _only_in(lake, repo, before, after, "removed")]
        events = pl.concat(changes).with_columns(from_build=pl.lit(before), to_build=pl.lit(after))
        store_part(lake, EVENTS, repo, part, {"edge_events": events.sort("path", "line", "edge_hash").collect()})
    return part


def _only_in(lake: Lake, repo: str, build: str, other: str, event: str) -> pl.LazyFrame:
    """Only the packages whose Merkle hashes differ are compared."""

    def packages(of: str) -> pl.LazyFrame:
        return scan(lake, "merkle", repo, of).filter(pl.col("level") == "package").select("package", "hash")

    changed = packages(build).join(packages(other), on=["package", "hash"], how="anti").collect()["package"].implode()

    def edges(of: str) -> pl.LazyFrame:
        sources = scan(lake, "nodes", repo, of).filter(pl.col("package").is_in(changed)).select("node_hash").collect()
        return scan(lake, "edges", repo, of).filter(pl.col("source_hash").is_in(sources["node_hash"].implode()))

    names = scan(lake, "nodes", repo, build)
    return (
        edges(build)
        .join(edges(other).select("edge_hash"), on="edge_hash", how="anti")
        .join(names.select(source_hash="node_hash", source="qualified_name"), on="source_hash")
        .join(names.select(target_hash="node_hash", target="qualified_name"), on="target_hash")
        .with_columns(event=pl.lit(event))
    )
