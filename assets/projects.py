"""The asset that links projects again, once after their repositories' runs."""

import dagster as dg

from pipeline.errors import CodelakeError
from pipeline.lake.store import Lake
from pipeline.projects.linking import due_projects, link_project
from pipeline.stages import STAGES

NAME = "projects"
AFTER_A_BATCH = (
    dg.AutomationCondition.any_deps_updated().since_last_handled()
    & ~dg.AutomationCondition.any_deps_in_progress()
    & ~dg.AutomationCondition.in_progress()
)

RELINK = dg.AutomationConditionSensorDefinition(
    "relink",
    target=dg.AssetSelection.assets(NAME),
    description="Starts `projects` when builds have been published and no more are under way.",
    default_status=dg.DefaultSensorStatus.RUNNING,
)


def projects_asset(lake: Lake) -> dg.AssetsDefinition:
    @dg.asset(
        name=NAME,
        deps=STAGES[-1:],
        description="The links and flows of each project in codelake.toml whose repositories have newer builds.",
        group_name=NAME,
        automation_condition=AFTER_A_BATCH,
    )
    def relink() -> dg.MaterializeResult[None]:
        linked, problems = {}, []
        for project in due_projects(lake):
            try:
                linked[project] = link_project(lake, project)
            except CodelakeError as error:  # must not hold up the other projects
                problems.append(f"{project}: {error}")
        if problems:
            raise dg.Failure("; ".join(problems), metadata={"linked": linked}, allow_retries=False)
        return dg.MaterializeResult(metadata={"linked": linked})

    return relink
