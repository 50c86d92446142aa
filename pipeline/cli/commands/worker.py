"""`codelake worker`."""

import signal
from typing import Annotated

from typer import Option

from pipeline.cli.cluster import BrokerOption, DatabaseOption, join_cluster
from pipeline.cli.options import DEFAULT_LAKE, LakeOption


def worker(
    broker: BrokerOption = None,
    database: DatabaseOption = None,
    lease: Annotated[
        int, Option(min=5, max=3600, help="Seconds of silence after which this worker's run is given to another.")
    ] = 30,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Execute runs for `codelake up --cluster`. It takes one run at a time, until Ctrl-C."""
    from pipeline.cli.signals import service_stop_signals
    from pipeline.lake.lake import Lake
    from pipeline.processes import become

    join_cluster(broker, database)
    settings = {"CODELAKE_LAKE": Lake.open(lake).location}
    for number in service_stop_signals():
        signal.signal(number, signal.SIG_DFL)  # an ignored signal would be lost while the worker loads
    become("assets.cluster.worker", str(lease), env=settings)  # by name, because the pipeline does not import Dagster
