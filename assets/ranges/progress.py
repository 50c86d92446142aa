"""Writes a line to the run's log for each day of a range, with an estimate of the time that is left."""

import logging
import time
from datetime import timedelta


class Progress:
    """The first day that is built starts cold, so the ETA leaves it out."""

    def __init__(self, log: logging.Logger, total: int) -> None:
        self._log, self._total, self._done = log, total, 0
        self._warm: tuple[int, float] | None = None  # the days done and the time, after that one

    def advance(self, label: str, outcome: str) -> None:
        self._done += 1
        now, eta = time.monotonic(), ""
        if self._warm:
            seconds = (now - self._warm[1]) / (self._done - self._warm[0]) * (self._total - self._done)
            eta = f", ETA {timedelta(seconds=round(seconds))}"
        elif outcome != "skipped":
            self._warm = self._done, now
        self._log.info(f"{label} {outcome} ({self._done:,}/{self._total:,}{eta})")
