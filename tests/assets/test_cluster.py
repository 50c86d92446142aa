import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest

from pipeline.lake.lake import Lake
from pipeline.lake.refs import read_ref
from tests import buckets, servers
from tests.processes import IGNORING_SIGNALS
from tests.servers import SECRET, free_port
from tests.workspace import COMMAND, Workspace

DAYS = {"shop": ["2024-01-01", "2024-01-02", "2024-01-03"], "desk": ["2024-01-01", "2024-01-02"]}
RUNS = "{runsOrError {... on Runs {results {id status parentRunId tags {key value} stepStats {stepKey}}}}}"
REPOSITORY = "{repositoriesOrError {... on RepositoryConnection {nodes {name location {name}}}}}"
BACKFILL = "mutation($params: LaunchBackfillParams!) {launchPartitionBackfill(backfillParams: $params) {__typename}}"
CANCEL = "mutation($id: String!) {terminateRun(runId: $id) {__typename}}"
COMMANDS = pytest.mark.parametrize("command", [("up", "--cluster"), ("worker",)], ids=" ".join)


@pytest.fixture(autouse=True)
def no_cluster_of_the_user(monkeypatch):
    for name in ("CODELAKE_BROKER_URL", "CODELAKE_DATABASE_URL"):
        monkeypatch.delenv(name, raising=False)


class Cluster:
    """Real `codelake` processes on one lake. All that they start inherits a mark, by which it can be found."""

    def __init__(self, space, stack):
        self.space, self.stack, self.port, self.logs = space, stack, free_port(), []
        self.broker, self.database = stack.enter_context(servers.redis()), stack.enter_context(servers.postgres())
        stack.callback(self.kill)

    def start(self, name, *words, **env):
        self.logs.append(self.space.folder / f"{name}.log")
        env |= {"PYTHONPATH": str(Path(__file__).parents[2]), "STARTED_AS": f"{self.space.folder}/{name}"}
        env["CODELAKE_LOCAL_FOLDER"] = str(self.space.folder / "machines" / name)  # with a bucket, they share no folder
        with self.logs[-1].open("wb") as log:
            command = [*IGNORING_SIGNALS, *COMMAND, *words, "--lake", self.space.lake]
            process = subprocess.Popen(command, env=os.environ | env, stdout=log, stderr=log)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def processes(self, name=""):
        found = []
        for file in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if f"STARTED_AS={self.space.folder}/{name}".encode() in file.read_bytes():
                    found.append(int(file.parent.name))
        return found

    def kill(self):
        for pid in self.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def said(self):
        return "".join(log.read_text() for log in self.logs)

    def until(self, condition):
        deadline = time.monotonic() + 600  # only so that a fault cannot hang the suite
        while not (found := condition()):
            assert time.monotonic() < deadline and not re.search("codelake: |gave up", self.said()), self.said()
            time.sleep(1)
        return found

    def ask(self, query, **variables):
        body = json.dumps({"query": query, "variables": variables}).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}/graphql", body)
        request.add_header("Content-Type", "application/json")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            (answer,) = json.load(reply)["data"].values()
        return answer

    def backfill(self, partitions, at_once=False):
        """`at_once` does not wait for the daemon, but Dagster retries no run of such a backfill."""
        (repository,) = self.ask(REPOSITORY)["nodes"]
        where = {"repositoryName": repository["name"], "repositoryLocationName": repository["location"]["name"]}
        params = {
            "selector": {"partitionSetName": "build_day_partition_set", "repositorySelector": where},
            "partitionNames": partitions,
            "forceSynchronousSubmission": at_once,
        }
        assert self.ask(BACKFILL, params=params) == {"__typename": "LaunchBackfillSuccess"}

    def runs(self, status):
        runs = [run | {tag["key"]: tag["value"] for tag in run["tags"]} for run in self.ask(RUNS)["results"]]
        return [run for run in runs if run["status"] == status and "dagster/backfill" in run]

    def run_in_a_stage(self, repo):
        """The run and its worker's process id."""
        (run,) = self.until(
            lambda: [run for run in self.runs("STARTED") if run["dagster/partition/repo"] == repo and run["stepStats"]]
        )
        return run, int(run["codelake/worker"].rpartition(":")[2])


@pytest.fixture
def cluster(space):
    with contextlib.ExitStack() as stack:
        yield Cluster(space, stack)


def snapshot_hashes(space):
    lake = Lake.open(space.lake)
    return {(repo, day): read_ref(lake, repo, f"days/{day}").snapshot_hash for repo in DAYS for day in DAYS[repo]}


@pytest.fixture(params=[pytest.param("folder", marks=pytest.mark.extended), "bucket"])
def each_store(request):
    if request.param == "bucket":
        request.getfixturevalue("s3")


