"""Two builds of a repository in; the edges added and removed between them out."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from pipeline.errors import InputError
from pipeline.lake.frames import scan, store_part
from pipeline.lake.schema.history import EVENTS
from pipeline.lake.store import Lake


def store_events(lake: Lake, repo: str, part: str, before: str, after: str) -> None:
    events = edge_changes(lake, repo, before, after).with_columns(from_build=pl.lit(before), to_build=pl.lit(after))
    store_part(lake, EVENTS, repo, part, {"edge_events": events})


def edge_changes(lake: Lake, repo: str, before: str, after: str) -> pl.DataFrame:
    with reading_builds(repo):
        changes = [_only_in(lake, repo, after, before, "added"), _only_in(lake, repo, before, after, "removed")]
        return pl.concat(changes).sort("path", "line", "edge_hash").collect()


@contextmanager
def reading_builds(repo: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"a build of {repo} cannot be read: `codelake verify` names the file") from error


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
