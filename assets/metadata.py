"""Builds the metadata that Dagster shows for each stage: columns, row counts and timings."""

from collections import Counter
from typing import Any

import dagster as dg

from pipeline.build.draft import Draft
from pipeline.lake.schema import TABLES, tables_of

PLANNED_AT = "planned_at"
# A stage's first table is the one whose columns and row count Dagster shows as the asset's own.
_WRITTEN = {
    "discovery": ("files",),
    "extraction": ("files",),  # it settles each file's status; facts go to the cache
    "postprocessing": ("edges", "nodes"),
    "snapshot": ("merkle",),
    "fts": ("postings", "file_postings", "terms"),
    "finalization": ("adjacency", "quarantine"),
}


def tables_written(stage: str) -> list[str]:
    """The tables that a stage writes. Any table that is not listed for another stage belongs to postprocessing."""
    claimed = {name for names in _WRITTEN.values() for name in names}
    rest = sorted(table.name for table in tables_of() if table.name not in claimed)
    return [*_WRITTEN[stage], *(rest if stage == "postprocessing" else ())]


def column_schemas(stage: str) -> dict[str, Any]:
    main, *others = tables_written(stage)
    return {"dagster/column_schema": _schema(main)} | {f"columns/{name}": _schema(name) for name in others}


def _schema(table: str) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(column.name, column.type, column.description, dg.TableColumnConstraints(column.nullable))
            for column in TABLES[table].columns
        ]
    )


def row_count(draft: Draft, table: str) -> int:
    if build := draft.stored_build():
        return build.rows.get(table, 0)  # a past day has no search index
    if table == "files":
        return len(draft.state.files)
    return draft.tables.read(table).height if draft.tables.has(table) else 0


def file_statuses(draft: Draft) -> Counter[str]:
    if draft.stored_build():
        return Counter(draft.scan("files").select("status").collect()["status"])
    return Counter(listed.status for listed in draft.state.files)


def stage_metadata(draft: Draft, stage: str, *, reused: bool) -> dict[str, Any]:
    if stage == "fts" and draft.job.is_past:
        return {"build": draft.state.build_id, "skipped": "A past day gets its search index when a query asks for it."}
    tables = tables_written(stage)
    return {
        "dagster/row_count": row_count(draft, tables[0]),
        "dagster/column_schema": _schema(tables[0]),
        "build": draft.state.build_id,
        "reused": reused,
        **_stage_details(draft, stage),
        **{f"rows/{name}": row_count(draft, name) for name in tables},
        **{
            f"seconds/{timing.step}" if timing.step else "seconds": float(timing.seconds)
            for timing in draft.state.timings
            if timing.stage == stage
        },
    }


def _stage_details(draft: Draft, stage: str) -> dict[str, Any]:
    state, build = draft.state, draft.stored_build()
    if stage == "discovery":
        return {"url": draft.job.url, "commit": state.commit, PLANNED_AT: draft.job.planned_at}
    if stage == "extraction":
        statuses = {f"files/{status}": count for status, count in sorted(file_statuses(draft).items())}
        return {"parsed": state.counts.get("parsed", 0), **statuses}
    if stage == "snapshot":
        return {"snapshot_hash": build.snapshot_hash if build else state.roots["snapshot_hash"]}
    if stage == "finalization" and build:
        published = {f"rows/{name}": build.rows[name] for name in ("nodes", "edges", "unresolved")}
        where = {
            "refs": ", ".join(draft.job.refs),
            "stored": "in the compacted history" if draft.job.is_past else "whole",
        }
        return {"snapshot_hash": build.snapshot_hash, **where, **published}
    return {}
