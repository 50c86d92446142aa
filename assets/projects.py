"""The asset that links each project again after its repositories are built."""

from functools import partial

import dagster as dg

from assets.batches import AFTER_A_BATCH, batch_sensor, for_each
from pipeline.lake.lake import Lake
from pipeline.projects.linking import due_projects, link_project
from pipeline.stages import STAGES

NAME = "projects"
RELINK = batch_sensor("relink", NAME)


def projects_asset(lake: Lake) -> dg.AssetsDefinition:
    @dg.asset(
        name=NAME,
        deps=STAGES[-1:],
        description="The links and flows of each project in codelake.toml whose repositories have newer builds.",
        group_name=NAME,
        automation_condition=AFTER_A_BATCH,
    )
    def relink() -> dg.MaterializeResult[None]:
        return for_each(due_projects(lake), partial(link_project, lake), label="linked")

    return relink
