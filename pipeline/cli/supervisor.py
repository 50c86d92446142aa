"""Runs Dagster for `codelake up`, as one process group that a stop signal ends completely.

Dagster is started by its module's name, because the pipeline does not import it.
"""

import os
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline import processes
from pipeline.cli.output import note
from pipeline.cli.server_log import ServerLog
from pipeline.cli.signals import recorded_stop_signals
from pipeline.errors import InputError
from pipeline.lake.dagster_home import claim_dagster_home
from pipeline.lake.lake import Lake
from pipeline.sources.trust import refuse_untrusted_settings

HOST = "127.0.0.1"
_GRACE_SECONDS = 4
_POLL_SECONDS = 0.2


def serve(lake: Lake, port: int) -> None:
    refuse_untrusted_settings(lake)
    with claim_dagster_home(lake) as home, recorded_stop_signals() as stops:
        _refuse_busy_port(port)
        log = ServerLog(home / "server.log")
        note(f"starting Dagster; its log is {log.path}")
        with _process_group(lake, home, port, log) as server:
            _wait(lambda: bool(stops) or server.poll() is not None or _is_listening(port))
            if not stops and server.poll() is None:
                note(f"Dagster is at http://{HOST}:{port}; Ctrl-C stops it")
            while not stops and server.poll() is None:
                log.rotate()
                time.sleep(_POLL_SECONDS)
            last_line = log.last_line()
        if not stops:
            raise InputError(f"Dagster stopped: {last_line or f'exit code {server.returncode}'} (see {log.path})")


@contextmanager
def _process_group(lake: Lake, home: Path, port: int, log: ServerLog) -> Iterator[processes.Process]:
    settings = {"CODELAKE_LAKE": lake.location, "DAGSTER_HOME": str(home)}
    with log.open() as output:
        # Dagster puts its working directory on the module path, where a user's `assets/` would shadow ours.
        server = processes.start_service("assets.server", HOST, str(port), output=output, env=settings, cwd=home)
    with server:
        try:
            yield server
        finally:
            server.send_signal(signal.SIGINT)  # it stops its own services, but would let runs go on
            _wait(lambda: server.poll() is not None, _GRACE_SECONDS)
            processes.signal_group(server.pid, signal.SIGINT)
            _wait(lambda: server.poll() is not None and not processes.signal_group(server.pid, 0), _GRACE_SECONDS)
            processes.signal_group(server.pid, signal.SIGKILL)


def _wait(done: Callable[[], bool], seconds: float = float("inf")) -> None:
    deadline = time.monotonic() + seconds
    while not done() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


def _refuse_busy_port(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise InputError(f"cannot listen on port {port} ({cause}): choose another with --port") from error


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
