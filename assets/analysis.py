"""The asset that analyses the current builds, once after a batch of runs."""

import dagster as dg

from assets.batches import AFTER_A_BATCH, for_each
from assets.names import Names
from pipeline.analysis.layer import analysis_of, due_analyses
from pipeline.lake.lake import Lake
from pipeline.lake.schema.analysis import ANALYSIS
from pipeline.stages import STAGES


def analysis_asset(lake: Lake, names: Names) -> dg.AssetsDefinition:
    @dg.asset(
        key=names.key(ANALYSIS),
        deps=[names.key(STAGES[-1])],
        description="The communities, god nodes and import cycles of each repository's current build.",
        group_name=names.name(ANALYSIS),
        automation_condition=AFTER_A_BATCH,
    )
    def analyse() -> dg.MaterializeResult[None]:
        refs = {ref.repo: ref for ref in due_analyses(lake)}

        def rows_of(repo: str) -> dict[str, int]:
            return {table: frame.height for table, frame in analysis_of(lake, refs[repo]).items()}

        return for_each(refs, rows_of, label="rows")

    return analyse
