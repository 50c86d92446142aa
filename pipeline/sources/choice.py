"""Finds the repository's name and settings for a location on the command line, using codelake.toml and the flags."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pipeline.credentials import without_credentials
from pipeline.errors import InputError
from pipeline.lake.config import Source, read_config
from pipeline.lake.store import Lake
from pipeline.sources.origin import default_name, is_remote, normal_subfolder


def absolute_location(location: str) -> str:
    folder = Path(location).expanduser()
    if is_remote(location) and ("://" in location or not folder.is_dir()):
        return without_credentials(location)
    if not folder.is_dir():
        problem = "is not a folder" if folder.exists() else "does not exist"
        raise InputError(f"{without_credentials(location)} {problem}: name a repository's folder or git URL")
    return str(folder.resolve())


def configured_source(lake: Lake, location: str, repo: str | None, given: dict[str, Any]) -> tuple[str, Source]:
    """The matching source in codelake.toml with the flags applied, or else a new one.

    Without `--branch`, a source that names no branch is preferred.
    """
    asked = Source(location, **given)
    sources = sorted(read_config(lake).sources.items(), key=lambda item: item[1].branch != asked.branch)
    for name, source in sources:
        same_place = source.location == location and normal_subfolder(asked) == normal_subfolder(source)
        if same_place and repo in (None, name) and asked.branch in (None, source.branch):
            return name, replace(source, **given)
    return repo or default_name(asked), asked
