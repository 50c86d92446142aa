"""Tracks which unfinished runs still have a live worker, with leases in Redis. The others are failed and retried.

Celery cannot tell, because the task of a killed worker stays STARTED for ever. A run's lease does not expire while the
run waits in the queue. The worker that takes the run sets an expiry time, and keeps renewing it.
"""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from redis import Redis, RedisError

from assets.instance import UNFINISHED, close_run
from pipeline.cli.cluster import BROKER, TIMEOUT_SECONDS

log = logging.getLogger(__name__)

_RENEW_SECONDS = 1
_WATCH_SECONDS = 3 * _RENEW_SECONDS
_QUEUED = b"queued"


class Leases:
    def __init__(self) -> None:
        self._redis = Redis.from_url(os.environ[BROKER], socket_timeout=TIMEOUT_SECONDS)

    def queue(self, run_id: str) -> None:
        self._redis.set(_key(run_id), _QUEUED)

    @contextmanager
    def held(self, run_id: str, seconds: int) -> Iterator[None]:
        """Hold a run's lease. A thread renews it, so that a slow database does not look like a dead worker."""
        released = threading.Event()

        def renew() -> None:
            while True:
                try:
                    self._redis.set(_key(run_id), b"taken", ex=seconds)
                except RedisError as error:
                    log.warning("Cannot renew the lease of run %s: %s", run_id, error)
                if released.wait(_RENEW_SECONDS):
                    return

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            released.set()

    def is_queued(self, run_id: str) -> bool:
        return self._redis.get(_key(run_id)) == _QUEUED

    def has_lapsed(self, run_id: str) -> bool:
        return not self._redis.exists(_key(run_id))


def _key(run_id: str) -> str:
    return f"codelake:lease:{run_id}"


def watch(instance: dg.DagsterInstance) -> None:
    """Fail the runs whose lease is missing twice in a row. Once is normal during a launch or after Redis restarts."""
    leases = Leases()
    before: set[str] = set()
    while True:
        try:
            runs = instance.get_runs(dg.RunsFilter(statuses=UNFINISHED))
            lapsed = {run.run_id for run in runs if leases.has_lapsed(run.run_id)}
            for run_id in lapsed & before:
                close_run(instance, run_id, "The run's worker stopped renewing its lease.")
        except Exception as error:  # the watch must outlast any outage of either server
            log.warning("Cannot check the workers' leases: %s", error)
            lapsed = set()
        before = lapsed
        time.sleep(_WATCH_SECONDS)
