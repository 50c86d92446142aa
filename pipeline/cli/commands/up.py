"""`codelake up`."""

import os
from typing import Annotated

from typer import Option

from pipeline.cli.cluster import BROKER, CLUSTER, DATABASE, BrokerOption, DatabaseOption, join_cluster
from pipeline.cli.options import DEFAULT_LAKE, LakeOption
from pipeline.errors import UsageError


def up(
    port: Annotated[int, Option(min=1, max=65535, help="The web server's port, on loopback.")] = 3000,
    cluster: Annotated[bool, Option("--cluster", help="Send the runs to `codelake worker` processes.")] = False,
    broker: BrokerOption = None,
    database: DatabaseOption = None,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Run Dagster, which builds every source each night. It starts the web server and the daemon, until Ctrl-C."""
    from pipeline.cli.supervisor import serve
    from pipeline.lake.config import read_config
    from pipeline.lake.lake import Lake

    os.environ.pop(CLUSTER, None)
    if cluster:
        join_cluster(broker, database)
    elif (broker and broker != os.environ.get(BROKER)) or (database and database != os.environ.get(DATABASE)):
        raise UsageError("--broker and --database are for several machines: add --cluster")
    opened = Lake.open(lake)
    config = read_config(opened)
    if not (config.sources or config.syncs or config.documents.folders):
        raise UsageError("the lake has no source to build: add one with `codelake source add PATH|URL`")
    serve(opened, port)
