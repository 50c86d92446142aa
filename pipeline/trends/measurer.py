"""Measures days in the background, one at a time, so that a chart can be drawn at once and fill in."""

import logging
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import CodelakeError
from pipeline.lake.lake import Lake
from pipeline.logs import describe_failure
from pipeline.processes import Child
from pipeline.trends.measuring import Job, Summary, cached_summary, measure_apart

log = logging.getLogger(__name__)

_WANTED_SECONDS = 600  # a job is dropped, and a failure forgotten, this long after it was last asked for or met
_REMEMBERED = 50_000  # summaries


class _Waiting(NamedTuple):
    rank: int
    asked_at: float
    lake: Lake
    job: Job


class Measurer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: dict[str, Summary] = {}  # the lake's cache has them too, unless it is read-only
        self._failed: dict[str, tuple[float, str]] = {}
        self._waiting: dict[str, _Waiting] = {}
        self._worker: threading.Thread | None = None
        self._child: Child | None = None

    def summaries(self, lake: Lake, jobs: Sequence[Job]) -> dict[str, Summary | str]:
        """By key: each job's result, or why it failed. The jobs that have neither are queued in this order."""
        found: dict[str, Summary | str] = {}
        now = time.monotonic()
        with self._lock:
            for rank, job in enumerate(jobs):
                failed_at, failure = self._failed.get(job.key, (now, ""))
                if summary := self._known.get(job.key) or cached_summary(lake, job):
                    found[job.key] = summary
                elif failure and now < failed_at + _WANTED_SECONDS:
                    found[job.key] = failure
                else:
                    self._waiting[job.key] = _Waiting(rank, now, lake, job)
            if self._waiting and not self._worker:
                self._worker = threading.Thread(target=self._work, daemon=True)
                self._worker.start()
        return found

    def close(self) -> None:
        with self._lock:
            self._waiting.clear()
            worker = self._worker
            if self._child:
                self._child.kill()
        if worker:
            worker.join()

    def _work(self) -> None:
        with tempfile.TemporaryDirectory(prefix="codelake-") as folder:
            while step := self._next():
                (_, _, lake, job), child = step
                try:
                    self._finish(job, child.call(measure_apart, lake, job, Path(folder, "restored")))
                except Exception as error:  # one day must not end the thread
                    log.info("cannot measure a day", exc_info=True)
                    is_known = isinstance(error, CodelakeError | OSError)
                    self._finish(job, describe_failure(error) if is_known else str(error) or repr(error))

    def _next(self) -> tuple[_Waiting, Child] | None:
        with self._lock:
            oldest = time.monotonic() - _WANTED_SECONDS
            self._waiting = {key: each for key, each in self._waiting.items() if each.asked_at > oldest}
            if self._child and not (self._waiting and self._child.is_idle):
                self._child.close()
                self._child = None
            self._worker = self._worker if self._waiting else None
            if not self._waiting:
                return None
            self._child = self._child or Child()
            return min(self._waiting.values(), key=lambda each: each.rank), self._child

    def _finish(self, job: Job, result: Summary | str) -> None:
        with self._lock:
            self._waiting.pop(job.key, None)
            if isinstance(result, str):
                self._failed[job.key] = time.monotonic(), result
            else:
                self._known[job.key] = result
                if len(self._known) > _REMEMBERED:
                    del self._known[next(iter(self._known))]
