"""Keeps one repository, branch or subfolder from taking over the name that another has in the lake.

A name defaults to the last part of a path, which is often the same: `api`, `src`, `backend`. It belongs to the source
that codelake.toml gives it to, or else to whatever was last published under it.
"""

import os
from typing import NamedTuple

from pipeline.errors import CodelakeError
from pipeline.lake.config import Source, read_config
from pipeline.lake.refs import Place, latest_ref
from pipeline.lake.store import Lake
from pipeline.sources.origin import Origin, is_remote, locate, normal_subfolder, plain_url, without_credentials


class _Holder(NamedTuple):
    location: str
    url: str
    place: Place | None  # unknown for a ref of 0.1.0, and for a source that is out of reach
    branch: str | None
    commit: str | None = None


def other_holder(lake: Lake, name: str, source: Source) -> str | None:
    """What has this name now, unless that is the same code as `source`."""
    holder = _holder(lake, name, source)
    if holder is None or _is_same(holder, source, locate(lake, source, refresh=False)):
        return None
    subfolder = holder.place.subfolder if holder.place and is_remote(holder.location) else ""
    details = [f"subfolder {subfolder}"] * bool(subfolder) + [f"branch {holder.branch}"] * bool(holder.branch)
    return holder.location + (f" ({', '.join(details)})" if details else "")


def _holder(lake: Lake, name: str, source: Source) -> _Holder | None:
    configured = read_config(lake).sources.get(name)
    if configured is None:
        ref = latest_ref(lake, name)
        return _Holder(ref.location, ref.url, ref.place, ref.branch, ref.commit) if ref else None
    if _spelling(configured) == _spelling(source):
        return None
    location = without_credentials(configured.location)
    try:
        origin = locate(lake, configured, refresh=False)
    except CodelakeError:
        return _Holder(location, plain_url(configured.url or location), None, configured.branch)
    return _Holder(str(origin.folder or location), origin.url, origin.place, configured.branch)


def _spelling(source: Source) -> tuple[str, str, str | None]:
    return without_credentials(source.location), normal_subfolder(source), source.branch


def _is_same(holder: _Holder, source: Source, origin: Origin) -> bool:
    theirs, ours = holder.place, origin.place
    subfolder = theirs.subfolder if theirs else ours.subfolder
    folder = str(origin.git.folder / ours.subfolder if origin.git else origin.folder)
    same_location = holder.location in (folder, source.location)
    if holder.branch != source.branch and (
        (holder.branch and source.branch) or ours.side_branch or (theirs and theirs.side_branch)
    ):
        return False
    if source.url and origin.url == holder.url:  # the user says that it is the same
        return True
    if theirs is None:
        return origin.url == holder.url or (holder.location == folder and ours.subfolder == subfolder)
    if theirs.remote and ours.remote and theirs.remote != ours.remote:
        # A remote that was renamed, and not another repository that was cloned to the same folder.
        has_its_commit = bool(holder.commit and origin.git and origin.git.commit(holder.commit))
        return same_location and theirs.subfolder == ours.subfolder and has_its_commit
    if holder.location == folder and ours.subfolder == subfolder:
        return True
    if theirs.subfolder != ours.subfolder:
        return False
    if same_location or (ours.remote and ours.remote == theirs.remote):
        return True
    # Only a Go module's URL outlasts a move without a remote.
    return origin.url == holder.url and not is_remote(holder.location) and not os.path.exists(holder.location)
