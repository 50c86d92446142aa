"""Compares two builds of a repository, and lists the edges that were added and removed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import polars as pl

from pipeline.errors import InputError, StoreError
from pipeline.lake.frames import Scan, declared


def event_table(repo: str, builds: Mapping[str, Scan]) -> pl.DataFrame:
    """The rows of `edge_events` between two builds. They are given by id, the earlier one first."""
    before, after = builds
    changes = edge_changes(repo, builds[before], builds[after])
    return declared("edge_events", changes.with_columns(from_build=pl.lit(before), to_build=pl.lit(after)))


def edge_changes(repo: str, before: Scan, after: Scan) -> pl.DataFrame:
    with reading_builds(repo):
        changed = _changed_packages(before, after)
        old, new = pl.collect_all(_edges_from(build, changed) for build in (before, after))
        return differing_edges(old.lazy(), new.lazy(), before("nodes"), after("nodes"))


def differing_edges(
    old: pl.LazyFrame, new: pl.LazyFrame, old_nodes: pl.LazyFrame, new_nodes: pl.LazyFrame
) -> pl.DataFrame:
    """The edges that only one side has, with the names of their ends."""
    added, removed = pl.collect_all(a.join(b, on="edge_hash", how="anti") for a, b in ((new, old), (old, new)))
    changes = [_named(added, new_nodes, "added"), _named(removed, old_nodes, "removed")]
    return pl.concat(changes).sort("path", "line", "edge_hash").collect()


@contextmanager
def reading_builds(repo: str) -> Iterator[None]:
    """Turn a failure to read a stored table into an error that says how to find the damaged file."""
    try:
        yield
    except StoreError:  # the bucket may answer the next time, so this must not leave a gap in the events
        raise
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"a build of {repo} cannot be read: `codelake verify` names the file") from error


def _changed_packages(*builds: Scan) -> pl.Series:
    """The packages whose Merkle hashes differ. Only their edges need to be compared."""
    packages = pl.concat(build("merkle") for build in builds).filter(pl.col("level") == "package")
    return packages.select("package", "hash").unique(keep="none").collect()["package"]


def _edges_from(build: Scan, packages: pl.Series) -> pl.LazyFrame:
    nodes = build("nodes").filter(pl.col("package").is_in(packages.implode()))
    sources = nodes.select("node_hash").collect()["node_hash"]
    return build("edges").filter(pl.col("source_hash").is_in(sources.implode()))


def _named(edges: pl.DataFrame, nodes: pl.LazyFrame, event: str) -> pl.LazyFrame:
    ends = pl.concat([edges["source_hash"], edges["target_hash"]])
    wanted = nodes.filter(pl.col("node_hash").is_in(ends.implode())) if edges.height else nodes.clear()
    names = wanted.select("node_hash", "qualified_name").collect().lazy()
    return (
        edges.lazy()
        .join(names.select(source_hash="node_hash", source="qualified_name"), on="source_hash")
        .join(names.select(target_hash="node_hash", target="qualified_name"), on="target_hash")
        .with_columns(event=pl.lit(event))
    )
