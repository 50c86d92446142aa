"""Chooses the repositories that an answer depends on, and says in one line which of their builds are stale."""

import logging
import os
import shlex
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pipeline.errors import CodelakeError
from pipeline.lake.cache import Caches
from pipeline.lake.config import Source, read_config
from pipeline.lake.connection import Connection, Result
from pipeline.lake.lake import DEFAULT_FOLDER, Lake
from pipeline.lake.records import Ref
from pipeline.lake.refs import read_ref
from pipeline.logs import describe_failure
from pipeline.query.freshness.changes import Changes, Comparison
from pipeline.query.symbols import abridged
from pipeline.sources.recorded import copy_in, local_folder, reads_commits, source_of, subfolder_of, tree_of, twin_in
from pipeline.sources.worktrees import other_worktrees, worktree_top

log = logging.getLogger(__name__)

MAX_CHECKED = 8  # repositories for each answer
_NAMED_FILES = 2


class TrackingConnection(Connection):
    """Remembers which repositories its results have named."""

    def __init__(self, lake: Lake, refs: list[Ref] | None = None) -> None:
        super().__init__(lake, refs)
        self._named = threading.local()  # a server's requests take turns on one connection

    def query(self, sql: str, parameters: Mapping[str, Any] | None = None, *, is_typed: bool = False) -> Result:
        result = super().query(sql, parameters, is_typed=is_typed)
        self.track(result)
        return result

    def track(self, result: Result) -> None:
        if "repo" in result.columns and len(self.catalog.refs) > MAX_CHECKED:
            at = result.columns.index("repo")
            names = (row[at] for row in result.rows if isinstance(row[at], str))
            self._named.repos = list(dict.fromkeys([*self.take_named(), *names]))

    def take_named(self) -> list[str]:
        """Those that this thread's results have named since the last call, in order of appearance."""
        named: list[str] = vars(self._named).pop("repos", [])
        return named


@dataclass(frozen=True)
class Staleness:
    """Why a build cannot be taken for its source as it is now."""

    repo: str
    summary: str  # names no file or folder, so that it can be shown to a visitor
    detail: str
    remedy: str


def stale_builds(connection: Connection, refs: Iterable[Ref], caches: Caches, here: Path | None) -> list[Staleness]:
    """`here` is the asker's folder. Each `MAX_CHECKED` repositories share one time limit."""
    stale = []
    for number, ref in enumerate(refs):
        if number % MAX_CHECKED == 0:
            comparison = Comparison(connection, caches)
        stale.append(_staleness(comparison, ref, here))
    return list(filter(None, stale))


def stale_note(stale: list[Staleness], *, is_for_visitor: bool = False) -> str | None:
    if not stale:
        return None
    first, *others = stale
    more = f"; also stale: {abridged([other.repo for other in others], 3)}" if others else ""
    if is_for_visitor:
        return f"the index of {first.repo} is stale ({first.summary}){more}"
    return f"the index of {first.repo} {first.detail}: {first.remedy}{more}"


def concerned(connection: TrackingConnection, here: Path | None) -> list[Ref]:
    """The repository that the asker stands in, those that the answer names, and all others if there are few."""
    lake, refs = connection.lake, {ref.repo: ref for ref in connection.catalog.refs}
    if len(refs) == 1:
        return list(refs.values())
    top = here and worktree_top(here)
    tops = [top, *other_worktrees(top)] if top else []

    def is_around(ref: Ref) -> bool:
        folder = local_folder(lake, ref)
        return bool(here and folder and (here.is_relative_to(folder) or any(map(folder.is_relative_to, tops))))

    names = [
        *(name for name, ref in refs.items() if is_around(ref)),
        *connection.take_named(),
        *(refs if len(refs) <= MAX_CHECKED else ()),
    ]
    return [refs[name] for name in dict.fromkeys(names) if name in refs][:MAX_CHECKED]


