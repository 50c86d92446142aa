"""The process behind `codelake worker`: takes runs from Celery's queue, and executes each in a child process."""

import json
import math
import os
import signal
import socket
import sys
import tempfile
import time
from typing import Any

import dagster as dg
from celery.worker import state
from dagster_celery.config import TASK_EXECUTE_JOB_NAME
from dagster_celery.make_app import make_app

from assets.cluster.instance import cluster_instance
from assets.cluster.leases import Leases
from assets.instance import START_SECONDS, close_run
from extractors.text import decode
from pipeline import processes
from pipeline.cli.cluster import BROKER
from pipeline.cli.output import note
from pipeline.cli.signals import service_stop_signals

WORKER_TAG = "codelake/worker"
_POLL_SECONDS = 1
_EXIT_SECONDS = 10  # for a process to end by itself once its run has
_CELERY = {
    # With both of these, a busy worker does not reserve a second run that an idle one could take.
    "task_acks_late": True,
    "worker_prefetch_multiplier": 1,
    "worker_enable_remote_control": False,
    "broker_connection_max_retries": None,
}


class Worker:
    def __init__(self, lease_seconds: int) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self._lease_seconds = lease_seconds
        self._leases = Leases()

    def serve(self) -> None:
        app = make_app({"broker": os.environ[BROKER], "config_source": _CELERY})  # type: ignore[no-untyped-call]

        def execute_job(execute_job_args_packed: Any) -> None:
            arguments: Any = dg.deserialize_value(json.dumps(execute_job_args_packed))
            run_id = arguments.run_id
            try:
                self._take(run_id)
            except Exception as error:  # the lease lapses, and the run is retried
                note(f"gave up run {run_id}: {error}")

        app.task(name=TASK_EXECUTE_JOB_NAME)(execute_job)
        app.WorkController(
            pool_cls="solo",
            concurrency=1,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
            ready_callback=lambda _: note(f"worker {self.name} is waiting for runs; Ctrl-C stops it"),
        ).start()

    def _take(self, run_id: str) -> None:
        with self._leases.held(run_id, self._lease_seconds), cluster_instance() as instance:
            run = instance.get_run_by_id(run_id)
            if run is None or run.status != dg.DagsterRunStatus.STARTING:
                return  # cancelled while it waited, or delivered twice
            instance.add_run_tags(run_id, {WORKER_TAG: self.name})
            title = f"run {run_id[:8]} ({run.tags.get('dagster/partition', run.job_name)})"
            note(f"{title}: started")
            close_run(instance, run_id, self._execute(instance, run_id))
            ended = instance.get_run_by_id(run_id)
            note(f"{title}: {ended.status.name.lower() if ended else 'deleted'}")

    def _execute(self, instance: dg.DagsterInstance, run_id: str) -> str:
        """Execute a run in a child process. Returns the reason to record if the run is left unfinished."""
        start_deadline = time.monotonic() + START_SECONDS
        with (
            tempfile.TemporaryFile() as log,
            processes.start_service("assets.cluster.run", run_id, output=log) as process,
        ):
            try:
                while not processes.has_ended(process, within=_POLL_SECONDS):
                    if state.should_stop is not None or not self._should_continue(instance, run_id, process):
                        return f"The worker {self.name} was stopped during this run."
                    if time.monotonic() > start_deadline:
                        if _is_starting(instance, run_id):
                            return f"The run's process on {self.name} did not begin within {START_SECONDS} seconds."
                        start_deadline = math.inf
            finally:
                processes.signal_group(process.pid, signal.SIGKILL)
            log.seek(0)
            last_line = decode(log.read().strip().rpartition(b"\n")[2])
            return f"The run's process on {self.name} ended with code {process.returncode}: {last_line}"

    def _should_continue(self, instance: dg.DagsterInstance, run_id: str, process: processes.Process) -> bool:
        try:
            run = instance.get_run_by_id(run_id)
        except Exception as error:  # a short outage need not cost the run
            note(f"cannot reach PostgreSQL: {error}")
            return True
        if run and run.is_finished:
            processes.has_ended(process, within=_EXIT_SECONDS)
        return run is not None and not run.is_finished and run.status != dg.DagsterRunStatus.CANCELING


def _is_starting(instance: dg.DagsterInstance, run_id: str) -> bool:
    run = instance.get_run_by_id(run_id)
    return run is not None and run.status == dg.DagsterRunStatus.STARTING


def _request_stop(*_: object) -> None:
    state.should_stop = 0  # the exit code; Celery's loop watches it too


def main(lease_seconds: str) -> None:
    for number in service_stop_signals():
        signal.signal(number, _request_stop)
    Worker(int(lease_seconds)).serve()


if __name__ == "__main__":
    main(*sys.argv[1:])
