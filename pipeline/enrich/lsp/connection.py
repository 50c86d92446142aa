"""The connection to one running language server. It raises an error if the server dies or stops answering."""

import asyncio
import logging
import os
import signal
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from cattrs import Converter
from pygls.client import JsonRPCClient
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage, default_converter

from pipeline import processes
from pipeline.enrich.lsp.servers import Server
from pipeline.errors import InputError

log = logging.getLogger(__name__)

T = TypeVar("T")
_TICK_SECONDS = 0.05
_QUIET_SECONDS = 0.3  # between two pieces of loading, a server is idle for a moment
_SHUTDOWN_SECONDS = 2
_ACKNOWLEDGED = (
    "client/registerCapability",
    "client/unregisterCapability",
    "window/showMessageRequest",
    "window/workDoneProgress/create",
    "workspace/diagnostic/refresh",
)

logging.getLogger("pygls").addHandler(logging.NullHandler())  # else every unknown notification is printed


def _plain_converter() -> Converter:
    """Leaves JSON as it is: pygls would make a class for each object of each message."""
    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    for message, fields in (
        (JsonRPCNotification, ("method", "jsonrpc", "params")),
        (JsonRPCRequestMessage, ("id", "method", "jsonrpc", "params")),
        (JsonRPCResponseMessage, ("id", "jsonrpc", "result")),
    ):
        converter.register_structure_hook(message, lambda data, cls, fields=fields: cls(*map(data.get, fields)))
    return converter


