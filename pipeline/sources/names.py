"""Keeps one repository, branch or subfolder from taking over the name that another has in the lake.

A name defaults to the last part of a path, which is often the same: `api`, `src`, `backend`. It belongs to the source
that codelake.toml gives it to, or else to whatever was last published under it. A run keeps the name if it reads the
same folder of the same repository (`_is_same_repository`), on the same branch (`_is_same_branch`).
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from extractors.credentials import without_credentials
from pipeline.errors import CodelakeError
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.config import Source, read_config
from pipeline.lake.lake import Lake
from pipeline.lake.records import Place, Ref
from pipeline.lake.refs import latest_ref
from pipeline.sources import branches
from pipeline.sources.git import Git
from pipeline.sources.origin import Origin, is_remote, locate, normal_subfolder, plain_url
from pipeline.sources.repository import find_repository

_CHECKOUTS = "checkouts"  # the cache of the working trees that have had a name


@dataclass(frozen=True)
class _Holder:
    """The code that currently has a name in the lake."""

    location: str
    url: str
    place: Place | None  # unknown for a ref of 0.1.0, and for an unreachable source
    asked_branch: str | None  # as it was spelled; None for a working tree
    commits: tuple[str, ...] = ()  # newest first

    @classmethod
    def of(cls, ref: Ref) -> "_Holder":
        commits = (ref.place and ref.place.commits) or ((ref.commit,) if ref.commit else ())
        return cls(without_credentials(ref.location), ref.url, ref.place, ref.branch, commits)

    @property
    def is_gone(self) -> bool:
        return not is_remote(self.location) and not os.path.exists(self.location)

    @cached_property
    def git(self) -> Git | None:
        """The repository that is at its path now."""
        if not is_remote(self.location) and not self.is_gone:
            with suppress(CodelakeError):
                return find_repository(Path(self.location))
        return None

    def describe(self, origin: Origin) -> str:
        if _is_same_location(self, origin) and not _is_same_history(self, origin):
            return f"another repository that was at {self.location}"
        shows_subfolder = self.place and self.place.subfolder and (is_remote(self.location) or self.asked_branch)
        branch = (self.place and self.place.branch) or self.asked_branch
        details = [f"subfolder {self.place.subfolder}"] if self.place and shows_subfolder else []
        details += [f"branch {branch}"] if branch else []
        return self.location + (f" ({', '.join(details)})" if details else "")


def other_holder(lake: Lake, name: str, origin: Origin, *, moves_current: bool = True) -> str | None:
    """Describe the code that has this name now. None if the name is free, or belongs to the same code as `origin`."""
    holder = _holder(lake, name, origin)
    if holder is None:
        return None
    if _is_same_repository(holder, origin):
        if origin.folder and Cache(lake, _CHECKOUTS).get(key(name, str(origin.folder)), bool):
            return None  # a working tree that has had the name may switch branches, whoever published since
        if _is_same_branch(holder, origin, moves_current):
            return None
    return holder.describe(origin)


def remember_checkout(lake: Lake, name: str, origin: Origin) -> None:
    cache, cache_key = Cache(lake, _CHECKOUTS), key(name, str(origin.folder))
    if origin.folder and origin.git and not cache.get(cache_key, bool):
        cache.put(cache_key, True)


def _holder(lake: Lake, name: str, origin: Origin) -> _Holder | None:
    configured = read_config(lake).sources.get(name)
    if configured is None or _spelling(configured) == _spelling(origin.asked):
        ref = latest_ref(lake, name)
        holder = _Holder.of(ref) if ref else None
        if configured and holder:  # the name is this location's, but another repository may have been put there
            is_replaced = origin.folder and _is_same_location(holder, origin) and not _is_same_history(holder, origin)
            return holder if is_replaced else None
        return holder
    location = without_credentials(configured.location)
    try:
        theirs = locate(lake, configured, refresh=False, scheduled=True)
    except CodelakeError:
        return _Holder(location, plain_url(configured.url or location), None, configured.branch)
    location = location if is_remote(location) else str(theirs.folder or theirs.root)
    return _Holder(location, theirs.url, theirs.place, theirs.source.branch, theirs.place.commits)


def _spelling(source: Source) -> tuple[str, str, str | None]:
    return without_credentials(source.location), normal_subfolder(source), source.branch


def _is_same_repository(holder: _Holder, origin: Origin) -> bool:
    theirs, ours = holder.place, origin.place
    if origin.source.url and origin.url == holder.url:  # the user says that it is the same
        return True
    if theirs is None and origin.url in (holder.url, f"{holder.url}@{holder.asked_branch}"):
        return True
    if _is_same_location(holder, origin):
        return _is_same_history(holder, origin)
    if theirs is None:  # 0.1.0 recorded no remote, but a URL that is a path shows that there was none
        return holder.is_gone and holder.url == holder.location and _has_commit_of(holder, origin)
    if theirs.subfolder != ours.subfolder:
        return False
    if ours.remote and ours.remote == theirs.remote:
        return True
    if holder.is_gone:  # it was moved; without commits, only a Go module's URL shows that
        is_same_code = _has_commit_of(holder, origin) if holder.commits else origin.url == holder.url
        return is_same_code and not (ours.remote and theirs.remote)
    return _is_local_copy(holder, origin)


def _is_same_location(holder: _Holder, origin: Origin) -> bool:
    """Whether both read the same folder or URL.

    A build of a working tree records the folder that was read, but a build of a commit records the location as given.
    """
    subfolder = holder.place.subfolder if holder.place else None
    if is_remote(holder.location):
        return subfolder == origin.subfolder and holder.location == origin.source.location
    folder, theirs = origin.top / origin.subfolder, Path(holder.location)
    if theirs == folder and (not subfolder or holder.location.endswith(f"/{subfolder}")):
        return True
    return subfolder == origin.subfolder and folder.is_relative_to(theirs) and theirs.is_relative_to(origin.top)


def _is_same_history(holder: _Holder, origin: Origin) -> bool:
    """Whether a location still holds the repository that it did. A remote may be added, renamed or removed."""
    theirs, ours = holder.place and holder.place.remote, origin.place.remote
    if (theirs and theirs == ours) or (origin.source.url and origin.url == holder.url):
        return True
    return _has_commit_of(holder, origin) if holder.commits else not theirs


def _has_commit_of(holder: _Holder, origin: Origin) -> bool:
    if set(holder.commits) & set(origin.place.commits):
        return True
    return origin.git is not None and any(map(origin.git.commit, holder.commits))


def _is_local_copy(holder: _Holder, origin: Origin) -> bool:
    """Whether one is a worktree, local clone or unchanged copy of the other. A fork, with shared history, is not."""
    if holder.place is None or holder.git is None or origin.git is None:
        return False
    theirs, ours = holder.place.remote, origin.place.remote
    if not (theirs and ours) and holder.commits and holder.commits[:1] == origin.place.commits[:1]:
        return True
    if _is_path_of(ours, holder.git) or _is_path_of(theirs, origin.git):
        return True
    return holder.git.path("objects").resolve() == origin.git.path("objects").resolve()


def _is_path_of(remote: str | None, git: Git) -> bool:
    folder = str(git.folder).removesuffix(".git")
    return remote is not None and os.path.normpath(remote.removesuffix(".git")) == folder


def _is_same_branch(holder: _Holder, origin: Origin, moves_current: bool) -> bool:
    git, ours = origin.git, origin.place.branch
    if git is None:
        return True
    theirs = holder.place.branch if holder.place else None
    theirs = theirs or (holder.asked_branch and branches.branch_name(git, holder.asked_branch))
    if ours and ours == theirs:
        return True
    is_here = _is_same_location(holder, origin)
    if is_here and origin.folder and not holder.asked_branch:
        return True
    if is_here and ours and theirs and branches.was_renamed(git, theirs, ours):
        return True
    default = branches.default_branch(git)
    was_side = holder.place.side_branch if holder.place else theirs
    if holder.asked_branch and was_side and theirs != default:
        return False
    if origin.folder is None and origin.place.side_branch:
        return False
    if is_here or holder.is_gone or (origin.folder and not moves_current):
        return True
    return _is_copy_on_same_branch(holder, git, origin.place, theirs)


def _is_copy_on_same_branch(holder: _Holder, git: Git, ours: Place, indexed_on: str | None) -> bool:
    """Compare branches with a clone or worktree that still exists. The default branch can take the name back."""
    is_on = branches.checked_out(holder.git) if holder.git and not holder.asked_branch else None
    theirs = indexed_on or is_on
    if ours.branch and ours.branch in (is_on, branches.declared_default(git)):
        return True
    if ours.branch and theirs:  # a clone of one branch takes that for its default, so a guess is not enough
        return False
    if not ours.commits or ours.commits[:1] == holder.commits[:1]:
        return True
    if ours.branch:
        return ours.branch == branches.default_branch(git)
    return theirs is None or branches.holds_commit(git, theirs, ours.commits[0])  # our HEAD is detached
