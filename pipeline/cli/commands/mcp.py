"""`codelake mcp` and `codelake mcp install`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from pipeline import logs
from pipeline.cli.options import DEFAULT_LAKE, LakeOption, path
from pipeline.cli.output import note
from pipeline.display import printable
from pipeline.errors import InputError, UsageError


class ClientName(StrEnum):
    CLAUDE = "claude"
    CURSOR = "cursor"
    VSCODE = "vscode"
    CODEX = "codex"


FolderOption = Annotated[
    Path | None,
    Option("--folder", help="The project; by default the git working tree that the command runs in, or its folder."),
]


def mcp(
    context: Context,
    folder: FolderOption = None,
    read_only: Annotated[
        bool, Option("--read-only", help="Build nothing, and only say when a build is stale.")
    ] = False,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Serve a coding agent, and keep its project indexed. It speaks the Model Context Protocol on stdin and stdout."""
    is_lake_a_flag = (source := context.get_parameter_source("lake")) is not None and source.name == "COMMANDLINE"
    if context.invoked_subcommand:
        if folder or read_only or is_lake_a_flag:
            raise UsageError(f"write the options after `{context.invoked_subcommand}`")
        return
    from contextlib import nullcontext

    from pipeline.mcp.project import Project
    from pipeline.mcp.refreshing import Refresher

    logs.keep_from_root()
    named = None if lake == DEFAULT_LAKE else lake
    project = Project.of(named, folder and _existing(folder), Path.cwd(), is_lake_a_flag=is_lake_a_flag)
    refresher = None if read_only or project.is_in_a_bucket else Refresher(project)
    with refresher.running() if refresher else nullcontext():
        from pipeline.mcp.server import build_server  # the first build starts while the SDK loads

        build_server(project.lake, project.folder, refresher).run("stdio")


def install(
    client: Annotated[ClientName, Argument(case_sensitive=False, help="The client to configure.")],
    folder: FolderOption = None,
    command: Annotated[
        str | None, Option(help="The program that the client starts; by default `codelake` from its PATH.")
    ] = None,
    url: Annotated[
        str | None, Option(help="Connect to a shared `codelake serve`, such as http://HOST:8765/mcp.")
    ] = None,
    lake: Annotated[
        Path | None,
        Option(parser=path, help="The lake for the server; by default the project's own."),
    ] = None,
) -> None:
    """Add the server to a client's project configuration. All else in the file is kept, and the change is shown."""
    import difflib

    from pipeline.lake.bucket.url import bucket_url
    from pipeline.mcp import clients
    from pipeline.mcp.project import is_too_wide, root_around

    project = _existing(folder) if folder else root_around(Path.cwd())
    if is_too_wide(project):
        raise UsageError(f"{project} is not a project: run this in one, or name it with --folder")
    location = (bucket_url(lake) or os.path.abspath(lake.expanduser())) if lake else None
    wish = clients.Wish(command, location, url and _checked_url(url))
    file, before, after = clients.install(clients.CLIENTS[client], project, wish)
    if before == after:
        print(printable(f"{file} already has the server {clients.NAME}; nothing was changed"))
        return
    print(printable(f"Wrote the server {clients.NAME} to {file}:"))
    # No lines of context: those of other servers may hold their tokens.
    for line in list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))[2:]:
        if not line.startswith("@@"):
            print(printable(_masked(line.expandtabs(4))))
    note(f"Next, {clients.CLIENTS[client].next_step}.")
    if not url and not command and (program := clients.program_off_the_path()):
        note(f"note: if the client does not find `codelake` on its PATH, run this again with --command {program}")


def _masked(line: str) -> str:
    return line if "CODELAKE_TOKEN" in line and len(line) < 100 else logs.masked(line)


def _existing(folder: Path) -> Path:
    if not folder.expanduser().is_dir():
        raise InputError(f"{folder} is not a folder: name the project's with --folder")
    return folder.expanduser().resolve()


def _checked_url(url: str) -> str:
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or parts.query:
        raise UsageError(
            "--url takes an address like http://HOST:8765/mcp; the client reads the token from CODELAKE_TOKEN"
        )
    return url.rstrip("/") + "/mcp" * (parts.path in ("", "/"))
