"""A run whose launch times out is tried again. Dagster's daemons take their turns here, with codelake's settings."""

import contextlib
import logging
import socket
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import dagster as dg
import pytest
from dagster._core.errors import DagsterUserCodeUnreachableError
from dagster._core.instance import InstanceRef
from dagster._core.test_utils import freeze_time
from dagster._daemon.auto_run_reexecution.event_log_consumer import EventLogConsumerDaemon
from dagster._daemon.monitoring import execute_run_monitoring_iteration
from dagster._daemon.run_coordinator.queued_run_coordinator_daemon import QueuedRunCoordinatorDaemon
from dagster_graphql.test.utils import execute_dagster_graphql, infer_job_selector

from assets.cluster import leases, worker
from assets.instance import CLUSTER_SETTINGS, RELAUNCH_SECONDS, START_SECONDS, write_settings
from assets.partitions import DAY_TAG, REPO_TAG, partition_key
from pipeline.cli.cluster import BROKER
from tests import servers
from tests.assets.ui import workspace_of

LAUNCH = """mutation($params: ExecutionParams!) {
    launchRun(executionParams: $params) {__typename ... on PythonError {message}}
}"""
PARTITION = partition_key("shop", date(2024, 1, 2))


class Daemons:
    def __init__(self, workspace):
        self.workspace, self.instance = workspace, workspace.instance
        self.queue, self.retries = QueuedRunCoordinatorDaemon(interval_seconds=1), EventLogConsumerDaemon()

    def submit(self, job="build_day"):
        context = self.workspace.create_request_context()
        values = {"dagster/partition": str(PARTITION), REPO_TAG: "shop", DAY_TAG: "2024-01-02"}
        tags = [{"key": key, "value": value} for key, value in values.items()]
        assets = [{"path": ["discovery"]}] if job != "build_day" else None
        selector = infer_job_selector(context, job, asset_selection=assets)
        params = {"selector": selector, "executionMetadata": {"tags": tags}}
        assert execute_dagster_graphql(context, LAUNCH, {"params": params}).data == {
            "launchRun": {"__typename": "LaunchRunSuccess"}
        }

    def dequeue(self, later=0):
        now = datetime.now(UTC).timestamp() + later
        list(self.queue.run_iteration(self.workspace, fixed_iteration_time=now))

    def monitor(self, later):
        assert self.instance.run_monitoring_enabled
        with freeze_time(datetime.now(UTC) + timedelta(seconds=later)):
            assert not any(execute_run_monitoring_iteration(self.workspace, logging.getLogger()))

    def retry(self):
        assert self.instance.run_retries_enabled
        list(self.retries.run_iteration(self.workspace))

    def statuses(self):
        return [run.status.name for run in reversed(self.instance.get_runs())]


@pytest.fixture
def start(space, monkeypatch):
    space.commit({"cart.py": "x = 1\n"})
    space.run("source", "add", space.repo)
    monkeypatch.setenv("CODELAKE_LAKE", str(space.lake))
    home = space.lake / "dagster"
    write_settings(home)

    def daemons(cluster=False):
        overrides = {name: value for name, value in CLUSTER_SETTINGS.items() if cluster and name != "storage"}
        instance = stack.enter_context(
            dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(home), overrides=overrides))
        )
        started = Daemons(stack.enter_context(workspace_of(instance)))
        started.retry()  # it heeds only what fails after its first turn
        return started

    with contextlib.ExitStack() as stack:
        yield daemons


def test_a_launch_without_an_answer_is_made_again(start, monkeypatch):
    daemons, launches = start(), []

    def launch_run(context):
        launches.append(context.dagster_run.run_id)
        if len(launches) == 1:
            raise DagsterUserCodeUnreachableError("User code server request timed out")

    monkeypatch.setattr(daemons.instance.run_launcher, "launch_run", launch_run)
    daemons.submit()
    daemons.dequeue()
    assert daemons.statuses() == ["QUEUED"]
    daemons.dequeue(later=RELAUNCH_SECONDS + 1)
    assert daemons.statuses() == ["STARTING"] and len(launches) == 2


@pytest.mark.parametrize("job", ["build_day", "__ASSET_JOB"])
def test_a_run_that_never_begins_is_started_again(start, monkeypatch, job):
    daemons = start()
    monkeypatch.setattr(daemons.instance.run_launcher, "launch_run", lambda _: None)
    daemons.submit(job)
    daemons.dequeue()
    daemons.monitor(later=START_SECONDS + 1)
    daemons.retry()
    assert daemons.statuses() == ["FAILURE", "QUEUED"]
    again = daemons.instance.get_runs()[0]
    assert again.tags["dagster/partition"] == PARTITION
    plan = daemons.instance.get_execution_plan_snapshot(again.execution_plan_snapshot_id)
    assert "discovery" in plan.step_keys_to_execute


@pytest.mark.parametrize("silent_for", ["the lease", "the task"])
def test_a_launch_that_redis_does_not_answer_goes_back_into_the_queue(start, monkeypatch, silent_for):
    monkeypatch.setattr(leases, "TIMEOUT_SECONDS", 0.2)
    if silent_for == "the task":
        monkeypatch.setattr(leases.Leases, "queue", lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv(BROKER, f"redis://127.0.0.1:{silent.getsockname()[1]}/0")
        daemons = start(cluster=True)
        daemons.submit()
        daemons.dequeue()
    assert daemons.statuses() == ["QUEUED"]
    (run,) = daemons.instance.get_runs()
    assert any("re-submitting the run" in entry.message for entry in daemons.instance.all_logs(run.run_id))


def test_a_worker_gives_up_a_process_that_never_begins(start, monkeypatch):
    popen, processes = subprocess.Popen, []

    def hanging(_, **options):
        processes.append(popen([sys.executable, "-c", "import signal; signal.pause()"], **options))
        return processes[-1]

    with servers.redis() as url:
        monkeypatch.setenv(BROKER, url)
        daemons = start(cluster=True)
        daemons.submit()
        daemons.dequeue()
        with monkeypatch.context() as patch:
            patch.setattr(worker, "START_SECONDS", 0)
            patch.setattr(worker, "cluster_instance", lambda: contextlib.nullcontext(daemons.instance))
            patch.setattr(subprocess, "Popen", hanging)
            worker.Worker(lease_seconds=5)._take(daemons.instance.get_runs()[0].run_id)
        daemons.retry()
    assert daemons.statuses() == ["FAILURE", "QUEUED"]
    assert [process.poll() for process in processes] == [-9]
