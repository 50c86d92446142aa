"""Prints a run's progress and its final summary on stderr."""

import sys
import time
from collections import Counter
from typing import TYPE_CHECKING

from pipeline.cli.output import note
from pipeline.stages import ROUNDS, STAGES

if TYPE_CHECKING:
    from pipeline.build.draft import Draft


class ProgressLine:
    """One line that redraws itself on a terminal, and a line every few seconds in a log."""

    def __init__(self, doing: str = "extracting", things: str = "files") -> None:
        self._doing, self._things = doing, things
        self._live = sys.stderr.isatty()
        self._started = self._shown = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if done < total and now - self._shown < (0.1 if self._live else 5):
            return
        self._shown = now
        rate = done / max(now - self._started, 1e-3)
        counted = f"{self._doing} {done:,}/{total:,} {self._things}"
        line = f"{counted}, {rate:,.{int(rate < 10)}f} a second, ETA {(total - done) / rate:.0f} s"
        end = "" if self._live and done < total else "\n"
        print(f"\r\x1b[K{line}" if self._live else line, end=end, file=sys.stderr, flush=True)


def report(draft: "Draft") -> None:
    state, build = draft.state, draft.stored_build()
    assert build
    for timing in sorted(state.timings, key=lambda timing: STAGES.index(timing.stage)):
        label = f"  {timing.step}" if timing.step else timing.stage
        if timing.step is None or timing.seconds >= 0.005:
            note(f"{label:<24}{timing.seconds:8.2f} s")
    seconds = {timing.stage: timing.seconds for timing in state.timings if not timing.step}
    note(f"{'total':<24}{sum(max(seconds.get(stage, 0) for stage in stages) for stages in ROUNDS):8.2f} s")
    if "parsed" in state.counts:
        statuses = Counter(listed.status for listed in state.files)
        files = ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
        note(f"files: {files} ({state.counts['parsed']:,} parsed; the view `files` gives each reason)")
    for text in state.notes:
        note(f"note: {text}")
    counts = ", ".join(f"{build.rows[table]:,} {table}" for table in ("nodes", "edges", "unresolved"))
    state_word = "built" if "parsed" in state.counts else "unchanged"
    note(f"{draft.job.repo} {state_word}: {counts}; snapshot {build.snapshot_hash[:16]}")
