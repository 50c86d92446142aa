"""The lake and the environment in; Dagster's instance on a worker's machine out."""

import os

import dagster as dg
from dagster._core.instance import InstanceRef

from assets.instance import CLUSTER_SETTINGS
from pipeline.lake.orchestrator import dagster_home
from pipeline.lake.store import Lake


def cluster_instance() -> dg.DagsterInstance:
    """The cluster's, even if a `codelake up` without `--cluster` has since written the settings."""
    home = dagster_home(Lake.open(os.environ["CODELAKE_LAKE"]))
    return dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(home), overrides=CLUSTER_SETTINGS))
