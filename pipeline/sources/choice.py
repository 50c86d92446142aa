"""Finds the repository's name and settings for a location on the command line, using codelake.toml and the flags."""

import os
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from extractors.credentials import without_credentials
from pipeline.errors import InputError
from pipeline.lake.config import Source, read_config
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref
from pipeline.lake.refs import current_refs
from pipeline.sources.origin import default_name, is_remote, locate, normal_subfolder
from pipeline.sources.recorded import tree_of, twin_in
from pipeline.sources.worktrees import is_linked, other_worktrees, worktree_top


def absolute_location(location: str) -> str:
    folder = Path(os.path.expanduser(location))
    if is_remote(location) and ("://" in location or not folder.is_dir()):
        return without_credentials(location)
    if not folder.is_dir():
        problem = "is not a folder" if folder.exists() else "does not exist"
        raise InputError(f"{without_credentials(location)} {problem}: name a repository's folder or git URL")
    return str(folder.resolve())


def configured_source(
    lake: Lake, location: str, repo: str | None, given: dict[str, Any], *, joins_worktrees: bool = True
) -> tuple[str, Source]:
    """The matching source in codelake.toml with the flags applied, or else a new one.

    Without `--branch`, a source that names no branch is preferred. With `joins_worktrees`, a further worktree of a
    repository in the lake gets that repository's name and settings.
    """
    asked = Source(location, **given)
    sources = sorted(read_config(lake).sources.items(), key=lambda item: item[1].branch != asked.branch)
    for name, source in sources:
        same_place = source.location == location and normal_subfolder(asked) == normal_subfolder(source)
        if same_place and repo in (None, name) and asked.branch in (None, source.branch):
            return name, replace(source, **given)
    if repo is None and joins_worktrees and (ref := worktree_holder(lake, asked)):
        configured = read_config(lake).sources.get(ref.repo, asked)
        settings = replace(
            configured, location=location, subfolder=asked.subfolder, branch=None, url=ref.url, scip=None
        )
        return ref.repo, replace(settings, **given)
    return repo or default_name(asked), asked


def is_further_worktree(lake: Lake, name: str, source: Source) -> bool:
    """Whether a source, as `configured_source` gives it, must leave the `current` of this name to another worktree."""
    holder = worktree_holder(lake, source)
    if holder is None or holder.repo != name:
        return False
    configured = read_config(lake).sources.get(name)
    return configured is None or configured.location != source.location


def worktree_holder(lake: Lake, source: Source) -> Ref | None:
    """The current ref of the repository that a source is a further git worktree of, if the lake has one.

    The source then shares that name, URL and cache, and gets a ref of its own in the place of `current`.
    """
    if source.branch or is_remote(source.location):
        return None
    folder = Path(os.path.normpath(tree_of(source)))
    top, refs = worktree_top(folder), current_refs(lake)
    if top is None or not other_worktrees(top):
        return None
    if any(ref.location == str(folder) and not ref.branch for ref in refs):
        return None
    url = locate(lake, source).url
    if source.url:
        refs = [ref for ref in refs if ref.url == url]
    twins = (ref for ref in refs if twin_in(top, lake, ref) == folder or (is_linked(top) and ref.url == url))
    holder = next(twins, None)
    takes_name_back = holder and not is_linked(top) and holder.repo == default_name(source)
    return None if takes_name_back else holder
