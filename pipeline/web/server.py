"""Serves the explorer on a host and port."""

import errno
import socket
from typing import TYPE_CHECKING

import uvicorn

from pipeline.errors import InputError
from pipeline.lake.lake import Lake
from pipeline.web.access import Access

if TYPE_CHECKING:
    from starlette.applications import Starlette


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is in use: name another with --port") from error
        raise InputError(f"cannot listen on {host} port {port} ({error.strerror}): check --host and --port") from error


def address_of(listener: socket.socket, host: str) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{listener.getsockname()[1]}/"


def run(lake: Lake, access: Access, listener: socket.socket, agents: "Starlette") -> None:
    from pipeline.web.app import build_app  # slow to load, so mistakes in the options are reported first

    # No access log: a URL may hold the token.
    config = uvicorn.Config(
        build_app(lake.location, access, agents),
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])
