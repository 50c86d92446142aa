"""Reads a build, or a part of a layer, whether it is stored whole or has been compacted."""

from typing import TYPE_CHECKING

from pipeline import identity
from pipeline.lake.history import CHAINED, History, read_history
from pipeline.lake.lake import Lake
from pipeline.lake.layout import build_key, table_key
from pipeline.lake.parts import DamagedFileError, predates, whole_build
from pipeline.lake.past.restore import computed_file, restored_file
from pipeline.lake.past.tables import past_table
from pipeline.lake.records import CURRENT, Build, Ref
from pipeline.lake.refs import read_ref, tip_names
from pipeline.lake.schema import TABLES
from pipeline.lake.table import BUILD, Table

if TYPE_CHECKING:
    import polars as pl


def compacted_in(lake: Lake, scope: str, repo: str, part: str) -> History | None:
    """The history to restore a part from, or None if it is to be read whole.

    A compacted part may be there whole as well. Unless it is current, that copy may be deleted at any moment.
    """
    if scope not in CHAINED:
        return None

    def names_it(name: str) -> bool:
        return (ref := read_ref(lake, repo, name)) is not None and (scope, part) in ref.parts

    if names_it(CURRENT) or any(map(names_it, tip_names(lake, repo)[1:])):
        return None
    history = read_history(lake, repo)
    return history if (scope, part) in history.packed else None


def read_build(lake: Lake, repo: str, build: str) -> Build | None:
    """The build's manifest, or None if the build or any of its tables is missing."""
    history = compacted_in(lake, BUILD, repo, build)
    return history.pack.builds[build] if history else whole_build(lake, repo, build)


def read_profile(lake: Lake, repo: str, build: str) -> dict[str, str]:
    """The settings that a build was made with, whether or not its tables are there. Empty if it is unknown."""
    record = lake.read_json(build_key(repo, build), Build) or read_build(lake, repo, build)
    return record.profile if record else {}


def table_file(lake: Lake, table: Table, repo: str, part: str) -> str | None:
    """Where a `Connection` can open a part's table. None if the part was written before that table existed."""
    if history := compacted_in(lake, table.scope, repo, part):
        return restored_file(history, table, part)
    return None if predates(lake, table, repo, part) else lake.sql_address(table_key(table.name, repo, part))


def shared_log_file(lake: Lake, table: Table, ref: Ref) -> str:
    """A table of the commit log of a ref that `shares_log` with a later commit, as it was at the ref's own commit."""
    part, commit = ref.part(table.scope), ref.commit or ""

    def cut() -> "dict[str, pl.DataFrame]":
        from pipeline.lake.commit_log.tables import log_tables  # imports Polars

        commits, changes = (scan(lake, name, ref.repo, part).collect() for name in ("commits", "file_changes"))
        return log_tables(commits, changes, commit)

    return computed_file(lake, table, ref.repo, identity.key(part, commit), cut)


def scan_stored(lake: Lake, table: str, repo: str, part: str) -> "pl.LazyFrame":
    """As `scan`, but it restores nothing. So the rows have no order, and `node_id` may be missing."""
    from pipeline.lake.past.files import scan_at  # imports Polars

    scope = TABLES[table].scope
    if history := compacted_in(lake, scope, repo, part):
        return scan_at(history, past_table(TABLES[table]), history.packed[scope, part])
    return scan(lake, table, repo, part)


def scan(lake: Lake, table: str, repo: str, part: str) -> "pl.LazyFrame":
    """Read a table with today's columns. A table newer than the part is empty, and a newer column is null.

    A bucket's file is downloaded now, in one request.
    """
    from pipeline.lake.frames import scan_file, schema_of  # imports Polars

    key, schema = table_key(table, repo, part), schema_of(table)
    if history := compacted_in(lake, TABLES[table].scope, repo, part):
        return scan_file(restored_file(history, TABLES[table], part), schema)
    if lake.url and (content := lake.store.get(key)) is not None:
        return scan_file(content, schema)
    if predates(lake, TABLES[table], repo, part):
        return schema.to_frame().lazy()
    if lake.url:
        raise DamagedFileError(lake, key, is_missing=True)
    return scan_file(lake.store.address(key), schema)