class Connection(JsonRPCClient):
    def __init__(self, name: str, server: Server, folder: Path) -> None:
        super().__init__(converter_factory=_plain_converter)
        self.name, self.server, self.folder = name, server, folder
        self.folders = [{"uri": folder.as_uri(), "name": folder.name}]
        self._loading: set[object] = set()  # progress tokens, and the status notification until it says "ready"
        self._awaited = "initialize"
        self._last_activity = self._loading_since = time.monotonic()
        self._stderr = b""
        self._handle(dict.fromkeys(_ACKNOWLEDGED, lambda _: None))
        self._handle(
            {
                "workspace/configuration": lambda params: [self._setting(item) for item in params["items"]],
                "workspace/workspaceFolders": lambda _: self.folders,
                "workspace/applyEdit": lambda _: {"applied": False},
                "$/progress": self._on_progress,
                "experimental/serverStatus": lambda params: self._set_loading("status", not params["quiescent"]),
                "language/status": self._on_java_status,
            }
        )

    async def supervise(self, session: Callable[[], Coroutine[Any, Any, T]], scratch: str) -> T:
        """Start the server and run the session. No process is left afterwards, whatever happens."""
        command = [word.replace("{scratch}", scratch) for word in self.server.command]
        log.info("starting the language server %s", self.name)  # not its arguments, which may hold a key
        await self.start_io(
            *processes.under_watchdog(command),
            cwd=self.folder,
            env=os.environ | {"TMPDIR": scratch},
            process_group=0,
        )
        self._last_activity = time.monotonic()
        listening, session_task = asyncio.create_task(self._listen()), asyncio.create_task(session())
        try:
            while not session_task.done() and not listening.done():
                self._check_timeouts()
                await asyncio.wait(
                    [session_task, listening], timeout=_TICK_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
            if not session_task.done() or session_task.exception():
                await asyncio.wait([listening], timeout=_QUIET_SECONDS)
                if listening.done():
                    self._fail_as_ended()
            result = session_task.result()
            await self._shut_down(listening)
            return result
        finally:
            self._kill()
            session_task.cancel()
            assert self._server
            # A process that ends after the loop has closed makes asyncio print a warning.
            ending = [asyncio.create_task(self._server.wait()), listening, *self._async_tasks]
            await asyncio.wait(ending, timeout=_SHUTDOWN_SECONDS)
            for task in ending:
                task.cancel()
            await asyncio.gather(session_task, *ending, return_exceptions=True)

    async def request(self, method: str, params: Any) -> Any:
        self._awaited = method
        try:
            return await self.protocol.send_request_async(method, params)
        finally:
            self._last_activity = time.monotonic()

    async def notify(self, method: str, params: Any) -> None:
        self._awaited = method
        self.protocol.notify(method, params)
        await asyncio.sleep(0)  # pygls does not wait for the pipe, and the server may have questions meanwhile

    def expect_status(self) -> None:
        self._set_loading("status", self.server.status is not None)

    async def until_ready(self) -> None:
        while self._loading or time.monotonic() - self._last_activity < _QUIET_SECONDS:
            await asyncio.sleep(_TICK_SECONDS)

    def fail(self, what: str) -> NoReturn:
        raise InputError(
            f"the language server {self.name} {what}, so nothing was published: mend it or its settings under"
            f" [language_servers.{self.name}] in codelake.toml, or pass --no-enrich"
        )

    def _handle(self, handlers: dict[str, Callable[[Any], Any]]) -> None:
        for method, handler in handlers.items():  # pygls sets attributes on a handler, so each is a new function
            self.feature(method)(lambda params, handler=handler: handler(params))

    def _setting(self, item: dict[str, Any]) -> Any:
        found: Any = self.server.settings
        for part in filter(None, (item.get("section") or "").split(".")):
            found = found.get(part) if isinstance(found, dict) else None
        return found

    def _on_progress(self, params: dict[str, Any]) -> None:
        if (kind := params["value"].get("kind")) in ("begin", "end"):
            self._set_loading(("progress", params["token"]), kind == "begin")

    def _on_java_status(self, params: dict[str, Any]) -> None:
        if params["type"] == "ServiceReady":
            self._set_loading("status", loading=False)

    def _set_loading(self, what: object, loading: bool) -> None:
        self._last_activity = time.monotonic()
        if not self._loading:
            self._loading_since = self._last_activity
        (self._loading.add if loading else self._loading.discard)(what)

    def _check_timeouts(self) -> None:
        now, server = time.monotonic(), self.server
        if self._loading and now - self._loading_since > server.startup_seconds:
            self.fail(f"was not ready after {server.startup_seconds:g} s (startup_seconds)")
        if not self._loading and now - self._last_activity > server.request_seconds:
            self.fail(f"did not answer {self._awaited} within {server.request_seconds:g} s (request_seconds)")

    async def _listen(self) -> None:
        """Read the server's stderr until it ends. A pipe that nobody reads would block it."""
        assert self._server and self._server.stderr
        while processes.PROGRAM_ENDED.encode() not in self._stderr and (chunk := await self._server.stderr.read(65536)):
            self._stderr = (self._stderr + chunk)[-8192:]

    def _fail_as_ended(self) -> NoReturn:
        said, _, how = self._stderr.decode(errors="replace").partition(processes.PROGRAM_ENDED)
        lines = [" ".join(line.split()) for line in said.splitlines() if line.strip()]
        relevant = next((line for line in lines if "error" in line.lower()), lines[-1] if lines else "")
        self.fail(f"died during {self._awaited} ({how.strip() or 'killed'}{f': {relevant[:200]!r}' * bool(relevant)})")

    async def _shut_down(self, listening: "asyncio.Task[None]") -> None:
        with suppress(Exception):  # every answer is in
            async with asyncio.timeout(_SHUTDOWN_SECONDS):
                await self.request("shutdown", None)
                self._kill_strays()
                await self.notify("exit", None)
                await asyncio.shield(listening)

    def _kill(self) -> None:
        assert self._server
        self._kill_strays()
        processes.signal_group(self._server.pid, signal.SIGKILL)

    def _kill_strays(self) -> None:
        """Kill the descendants that have left the process group."""
        assert self._server
        processes.kill_descendants(self._server.pid, except_group=self._server.pid)
