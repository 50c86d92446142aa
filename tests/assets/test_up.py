import json
import os
import signal
import socket
import subprocess
import urllib.request

import pytest

from tests.workspace import COMMAND

SCHEDULES = "{repositoriesOrError {... on RepositoryConnection {nodes {schedules {name scheduleState {status}}}}}}"


@pytest.fixture
def shop(space):
    space.run("source", "add", space.write({"cart.py": "x = 1\n"}))
    return space


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def ask(port, query):
    body, headers = json.dumps({"query": query}).encode(), {"Content-Type": "application/json"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(f"http://127.0.0.1:{port}/graphql", body, headers)) as reply:
        return json.load(reply)["data"]


def living_processes():
    """Each process's parent, by id."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True, check=True)
    rows = map(str.split, listing.stdout.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(pid, parents):
    children = {child for child, parent in parents.items() if parent == pid}
    return children.union(*(descendants(child, parents) for child in children))


def test_up_serves_the_schedule_and_leaves_no_process(shop):
    here = shop.write({"assets/__init__.py": "raise SystemExit('shadowed')\n"}, "elsewhere")
    port, command = free_port(), [*COMMAND, "up", "--lake", shop.lake]
    with subprocess.Popen([*command, "--port", str(port)], cwd=here, stderr=subprocess.PIPE, text=True) as up:
        try:
            assert any(f"http://127.0.0.1:{port}" in line for line in up.stderr)
            (location,) = ask(port, SCHEDULES)["repositoriesOrError"]["nodes"]
            assert {"name": "nightly", "scheduleState": {"status": "RUNNING"}} in location["schedules"]
            assert "already runs" in shop.attempt("up", "--port", free_port()).err
            started = descendants(up.pid, living_processes())
        finally:
            up.send_signal(signal.SIGTERM)
        assert up.wait() == 0
    assert len(started) >= 4 and not started & living_processes().keys()
    assert os.listdir(here) == ["assets"]


def test_a_busy_port_is_refused(shop):
    with socket.create_server(("127.0.0.1", 0)) as server:
        outcome = shop.attempt("up", "--port", server.getsockname()[1])
    assert outcome.code == 3 and "choose another with --port" in outcome.err


def test_a_lake_without_sources_is_refused(shop):
    shop.run("source", "remove", "shop")
    outcome = shop.attempt("up", "--port", free_port())
    assert outcome.code == 2 and "codelake source add" in outcome.err


def test_a_server_that_cannot_start_says_why(shop):
    with (shop.lake / "codelake.toml").open("a") as file:
        file.write('[schedule]\ncron = "at night"\n')
    outcome = shop.attempt("up", "--port", free_port())
    assert outcome.code == 3 and "the cron line 'at night'" in outcome.err.splitlines()[-1]
