"""Validates a draft's tables and stores them in the lake as a build. No reader sees it until a ref names it."""

import logging
from collections import Counter

import polars as pl

from pipeline.build.draft import Draft
from pipeline.build.fingerprint import fingerprint
from pipeline.build.release import release
from pipeline.build.validation import reason_to_refuse, validate
from pipeline.errors import InputError
from pipeline.lake.parts import put_tables, write_build
from pipeline.lake.past.tables import SEARCH_TABLES
from pipeline.lake.records import Build
from pipeline.lake.schema import tables_of

log = logging.getLogger(__name__)


def quarantine_invalid_rows(draft: Draft) -> bool:
    """Move invalid rows to the table `quarantine`, and return whether there were any. Too many fail the build."""
    kept, quarantine = validate(draft.tables)
    if problem := reason_to_refuse(kept, quarantine, may_be_empty=draft.job.for_review):
        reasons = Counter(listed.reason for listed in draft.state.files if listed.reason).most_common(3)
        seen = "; ".join(f"{count} x {reason}" for reason, count in reasons) or "it holds no files"
        raise InputError(f"nothing was published for {draft.job.repo}: {problem} ({seen})")
    faults = draft.tables.read("quarantine") if draft.tables.has("quarantine") else quarantine.clear()
    draft.state.notes += [f"{name} stopped early: {reason}" for name, reason, _ in faults.iter_rows()]
    draft.tables.write("quarantine", pl.concat([faults, quarantine]))
    if quarantine.is_empty():
        return False
    draft.state.notes.append(f"{quarantine.height} invalid rows were left out: see the view `quarantine`")
    for name in quarantine["table_name"].unique():
        draft.tables.write(name, kept[name])
    draft.tables.write("adjacency", _adjacency(kept["nodes"], kept["edges"], draft.tables.read("adjacency")))
    return True


def commit_build(draft: Draft) -> Build:
    """Store the tables, and then the manifest, which marks the build as complete. A past day goes to its batch."""
    tables, state, repo = draft.tables, draft.state, draft.job.repo
    kept = [table for table in tables_of() if not (draft.job.is_past and table.name in SEARCH_TABLES)]
    for table in kept:
        if not tables.has(table.name):
            tables.write(table.name, None)
    build = Build(
        state.build_id,
        fingerprint(state.profile),
        state.profile,
        rows={table.name: tables.read(table.name).height for table in kept},
        columns={table.name: [column.name for column in table.columns] for table in kept},
        release=release(),
        **state.roots,
    )
    if draft.job.is_past:
        draft.batch.add_build(build, tables.read)
    else:
        tables.flush()
        put_tables(draft.lake, repo, build.id, {table.name: tables.file(table.name) for table in kept})
        write_build(draft.lake, repo, build)
    log.info("committed the build %s of %s", build.id, repo)
    return build


def _adjacency(nodes: pl.DataFrame, edges: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    relation = ["source_id", "target_id", "edge_type"]
    marks = before.drop_nulls("mark").select(*relation, "mark").unique(relation)
    return (
        edges.join(nodes.select(source_hash="node_hash", source_id="node_id"), on="source_hash", maintain_order="left")
        .join(nodes.select(target_hash="node_hash", target_id="node_id"), on="target_hash", maintain_order="left")
        .drop("edge_hash", "source_hash", "target_hash")
        .join(marks, on=relation, how="left", maintain_order="left")
        .sort("target_id", maintain_order=True)
    )
