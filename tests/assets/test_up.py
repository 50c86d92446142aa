import json
import os
import signal
import socket
import subprocess
import time
import urllib.request

import dagster as dg
import pytest
from dagster._core.definitions.run_request import InstigatorType
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteRepositoryOrigin
from dagster._core.scheduler.instigation import InstigatorState, InstigatorStatus, ScheduleInstigatorData

from assets.instance import write_settings
from pipeline.cli import server_log
from pipeline.lake.lake import Lake
from pipeline.lake.refs import read_ref
from tests.assets.ui import ALL_HOLD, CHECKS, named_sources, shown_problems
from tests.processes import IGNORING_SIGNALS
from tests.workspace import COMMAND

SCHEDULES = "{repositoriesOrError {... on RepositoryConnection {nodes {schedules {name scheduleState {status}}}}}}"
PARTITIONS = (
    '{assetNodeOrError(assetKey: {path: ["fts"]}) {... on AssetNode {partitionKeysByDimension {partitionKeys}}}}'
)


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


def stopped_two_days_ago(space):
    """The instance of a server that has missed a night, so that the daemon has a tick to make at once."""
    home = space.lake / "dagster"
    write_settings(home)
    instance = dg.DagsterInstance.from_config(str(home))
    repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("codelake"), "__repository__")
    since = ScheduleInstigatorData("0 2 * * *", start_timestamp=time.time() - 2 * 86_400)
    origin = repository.get_instigator_origin("nightly")
    instance.add_instigator_state(InstigatorState(origin, InstigatorType.SCHEDULE, InstigatorStatus.RUNNING, since))
    return instance


def eventually(find):
    deadline = time.monotonic() + 300
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return found


def test_up_builds_the_night_takes_a_new_source_and_leaves_no_process(space):
    commit = space.commit({"cart.py": "x = 1\n"})
    space.run("source", "add", space.repo)
    here = space.write({"assets/__init__.py": "raise SystemExit('shadowed')\n"}, "elsewhere")
    port, command = free_port(), [*IGNORING_SIGNALS, *COMMAND, "up", "--lake", space.lake]
    with (
        stopped_two_days_ago(space) as instance,
        subprocess.Popen([*command, "--port", str(port)], cwd=here, stderr=subprocess.PIPE, text=True) as up,
    ):
        try:
            assert any(f"http://127.0.0.1:{port}" in line for line in up.stderr)
            (location,) = ask(port, SCHEDULES)["repositoriesOrError"]["nodes"]
            assert {"name": "nightly", "scheduleState": {"status": "RUNNING"}} in location["schedules"]
            assert "already runs" in space.attempt("up", "--port", free_port()).err
            eventually(instance.get_runs)
            space.run("source", "add", space.write({"desk.py": "y = 1\n"}, "desk"))
            eventually(lambda: "desk" in json.dumps(ask(port, PARTITIONS)))
            (run,) = eventually(lambda: [run for run in instance.get_runs() if run.is_finished])
            assert run.is_success and run.tags["dagster/schedule_name"] == "nightly"
            assert read_ref(Lake.open(space.lake), "shop", f"days/{run.tags['dagster/partition/day']}").commit == commit
            only_desk_is_stale = ALL_HOLD | {"sources_are_fresh": ["desk"]}
            eventually(lambda: named_sources(shown_problems(ask(port, CHECKS))) == only_desk_is_stale)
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


def test_the_log_survives_a_restart(shop):
    settings = (shop.lake / "codelake.toml").read_text()
    for mistake in ("at night", "at dawn"):
        (shop.lake / "codelake.toml").write_text(f'{settings}[schedule]\ncron = "{mistake}"\n')
        assert mistake in shop.attempt("up", "--port", free_port()).err.splitlines()[-1]
    log = (shop.lake / "dagster/server.log").read_text()
    assert log.index("at night") < log.index("at dawn")


def test_a_large_log_is_rotated_while_it_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(server_log, "MAX_BYTES", 20)
    log = server_log.ServerLog(tmp_path / "server.log")
    log.path.write_text("earlier\n")
    with log.open() as output:
        assert log.last_line() == ""
        for number in range(10):
            os.write(output.fileno(), f"line {number}\n".encode())
            assert log.last_line() == f"line {number}"
            log.rotate()
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "server.log.1": "line 5\nline 6\nline 7\n",
        "server.log": "line 8\nline 9\n",
    }
