"""Stores a build, or a part of a layer, whole: a folder for each table, with a data file and its checksum."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from pipeline.errors import InputError
from pipeline.lake.lake import Lake
from pipeline.lake.layout import CHECKSUM_FILE, DATA_FILE, TABLES_FILE, build_key, table_key
from pipeline.lake.records import Build
from pipeline.lake.schema import tables_of
from pipeline.lake.store import REQUESTS_AT_ONCE
from pipeline.lake.table import BUILD, Table

# Release 0.1.0 did not record which tables a layer part has. These are the ones that it knew; never add to them.
UNLISTED_LAYER_TABLES = {
    "api_links", "author_edges", "author_nodes", "communities", "community_links", "community_members",
    "cross_repo_edges", "cross_repo_sites", "cross_repo_unresolved", "document_chunks", "document_edges",
    "document_nodes", "document_postings", "document_settings", "document_terms", "document_texts", "document_vectors",
    "documents", "edge_events", "entities", "entity_mentions", "entity_neighbourhoods", "entity_nodes",
    "entity_relations", "flow_steps", "god_nodes", "import_cycles", "name_links", "project_edges", "project_members",
    "project_unresolved", "unlinked_calls",
}  # fmt: skip


def put_tables(lake: Lake, repo: str, part: str, tables: dict[str, bytes | Path], *, listed: bool = False) -> None:
    """Store encoded tables. One that is already there has the same id, and so the same rows.

    A build lists its tables in its manifest. A layer's part has none, so its tables are `listed` in each folder.
    """

    def put(table: str) -> None:
        if not lake.store.has(table_key(table, repo, part)):
            lake.store.put(table_key(table, repo, part, CHECKSUM_FILE), _checksum_line(tables[table]), durable=False)
            if listed:
                lake.write_json(table_key(table, repo, part, TABLES_FILE), list(tables))
            lake.store.put(table_key(table, repo, part), tables[table])

    with ThreadPoolExecutor(REQUESTS_AT_ONCE if lake.url else 4) as threads:
        list(threads.map(put, tables))


def _checksum_line(content: bytes | Path) -> bytes:
    if isinstance(content, bytes):
        return f"{hashlib.sha256(content).hexdigest()}  {DATA_FILE}\n".encode()
    with content.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {DATA_FILE}\n".encode()


class DamagedFileError(InputError):
    def __init__(self, lake: Lake, key: str, *, is_missing: bool = False) -> None:
        problem = "missing" if is_missing else "damaged"
        super().__init__(f"{lake.store.address(key)} is {problem}: `codelake verify` says what to do")
        self.key, self.is_missing = key, is_missing


def checked_table(lake: Lake, table: str, repo: str, part: str) -> bytes:
    """A table's file, if it matches its checksum. After a power cut the checksum may be absent or empty."""
    key = table_key(table, repo, part)
    content, recorded = lake.store.get(key), lake.store.get(table_key(table, repo, part, CHECKSUM_FILE))
    if content is None or (recorded and recorded != _checksum_line(content)):
        raise DamagedFileError(lake, key, is_missing=content is None)
    return content


def write_build(lake: Lake, repo: str, build: Build) -> None:
    lake.write_json(build_key(repo, build.id), build)


def whole_build(lake: Lake, repo: str, build: str) -> Build | None:
    """The build's manifest, or None unless it is stored whole with all of its tables."""
    record = lake.read_json(build_key(repo, build), Build)
    return record if record and _has_tables(lake, record.rows, repo, build) else None


def has_part(lake: Lake, scope: str, repo: str, part: str) -> bool:
    """Whether a layer's part is stored with every table that its scope has today. If not, it is computed again."""
    return _has_tables(lake, (table.name for table in tables_of(scope)), repo, part)


def is_complete_part(lake: Lake, scope: str, repo: str, part: str) -> bool:
    """Whether a layer's part still has every table that it was written with."""
    return _has_tables(lake, part_tables(lake, scope, repo, part), repo, part)


def _has_tables(lake: Lake, tables: Iterable[str], repo: str, part: str) -> bool:
    return all(lake.map(lake.store.has, [table_key(table, repo, part) for table in tables]))


def predates(lake: Lake, table: Table, repo: str, part: str) -> bool:
    """Whether a build or a layer's part was written before this table existed, so that it reads as empty.

    This is False for a file that was lost, because reading that must fail.
    """
    if lake.store.has(table_key(table.name, repo, part)):
        return False
    if table.scope != BUILD:
        return table.name not in part_tables(lake, table.scope, repo, part)
    with suppress(InputError):
        if record := lake.read_json(build_key(repo, part), Build):
            return table.name not in record.rows
    return False


def part_tables(lake: Lake, scope: str, repo: str, part: str) -> list[str]:
    """The tables that a layer's part was written with. Each of its folders lists them; those of 0.1.0 do not."""
    names = [table.name for table in tables_of(scope)]
    lists = (lake.read_json(table_key(name, repo, part, TABLES_FILE), list[str]) for name in names)
    return next(filter(None, lists), None) or [name for name in names if name in UNLISTED_LAYER_TABLES] or names
