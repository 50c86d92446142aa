"""The six stages as Dagster assets. A run for one day goes to `assets.day_step`, and a range to `assets.range_step`."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from assets.checks import CHECKS
from assets.day_step import build_day
from assets.metadata import column_schemas
from assets.names import Names
from assets.range_step import build_range
from assets.ranges.tags import range_of
from pipeline.lake.lake import Lake
from pipeline.stages import STAGES

GROUP = "code_graph"

_DESCRIPTIONS = {
    "discovery": "The files of the day's commit, with content hashes, and a reason for each that is skipped.",
    "extraction": "The definitions and references in each file. Only new content is parsed.",
    "postprocessing": "The graph: references resolved to edges, and the edges derived from those.",
    "snapshot": "The Merkle tree over the edges, and the snapshot hash.",
    "fts": "The full-text index (BM25) of names, paths, signatures and docs. A past day gets none.",
    "finalization": "The published build: validated, moved into the lake, and visible to queries.",
}


def stage_assets(lake: Lake, names: Names, partitions: dg.MultiPartitionsDefinition) -> list[dg.AssetsDefinition]:
    return [_stage_asset(lake, names, partitions, stage, STAGES[:at][-1:]) for at, stage in enumerate(STAGES)]


def _stage_asset(
    lake: Lake, names: Names, partitions: dg.MultiPartitionsDefinition, stage: str, after: tuple[str, ...]
) -> dg.AssetsDefinition:
    @dg.asset(
        key=names.key(stage),
        deps=[names.key(each) for each in after],
        description=_DESCRIPTIONS[stage],
        group_name=names.name(GROUP),
        partitions_def=partitions,
        metadata=column_schemas(stage),
        check_specs=[check.spec(names) for check in CHECKS if check.stage == stage],
        backfill_policy=dg.BackfillPolicy.single_run(),
        output_required=False,  # without a step's output, Dagster skips the rest
    )
    def materialize(context: dg.AssetExecutionContext) -> Iterator[Any]:
        if span := range_of(context.run.tags):
            yield from build_range(context, lake, names, stage, span)
        else:
            yield from build_day(context, lake, names, stage)

    # In a range, one step reports the checks of all. Dagster has no option that makes a check's output optional.
    for name in materialize.check_specs_by_output_name:
        materialize.op.output_def_named(name)._is_required = False
    return materialize
