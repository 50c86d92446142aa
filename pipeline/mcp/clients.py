"""Adds the server to a client's project configuration: which file that is, and what its entry looks like."""

import json
import os
import shutil
import sys
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.errors import InputError, UsageError
from pipeline.lake.folder import replace_file
from pipeline.mcp.config_files import MAX_BYTES, ConfigFile, JsonFile, TomlFile

NAME = "codelake"
_TOKEN = "CODELAKE_TOKEN"


@dataclass(frozen=True)
class Client:
    file: str
    section: str
    next_step: str
    stdio: dict[str, Any] = field(default_factory=dict)  # the keys besides `command` and `args`
    http: dict[str, Any] = field(default_factory=dict)  # those besides `url`
    arguments: tuple[str, ...] = ()  # for a client that does not promise to start a server in the project


def _bearer(reference: str) -> dict[str, Any]:
    return {"headers": {"Authorization": f"Bearer {reference}"}}


_STDIO, _HTTP = {"type": "stdio"}, {"type": "http"}
CLIENTS = {
    "claude": Client(
        ".mcp.json",
        "mcpServers",
        "start Claude Code here, and approve the server",
        _STDIO,
        _HTTP | _bearer(f"${{{_TOKEN}:-}}"),
    ),
    "cursor": Client(
        ".cursor/mcp.json",
        "mcpServers",
        "switch the server on in Cursor's settings",
        _STDIO,
        _bearer(f"${{env:{_TOKEN}}}"),
        ("--folder", "${workspaceFolder}"),
    ),
    "vscode": Client(
        ".vscode/mcp.json",
        "servers",
        "start the server with `MCP: List Servers` in VS Code",
        _STDIO,
        _HTTP | _bearer(f"${{env:{_TOKEN}}}"),
    ),
    "codex": Client(
        ".codex/config.toml",
        "mcp_servers",
        "start Codex here; it reads this file only in a project that you trust",
        http={"bearer_token_env_var": _TOKEN},
    ),
}


class Wish(NamedTuple):
    """What the user asked for. Whatever is None stays as it is in an entry that works."""

    command: str | None = None
    lake: str | None = None
    url: str | None = None


class Installed(NamedTuple):
    file: Path
    before: str
    after: str


def install(client: Client, project: Path, wish: Wish) -> Installed:
    """The file is replaced whole or not at all, and only if the entry changes."""
    file = Path(os.path.realpath(project / client.file))
    if not file.is_relative_to(project):
        raise InputError(f"{project / client.file} is a link out of the project: add the server to {file} yourself")
    if file.exists() and not (file.is_file() and file.stat().st_size <= MAX_BYTES):
        raise InputError(f"{file} is not a file of up to {MAX_BYTES >> 20} MiB, so it was left as it is")
    try:
        kind = TomlFile if client.file.endswith(".toml") else JsonFile
        config: ConfigFile = kind(file.read_bytes() if file.exists() else b"")
        before = config.text
        changes = _changes(client, _entry(config.value(), client.section), wish)
        if changes:
            config.update([client.section, NAME], changes)
    except ValueError as error:
        raise InputError(f"{file} was left as it is: {error}; mend it, and run this again") from error
    if changes:
        if file.exists() and not os.access(file, os.W_OK):
            raise InputError(f"{file} is read-only, so it was left as it is")
        replace_file(file, config.encoded(), mode=file.stat().st_mode if file.exists() else None)
    return Installed(project / client.file, before, config.text)


def program_off_the_path() -> str | None:
    """This program's full path, if a client may well not find it: it is in a virtual environment, or not on PATH."""
    program, found = Path(sysconfig.get_path("scripts"), NAME), shutil.which(NAME)
    is_only_activated = found == str(program) and sys.prefix != sys.base_prefix
    return str(program) if program.exists() and (found is None or is_only_activated) else None


def _entry(document: Any, section: str) -> dict[str, Any]:
    for name, key in (("its top level", section), (f"`{section}`", NAME), (f"`{section}.{NAME}`", None)):
        if not isinstance(document, dict):
            raise ValueError(f"{name} must hold keys and values, and is {json.dumps(document, default=str)[:40]}")
        document = document if key is None else document.get(key, {})
    return dict(document)


def _changes(client: Client, entry: dict[str, Any], wish: Wish) -> dict[str, Any]:
    """The keys to add or replace."""
    if wish.url and (wish.command or wish.lake):
        raise UsageError("--url names a server that runs elsewhere, so it cannot go with --command or --lake")
    if ("command" in entry and wish.url) or ("url" in entry and (wish.command or wish.lake)):
        raise UsageError(f"{client.file} has `{NAME}` with another transport: remove that entry first")
    if wish.url:
        wanted = {key: value for key, value in client.http.items() if key not in entry} | {"url": wish.url}
    elif "url" in entry:
        wanted = {}
    else:
        wanted = client.stdio | _command_line(client, entry, wish)
    return {key: value for key, value in wanted.items() if entry.get(key) != value}


def _command_line(client: Client, entry: dict[str, Any], wish: Wish) -> dict[str, Any]:
    """A command that starts the server in the user's own way, as through `uv run`, is kept."""
    command, words = entry.get("command"), entry.get("args")
    if not (isinstance(words, list) and "mcp" in words):
        command, words = NAME, ["mcp", *client.arguments]
    is_gone = isinstance(command, str) and os.path.isabs(command) and not os.path.exists(command)
    if wish.command or is_gone or not isinstance(command, str):
        command, words = wish.command or NAME, words[words.index("mcp") :]
    if wish.lake:
        words = [word for word in words if not str(word).startswith("--lake=")]
        at = words.index("--lake") if "--lake" in words else len(words)
        words[at : at + 2] = ["--lake", wish.lake]
        words += ["--folder", "."] * ("--folder" not in words)  # or the server would only read that lake
    return {"command": command, "args": words}