def _staleness(comparison: Comparison, ref: Ref, here: Path | None) -> Staleness | None:
    """None if the build is fresh, or if its source is on another machine: a query never fetches."""
    lake = comparison.connection.lake
    folder = local_folder(lake, ref)
    if folder is None or (lake.url and not os.path.isdir(folder)):
        return None
    source = Source(str(folder))
    try:
        source, own_tree = source_of(lake, ref, folder), _askers_tree(lake, ref, folder, here)
        if not own_tree and not os.path.isdir(folder):
            remedy = f"if it was moved, run `codelake index PATH --repo {ref.repo}`"
            return Staleness(ref.repo, "its folder is gone", f"may be stale, since {folder} is gone", remedy)
        if own_tree:
            source = replace(source, location=str(own_tree), branch=None, subfolder=None)
        if own_tree or not reads_commits(ref, folder):
            changes = comparison.with_files(ref, source)
        else:
            changes = comparison.with_branch(ref, source)
    except (CodelakeError, OSError) as error:
        log.info("cannot compare %s with its source", ref.repo, exc_info=True)
        detail = f"may be stale, since {folder} cannot be compared with it ({describe_failure(error)})"
        return Staleness(ref.repo, "its source cannot be read", detail, _remedy(lake, ref, source, None))
    if not changes:
        return None
    where = " in this working tree" if own_tree else f" on {source.branch}" if source.branch else ""
    detail = f"is stale ({_listed(changes)}{where})"
    return Staleness(ref.repo, _counted(changes), detail, _remedy(lake, ref, source, own_tree))


def _askers_tree(lake: Lake, ref: Ref, folder: Path, here: Path | None) -> Path | None:
    """The working tree that the asker stands in, if the build is taken for it but was not read from it.

    That is so in another worktree, in a copy, and in a source's checkout after a nightly build of its default branch.
    """
    top = here and worktree_top(here)
    if not top:
        return None
    is_nightly = ref.branch and (source := read_config(lake).sources.get(ref.repo)) and not source.branch
    if ref.branch and not is_nightly:
        return None
    tree = (
        top / subfolder_of(ref)
        if is_nightly and worktree_top(folder) == top
        else twin_in(top, lake, ref) or copy_in(top, lake, ref)
    )
    return tree if tree and tree.is_dir() else None


def _counted(changes: Changes) -> str:
    return ", ".join(f"{len(paths):,} {kind}" for kind, paths in changes._asdict().items() if paths)


def _listed(changes: Changes) -> str:
    return "; ".join(f"{kind}: {abridged(paths, _NAMED_FILES)}" for kind, paths in changes._asdict().items() if paths)


def _remedy(lake: Lake, ref: Ref, source: Source, own_tree: Path | None) -> str:
    """The command that builds the same source with the same choice of files."""
    from pipeline.sources.origin import default_name

    is_url = "://" in ref.location and not own_tree
    words = ["codelake", "index", ref.location if is_url else source.location]
    words += ["--subfolder", source.subfolder] if source.subfolder else []
    words += ["--branch", source.branch] if source.branch else []
    words += [word for pattern in source.exclude for word in ("--exclude", pattern)]
    words += ["--edge-types", ",".join(source.edge_types)] if source.edge_types else []
    words += [] if source.gitignore else ["--no-gitignore"]
    is_twin = own_tree and (top := worktree_top(own_tree)) and twin_in(top, lake, ref)
    is_current = not is_twin and (current := read_ref(lake, ref.repo)) and current.location == ref.location
    words += ["--repo", ref.repo] if is_current and ref.repo != default_name(source) else []
    usual_url = (ref.place and ref.place.remote) or source.location
    has_usual_url = ref.url.startswith(usual_url) or os.path.isfile(tree_of(source) / "go.mod")
    words += ["--url", ref.url] if is_current and not own_tree and not has_usual_url else []
    usual = os.environ.get("CODELAKE_LAKE") or DEFAULT_FOLDER
    is_usual = lake.location in (usual.rstrip("/"), os.path.realpath(os.path.expanduser(usual)))
    words += [] if is_usual else ["--lake", lake.location]
    return f"run `{shlex.join(words)}`"
