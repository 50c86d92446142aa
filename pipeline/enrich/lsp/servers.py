"""Chooses the language server for each source file, from the built-in ones and those in codelake.toml."""

import hashlib
import json
import os
import posixpath
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from extractors import registry
from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.lake.config import LanguageServer
from pipeline.lake.layout import CONFIG


class Server(Struct, frozen=True):
    command: tuple[str, ...] = ()  # `{scratch}` stands for a folder that lasts as long as the server
    extensions: dict[str, str] = {}
    initialization_options: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    startup_seconds: float = 600  # the longest that it may report that it is loading
    request_seconds: float = 60  # the longest wait for an answer while it is not loading
    status: str | None = None  # the notification by which it says that it is ready
    also_in: tuple[str, ...] = ()  # npm packages beside its own whose versions change its answers


BUILT_IN = {
    "pyright": Server(
        ("pyright-langserver", "--stdio"),
        dict.fromkeys((".py", ".pyi", ".pyw"), "python"),
        settings={"python": {"analysis": {"autoSearchPaths": True, "diagnosticMode": "openFilesOnly"}}},
    ),
    "typescript-language-server": Server(
        ("typescript-language-server", "--stdio"),
        dict.fromkeys((".ts", ".mts", ".cts"), "typescript")
        | dict.fromkeys((".js", ".mjs", ".cjs"), "javascript")
        | {".tsx": "typescriptreact", ".jsx": "javascriptreact"},
        # While a project loads, the syntax server would answer from the one file alone.
        {"disableAutomaticTypingAcquisition": True, "tsserver": {"useSyntaxServer": "never"}},
        also_in=("typescript",),
    ),
    "gopls": Server(("gopls",), {".go": "go"}),
    "rust-analyzer": Server(
        ("rust-analyzer",),
        {".rs": "rust"},
        {"checkOnSave": False},
        {"rust-analyzer": {"checkOnSave": False}},
        status="experimental/serverStatus",
    ),
    "jdtls": Server(
        (
            "jdtls",
            *("-data", "{scratch}/data", "-configuration", "{scratch}/configuration"),
            "--jvm-arg=-Djava.import.generatesMetadataFilesAtProjectRoot=false",
        ),
        {".java": "java"},
        {"settings": {"java": {"autobuild": {"enabled": False}}}},
        status="language/status",
    ),
    "csharp-ls": Server(("csharp-ls",), {".cs": "csharp"}),
}


class Assignment(NamedTuple):
    name: str
    server: Server  # its command starts with an absolute path
    files: dict[str, str]  # the language id by path


def assign(
    configured: Mapping[str, LanguageServer], paths: Iterable[str], home: Path
) -> tuple[list[Assignment], list[str]]:
    """The servers that are installed, and a sentence for each set of source files that none of them reads."""
    servers = {name: _merged(name, given) for name, given in configured.items()}
    servers |= {name: server for name, server in BUILT_IN.items() if name not in servers}
    files: dict[str | None, dict[str, str]] = defaultdict(dict)
    for path in paths:
        if any(found.grammar and found.module == "extractors.code" for found in registry.matching(path)):
            suffix = posixpath.splitext(path)[1].lower()
            owner = next((name for name, server in servers.items() if suffix in server.extensions), None)
            files[owner][path] = servers[owner].extensions[suffix] if owner else ""
    assignments, gaps = [], []
    for name, server in sorted(servers.items()):
        if name not in files:
            continue
        if not server.command:
            gaps.append(f"{name} is turned off for {_counted(files[name])}")
        elif program := _program(server.command[0], home):
            found = msgspec.structs.replace(server, command=(program, *server.command[1:]))
            assignments.append(Assignment(name, found, files[name]))
        elif name in configured and configured[name].command:
            raise InputError(
                f"the language server {name} is missing: install {server.command[0]}, or mend its command in"
                f" {home / CONFIG}"
            )
        else:
            gaps.append(f"{server.command[0]} is not on PATH for {_counted(files[name])}")
    if None in files:
        gaps.append(f"no language server is configured for {_counted(files[None])}")
    return assignments, gaps


def version(server: Server) -> str:
    """A hash of the server's program and settings. It is read from files, so an unchanged run starts no server."""
    program = Path(server.command[0]).resolve()
    parts = [msgspec.json.encode([server.extensions, server.initialization_options, server.settings], order="sorted")]
    parts += [word.encode() for word in server.command[1:]]
    scripts = [Path(word) for word in server.command[1:] if os.path.isabs(word) and os.path.isfile(word)]
    for file in (program, *scripts):
        with suppress(OSError), file.open("rb") as content:
            parts.append(hashlib.file_digest(content, "sha256").digest())
    package = next((folder for folder in program.parents if folder.parent.name == "node_modules"), None)
    releases = []
    for name in (package.name, *server.also_in) if package else ():
        with suppress(OSError, ValueError, KeyError):
            assert package
            releases.append(f"{name} {json.loads((package.parent / name / 'package.json').read_bytes())['version']}")
    return ", ".join([*releases, key(*(part.hex() for part in parts))[:12]])


def _merged(name: str, given: LanguageServer) -> Server:
    fields = {field: value for field, value in msgspec.structs.asdict(given).items() if value is not None}
    if given.extensions:
        fields["extensions"] = {f".{suffix.lstrip('.').lower()}": id_ for suffix, id_ in given.extensions.items()}
    if name not in BUILT_IN and not {"command", "extensions"} <= fields.keys():
        raise InputError(
            f"the language server {name} in {CONFIG} needs `command` and `extensions`, unless it is one of"
            f" {', '.join(BUILT_IN)}"
        )
    return msgspec.structs.replace(BUILT_IN.get(name, Server()), **fields)


def _program(word: str, home: Path) -> str | None:
    """Find a server's program, but never in the working directory, which may be the indexed repository."""
    search = os.pathsep.join(folder for folder in os.get_exec_path() if os.path.isabs(folder))
    return shutil.which(str(home / os.path.expanduser(word))) if "/" in word else shutil.which(word, path=search)


def _counted(paths: Mapping[str, str]) -> str:
    suffixes = "/".join(sorted({posixpath.splitext(path)[1].lower() for path in paths}))
    return f"{len(paths):,} {suffixes} file{'s' * (len(paths) != 1)}"
