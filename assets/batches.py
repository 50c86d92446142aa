"""What the unpartitioned assets share: each runs once after a batch of builds, and works through a list of names."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import dagster as dg

from assets.names import Names
from assets.remedies import explained, step_failure
from assets.run_log import logging_to_run
from pipeline.errors import CodelakeError

AFTER_A_BATCH = (
    dg.AutomationCondition.any_deps_updated().since_last_handled()
    & ~dg.AutomationCondition.any_deps_in_progress()
    & ~dg.AutomationCondition.in_progress()
)


def batch_sensor(names: Names, name: str, asset: str) -> dg.AutomationConditionSensorDefinition:
    return dg.AutomationConditionSensorDefinition(
        names.name(name),
        target=dg.AssetSelection.assets(names.key(asset)),
        description=f"Starts `{asset}` when builds have been published and no more are under way.",
        default_status=dg.DefaultSensorStatus.RUNNING,
    )


def for_each(names: Iterable[str], work: Callable[[str], dict[str, int]], *, label: str) -> dg.MaterializeResult[None]:
    """Run `work` for every name, even if some fail. The counts that it returns become the metadata under `label`."""
    counts, problems = {}, []
    for name in names:
        try:
            with logging_to_run():
                counts[name] = work(name)
        except CodelakeError as error:
            problems.append(f"{name}: {explained(error)}")
    if problems:
        raise dg.Failure("; ".join(problems), metadata={label: counts}, allow_retries=False)
    return dg.MaterializeResult(metadata={label: counts})


@contextmanager
def failing_without_retry() -> Iterator[None]:
    """Copy log records to the run's log, and make an error that the user must fix fail the run without a retry."""
    try:
        with logging_to_run():
            yield
    except CodelakeError as error:
        raise step_failure(explained(error)) from None
