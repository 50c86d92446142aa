"""The step that runs one stage for one day, and saves the draft in the lake's local `work/` for the next.

A step that finds no draft to go on with, as on another machine or when it is materialized alone, runs the earlier
stages itself. For a day that is built, those cost only a listing of its files.
"""

from collections.abc import Iterator
from datetime import date
from typing import Any

import dagster as dg

from assets.checks import CHECKS
from assets.metadata import PLANNED_AT, stage_metadata
from assets.names import Names
from assets.partitions import source_of, split_key
from assets.ranges.report import SKIPPED
from assets.remedies import explained, for_the_ui, retry_if_due, step_failure
from assets.reporting import report_after
from assets.run_log import logging_to_run
from assets.run_tags import SCHEDULE_TAG
from pipeline import indexing
from pipeline.build.draft import Draft
from pipeline.errors import CodelakeError, LeaseLostError
from pipeline.lake.lake import Lake
from pipeline.lake.outcomes import record_failure
from pipeline.lake.records import CURRENT
from pipeline.rules.after_build import update_rules
from pipeline.stages import STAGES


def build_day(context: dg.AssetExecutionContext, lake: Lake, names: Names, stage: str) -> Iterator[Any]:
    repo, day = split_key(context.partition_key)
    try:
        with logging_to_run(), lake.repo_lock(repo):
            draft = _resume(context, lake, names, stage) or _start(context, lake, repo, day)
            _catch_up(context, draft, stage)
            result = _run(context, draft, stage)
    except indexing.NothingThatDayError as nothing:
        context.log.warning(f"Skipped: {nothing}")
        yield dg.AssetObservation(names.key(stage), partition=context.partition_key, metadata={SKIPPED: str(nothing)})
        return
    except dg.RetryRequested:
        raise
    except Exception as error:
        if not isinstance(error, LeaseLostError):  # the other writer's outcome is the source's
            record_failure(lake, repo, day, explained(error, repo))
        if not isinstance(error, CodelakeError | OSError):  # a bug, whose stack trace is wanted
            raise
        raise step_failure(explained(error, repo)) from None
    yield result
    failed = {check.check_name for check in result.check_results if not check.passed}
    if stops := [check.stop_message(repo) for check in CHECKS if check.blocking and check.name in failed]:
        record_failure(lake, repo, day, stops[0])
        raise step_failure("\n".join(stops))  # Dagster's own error would only name the checks
    if stage == STAGES[-1] and CURRENT in draft.job.refs and (text := update_rules(lake)):
        context.log.warning(for_the_ui(text))
    report_after(stage, context, lake, names, [repo])


def _resume(context: dg.AssetExecutionContext, lake: Lake, names: Names, stage: str) -> Draft | None:
    """This machine's draft, unless it is incomplete, or discovery has since run on another machine."""
    if stage == STAGES[0]:
        return None
    repo, day = split_key(context.partition_key)
    try:
        draft = Draft.resume(lake, repo, day.isoformat())
    except CodelakeError:  # it is missing or damaged
        return None
    discoveries = dg.AssetRecordsFilter(names.key(STAGES[0]), asset_partitions=[context.partition_key])
    for record in context.instance.fetch_materializations(discoveries, limit=1).records:
        planned_at = record.asset_materialization and record.asset_materialization.metadata.get(PLANNED_AT)
        if planned_at and str(planned_at.value) > draft.job.planned_at:
            return None
    return draft if draft.can_go_on() else None


def _start(context: dg.AssetExecutionContext, lake: Lake, repo: str, day: date) -> Draft:
    """Only this fetches from the source, so only this is tried again."""
    root = context.run.root_run_id and context.instance.get_run_by_id(context.run.root_run_id)
    is_nightly = SCHEDULE_TAG in (root or context.run).tags  # a run that is re-executed by hand loses the tag
    try:
        job = indexing.plan_day(lake, repo, source_of(lake, repo), day, is_nightly=is_nightly)
    except indexing.NothingThatDayError:
        raise
    except (CodelakeError, OSError) as error:
        retry_if_due(context, error, repo)
        raise
    return Draft.start(lake, day.isoformat(), job)


def _catch_up(context: dg.AssetExecutionContext, draft: Draft, stage: str) -> None:
    """Their checks are not evaluated. Finalization itself refuses a build that a blocking check would stop."""
    if missing := [each for each in STAGES[: STAGES.index(stage)] if each not in draft.finished_stages]:
        context.log.info(f"This machine has no draft from {missing[-1]}, so this step first runs {', '.join(missing)}.")
        for each in missing:
            _run_stage(context, draft, each)


def _run(context: dg.AssetExecutionContext, draft: Draft, stage: str) -> dg.MaterializeResult[Any]:
    reused = draft.stored_build() is not None
    _run_stage(context, draft, stage)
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


def _run_stage(context: dg.AssetExecutionContext, draft: Draft, stage: str) -> None:
    known_notes = len(draft.state.notes)
    indexing.run_stage(draft, stage)
    for note in draft.state.notes[known_notes:]:
        context.log.warning(for_the_ui(note, draft.job.repo))
