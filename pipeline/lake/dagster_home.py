"""Dagster's home folder inside the lake, which only one `codelake up` may use at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pipeline.errors import InputError
from pipeline.lake.lake import Lake


def dagster_home(lake: Lake) -> Path:
    """Makes the folder. With a bucket, each machine has its own."""
    (home := lake.root / "dagster").mkdir(exist_ok=True)
    return home


@contextmanager
def claim_dagster_home(lake: Lake) -> Iterator[Path]:
    """Lock the home folder, because two daemons on it would each launch the night's runs."""
    home = dagster_home(lake)
    try:
        held = FileLock(home / "up.lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"`codelake up` already runs on {lake.location}: use that one, or stop it first") from error
    with held:
        yield home
