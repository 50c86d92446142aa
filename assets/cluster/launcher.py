"""Launches a Dagster run by creating its lease and putting a task in Celery's queue."""

from functools import cached_property

from dagster_celery.launcher import CeleryRunLauncher
from kombu.exceptions import OperationalError
from redis import RedisError

from assets.cluster.internals import DagsterUserCodeUnreachableError, LaunchRunContext
from assets.cluster.leases import Leases
from assets.run_tags import RETRY_STRATEGY_TAG


class LeasingRunLauncher(CeleryRunLauncher):
    @cached_property
    def _leases(self) -> Leases:
        return Leases()

    def launch_run(self, context: LaunchRunContext) -> None:
        run_id = context.dagster_run.run_id
        # A retry may go to a worker without the draft. It starts over, so that the checks see what it builds.
        self._instance.add_run_tags(run_id, {RETRY_STRATEGY_TAG: "ALL_STEPS"})
        try:
            self._leases.queue(run_id)
            super().launch_run(context)
        except (RedisError, OperationalError) as error:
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
