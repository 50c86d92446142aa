"""Keeps a lake that arrived with a repository from choosing what runs.

The default lake, `.codelake`, lies in the working directory, so an archive or a clone can bring one along, with
settings that start programs. Such settings count only in a lake that has the file `trusted`. That file is a hash of
the inode and the change time of the lake's `format` file, which no archive can foresee and no copy keeps; and of the
lake's files that git tracks, which a pull can change. A bucket cannot come with a repository, and needs no such file.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.lake import layout
from pipeline.lake.config import read_config
from pipeline.lake.folder import replace_file
from pipeline.lake.history import claim_format
from pipeline.lake.lake import DEFAULT_FOLDER, Lake
from pipeline.sources.git import Git

_MARK = "trusted"
_DAGSTER_VARIABLES = "dagster/.env"  # Dagster loads it into the environment of every run


def program_settings(lake: Lake) -> list[str]:
    """Each setting of the lake that starts a program, or changes how one is started."""
    config = read_config(lake)
    servers = [
        f"language_servers.{name}" + (f" runs {' '.join(server.command)}" if server.command else "")
        for name, server in config.language_servers.items()
    ]
    sources = [
        f"sources.{name}.{flag}"
        for name, source in config.sources.items()
        for flag in ("enrich", "full")
        if getattr(source, flag)
    ]
    found = [f"{layout.CONFIG}: {setting}" for setting in servers + sources]
    return found + [_DAGSTER_VARIABLES] * (lake.root / _DAGSTER_VARIABLES).exists()


def trust(lake: Lake) -> None:
    claim_format(lake)  # first, since that replaces the file which the mark is tied to
    if lake.url is None:
        replace_file(lake.root / _MARK, _identity(lake, _tracked(lake)))


def trust_if_harmless(lake: Lake) -> None:
    """Trust a lake whose settings start no program. That covers later settings too, unless git tracks them."""
    claim_format(lake)
    if lake.url is None and not _has_mark(lake, "") and not program_settings(lake):
        replace_file(lake.root / _MARK, _identity(lake, ""))


def is_own_lake(lake: Lake) -> bool:
    """Whether the lake is trusted, and git tracks none of its files."""
    return _has_mark(lake, "") and not _tracked(lake)


def refuse_untrusted_settings(lake: Lake, indexed: Iterable[str | None] = ()) -> None:
    """Raise if the lake has settings that start programs and is not trusted. Call it before any is used."""
    if lake.url is None and (settings := program_settings(lake)) and _may_be_foreign(lake, indexed):
        raise InputError(
            f"the lake at {lake.root} may have come with the repository, and its settings start programs"
            f" ({settings[0]}): if they are yours, run `codelake trust`; else name another lake with --lake"
        )


def _may_be_foreign(lake: Lake, indexed: Iterable[str | None]) -> bool:
    """Whether the lake may have come with a repository.

    It cannot have if the user chose its folder, git does not track it, and it is outside everything that it indexes.
    """
    tracked = _tracked(lake)
    if _has_mark(lake, tracked):
        return False
    places = [*filter(None, indexed), *(source.location for source in read_config(lake).sources.values())]
    return (
        bool(tracked)
        or lake.root.name == DEFAULT_FOLDER
        or Path(DEFAULT_FOLDER).resolve() == lake.root
        or any(lake.root.is_relative_to(os.path.realpath(lake.root / os.path.expanduser(place))) for place in places)
    )


def _tracked(lake: Lake) -> str:
    """The paths and content ids of the lake's files in a repository around it."""
    return Git(lake.root).try_run("ls-files", "--stage") or ""


def _identity(lake: Lake, tracked: str) -> bytes:
    found = (lake.root / layout.FORMAT).lstat()
    return f"{key(_MARK, str(found.st_ino), str(found.st_ctime_ns), os.fsencode(tracked).hex())}\n".encode()


def _has_mark(lake: Lake, tracked: str) -> bool:
    with suppress(OSError):
        return (lake.root / _MARK).read_bytes() == _identity(lake, tracked)
    return False
