"""Ties a child process's life to its parent's, even where the parent is killed and can clean nothing up."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_POLL_SECONDS = 0.2
_forking_parent: ContextVar[int | None] = ContextVar("forking_parent", default=None)


def end_with(parent: int) -> None:
    """End this process soon after `parent` has."""

    def wait() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def tethered_forks() -> Iterator[None]:
    """What is forked in here ends with this process. An orphan would go on holding the locks that it inherited."""
    token = _forking_parent.set(os.getpid())
    try:
        yield
    finally:
        _forking_parent.reset(token)


def _after_fork() -> None:
    if parent := _forking_parent.get():
        _forking_parent.set(os.getpid())
        end_with(parent)


os.register_at_fork(after_in_child=_after_fork)
