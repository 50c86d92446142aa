"""Keeps a lake that arrived with a repository from choosing what runs.

The default lake, `.codelake`, lies in the working directory, so an archive or a clone can bring one along, with
settings that start programs. Such settings count only in a lake that has the file `trusted`. That file is a hash of
the inode and the change time of the lake's `format` file, which no archive can foresee and no copy keeps.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.lake.config import FILE_NAME, read_config
from pipeline.lake.store import DEFAULT_FOLDER, Lake, replace_file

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
    found = [f"{FILE_NAME}: {setting}" for setting in servers + sources]
    return found + [_DAGSTER_VARIABLES] * (lake.root / _DAGSTER_VARIABLES).exists()


def trust(lake: Lake) -> None:
    replace_file(lake.root / _MARK, _identity(lake))


def trust_if_harmless(lake: Lake) -> None:
    """A lake that would start no program is the user's from here on, with whatever they set in it later."""
    if not _is_trusted(lake) and not program_settings(lake):
        trust(lake)


def refuse_untrusted_settings(lake: Lake, indexed: Iterable[str | None] = ()) -> None:
    """Call before any setting starts a program. A lake that the user named, outside what is `indexed`, is theirs."""
    may_be_shipped = (
        lake.root.name == DEFAULT_FOLDER
        or Path(DEFAULT_FOLDER).resolve() == lake.root
        or any(folder and lake.root.is_relative_to(folder) for folder in indexed)
    )
    if may_be_shipped and not _is_trusted(lake) and (settings := program_settings(lake)):
        raise InputError(
            f"the lake at {lake.root} may have come with the repository, and its settings start programs"
            f" ({settings[0]}): if they are yours, run `codelake trust`; else name another lake with --lake"
        )


def _identity(lake: Lake) -> bytes:
    found = (lake.root / "format").lstat()
    return f"{key(_MARK, str(found.st_ino), str(found.st_ctime_ns))}\n".encode()


def _is_trusted(lake: Lake) -> bool:
    with suppress(OSError):
        return (lake.root / _MARK).read_bytes() == _identity(lake)
    return False
