"""The class of Dagster's instance, which corrects how Dagster launches, retries and closes backfills of ranges.

It may also serve a team's own code locations, whose runs and backfills it leaves as they are.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import dagster as dg

from assets.internals import BulkActionStatus, InstanceRef, PartitionBackfill, ReexecutionStrategy
from assets.names import BUILD_DAY, Names, runs_stages_of_any_lake
from assets.partitions import DAY_TAG, REPO_TAG, is_partition_key, split_key
from assets.ranges.splitting import split_by_repository
from assets.ranges.tags import range_of
from assets.run_tags import WILL_RETRY_TAG
from pipeline.stages import STAGES


class BackfillingInstance(dg.DagsterInstance):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        split_by_repository()

    @classmethod
    def config_schema(cls) -> dict[str, dg.Field]:
        """Dagster requires this and `config_defaults` of such a class."""
        return {}

    config_defaults = staticmethod(InstanceRef.config_defaults)

    def create_run(self, *, tags: Mapping[str, Any] | None, **options: Any) -> dg.DagsterRun:
        """Tag a range with its own repository and first day.

        Dagster gives all runs of a job's backfill the first run's tags, and those of an asset backfill none.
        """
        is_ours = runs_stages_of_any_lake(options["job_name"], options["asset_selection"])
        if is_ours and tags and (span := range_of(tags)):
            tags = {**tags, REPO_TAG: span.first_repo, DAY_TAG: str(span.first)}
        return super().create_run(tags=tags, **options)

    def create_reexecuted_run(
        self, *, parent_run: dg.DagsterRun, strategy: ReexecutionStrategy, **options: Any
    ) -> dg.DagsterRun:
        """A range starts over. Dagster would leave out each asset that was materialized for any one of its days."""
        if runs_stages_of_any_lake(parent_run.job_name, parent_run.asset_selection) and range_of(parent_run.tags):
            strategy = ReexecutionStrategy.ALL_STEPS
        return super().create_reexecuted_run(parent_run=parent_run, strategy=strategy, **options)

    def add_backfill(self, partition_backfill: PartitionBackfill) -> None:
        backfill = partition_backfill
        if _is_of_our_job(backfill) and (keys := backfill.partition_names):
            if backfill.from_failure:  # Dagster's own way raises an error for ranges
                keys = self._unbuilt(backfill.job_name, keys)
            # After each 25 ranges, Dagster drops the keys up to the last range's end. So both need the same order.
            backfill = backfill._replace(partition_names=sorted(keys, key=split_key), from_failure=False)
        super().add_backfill(backfill)

    def _unbuilt(self, job: str | None, keys: Sequence[str]) -> list[str]:
        built: set[str] = set()
        events = self.event_log_storage
        for asset in self.get_asset_keys():
            if asset.path[-1] == STAGES[-1] and Names(tuple(asset.path[:-1])).name(BUILD_DAY) == job:
                unfinished = events.get_latest_asset_partition_materialization_attempts_without_materializations(asset)
                built = self.get_materialized_partitions(asset) - unfinished.keys()
        return [key for key in keys if key not in built]

    def update_backfill(self, partition_backfill: PartitionBackfill) -> None:
        """Judge a job's backfill by the last attempt of each run, and keep it open while a retry is due.

        Dagster would close it as soon as no run is under way, and it retries nothing in a closed backfill.
        """
        backfill = partition_backfill
        if _is_of_our_job(backfill) and backfill.status == BulkActionStatus.COMPLETED_FAILED:
            runs = self.get_runs(dg.RunsFilter.for_backfill(backfill.backfill_id))
            retried = {run.parent_run_id for run in runs}
            attempts = [run for run in runs if run.run_id not in retried]
            if not all(map(_is_final, attempts)):
                return
            if all(run.is_success for run in attempts):
                backfill = backfill._replace(status=BulkActionStatus.COMPLETED_SUCCESS)
        super().update_backfill(backfill)

    def handle_new_event(self, event: dg.EventLogEntry, **options: Any) -> None:
        """Mark a run as failed before its failure is logged.

        Dagster does it afterwards. Its daemon reads each failure once, and never retries a run that was not marked.
        """
        if (happened := event.dagster_event) and happened.is_run_failure:
            self.run_storage.handle_run_event(event.run_id, happened, datetime.fromtimestamp(event.timestamp, UTC))
        super().handle_new_event(event, **options)


def _is_of_our_job(backfill: PartitionBackfill) -> bool:
    keys = backfill.partition_names or ()
    return runs_stages_of_any_lake(backfill.job_name, None) and all(map(is_partition_key, keys))


def _is_final(run: dg.DagsterRun) -> bool:
    return run.tags.get(WILL_RETRY_TAG) == "false" if run.status == dg.DagsterRunStatus.FAILURE else run.is_finished
