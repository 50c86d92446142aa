"""Dagster's home in; its settings written, and the runs that an earlier server left unfinished closed."""

import json
from pathlib import Path

import dagster as dg

from assets.partitions import REPO_TAG
from pipeline.lake.store import replace_file

MAX_RUNS = 2  # each run's extraction already takes every core

_SETTINGS = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    "concurrency": {
        "runs": {
            "max_concurrent_runs": MAX_RUNS,
            "tag_concurrency_limits": [{"key": REPO_TAG, "value": {"applyLimitPerUniqueValue": True}, "limit": 1}],
        }
    },
}
_LOCATION = {
    "module_name": "assets.definitions",
    "location_name": "codelake",
    # Dagster swaps the path's first entry for this one, and could otherwise load another copy of codelake.
    "working_directory": str(Path(__file__).parents[1]),
}
_WORKSPACE = {"load_from": [{"python_module": _LOCATION}]}
_UNFINISHED = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]


def write_settings(home: Path) -> None:
    for name, content in (("dagster.yaml", _SETTINGS), ("workspace.yaml", _WORKSPACE)):
        text = f"# Written by `codelake up` at every start.\n{json.dumps(content, indent=2, ensure_ascii=False)}\n"
        replace_file(home / name, text.encode())


def fail_abandoned_runs(instance: dg.DagsterInstance) -> None:
    """A run that died with its server would hold its repository's one slot for ever."""
    for run in instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED)):
        instance.report_run_failed(run, "The server stopped during this run.")
