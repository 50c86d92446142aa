"""A Redis and a PostgreSQL of a test's own, on loopback and behind a password."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.processes import until

SECRET = "s3cret-w0rd"
PASSWORD = f"{SECRET}@/"  # a URL must escape its end


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def program(name):
    """Debian keeps PostgreSQL's server off the path."""
    found = max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None) or shutil.which(name)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


@contextlib.contextmanager
def _serving(command, folder, ready, **user):
    log = Path(folder, "log")
    with log.open("wb") as output:
        server = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, **user)
    try:
        until(lambda: server.poll() is not None or ready in log.read_text())
        assert server.poll() is None, log.read_text()
        yield
    finally:
        server.send_signal(signal.SIGINT)  # neither waits for its clients on this one
        server.wait()


@contextlib.contextmanager
def redis():
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--requirepass", PASSWORD]
    with tempfile.TemporaryDirectory() as folder, _serving([*command, "--save", ""], folder, "Ready to accept"):
        yield f"redis://:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/0"


@contextlib.contextmanager
def postgres():
    """It refuses to run as root, and another user cannot enter pytest's folders."""
    initdb, server, port = program("initdb"), program("postgres"), free_port()
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, **user)
        options = ["--username=lake", "--pwfile=password", "--auth=password", "--no-sync", "--no-locale", "-EUTF8"]
        subprocess.run([initdb, *options, "data"], cwd=folder, check=True, stdout=subprocess.DEVNULL, **user)
        command = [server, "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        with _serving(command, folder, "ready to accept", **user):
            yield f"postgresql://lake:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/postgres"
