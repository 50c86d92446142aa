"""Executes one run, in a process group that ends with its worker: `python -m assets.cluster.run RUN_ID`.

A separate process reads the latest codelake.toml, frees its memory at the end, and can crash without ending the worker.
"""

import signal
import sys

from assets.cluster.instance import cluster_instance
from assets.cluster.internals import execute_stored_run
from pipeline.processes import start_watchdog


def main(run_id: str) -> None:
    start_watchdog(group_signal=signal.SIGKILL)
    with cluster_instance() as instance:
        execute_stored_run(run_id, instance, lambda _: None, set_exit_code_on_failure=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
