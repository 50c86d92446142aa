"""A codelake command as a real process, in a session of its own, so that all it starts can be counted."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import psutil

from tests.workspace import COMMAND

_HOME = str(Path(__file__).parents[1])
# As a script's `&` starts a command. A parent that has run Dagster passes on an ignored SIGTERM as well.
IGNORING_SIGNALS = ["sh", "-c", 'trap "" INT TERM; exec "$@"', "sh"]


def until(condition):
    deadline = time.monotonic() + 120  # only so that a fault cannot hang the suite
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def members(session):
    """The ids of the session's live processes."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(OSError, psutil.Error):
            if os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process.pid)
    return found


@contextlib.contextmanager
def started(space, *words, command=COMMAND):
    """The process; `said()` gives its stderr so far."""
    log = space.folder / "stderr.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*command, *map(str, words), "--lake", space.lake],
            stderr=output,
            env=os.environ | {"PYTHONPATH": _HOME},
            start_new_session=True,
        )
    process.said = log.read_text
    try:
        yield process
    finally:
        if members(process.pid):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
