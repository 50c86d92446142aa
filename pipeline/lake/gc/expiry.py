"""Decides which refs and run records the retention no longer keeps."""

import os
from datetime import UTC, datetime
from itertools import takewhile

from pipeline.lake import layout
from pipeline.lake.config import Retention
from pipeline.lake.gc.sweep import DAY, Sweep
from pipeline.lake.records import COMMITS, CURRENT, DAYS, WORKTREES, Ref
from pipeline.lake.runs import DAYS_IN_A_FILE


def expired_refs(refs: dict[str, Ref], retention: Retention, sweep: Sweep) -> set[str]:
    def of_kind(kind: str) -> list[str]:
        return sorted(name for name in refs if name.startswith(f"{kind}/"))

    def is_older(name: str, days: float) -> bool:
        return sweep.is_older(_seconds(refs[name].published_at), days * DAY)

    # Days expire only from the oldest on: removing one between two others would leave a gap in the edge events.
    current_day = f"{DAYS}/{refs[CURRENT].day}" if CURRENT in refs else None
    days = set(takewhile(lambda name: name != current_day and is_older(name, retention.days), of_kind(DAYS)))
    commits = {name for name in of_kind(COMMITS) if is_older(name, retention.commit_days)}
    worktrees = {name for name in of_kind(WORKTREES) if not os.path.isdir(refs[name].location)}
    ending = days | commits | worktrees
    kept = {ref.build for name, ref in refs.items() if name not in ending}
    return days | worktrees | {name for name in commits if refs[name].build not in kept}


def sweep_runs(repo: str, retention: Retention, sweep: Sweep) -> None:
    """Remove old run records. A file's name starts with its first day, and the last file always stays."""
    for entry in sweep.lake.store.entries(f"{layout.RUNS}/{repo}")[:-1]:
        first_day = entry.key.rpartition("/")[2][: len("2024-01-31")]
        if sweep.is_older(_seconds(first_day) + DAYS_IN_A_FILE * DAY, retention.run_days * DAY):
            sweep.delete(repo, "run records", [entry])


def _seconds(moment: str) -> float:
    try:
        return datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp()
    except ValueError:
        return float("inf")
