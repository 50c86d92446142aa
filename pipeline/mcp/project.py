"""Decides which lake an agent's server reads, and which working trees it may build into it.

A client starts the server unasked, and in any folder. So whatever is in doubt is only read: its answers then say when
they are stale.
"""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pipeline.errors import UsageError
from pipeline.lake.bucket.url import bucket_url
from pipeline.lake.config import Source, read_config
from pipeline.lake.lake import DEFAULT_FOLDER, Lake
from pipeline.lake.records import CURRENT, WORKTREES, Ref
from pipeline.lake.refs import current_refs
from pipeline.lake.schema.authorship import AUTHORSHIP
from pipeline.lake.schema.commit_log import COMMIT_LOG
from pipeline.query.freshness.notes import MAX_CHECKED
from pipeline.sources.choice import configured_source
from pipeline.sources.recorded import copy_in, local_folder, reads_commits, refs_seen_from, source_of, twin_in
from pipeline.sources.worktrees import is_linked, other_worktrees, worktree_top

_MAX_PLAIN_ENTRIES = 20_000  # in a folder without git that nobody named
_NOT_COUNTED = frozenset({"node_modules", "__pycache__"})


class Tree(NamedTuple):
    """A working tree to keep indexed."""

    repo: str
    source: Source
    head: str  # `CURRENT` or `WORKTREES`
    ref: Ref | None  # its latest build, if it has had one


@dataclass(frozen=True)
class Project:
    lake: Path
    folder: Path  # working trees in it are kept fresh
    is_named: bool = False  # by the user, so it is indexed even if the lake holds other repositories
    may_start_lake: bool = True

    @classmethod
    def of(cls, lake: Path | None, folder: Path | None, here: Path, *, is_lake_a_flag: bool) -> "Project":
        """`lake` and `folder` are what the user named, if anything. `here` is where the server was started."""
        root = folder or root_around(here)
        if lake is None:
            return cls(root / DEFAULT_FOLDER, root, folder is not None)
        if bucket_url(lake):
            return cls(lake, root)
        lake = Path(os.path.abspath(lake.expanduser()))
        around = lake.parent.resolve()
        if folder is None and lake.name == DEFAULT_FOLDER and not is_too_wide(around):
            is_checkout, is_inside = worktree_top(around) is not None, root.is_relative_to(around)
            if not _is_worktree_of(root, around) and (is_checkout or not is_inside or not worktree_top(root)):
                return cls(lake, around, may_start_lake=worktree_top(around) == around or around == root)
        return cls(lake, root, folder is not None, may_start_lake=not is_lake_a_flag)

    @property
    def is_in_a_bucket(self) -> bool:
        """Such a lake is a team's, so no working tree is built into it unasked."""
        return bucket_url(self.lake) is not None

    def trees(self) -> list[Tree]:
        """Creates the lake if the folder is to be indexed into a new one."""
        if is_too_wide(self.folder):
            return []
        lake = Lake.open(self.lake) if (self.lake / "format").exists() else None
        if lake and self._is_shared(lake):
            return []
        current = current_refs(lake) if lake else []
        if lake and (known := self._known_trees(lake, current)):
            return known
        if self.is_named or (self.may_start_lake and not current and _looks_like_a_project(self.folder)):
            name, source = configured_source(Lake.open(self.lake, create=True), str(self.folder), None, {})
            # Blame can take minutes, which the first answer would have to wait for.
            return [] if source.branch else [Tree(name, replace(source, blame=False, scip=None), CURRENT, None)]
        if lake and self.may_start_lake and self._is_left_out(lake, current):
            raise UsageError(f"{self.folder} is not in the lake at {lake.root}: run `codelake index` there once")
        return []

    def _is_left_out(self, lake: Lake, current: list[Ref]) -> bool:
        """Whether the agent works in a checkout that a lake of the user's other projects knows nothing of."""
        folders = filter(None, (local_folder(lake, ref) for ref in current))
        is_known = any(each.is_relative_to(self.folder) or self.folder.is_relative_to(each) for each in folders)
        return worktree_top(self.folder) == self.folder and not is_known

    def _is_shared(self, lake: Lake) -> bool:
        """Whether it may be a team's: it is another user's, or has nightly sources and lies outside the project."""
        if lake.root.stat().st_uid != os.geteuid():
            return True
        return lake.root != self.folder / DEFAULT_FOLDER and bool(read_config(lake).sources)

    def _known_trees(self, lake: Lake, current: list[Ref]) -> list[Tree]:
        top, trees = worktree_top(self.folder), []
        for ref in refs_seen_from(lake, self.folder) or current:
            folder = local_folder(lake, ref)
            if folder is None:
                continue
            is_on_disk, own = not reads_commits(ref, folder), None
            if top and (is_on_disk or is_linked(top)) and (twin := twin_in(top, lake, ref)):
                tree, head = twin, WORKTREES
            elif top and (copy := copy_in(top, lake, ref)):
                tree, head = copy, CURRENT
            elif is_on_disk:
                tree, head, own = folder, CURRENT if ref in current else WORKTREES, ref
            else:
                continue
            if tree.is_dir() and tree.resolve().is_relative_to(self.folder):
                trees.append(Tree(ref.repo, _settings(lake, ref, tree), head, own))
        return trees[:MAX_CHECKED]


def _settings(lake: Lake, ref: Ref, tree: Path) -> Source:
    """Those of the last build. Only codelake.toml can add enrichment, and discovery asks whether it is trusted."""
    blame = bool(ref.part(AUTHORSHIP) or ref.part(COMMIT_LOG))
    source = replace(source_of(lake, ref, tree), branch=None, url=ref.url, blame=blame)
    if configured := read_config(lake).sources.get(ref.repo):
        enrichment = {name: getattr(configured, name) for name in ("enrich", "enrich_concurrency", "full")}
        return replace(source, **enrichment)
    return source


def root_around(here: Path) -> Path:
    """The nearest folder with a lake on the way up to the working tree's top, else that top, else `here`."""
    top = worktree_top(here)
    if top is None or is_too_wide(top):  # many keep their home folder's settings in git
        return here
    way_up = (folder for folder in (here, *here.parents) if folder.is_relative_to(top))
    return next((folder for folder in way_up if (folder / DEFAULT_FOLDER).is_dir()), top)


def _is_worktree_of(folder: Path, other: Path) -> bool:
    ours, theirs = worktree_top(folder), worktree_top(other.resolve())
    return bool(ours and theirs in other_worktrees(ours))


def is_too_wide(folder: Path) -> bool:
    """A home folder, the folder for temporary files, and all above them."""
    wide = (Path(os.path.expanduser("~")), Path(tempfile.gettempdir()))
    return any(each.resolve().is_relative_to(folder) for each in wide)


def _looks_like_a_project(folder: Path) -> bool:
    """A git working tree, or else a folder of the user's that is not large and holds no repositories."""
    if (top := worktree_top(folder)) and not is_too_wide(top):
        return True
    if not folder.is_dir() or folder.stat().st_uid != os.geteuid():
        return False
    count = 0
    for _, folders, files in os.walk(folder):
        count += len(folders) + len(files)
        if count > _MAX_PLAIN_ENTRIES or ".git" in folders:
            return False
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _NOT_COUNTED]
    return count > 0
