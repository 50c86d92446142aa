"""The asset that analyses the current builds, once after a batch of runs."""

import dagster as dg

from assets.batches import AFTER_A_BATCH, batch_sensor, for_each
from pipeline.analysis.layer import analysis_of
from pipeline.lake.lake import Lake
from pipeline.lake.refs import current_refs
from pipeline.lake.schema.analysis import ANALYSIS
from pipeline.stages import STAGES

REANALYSE = batch_sensor("reanalyse", ANALYSIS)


def analysis_asset(lake: Lake) -> dg.AssetsDefinition:
    @dg.asset(
        name=ANALYSIS,
        deps=STAGES[-1:],
        description="The communities, god nodes and import cycles of each repository's current build.",
        group_name=ANALYSIS,
        automation_condition=AFTER_A_BATCH,
    )
    def analyse() -> dg.MaterializeResult[None]:
        refs = {ref.repo: ref for ref in current_refs(lake)}

        def rows_of(repo: str) -> dict[str, int]:
            return {table: frame.height for table, frame in analysis_of(lake, refs[repo]).items()}

        return for_each(refs, rows_of, label="rows")

    return analyse
