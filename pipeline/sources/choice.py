"""A location and flags in; the repository's name and settings out, with what codelake.toml says of it."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pipeline.errors import InputError, UsageError
from pipeline.lake.config import Source, read_config
from pipeline.lake.refs import read_ref
from pipeline.lake.store import Lake
from pipeline.sources.origin import default_name, is_remote, locate, without_credentials


def absolute_location(location: str) -> str:
    if is_remote(location):
        return without_credentials(location)
    folder = Path(location).expanduser()
    if not folder.is_dir():
        problem = "is not a folder" if folder.exists() else "does not exist"
        raise InputError(f"{without_credentials(location)} {problem}: name a repository's folder or git URL")
    return str(folder.resolve())


def configured_source(lake: Lake, location: str, repo: str | None, given: dict[str, Any]) -> tuple[str, Source]:
    asked = Source(location, **given)
    for name, source in read_config(lake).sources.items():
        same_place = source.location == location and (asked.subfolder or None) == source.subfolder
        if same_place and repo in (None, name) and asked.branch in (None, source.branch):
            return name, replace(source, **given)
    if repo is None:
        repo = default_name(asked)
        taken = read_ref(lake, repo)
        if taken and taken.location != location and taken.url != locate(lake, asked, refresh=False).url:
            raise UsageError(f"the name {repo} is taken by {taken.url}: choose one with --repo")
    return repo, asked
