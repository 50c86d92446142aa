"""Lists the symbols and edges that differ between two builds."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from pipeline.build.layers.events import differing_edges, edge_changes, reading_builds
from pipeline.errors import InputError, UsageError
from pipeline.lake.history import read_history
from pipeline.lake.lake import Lake
from pipeline.lake.past.files import scan_rows
from pipeline.lake.past.intervals import END, START, rows_apart, rows_at
from pipeline.lake.past.tables import past_table
from pipeline.lake.reading import compacted_in, read_build, scan, scan_stored
from pipeline.lake.records import Build, Ref
from pipeline.lake.schema import TABLES
from pipeline.lake.table import BUILD
from pipeline.query.history.moments import refs_at

_COLUMNS = ("repo", "what", "change", "kind", "name", "target", "path", "line")
_NODE = ("node_hash", "qualified_name", "kind", "path", "start_line", "body_hash")
_VERSIONS = {"extractors": "the version of codelake's extractors", "pipeline": "the version of codelake's pipeline"}


class Diff(NamedTuple):
    changes: pl.DataFrame
    left_out: list[str]  # repositories with a build at only one of the moments


def diff(lake: Lake, first: str, second: str, repo: str | None = None, here: Path | None = None) -> Diff:
    before, after = ({ref.repo: ref for ref in refs_at(lake, moment, repo, here)} for moment in (first, second))
    shared = sorted(before.keys() & after.keys())
    if not shared:
        raise UsageError(f"no repository has a build at both {first!r} and {second!r}: name two builds of the same one")
    changes = pl.concat(changes_between(lake, before[name], after[name]).select(_COLUMNS) for name in shared)
    return Diff(changes, sorted(before.keys() ^ after.keys()))


def stored_build(lake: Lake, ref: Ref) -> Build:
    if build := read_build(lake, ref.repo, ref.build):
        return build
    raise InputError(f"the build {ref.build} of {ref.repo} is incomplete: `codelake verify` names what is missing")


def _require_same_profile(repo: str, before: Build, after: Build) -> None:
    if before.fingerprint != after.fingerprint:
        differences = "; ".join(
            f"{_VERSIONS.get(name, name)} is {before.profile.get(name, '')!r}, then {after.profile.get(name, '')!r}"
            for name in sorted(before.profile.keys() | after.profile.keys())
            if before.profile.get(name, "") != after.profile.get(name, "")
        )
        raise InputError(
            f"the two builds of {repo} have different profiles ({differences}):"
            " index both again with the same settings; after an upgrade, `codelake backfill --outdated` does past days"
        )


def changes_between(lake: Lake, before: Ref, after: Ref) -> pl.DataFrame:
    """The rows of `diff` for two builds of one repository, with the `node_hash` and `target_hash` of their names."""
    repo, builds = before.repo, (before.build, after.build)
    _require_same_profile(repo, stored_build(lake, before), stored_build(lake, after))
    with reading_builds(repo):
        symbols, edges = _differences(lake, repo, builds)
    names = {"change": "event", "kind": "edge_type", "name": "source", "node_hash": "source_hash"}
    edges = edges.select("target", "target_hash", "path", "line", what=pl.lit("edge"), **names)
    return pl.concat([symbols, edges], how="diagonal").with_columns(repo=pl.lit(repo))


def _differences(lake: Lake, repo: str, builds: tuple[str, str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The changes of symbols and of edges. No build is restored."""
    history = read_history(lake, repo)
    first, second = (history.packed.get((BUILD, build)) for build in builds)
    if first is not None and second is not None:
        nodes, edges = (scan_rows(history, past_table(TABLES[table])) for table in ("nodes", "edges"))
        nodes = nodes.select(*_NODE, START, END).collect().lazy()
        changed = differing_edges(*rows_apart(edges, first, second), rows_at(nodes, first), rows_at(nodes, second))
        return _symbol_changes(*rows_apart(nodes, first, second)), changed
    old, new = (scan_stored(lake, "nodes", repo, build).select(_NODE).collect().lazy() for build in builds)
    if any(compacted_in(lake, BUILD, repo, build) for build in builds):
        old_edges, new_edges = (scan_stored(lake, "edges", repo, build) for build in builds)
        return _symbol_changes(old, new), differing_edges(old_edges, new_edges, old, new)
    whole = (partial(scan, lake, repo=repo, part=build) for build in builds)
    return _symbol_changes(old, new), edge_changes(repo, *whole)


def _symbol_changes(before: pl.LazyFrame, after: pl.LazyFrame) -> pl.DataFrame:
    old, new = (nodes.filter(pl.col("kind") != "external") for nodes in (before, after))
    rewritten = new.join(old.select("node_hash", old_body="body_hash"), on="node_hash").filter(
        pl.col("body_hash").ne_missing(pl.col("old_body"))
    )
    changes = {
        "added": new.join(old, on="node_hash", how="anti"),
        "removed": old.join(new, on="node_hash", how="anti"),
        "changed": rewritten,
    }
    named = (
        nodes.select("kind", "path", "node_hash", name="qualified_name", line="start_line", change=pl.lit(change))
        for change, nodes in changes.items()
    )
    return pl.concat(named).with_columns(what=pl.lit("symbol")).sort("path", "line", "name", "kind", "change").collect()
