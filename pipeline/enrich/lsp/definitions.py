"""Asks a language server for the definition at each site, with `textDocument/definition`."""

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from extractors.text import NotSourceError, decode
from pipeline.enrich.evidence import PLACE, Resolution, Workspace, column_of, leading_name, utf16_offset
from pipeline.enrich.lsp.connection import Connection
from pipeline.enrich.lsp.servers import Assignment

Place = tuple[str, int, int]

_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "window": {"workDoneProgress": True},
    "workspace": {"configuration": True, "workspaceFolders": True},
    # A client that may pull diagnostics, and never does, spares the server from checking every open file.
    "textDocument": {"definition": {"linkSupport": True}, "diagnostic": {"dynamicRegistration": True}},
    "experimental": {"serverStatusNotification": True},
}
_TRY_AGAIN = (-32800, -32801, -32802)  # cancelled, or the content was modified: the server is still loading
_TRIES = 5
_MIN_SITES_TO_JUDGE = 20  # if so many get no answer at all, the server has not understood the repository
_DEPENDENCY_FOLDERS = frozenset({"node_modules", "site-packages", "vendor"})


def ask_definitions(assignment: Assignment, workspace: Workspace) -> list[Resolution]:
    async def run_session() -> list[Resolution]:
        session = _Session(assignment, workspace)
        return await session.connection.supervise(session.run, scratch)

    with TemporaryDirectory(prefix="codelake-", ignore_cleanup_errors=True) as scratch:
        return asyncio.run(run_session())


class _Session:
    def __init__(self, assignment: Assignment, workspace: Workspace) -> None:
        self.workspace, self.files, self.folder = workspace, assignment.files, workspace.folder.resolve()
        self.connection = Connection(assignment.name, assignment.server, self.folder)
        self.uris = {path: (self.folder / path).as_uri() for path in self.files}
        self.resolutions: list[Resolution] = []
        self.answered = 0
        self.errors: list[str] = []
        self.file_of = cache(_file_of)
        self.lines_outside = cache(_lines_outside)

    async def run(self) -> list[Resolution]:
        sites = self.workspace.sites.filter(pl.col("path").is_in(list(self.files))).select(PLACE).rows()
        await self._initialize()
        # All files are open before the first request, so that no result depends on the order of the requests.
        for path, language in self.files.items():
            document = {"uri": self.uris[path], "languageId": language, "version": 1, "text": self.workspace.text(path)}
            await self.connection.notify("textDocument/didOpen", {"textDocument": document})
        if sites:  # some servers start to load only when they are asked
            with suppress(JsonRpcException):
                await self._definition(sites[0])
        await self.connection.until_ready()
        pending = iter(sites)
        workers = [
            asyncio.create_task(self._work(pending)) for _ in range(self.workspace.draft.job.source.enrich_concurrency)
        ]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
        self._summarise(len(sites))
        return self.resolutions

    async def _initialize(self) -> None:
        connection = self.connection
        params = {
            "processId": os.getpid(),
            "clientInfo": {"name": "codelake"},
            "rootUri": self.folder.as_uri(),
            "rootPath": str(self.folder),
            "workspaceFolders": connection.folders,
            "capabilities": _CAPABILITIES,
            "initializationOptions": connection.server.initialization_options,
        }
        try:
            await connection.request("initialize", params)
        except JsonRpcException as error:
            connection.fail(f"refused to start ({_brief(error)})")
        connection.expect_status()
        await connection.notify("initialized", {})
        if connection.server.settings:
            await connection.notify("workspace/didChangeConfiguration", {"settings": connection.server.settings})

    async def _work(self, pending: Iterator[Place]) -> None:
        for place in pending:
            try:
                result = await self._definition(place)
            except JsonRpcException as error:
                self.errors.append(f"{place[0]}:{place[1]}: {_brief(error)}")
                continue
            try:
                found = [
                    self._resolution(place, item) for item in ([result] if isinstance(result, dict) else result or ())
                ]
            except (KeyError, TypeError, AttributeError, ValueError):
                self.connection.fail(f"answered with something that is not a location ({str(result)[:100]!r})")
            self.resolutions += found
            self.answered += bool(found)

    async def _definition(self, place: Place, tries: int = _TRIES) -> Any:
        path, line, col = place
        position = {"line": line - 1, "character": utf16_offset(self.workspace.line(path, line), col)}
        try:
            return await self.connection.request(
                "textDocument/definition", {"textDocument": {"uri": self.uris[path]}, "position": position}
            )
        except JsonRpcException as error:
            if error.code not in _TRY_AGAIN or tries == 1:
                raise
        await self.connection.until_ready()
        return await self._definition(place, tries - 1)

    def _resolution(self, place: Place, location: dict[str, Any]) -> Resolution:
        start = (location.get("targetSelectionRange") or location["range"])["start"]
        line, units = int(start["line"]) + 1, int(start["character"])
        if not 0 < line < 2**31 or units < 0:
            raise ValueError
        file, path = self.file_of(location.get("targetUri") or location["uri"], self.folder)
        if path in self.workspace.files:
            text = self.workspace.line(path, line)
            return Resolution(
                *place, path, line, _name_column(text, column_of(text, units), self.workspace.name_at(*place))
            )
        if path is not None and _DEPENDENCY_FOLDERS.isdisjoint(path.split("/")):
            return Resolution(*place, path, line, 1)  # generated or ignored: it may well be built from what we point to
        text = "".join(self.lines_outside(file)[line - 1 : line]) if file else ""
        name = leading_name(text.encode()[column_of(text, units) - 1 :].decode(errors="replace"))
        return Resolution(*place, None, target_name=name)

    def _summarise(self, asked: int) -> None:
        name, notes = self.connection.name, self.workspace.draft.state.notes
        if self.errors and not self.answered:
            self.connection.fail(f"gave only errors ({min(self.errors)})")
        if asked >= _MIN_SITES_TO_JUDGE and not self.answered:
            self.connection.fail(f"found no definition at any of {asked:,} sites")
        notes.append(f"{name} found a definition at {self.answered:,} of {asked:,} sites")
        if self.errors:
            notes.append(f"{name} gave an error at {len(self.errors):,} sites, such as {min(self.errors)}")


def _name_column(line: str, col: int, name: str | None) -> int:
    """The column of the name being defined. For `name = () => {}`, TypeScript points at the function instead."""
    before = line.encode()[: col - 1].decode(errors="replace")
    if not name or not before.rstrip().endswith(("=", ":")):
        return col
    found = re.search(rf"(?<![\w$]){re.escape(name)}[?!]?\s*(?::[^,;]*)?[=:]\s*$", before)
    return len(before[: found.start()].encode()) + 1 if found else col


def _file_of(uri: str, folder: Path) -> tuple[Path | None, str | None]:
    """The file, if the URI names one, and its path in the folder, if it is there."""
    named = to_fs_path(uri) if uri.startswith("file:") else None
    if named is None:
        return None, None
    file = Path(named).resolve()
    return file, file.relative_to(folder).as_posix() if file.is_relative_to(folder) else None


def _lines_outside(file: Path) -> list[str]:
    try:
        return decode(file.read_bytes()).split("\n") if file.is_file() else []
    except (OSError, NotSourceError):
        return []


def _brief(error: JsonRpcException) -> str:
    return repr(" ".join(str(error.message).split())[:200])
