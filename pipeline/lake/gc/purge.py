"""Deletes all that the store holds for one repository, at once and for good."""

from pipeline.lake import layout
from pipeline.lake.catalog import write_catalog
from pipeline.lake.gc.stored import folders_of
from pipeline.lake.gc.sweep import Sweep
from pipeline.lake.history import Head, claim_format
from pipeline.lake.lake import Lake
from pipeline.lake.past.restore import RESTORED
from pipeline.lake.refs import tip_names
from pipeline.lake.store import Entry


def stored_files(lake: Lake, repo: str) -> list[Entry]:
    folders = [*folders_of(lake, repo), f"{layout.OUTCOMES}/{repo}"]
    return [entry for folder in folders for entry in (*lake.store.entries(folder), *lake.store.abandoned(folder))]


def unpublish(lake: Lake, repo: str) -> None:
    """Hide the repository from readers. The caller holds its lock."""
    claim_format(lake)
    lake.write_json(layout.history_key(repo), Head())
    for key in (layout.had_current_key(repo), *(layout.ref_key(repo, name) for name in tip_names(lake, repo))):
        lake.store.delete(key)
    write_catalog(lake)


def delete_files(lake: Lake, repo: str) -> Sweep:
    """The empty head goes last. Without it, what a killed purge left would be taken for the history."""
    sweep = Sweep(lake)
    for entry in sorted(stored_files(lake, repo), key=lambda entry: entry.key == layout.history_key(repo)):
        sweep.delete(repo, "files", [entry])
    sweep.remove(repo, "local files", lake.work / repo, lake.cache / RESTORED / f"repo={repo}")
    return sweep
