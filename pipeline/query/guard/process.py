"""Runs an untrusted query in a child process, which is ended if it passes the limits on time or memory.

DuckDB can neither interrupt one long call of a function nor count all that it allocates. A process can be ended.
"""

import os
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import psutil

from pipeline.errors import InputError
from pipeline.lake.connection import Connection, Result
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref
from pipeline.processes import Child, ChildDiedError
from pipeline.query.guard.checks import run_checked
from pipeline.query.guard.limits import MIB, Limits
from pipeline.query.history.connecting import connect_to

_OUT_OF_TIME, _OUT_OF_MEMORY = 70, 71  # exit codes
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.01

T = TypeVar("T")
Work = Callable[[Connection, Limits], T]


def run_guarded(lake: Lake, sql: str, limits: Limits, refs: list[Ref] | None = None) -> Result:
    """One SQL statement that only reads the catalog."""
    return run_apart(lake, partial(run_checked, sql), limits, refs)


def run_apart(lake: Lake, work: Work[T], limits: Limits, refs: list[Ref] | None = None) -> T:
    """`work` must pickle."""
    try:
        with Child() as child:
            return child.call(_run_query, lake, refs, work, limits)
    except ChildDiedError as death:
        if death.exit_code == _OUT_OF_TIME:
            raise limits.out_of_time() from None
        if death.exit_code == _OUT_OF_MEMORY:
            raise limits.out_of_memory() from None
        cause = f"code {death.exit_code} ({death.last_line!r})"
        raise InputError(f"the query's process ended with {cause}: simplify the query") from death


def _run_query(lake: Lake, refs: list[Ref] | None, work: Work[T], limits: Limits) -> T:
    connection = Connection(lake) if refs is None else connect_to(lake, refs)
    threading.Thread(target=_exit_past, args=(limits, _resident_bytes()), daemon=True).start()
    return work(connection, limits)


def _exit_past(limits: Limits, bytes_at_start: int) -> None:
    """With room above the limits: DuckDB and the fetched rows may each fill the memory limit."""
    deadline = time.monotonic() + limits.seconds + _GRACE_SECONDS
    while time.monotonic() < deadline:
        if _resident_bytes() - bytes_at_start > 2 * limits.memory_mib * MIB:
            os._exit(_OUT_OF_MEMORY)
        time.sleep(_POLL_SECONDS)
    os._exit(_OUT_OF_TIME)


def _resident_bytes() -> int:
    """Not the peak of `getrusage`, which starts at that of the parent process."""
    return int(psutil.Process().memory_info().rss)
