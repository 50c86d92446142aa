"""The names from Dagster's private modules that have no public equivalent, each with the reason that it is needed.

pyproject.toml pins Dagster's minor version because of them. `assets.cluster.internals` has those of the cluster.
"""

# The UI shows a check's result only if it points to the asset's latest materialization.
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as TargetMaterialization,
)

# Its method that cuts a selection into ranges is replaced, since no setting chooses the dimension.
from dagster._core.definitions.partitions.subset import DefaultPartitionsSubset

# The arguments of the methods of `DagsterInstance` that `assets.backfills` overrides.
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill
from dagster._core.execution.plan.resume_retry import ReexecutionStrategy

# An `instance_class` needs its defaults, and a worker opens the instance without reading a `dagster.yaml`.
from dagster._core.instance import InstanceRef

# A sensor can reload its own code location only through this. The public client needs the web server's address.
from dagster._core.remote_origin import GrpcServerCodeLocationOrigin

__all__ = [
    "BulkActionStatus",
    "DefaultPartitionsSubset",
    "GrpcServerCodeLocationOrigin",
    "InstanceRef",
    "PartitionBackfill",
    "ReexecutionStrategy",
    "TargetMaterialization",
]
