"""Lists the symbols and edges that differ between two builds."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from pipeline.build.layers.events import edge_changes, reading_builds
from pipeline.errors import InputError, UsageError
from pipeline.lake.lake import Lake
from pipeline.lake.reading import read_build, scan
from pipeline.lake.records import Build, Ref
from pipeline.query.history.moments import refs_at

_COLUMNS = ("repo", "what", "change", "kind", "name", "target", "path", "line")
_VERSIONS = {"extractors": "the version of codelake's extractors", "pipeline": "the version of codelake's pipeline"}


class Diff(NamedTuple):
    changes: pl.DataFrame
    left_out: list[str]  # repositories with a build at only one of the moments


def diff(lake: Lake, first: str, second: str, repo: str | None = None, here: Path | None = None) -> Diff:
    before, after = ({ref.repo: ref for ref in refs_at(lake, moment, repo, here)} for moment in (first, second))
    shared = sorted(before.keys() & after.keys())
    if not shared:
        raise UsageError(f"no repository has a build at both {first!r} and {second!r}: name two builds of the same one")
    for name in shared:
        _require_same_profile(name, stored_build(lake, before[name]), stored_build(lake, after[name]))
    changes = pl.concat(_changes(lake, name, before[name].build, after[name].build) for name in shared)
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


def _changes(lake: Lake, repo: str, before: str, after: str) -> pl.DataFrame:
    old, new = (partial(scan, lake, repo=repo, part=build) for build in (before, after))
    edges = edge_changes(repo, old, new).select(
        "target", "path", "line", what=pl.lit("edge"), change="event", kind="edge_type", name="source"
    )
    with reading_builds(repo):
        symbols = _symbol_changes(lake, repo, before, after)
    return pl.concat([symbols, edges], how="diagonal").with_columns(repo=pl.lit(repo)).select(_COLUMNS)


def _symbol_changes(lake: Lake, repo: str, before: str, after: str) -> pl.DataFrame:
    old, new = (scan(lake, "nodes", repo, build).filter(pl.col("kind") != "external") for build in (before, after))
    rewritten = new.join(old.select("node_hash", old_body="body_hash"), on="node_hash").filter(
        pl.col("body_hash").ne_missing(pl.col("old_body"))
    )
    changes = {
        "added": new.join(old, on="node_hash", how="anti"),
        "removed": old.join(new, on="node_hash", how="anti"),
        "changed": rewritten,
    }
    named = (
        nodes.select("kind", "path", name="qualified_name", line="start_line", change=pl.lit(change))
        for change, nodes in changes.items()
    )
    return pl.concat(named).with_columns(what=pl.lit("symbol")).sort("path", "line", "name", "kind", "change").collect()
