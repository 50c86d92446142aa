"""Runs a command and measures its wall time, its CPU time and the memory of its processes. Linux only."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

Command = Sequence[str | Path]
CODELAKE = (sys.executable, "-P", "-m", "pipeline.cli")
MIB = 2**20


class CommandError(Exception):
    pass


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory: dict[float, int]  # MiB by Unix time

    @property
    def peak_mib(self) -> int:
        return max(self.memory.values(), default=0)


def measure(
    command: Command,
    *,
    sample_every: float | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Cost:
    """Memory is sampled only on request, since reading it takes a core's time from the command."""
    memory = {}
    with tempfile.TemporaryFile() as output:
        before, started = os.times(), time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=cwd, env=env)
        while sample_every and process.poll() is None:
            memory[time.time()] = _proportional_size(process.pid) // MIB
            with suppress(subprocess.TimeoutExpired):
                process.wait(sample_every)
        if process.wait():
            output.seek(0)
            ending = output.read().decode(errors="replace")[-2000:]
            raise CommandError(f"`{' '.join(map(str, command))}` exited with {process.returncode}:\n{ending}")
        seconds, after = time.perf_counter() - started, os.times()
    return Cost(
        seconds, after.children_user + after.children_system - before.children_user - before.children_system, memory
    )


def _proportional_size(pid: int) -> int:
    """Pages that forked workers share count once."""
    total = 0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def example(name: str) -> str:
    """A query of the cookbook as an argument. A blank line comes first, or its comment would look like a flag."""
    return "\n" + (Path(__file__).parents[1] / f"sql/examples/{name}.sql").read_text()


def use_cores(count: int) -> None:
    """For this process and all that it starts."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])