def test_a_backfill_that_loses_a_worker_ends_as_a_local_one(space, each_store, cluster):
    local = Workspace(space.folder)
    local.lake = space.folder / "local"
    for repo, days in DAYS.items():
        for at, day in enumerate(days):
            code = f"def pay():\n    return 1\n\ndef book{at}():\n    return pay()\n"
            space.commit({f"part{at}.py": code}, f"{day}T12:00:00+00:00", repo)
        for each in (space, local):
            each.run("source", "add", (space.folder / repo).as_uri())

    urls = {"CODELAKE_BROKER_URL": cluster.broker, "CODELAKE_DATABASE_URL": cluster.database}
    up = cluster.start("up", "up", "--cluster", "--port", str(cluster.port), **urls)
    flags = ["--broker", cluster.broker, "--database", cluster.database, "--lease", "8"]
    workers = {name: cluster.start(name, "worker", *flags) for name in ("first", "second")}
    for repo, days in DAYS.items():
        local.run("backfill", repo, "--from", days[0], "--to", days[-1])
    wrong = space.attempt("worker", "--broker", cluster.broker, "--database", cluster.database.replace("lake:", "x:"))
    assert wrong.code == 3 and "password authentication failed" in wrong.err and SECRET not in wrong.err
    cluster.until(lambda: "Dagster is at" in cluster.said())

    partitions = {f"{day}|{repo}" for repo in DAYS for day in DAYS[repo]}
    lake = Lake.open(space.lake)
    with lake.repo_lock("shop"), lake.repo_lock("desk"):  # these hold each worker's run in its first stage
        cluster.backfill(sorted(partitions))
        (lost, victim), (_, survivor) = cluster.run_in_a_stage("shop"), cluster.run_in_a_stage("desk")
        assert {victim, survivor} == {worker.pid for worker in workers.values()}
        (name,) = (name for name, worker in workers.items() if worker.pid == victim)
        workers[name].kill()
        cluster.until(lambda: not cluster.processes(name))
    cluster.until(lambda: sorted(run["dagster/partition/repo"] for run in cluster.runs("SUCCESS")) == sorted(DAYS))

    assert lost["id"] in {run["id"] for run in cluster.runs("FAILURE")}
    assert lost["id"] in {run["dagster/root_run_id"] for run in cluster.runs("SUCCESS") if run["parentRunId"]}
    assert snapshot_hashes(space) == snapshot_hashes(local)
    assert len(set(snapshot_hashes(space).values())) == len(partitions)

    with lake.repo_lock("desk"):
        cluster.backfill(["2024-01-03|desk"], at_once=True)
        unwanted, _ = cluster.run_in_a_stage("desk")
        cluster.ask(CANCEL, id=unwanted["id"])
        (cancelled,) = cluster.until(lambda: cluster.runs("CANCELED"))
    assert cancelled["id"] == unwanted["id"]

    del workers[name]
    with lake.repo_lock("shop"):  # so that the worker is stopped during a run
        cluster.backfill(["2024-01-04|shop"], at_once=True)
        cluster.run_in_a_stage("shop")
        for process in (up, *workers.values()):
            process.terminate()
        assert [process.wait() for process in (up, *workers.values())] == [0, 0]
        cluster.until(lambda: not cluster.processes())
    assert SECRET not in cluster.said()
    written = [file.read_bytes() for file in space.folder.rglob("*") if file.is_file()]
    written += [lake.store.get(key) for key, _ in lake.store.entries("")]
    assert not [content for content in written if SECRET.encode() in content or buckets.SECRET.encode() in content]


@COMMANDS
def test_without_the_extra_one_line_names_the_install_command(space, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "dagster_celery", None)
    outcome = space.attempt(*command)
    (line,) = outcome.err.splitlines()
    assert outcome.code == 2 and "pip install 'codelake[cluster]'" in line


@COMMANDS
@pytest.mark.parametrize(
    ("broker", "database", "code", "words"),
    [
        ("", "postgresql://{at}/lake", 2, "set CODELAKE_BROKER_URL"),
        ("redis://{at}", "", 2, "set CODELAKE_DATABASE_URL"),
        ("amqp://me:{secret}@{at}", "postgresql://{at}/lake", 2, "--broker URL cannot be read"),
        ("redis://:{secret}/x@{at}", "postgresql://{at}/lake", 2, "percent-encoded"),
        ("redis://{at}", "postgresql://me:x@{secret}@{at}/lake", 2, "percent-encoded"),
        ("redis://{at}/lake", "postgresql://{at}/lake", 2, "number of a Redis database"),
        ("redis://:{secret}@{at}", "postgresql://{at}/lake", 3, "cannot use Redis at 127.0.0.1"),
    ],
)
def test_a_bad_url_is_named_without_its_password(space, command, broker, database, code, words):
    with socket.socket() as closed:  # bound, so that it is nobody else's, but not listening
        closed.bind(("127.0.0.1", 0))
        parts = {"secret": SECRET, "at": f"127.0.0.1:{closed.getsockname()[1]}"}
        outcome = space.attempt(*command, "--broker", broker.format(**parts), "--database", database.format(**parts))
    (line,) = outcome.err.splitlines()
    assert outcome.code == code and words in line and SECRET not in line


def test_a_url_without_cluster_is_refused(space):
    assert "add --cluster" in space.attempt("up", "--broker", "redis://127.0.0.1").err
