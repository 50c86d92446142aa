"""What the assets without partitions share: they follow a batch of builds, and work through a list."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import dagster as dg

from assets.run_log import logging_to_run
from pipeline.errors import CodelakeError

AFTER_A_BATCH = (
    dg.AutomationCondition.any_deps_updated().since_last_handled()
    & ~dg.AutomationCondition.any_deps_in_progress()
    & ~dg.AutomationCondition.in_progress()
)


def batch_sensor(name: str, asset: str) -> dg.AutomationConditionSensorDefinition:
    return dg.AutomationConditionSensorDefinition(
        name,
        target=dg.AssetSelection.assets(asset),
        description=f"Starts `{asset}` when builds have been published and no more are under way.",
        default_status=dg.DefaultSensorStatus.RUNNING,
    )


def for_each(names: Iterable[str], work: Callable[[str], dict[str, int]], *, label: str) -> dg.MaterializeResult[None]:
    """A failure holds up no other name. The counts that `work` returns are the metadata under `label`."""
    counts, problems = {}, []
    for name in names:
        try:
            with logging_to_run():
                counts[name] = work(name)
        except CodelakeError as error:
            problems.append(f"{name}: {error}")
    if problems:
        raise dg.Failure("; ".join(problems), metadata={label: counts}, allow_retries=False)
    return dg.MaterializeResult(metadata={label: counts})


@contextmanager
def failing_plainly() -> Iterator[None]:
    """An error that a user can mend fails the run with its one line, and is not tried again."""
    try:
        with logging_to_run():
            yield
    except CodelakeError as error:
        raise dg.Failure(str(error), allow_retries=False) from error
