"""The lake and the environment in; Dagster's instance on a worker's machine out."""

import os

import dagster as dg
from dagster._core.instance import InstanceRef

from assets.instance import CLUSTER_SETTINGS
from pipeline.lake.orchestrator import dagster_home
from pipeline.lake.store import Lake


def cluster_instance() -> dg.DagsterInstance:
    return dg.DagsterInstance.from_ref(instance_ref(Lake.open(os.environ["CODELAKE_LAKE"])))


def instance_ref(lake: Lake) -> InstanceRef:
    """The lake's `dagster.yaml` is not read: it may be a single machine's, or name classes that a repository chose."""
    return InstanceRef.from_dir(str(dagster_home(lake)), config_filename=os.devnull, overrides=CLUSTER_SETTINGS)
