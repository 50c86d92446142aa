"""A lake in; everything that Dagster loads out. `defs` is the code location, for the lake in CODELAKE_LAKE."""

import os

import dagster as dg

from assets.assets import stage_assets
from assets.partitions import repo_days
from assets.schedules import BUILD_DAY, nightly
from pipeline.lake.store import Lake


def definitions(lake: Lake) -> dg.Definitions:
    return dg.Definitions(
        assets=stage_assets(lake, repo_days(lake)),
        jobs=[BUILD_DAY],
        schedules=[nightly(lake)],
        executor=dg.in_process_executor,  # a process for each step costs more than most steps; extraction has workers
    )


def served_lake() -> Lake:
    return Lake.open(os.environ.get("CODELAKE_LAKE", ".codelake"))


@dg.definitions
def defs() -> dg.Definitions:
    return definitions(served_lake())
