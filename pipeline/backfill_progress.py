"""Words a backfill's progress: the days that are done, and an estimate of the time that is left."""

import time
from datetime import timedelta


class Progress:
    """The first day that is built starts cold, so the ETA leaves it out."""

    def __init__(self, total: int) -> None:
        self._total, self._done = total, 0
        self._warm: tuple[int, float] | None = None  # the days done and the time, after that one

    def advance(self, label: str, outcome: str) -> str:
        """Count a day, and return its line."""
        self._done += 1
        now, eta = time.monotonic(), ""
        if self._warm:
            seconds = (now - self._warm[1]) / (self._done - self._warm[0]) * (self._total - self._done)
            eta = f", ETA {timedelta(seconds=round(seconds))}"
        elif outcome != "skipped":
            self._warm = self._done, now
        return f"{label} {outcome} ({self._done:,}/{self._total:,}{eta})"
