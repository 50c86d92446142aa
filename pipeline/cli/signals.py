"""Handles the signals that ask a command to stop: Ctrl-C, `kill`, and a closed terminal."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.errors import CodelakeError

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_UNDER_NOHUP = (signal.SIGHUP, signal.SIG_IGN)


class StoppedError(CodelakeError):
    def __init__(self, number: int) -> None:
        super().__init__(f"stopped by {signal.Signals(number).name}; what was published is intact")
        self.exit_code = 128 + number


@contextmanager
def stoppable() -> Iterator[None]:
    """Make each stop signal unwind the stack like Ctrl-C, and end in `StoppedError` even if a library wraps it."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    is_main_thread = threading.current_thread() is threading.main_thread()
    handled = [number for number in STOP_SIGNALS if is_main_thread and signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, stop) for number in handled}
    try:
        yield
    except BaseException as end:
        if not received or (isinstance(end, SystemExit) and not end.code):
            raise
        raise StoppedError(received[0]) from end
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def service_stop_signals() -> list[signal.Signals]:
    """The signals that stop `up` and `worker`: all but SIGHUP under nohup, even if they were inherited as ignored.

    A script's `&` ignores SIGINT, and Dagster copies SIGINT's handler to SIGTERM, so the children could not be stopped.
    Once a signal has a handler here, children start with its default.
    """
    return [number for number in STOP_SIGNALS if (number, signal.getsignal(number)) != _UNDER_NOHUP]


@contextmanager
def recorded_stop_signals() -> Iterator[list[int]]:
    """Collect stop signals in a list without interrupting, so that a second Ctrl-C cannot cut the clean-up short."""
    received: list[int] = []
    handled = service_stop_signals()
    before = {number: signal.signal(number, lambda number, _: received.append(number)) for number in handled}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
