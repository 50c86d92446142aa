"""Checks the compacted past of a repository, for `codelake verify`."""

from collections.abc import Collection, Iterator

import polars as pl

from pipeline.lake.history import History, get_hashed
from pipeline.lake.layout import PACKS
from pipeline.lake.parts import DamagedFileError
from pipeline.lake.past.files import scan_rows
from pipeline.lake.past.intervals import END, START, rows_at
from pipeline.lake.past.tables import past_tables
from pipeline.lake.table import BUILD
from pipeline.query.history.hashes import is_consistent, wrong_counts, wrong_hashes, wrong_roots

MISSING, DAMAGED = "missing", "damaged"
_HASHED = {  # the columns that go into a hash
    "nodes": ("node_hash", "package", "symbol", "kind", "body_hash"),
    "edges": ("edge_hash", "source_hash", "target_hash", "edge_type", "provenance"),
    "files": ("file_hash", "path", "content_hash"),
}


def problem_of(error: DamagedFileError, named_by: str) -> tuple[str, str, str]:
    """The key, problem and detail of a file that failed its check."""
    if error.is_missing:
        return error.key, MISSING, f"{named_by} names it"
    return error.key, DAMAGED, "its bytes are not those that were written"


def past_problems(history: History, builds: Collection[str] | None = None) -> Iterator[tuple[str, str, str]]:
    """The key, problem and detail of what is wrong with the pack's files, and with some of its builds or all."""
    pack, unreadable = history.pack, set()
    for table, keys in (pack.files | {PACKS: [history.head.pack or ""]}).items():
        for key in keys:
            try:
                get_hashed(history.lake, key)
            except DamagedFileError as error:
                unreadable.add(table)
                yield problem_of(error, "the history")
    tables = {
        table.name: scan_rows(history, table).select(*_HASHED.get(table.name, ()), START, END).collect()
        for table in past_tables(BUILD)
        if table.name not in unreadable
    }
    mismatches = (
        [*wrong_hashes({build.profile["url"] for build in pack.builds.values()}, tables)] if pack.builds else []
    )
    for position, part in pack.chains.get(BUILD, {}).items():
        if builds is not None and part not in builds:
            continue
        if not is_consistent(build := pack.builds[part], part):
            yield history.head.pack or "", DAMAGED, f"the record of the build {part} contradicts itself"
            continue
        holds = (pl.col(START) <= position) & (pl.col(END) > position)
        counts = {name: rows.select(holds.sum()).item() for name, rows in tables.items()}
        rows = {name: rows_at(tables[name].lazy(), position).collect() for name in tables.keys() & {"nodes", "edges"}}
        found = (*wrong_counts(build, counts), *wrong_roots(build, rows))
        mismatches += [(table, f"for the build {part}, {detail}") for table, detail in found]
    for table, detail in mismatches:
        yield (pack.files.get(table) or [history.head.pack or ""])[-1], DAMAGED, detail
