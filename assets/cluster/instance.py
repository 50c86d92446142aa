"""Opens the Dagster instance on a worker's machine."""

import os

import dagster as dg

from assets.instance import CLUSTER_SETTINGS
from assets.internals import InstanceRef
from pipeline.lake.dagster_home import dagster_home
from pipeline.lake.lake import Lake


def cluster_instance() -> dg.DagsterInstance:
    return dg.DagsterInstance.from_ref(instance_ref(Lake.open(os.environ["CODELAKE_LAKE"])))


def instance_ref(lake: Lake) -> InstanceRef:
    """Build the settings without the lake's `dagster.yaml`.

    That file may be a single machine's, or may name classes that an indexed repository chose.
    """
    return InstanceRef.from_dir(str(dagster_home(lake)), config_filename=os.devnull, overrides=CLUSTER_SETTINGS)
