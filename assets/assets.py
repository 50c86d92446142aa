"""The six stages as Dagster assets. For one day, each runs its stage and saves the draft in the lake for the next.

A run for a range of days goes to `assets.range_step`.
"""

from collections.abc import Iterator
from datetime import date
from typing import Any

import dagster as dg
from dagster._core.storage.tags import SCHEDULE_NAME_TAG

from assets.checks import CHECKS
from assets.metadata import column_schemas, stage_metadata
from assets.partitions import source_of, split_key
from assets.range_step import build_range
from assets.ranges.tags import range_of
from assets.reporting import report_after
from assets.run_log import logging_to_run
from pipeline import indexing
from pipeline.build.draft import Draft
from pipeline.errors import CodelakeError, UsageError
from pipeline.lake.lake import Lake
from pipeline.stages import STAGES

GROUP = "code_graph"
# Only discovery fetches from the source, so only it is retried. The waits are 3, 9 and 21 seconds.
FETCH_RETRIES = dg.RetryPolicy(max_retries=3, delay=3, backoff=dg.Backoff.EXPONENTIAL)

_DESCRIPTIONS = {
    "discovery": "The files of the day's commit, with content hashes, and a reason for each that is skipped.",
    "extraction": "The definitions and references in each file. Only new content is parsed.",
    "postprocessing": "The graph: references resolved to edges, and the edges derived from those.",
    "snapshot": "The Merkle tree over the edges, and the snapshot hash.",
    "fts": "The full-text index (BM25) of names, paths, signatures and docs. A past day gets none.",
    "finalization": "The published build: validated, moved into the lake, and visible to queries.",
}


def stage_assets(lake: Lake, partitions: dg.MultiPartitionsDefinition) -> list[dg.AssetsDefinition]:
    return [_stage_asset(lake, partitions, stage, STAGES[:at][-1:]) for at, stage in enumerate(STAGES)]


def _stage_asset(
    lake: Lake, partitions: dg.MultiPartitionsDefinition, stage: str, after: tuple[str, ...]
) -> dg.AssetsDefinition:
    @dg.asset(
        name=stage,
        deps=after,
        description=_DESCRIPTIONS[stage],
        group_name=GROUP,
        partitions_def=partitions,
        metadata=column_schemas(stage),
        check_specs=[check.spec() for check in CHECKS if check.stage == stage],
        retry_policy=None if after else FETCH_RETRIES,
        backfill_policy=dg.BackfillPolicy.single_run(),
        output_required=False,  # without a step's output, Dagster skips the rest
    )
    def materialize(context: dg.AssetExecutionContext) -> Iterator[Any]:
        if span := range_of(context.run.tags):
            yield from build_range(context, lake, stage, span)
            return
        repo, day = split_key(context.partition_key)
        try:
            with logging_to_run(), lake.repo_lock(repo):
                draft = Draft.resume(lake, repo, day.isoformat()) if after else _start(context, lake, repo, day)
                result = _run(context, draft, stage)
        except indexing.NothingThatDayError as nothing:
            context.log.warning(f"Skipped: {nothing}")
            yield dg.AssetObservation(stage, partition=context.partition_key, metadata={"skipped": str(nothing)})
        except CodelakeError as error:
            raise dg.Failure(str(error), allow_retries=not isinstance(error, UsageError)) from None
        else:
            yield result
            if all(check.passed for check in result.check_results):  # Dagster has not recorded a failed check yet
                report_after(stage, context, lake)

    # In a range, one step reports the checks of all. Dagster has no option that makes a check's output optional.
    for name in materialize.check_specs_by_output_name:
        materialize.op.output_def_named(name)._is_required = False
    return materialize


def _start(context: dg.AssetExecutionContext, lake: Lake, repo: str, day: date) -> Draft:
    job = indexing.plan_day(lake, repo, source_of(lake, repo), day, is_nightly=SCHEDULE_NAME_TAG in context.run.tags)
    return Draft.start(lake, day.isoformat(), job)


def _run(context: dg.AssetExecutionContext, draft: Draft, stage: str) -> dg.MaterializeResult[Any]:
    reused, known_notes = draft.stored_build() is not None, len(draft.state.notes)
    indexing.run_stage(draft, stage)
    for note in draft.state.notes[known_notes:]:
        context.log.warning(note)
    result: dg.MaterializeResult[Any] = dg.MaterializeResult(
        metadata=stage_metadata(draft, stage, reused=reused),
        check_results=[check.result(draft) for check in CHECKS if check.stage == stage],
    )
    if stage == STAGES[-1]:
        indexing.record_run(draft)
        draft.tables.discard()
    else:
        draft.save()
    return result
