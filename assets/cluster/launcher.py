"""Launches a Dagster run by creating its lease and putting a task in Celery's queue."""

from functools import cached_property

from dagster._core.errors import DagsterUserCodeUnreachableError
from dagster._core.launcher import LaunchRunContext
from dagster._core.storage.tags import RETRY_STRATEGY_TAG
from dagster_celery.launcher import CeleryRunLauncher
from kombu.exceptions import OperationalError
from redis import RedisError

from assets.cluster.leases import Leases


class LeasingRunLauncher(CeleryRunLauncher):
    @cached_property
    def _leases(self) -> Leases:
        return Leases()

    def launch_run(self, context: LaunchRunContext) -> None:
        run_id = context.dagster_run.run_id
        # By the time of a retry the draft may be gone. What was parsed is in the cache, so starting over costs little.
        self._instance.add_run_tags(run_id, {RETRY_STRATEGY_TAG: "ALL_STEPS"})
        try:
            self._leases.queue(run_id)
            super().launch_run(context)
        except (RedisError, OperationalError) as error:
            # For this error alone, Dagster puts the run back into its queue and waits before it tries again.
            raise DagsterUserCodeUnreachableError(f"Cannot hand the run to Redis: {error}") from error

    def terminate(self, run_id: str) -> bool:
        """Celery cannot stop a solo worker's task. The worker watches the run's status instead."""
        run = self._instance.get_run_by_id(run_id)
        if run is None or run.is_finished:
            return False
        self._instance.report_run_canceling(run)
        if self._leases.is_queued(run_id):
            self._instance.report_run_canceled(run)
        return True
