"""One run in a process group that ends with its worker: `python -m assets.cluster.run RUN_ID`.

A new process reads codelake.toml anew, returns its memory, and may crash without taking the worker along.
"""

import os
import signal
import sys
import threading

from dagster._cli.api import _execute_run_command_body

from assets.cluster.instance import cluster_instance


def main(run_id: str) -> None:
    threading.Thread(target=_die_with_worker, daemon=True).start()
    with cluster_instance() as instance:
        _execute_run_command_body(run_id, instance, lambda _: None, set_exit_code_on_failure=False)


def _die_with_worker() -> None:
    """Nothing is written to stdin, so the read returns only when the worker is gone."""
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
