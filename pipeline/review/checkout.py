"""Finds out which repository of the lake a checkout is, so that a review needs no flags."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pipeline.lake.config import Source, read_config
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref
from pipeline.lake.refs import current_refs
from pipeline.sources.choice import configured_source
from pipeline.sources.origin import locate
from pipeline.sources.recorded import source_of, subfolder_of
from pipeline.sources.repository import find_repository


def source_to_review(lake: Lake, folder: Path, repo: str | None, given: dict[str, Any]) -> tuple[str, Source]:
    """The name and settings under which the lake knows the checkout around a folder, or else new ones.

    A CI job's clone has any folder name, so it is recognised by its remote.
    """
    git = find_repository(folder)
    top = git.folder if git else folder
    name, source = configured_source(lake, str(top), repo, given)
    remote = locate(lake, Source(str(top))).place.remote
    candidates = [
        ref
        for ref in current_refs(lake)
        if ref.repo == repo
        or (repo is None and _is_clone(ref, top, remote) and folder.is_relative_to(top / subfolder_of(ref)))
    ]
    if not candidates or "subfolder" in given:
        return name, source
    ref = max(
        candidates,
        key=lambda ref: (len(subfolder_of(ref)), not (ref.place and ref.place.side_branch), ref.repo == name),
    )
    known = read_config(lake).sources.get(ref.repo) or source_of(lake, ref, top)
    here = replace(known, location=str(top), subfolder=subfolder_of(ref) or None, branch=None, url=ref.url)
    return ref.repo, replace(here, **given)


def _is_clone(ref: Ref, top: Path, remote: str | None) -> bool:
    if remote and ref.place and remote in (ref.place.remote, ref.location.removesuffix(f"/{subfolder_of(ref)}")):
        return True
    return ref.location in (str(top), str(top / subfolder_of(ref)))
