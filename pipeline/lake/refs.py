"""Reads and writes the refs and the layer pointers, which make stored tables visible to readers."""

import logging
from bisect import bisect_left, bisect_right

from pipeline import identity
from pipeline.lake import layout
from pipeline.lake.history import read_history
from pipeline.lake.lake import Lake
from pipeline.lake.records import COMMITS, CURRENT, DAYS, WORKTREES, Layer, Ref

log = logging.getLogger(__name__)


def read_ref(lake: Lake, repo: str, name: str = CURRENT) -> Ref | None:
    """Read a ref, if it exists. `name` is `current`, `days/<day>`, `commits/<commit>` or `worktrees/<key>`."""
    if name.startswith((f"{DAYS}/", f"{COMMITS}/")):
        return read_history(lake, repo).refs.get(name)
    return lake.read_json(layout.ref_key(repo, name), Ref)


def write_tip(lake: Lake, name: str, ref: Ref) -> None:
    """Move `current` or a worktree's ref. Those of days and commits are in the repository's `History`."""
    lake.write_json(layout.ref_key(ref.repo, name), ref)
    log.info("pointed %s/%s at the build %s", ref.repo, name, ref.build)
    if name == CURRENT and not has_had_current(lake, ref.repo):
        lake.store.put(layout.had_current_key(ref.repo), b"", durable=False)


def has_had_current(lake: Lake, repo: str) -> bool:
    """Tells a lost `current` ref from one that never existed, as in a repository that was only backfilled."""
    return lake.store.has(layout.had_current_key(repo))


def tip_names(lake: Lake, repo: str) -> list[str]:
    """The names of the refs whose builds stay whole: `current`, and those of further worktrees."""
    files = lake.store.names(f"{layout.REFS}/{repo}/{WORKTREES}")
    return [CURRENT, *(f"{WORKTREES}/{file.removesuffix('.json')}" for file in files if file.endswith(".json"))]


def tips(lake: Lake, repo: str) -> dict[str, Ref]:
    return {name: ref for name in tip_names(lake, repo) if (ref := read_ref(lake, repo, name))}


def all_refs(lake: Lake, repo: str) -> dict[str, Ref]:
    """Every ref by name: `current`, then the days from the latest, the commits and the worktrees."""
    own = tips(lake, repo)
    current = {CURRENT: own[CURRENT]} if CURRENT in own else {}
    return current | dict(reversed(read_history(lake, repo).refs.items())) | own


def latest_ref(lake: Lake, repo: str) -> Ref | None:
    """`current`, or else the latest day, or else a commit."""
    return read_ref(lake, repo) or next(iter(all_refs(lake, repo).values()), None)


def worktree_key(folder: str) -> str:
    """Names the ref that stands in for `current` inside a further worktree of a repository."""
    return identity.key(folder)


def days_around(lake: Lake, repo: str, day: str) -> tuple[Ref | None, Ref | None, Ref | None]:
    """The refs of the nearest earlier day, of the day itself, and of the nearest later one."""
    refs = read_history(lake, repo).days
    days = list(refs)
    start, end = bisect_left(days, day), bisect_right(days, day)
    before, same, after = (refs[near[0]] if near else None for near in (days[:start][-1:], days[start:end], days[end:]))
    return before, same, after


def repositories(lake: Lake) -> list[str]:
    return lake.store.names(layout.REFS)


def current_refs(lake: Lake) -> list[Ref]:
    return sorted(lake.read_matching(layout.ref_key("*", CURRENT), Ref).values(), key=lambda ref: ref.repo)


def worktree_refs(lake: Lake) -> list[Ref]:
    return list(lake.read_matching(layout.ref_key("*", f"{WORKTREES}/*"), Ref).values())


def layer_keys(lake: Lake) -> list[str]:
    return list(lake.store.get_matching(layout.layer_key("*", "*")))


def read_layers(lake: Lake, scope: str | None = None) -> list[Layer]:
    return list(lake.read_matching(layout.layer_key(scope or "*", "*"), Layer).values())
