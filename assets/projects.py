"""The asset that links each project again after its repositories are built."""

from functools import partial

import dagster as dg

from assets.batches import AFTER_A_BATCH, for_each
from assets.names import Names
from pipeline.lake.lake import Lake
from pipeline.projects.linking import due_projects, link_project
from pipeline.stages import STAGES

PROJECTS = "projects"


def projects_asset(lake: Lake, names: Names) -> dg.AssetsDefinition:
    @dg.asset(
        key=names.key(PROJECTS),
        deps=[names.key(STAGES[-1])],
        description="The links and flows of each project in codelake.toml whose repositories have newer builds.",
        group_name=names.name(PROJECTS),
        automation_condition=AFTER_A_BATCH,
    )
    def relink() -> dg.MaterializeResult[None]:
        return for_each(due_projects(lake), partial(link_project, lake), label="linked")

    return relink
