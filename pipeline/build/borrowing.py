"""Lets a git worktree that has a lake of its own take cache entries from the lakes of the repository's other worktrees.

Facts are hard-linked, so they take no more room, and stay when the other worktree is removed. Nothing is written to
the other lakes.
"""

import os
from collections.abc import Callable, Set
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pipeline.errors import CodelakeError
from pipeline.lake.cache import Cache, ReadersCache
from pipeline.lake.lake import DEFAULT_FOLDER, Lake
from pipeline.lake.refs import repositories
from pipeline.sources.trust import is_own_lake
from pipeline.sources.worktrees import other_worktrees, worktree_top


class Lender:
    def __init__(self, lake: Lake) -> None:
        self.lake = lake

    @cached_property
    def is_trusted(self) -> bool:
        """A lake that came with a branch could hold made-up facts. Asking starts git, so it is asked last."""
        return is_own_lake(self.lake)


def lenders(lake: Lake) -> list[Lender]:
    """The default lakes that lie in the other worktrees where this lake lies in its own."""
    top = worktree_top(lake.root.parent)
    if top is None or lake.root.name != DEFAULT_FOLDER:
        return []
    found = []
    for other in other_worktrees(top):
        with suppress(CodelakeError, OSError):
            found.append(Lender(Lake.open(other / lake.root.relative_to(top))))
    return found


def borrow_entries(cache: Cache, keys: Set[str]) -> set[str]:
    """Put those of the entries into the cache that another worktree has, and return their keys."""
    missing = set(keys)
    for lender in lenders(cache.lake) if missing else ():
        theirs = ReadersCache(lender.lake, cache.kind)
        if (held := set(filter(theirs.has, missing))) and lender.is_trusted:
            cache.folder.mkdir(parents=True, exist_ok=True)
            missing -= {name for name in held if _link(theirs, cache, name)}
    return set(keys) - missing


def _link(theirs: Cache, ours: Cache, name: str) -> bool:
    try:
        os.link(Path(theirs.folder, name), Path(ours.folder, name))
    except OSError:  # another disk
        if encoded := theirs.get_encoded(name):
            ours.put_encoded(name, encoded)
    return ours.has(name)


def borrow_latest(cache: Cache, repo: str, key_for: Callable[[str], str]) -> None:
    """Start a repository's entry from another worktree's, where it has another name. Its reader must validate it."""
    if cache.has(key_for(repo)):
        return
    for lender in lenders(cache.lake):
        theirs, names = ReadersCache(lender.lake, cache.kind), repositories(lender.lake)
        name = repo if repo in names else names[0] if len(names) == 1 else None
        if name and theirs.has(key_for(name)) and lender.is_trusted and (encoded := theirs.get_encoded(key_for(name))):
            cache.put_encoded(key_for(repo), encoded)
            return
