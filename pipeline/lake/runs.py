"""Records each run's timings. They are stored outside the build, because they differ from run to run."""

import os

from msgspec import Struct

from pipeline.lake.store import Lake, write_json


class Timing(Struct):
    stage: str
    step: str | None
    seconds: float


class Run(Struct):
    repo: str
    build: str
    finished_at: str
    timings: list[Timing]


def write_run(lake: Lake, run: Run) -> None:
    stamp = run.finished_at.replace(":", "").partition("+")[0]
    write_json(lake.root / "runs" / run.repo / f"{stamp}-{os.urandom(3).hex()}.json", run)
