"""Records each run's timings. They are stored outside the build, because they differ from run to run.

A repository has a file for each week, named after its Monday, with a line of JSON for each run.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from pipeline.lake import layout
from pipeline.lake.lake import Lake, encode_json

DAYS_IN_A_FILE = 7


class Timing(Struct):
    stage: str
    step: str | None
    seconds: float


class Run(Struct):
    repo: str
    build: str
    finished_at: str
    timings: list[Timing]


def write_runs(lake: Lake, repo: str, runs: Sequence[Run]) -> None:
    """The caller holds the repository's lock."""
    today = datetime.now(UTC).date()
    key = f"{layout.RUNS}/{repo}/{today - timedelta(today.weekday())}.json"
    lake.store.put(key, b"".join([lake.store.get(key) or b"", *map(encode_json, runs)]))
