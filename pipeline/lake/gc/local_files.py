"""Removes the local files that nothing needs any more: abandoned drafts, and unused cache entries and mirrors."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.lake.config import Config, Retention
from pipeline.lake.folder import SCRATCH_SECONDS, is_scratch
from pipeline.lake.gc.sweep import DAY, HOUR, TEMPORARY, Sweep, changed_at, entries, files_below
from pipeline.lake.lake import Lake
from pipeline.lake.past.restore import RESTORED
from pipeline.lake.refs import all_refs, current_refs, repositories
from pipeline.lake.staging import STATE_FILE, read_state

_CACHE_KEY = re.compile(r"[0-9a-f]{16,}")  # other files may belong to something larger, and cannot be removed singly


class _Saved(msgspec.Struct):
    """The part of a draft's saved state that gc reads."""

    build_id: str = ""


def sweep_drafts(lake: Lake, repo: str, retention: Retention, sweep: Sweep, *, writing: bool) -> set[str]:
    """Remove abandoned drafts, and return the build ids of those still in progress.

    A draft without saved state is abandoned, unless the caller is `writing`, in which case it may be the caller's own.
    """
    builds = set()
    for folder in entries(lake.work / repo):
        saved = read_state(folder, _Saved)
        lifetime = max(retention.draft_hours, 1 if writing else 0) * HOUR
        if (saved is None and not writing) or sweep.is_older(_touched_at(folder), lifetime):
            sweep.remove(repo, "abandoned drafts", folder / STATE_FILE, folder)
        elif saved:
            builds.add(saved.build_id)
    return builds


def sweep_cache(lake: Lake, config: Config, sweep: Sweep) -> None:
    for folder in entries(lake.cache):
        if folder.name == "mirrors":
            _sweep_mirrors(lake, entries(folder), config, sweep)
            continue
        # Restored tables are large, and take only seconds to make again.
        days = min(config.retention.cache_days, 1) if folder.name == RESTORED else config.retention.cache_days
        for file in files_below(folder):
            if is_scratch(file.name) and sweep.is_older(changed_at([file]), SCRATCH_SECONDS):
                sweep.remove(None, TEMPORARY, file)
            elif _CACHE_KEY.fullmatch(file.name) and sweep.is_older(changed_at([file]), days * DAY):
                sweep.remove(None, "cache entries", file)


def _sweep_mirrors(lake: Lake, folders: list[Path], config: Config, sweep: Sweep) -> None:
    from extractors.credentials import without_credentials

    try:
        unreferenced = {folder.name for folder in folders if folder.suffix != ".part"}
        locations = _locations(lake, config)
        while unreferenced and (location := next(locations, None)) is not None:
            unreferenced.discard(key(without_credentials(location)))
    except InputError:  # a damaged ref may name any mirror; the gc of its repository reports it
        return
    lifetime = max(config.retention.cache_days, 1) * DAY  # a source's first build has no ref yet
    for folder in filter(sweep.may_change, folders):
        partial = folder.with_suffix(".part")
        with lake.local_lock(f"mirror-{folder.stem}", wait=False) as held:
            fetched_at = changed_at([folder, folder / "FETCH_HEAD"])
            if held and folder == partial:
                sweep.remove(None, TEMPORARY, folder)
            elif held and folder.name in unreferenced and sweep.is_older(fetched_at, lifetime):
                # Rename it first, so that a half-deleted mirror is never taken for a complete one.
                sweep.remove(None, "mirrors", folder if sweep.dry_run else folder.rename(partial))


def _locations(lake: Lake, config: Config) -> Iterator[str]:
    """Every source location that the lake knows. Old refs come last, so they are read only when they are needed."""
    yield from (source.location for source in config.sources.values())
    yield from (ref.location for ref in current_refs(lake))
    for repo in repositories(lake):
        yield from {ref.location for ref in all_refs(lake, repo).values()}


def _touched_at(folder: Path) -> float:
    return changed_at([folder, *files_below(folder)])
