"""The asset that analyses the current builds, once after a batch of runs."""

import dagster as dg

from assets.projects import AFTER_A_BATCH
from pipeline.analysis.layer import analysis_of
from pipeline.errors import CodelakeError
from pipeline.lake.refs import current_refs
from pipeline.lake.schema.analysis import ANALYSIS
from pipeline.lake.store import Lake
from pipeline.stages import STAGES

REANALYSE = dg.AutomationConditionSensorDefinition(
    "reanalyse",
    target=dg.AssetSelection.assets(ANALYSIS),
    description="Starts `analysis` when builds have been published and no more are under way.",
    default_status=dg.DefaultSensorStatus.RUNNING,
)


def analysis_asset(lake: Lake) -> dg.AssetsDefinition:
    @dg.asset(
        name=ANALYSIS,
        deps=STAGES[-1:],
        description="The communities, god nodes and import cycles of each repository's current build.",
        group_name=ANALYSIS,
        automation_condition=AFTER_A_BATCH,
    )
    def analyse() -> dg.MaterializeResult[None]:
        rows, problems = {}, []
        for ref in current_refs(lake):
            try:
                rows[ref.repo] = {table: frame.height for table, frame in analysis_of(lake, ref).items()}
            except CodelakeError as error:  # must not hold up the other repositories
                problems.append(f"{ref.repo}: {error}")
        if problems:
            raise dg.Failure("; ".join(problems), metadata={"rows": rows}, allow_retries=False)
        return dg.MaterializeResult(metadata={"rows": rows})

    return analyse
