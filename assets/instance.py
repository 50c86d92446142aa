"""Writes Dagster's settings, and closes the runs that an earlier server left unfinished."""

import json
from pathlib import Path

import dagster as dg

from assets.partitions import REPO_TAG
from pipeline.cli.cluster import BROKER, DATABASE, TIMEOUT_SECONDS
from pipeline.lake.folder import replace_file

MAX_RUNS = 2  # each run's extraction already takes every core
MAX_RETRIES = 3  # of a run that could not be launched, did not start, or lost its process
RELAUNCH_SECONDS = 60  # for a code server or broker that did not answer to recover
START_SECONDS = 300  # for a run's process to load and begin

_ONE_RUN_A_REPO = [{"key": REPO_TAG, "value": {"applyLimitPerUniqueValue": True}, "limit": 1}]
_SETTINGS = {
    "instance_class": {"module": "assets.backfills", "class": "BackfillingInstance"},
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    "concurrency": {"runs": {"max_concurrent_runs": MAX_RUNS, "tag_concurrency_limits": _ONE_RUN_A_REPO}},
    # A launch that gets no answer goes back into the queue.
    "run_queue": {"max_user_code_failure_retries": MAX_RETRIES, "user_code_failure_retry_delay": RELAUNCH_SECONDS},
    # A run that was launched but never begins is failed. Any run that fails outside its steps is started again.
    "run_monitoring": {"enabled": True, "start_timeout_seconds": START_SECONDS, "poll_interval_seconds": 30},
    "run_retries": {"enabled": True, "max_retries": MAX_RETRIES, "retry_on_asset_or_op_failure": False},
}
_CELERY = {
    # Celery would wait for ever on a Redis that has stopped answering.
    "broker_transport_options": {
        "socket_timeout": TIMEOUT_SECONDS,
        "socket_connect_timeout": TIMEOUT_SECONDS,
        "max_retries": 0,
    },
    "task_publish_retry": False,  # Dagster's queue tries again
}
# The URLs may hold passwords, so the file names only their variables.
CLUSTER_SETTINGS = _SETTINGS | {
    "storage": {"postgres": {"postgres_url": {"env": DATABASE}}},
    "run_launcher": {
        "module": "assets.cluster.launcher",
        "class": "LeasingRunLauncher",
        "config": {"broker": {"env": BROKER}, "backend": None, "config_source": _CELERY},
    },
    "run_monitoring": {"enabled": False},  # workers and leases do this; it would fail a run that waits for a worker
    "concurrency": {"runs": {"max_concurrent_runs": -1, "tag_concurrency_limits": _ONE_RUN_A_REPO}},
}
_LOCATION = {
    "module_name": "assets.definitions",
    "location_name": "codelake",
    # Dagster swaps the path's first entry for this one, and could otherwise load another copy of codelake.
    "working_directory": str(Path(__file__).parents[1]),
}
_WORKSPACE = {"load_from": [{"python_module": _LOCATION}]}
UNFINISHED = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]


def write_settings(home: Path, *, cluster: bool = False) -> None:
    settings = CLUSTER_SETTINGS if cluster else _SETTINGS
    for name, content in (("dagster.yaml", settings), ("workspace.yaml", _WORKSPACE)):
        text = f"# Written by `codelake up` at every start.\n{json.dumps(content, indent=2, ensure_ascii=False)}\n"
        replace_file(home / name, text.encode())


def close_run(instance: dg.DagsterInstance, run_id: str, why: str) -> None:
    """End a run whose process is gone. One that was being cancelled must not be failed, or it would be retried."""
    run = instance.get_run_by_id(run_id)
    if run and run.status == dg.DagsterRunStatus.CANCELING:
        instance.report_run_canceled(run)
    elif run and not run.is_finished:
        instance.report_run_failed(run, why)


def fail_abandoned_runs(instance: dg.DagsterInstance) -> None:
    """Fail the runs that died with their server. Each would otherwise block its repository's runs for ever."""
    for run in instance.get_runs(dg.RunsFilter(statuses=UNFINISHED)):
        close_run(instance, run.run_id, "The server stopped during this run.")
