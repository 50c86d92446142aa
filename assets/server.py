"""What `codelake up` starts, as the leader of a process group: `python -m assets.server HOST PORT`."""

import os
import runpy
import signal
import sys
import threading

import dagster as dg

from assets.definitions import definitions
from assets.instance import fail_abandoned_runs, write_settings
from pipeline.api import default_lake
from pipeline.cli.cluster import CLUSTER
from pipeline.errors import CodelakeError
from pipeline.lake.dagster_home import dagster_home
from pipeline.processes import start_watchdog


def main(host: str, port: str) -> None:
    start_watchdog(group_signal=signal.SIGINT)
    try:
        lake = default_lake()
        definitions(lake)  # a mistake in codelake.toml is one line here, and a stack trace once Dagster runs
    except CodelakeError as error:
        sys.exit(str(error))
    home = dagster_home(lake)
    write_settings(home, cluster=CLUSTER in os.environ)
    if CLUSTER in os.environ:
        from assets.cluster.leases import watch  # only the extra has what it imports

        # Runs outlive the server here. Opening the instance first makes the tables before anything races to.
        threading.Thread(target=watch, args=[dg.DagsterInstance.get()], daemon=True).start()
    else:
        with dg.DagsterInstance.get() as instance:
            fail_abandoned_runs(instance)
    sys.argv = ["dagster", "dev", "--host", host, "--port", port, "--workspace", str(home / "workspace.yaml")]
    runpy.run_module("dagster", run_name="__main__")


if __name__ == "__main__":
    main(*sys.argv[1:])
