"""Dagster's home in; its settings written, and the runs that an earlier server left unfinished closed."""

import json
from pathlib import Path

import dagster as dg

from assets.partitions import REPO_TAG
from pipeline.cli.cluster import BROKER, DATABASE
from pipeline.lake.store import replace_file

MAX_RUNS = 2  # each run's extraction already takes every core
MAX_RETRIES = 3  # of a run that lost its worker

_ONE_RUN_A_REPO = [{"key": REPO_TAG, "value": {"applyLimitPerUniqueValue": True}, "limit": 1}]
_SETTINGS = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    "concurrency": {"runs": {"max_concurrent_runs": MAX_RUNS, "tag_concurrency_limits": _ONE_RUN_A_REPO}},
}
# The URLs may hold passwords, so the file names only their variables.
CLUSTER_SETTINGS = _SETTINGS | {
    "storage": {"postgres": {"postgres_url": {"env": DATABASE}}},
    "run_launcher": {
        "module": "assets.cluster.launcher",
        "class": "LeasingRunLauncher",
        "config": {"broker": {"env": BROKER}, "backend": None},
    },
    "run_monitoring": {"enabled": False},  # leases do this; it would fail a run that only waits for a free worker
    "run_retries": {"enabled": True, "max_retries": MAX_RETRIES, "retry_on_asset_or_op_failure": False},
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


def fail_abandoned_runs(instance: dg.DagsterInstance) -> None:
    """A run that died with its server would hold its repository's one slot for ever."""
    for run in instance.get_runs(dg.RunsFilter(statuses=UNFINISHED)):
        instance.report_run_failed(run, "The server stopped during this run.")
