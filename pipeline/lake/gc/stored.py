"""Lists what the store holds for a repository, as the items that gc keeps or deletes as a whole."""

from collections import defaultdict
from typing import NamedTuple

from pipeline.lake import layout
from pipeline.lake.gc.sweep import entries
from pipeline.lake.lake import Lake
from pipeline.lake.marks import marks_key
from pipeline.lake.records import COMMITS, DAYS
from pipeline.lake.schema import TABLES
from pipeline.lake.store import Entry
from pipeline.lake.table import BUILD

PAST_FILES, FORMAT_1_FILES = "files of the past", "files of format 1"


class Item(NamedTuple):
    scope: str  # of a build or a layer's part; else the kind of file
    name: str  # the part's id, or the file's key

    @property
    def kind(self) -> str:
        return {BUILD: "builds", PAST_FILES: PAST_FILES, FORMAT_1_FILES: FORMAT_1_FILES}.get(self.scope, "layer parts")


def owners(lake: Lake) -> set[str]:
    """Every repository that has something stored, even if it never got a ref."""
    tables = [f"{top}/{table}" for top in (layout.TABLES, layout.PAST) for table in lake.store.names(top)]
    stored = [name for names in lake.map(lake.store.names, (layout.REFS, layout.RUNS, *tables)) for name in names]
    drafted = [folder.name for folder in entries(lake.work) if not folder.name.startswith(".")]
    return {name.removeprefix("repo=") for name in [*stored, *drafted]}


def folders_of(lake: Lake, repo: str) -> list[str]:
    """The folders of the store that belong to the repository alone. Those of manifests and refs come first."""
    tables = [f"{top}/{table}" for top in (layout.PAST, layout.TABLES) for table in lake.store.names(top)]
    records = [f"{top}/{repo}" for top in (layout.BUILDS, layout.REFS, layout.RUNS, layout.GC)]
    return [*records, *(f"{table}/repo={repo}" for table in tables)]


def stored_items(lake: Lake, repo: str) -> dict[Item, list[Entry]]:
    """The keys of each item, even if it is only partly there.

    A build's manifest comes first. It is deleted first, so that no reader finds a build with missing tables.
    """
    items = defaultdict(list)
    for found in lake.map(lake.store.entries, folders_of(lake, repo)):
        for entry in found:
            if item := _item_of(entry.key, repo):
                items[item].append(entry)
    return items


def _item_of(key: str, repo: str) -> Item | None:
    match key.split("/"):
        case [layout.BUILDS, _, name] if name.endswith(".json"):
            return Item(BUILD, name.removesuffix(".json"))
        case [layout.TABLES, table, _, part, *_] if part.startswith("build="):
            return Item(TABLES[table].scope if table in TABLES else BUILD, part.removeprefix("build="))
        case [layout.PAST, *_]:
            return Item(PAST_FILES, key)
        case [layout.REFS, _, kind, _] if kind in (DAYS, COMMITS):
            return Item(FORMAT_1_FILES, f"{layout.REFS}/{repo}/{kind}")
        case [layout.GC, *_] if key != marks_key(repo):
            return Item(FORMAT_1_FILES, f"{layout.GC}/{repo}")
    return None
