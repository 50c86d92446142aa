"""An iterator in; its items out, computed by a forked process that inherits everything and has nothing to free."""

import multiprocessing
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from multiprocessing.connection import Connection
from typing import Any, TypeVar

T = TypeVar("T")
MAX_FRAMES = 40_000  # about 5,000 steps of inference in a row
_STACK_BYTES = 256 * 2**20


class ChildDiedError(Exception):
    pass


@contextmanager
def forked(items: Iterator[T]) -> Iterator[Iterator[T]]:
    """Take no more items than there are. The child must not use Polars or DuckDB, whose threads it lacks."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(items, receiver, sender))
    with receiver:
        with sender:
            child.start()
        try:
            yield _received(receiver)
        finally:
            child.kill()
            child.join()


def _received(receiver: Connection) -> Iterator[Any]:
    while True:
        try:
            item = receiver.recv()
        except (EOFError, OSError) as error:
            raise ChildDiedError from error
        if isinstance(item, Exception):
            raise item
        yield item


def _serve(items: Iterator[Any], receiver: Connection, sender: Connection) -> None:
    receiver.close()
    sys.setrecursionlimit(MAX_FRAMES)
    threading.stack_size(_STACK_BYTES)
    # In this context, so that what it forks is tethered too.
    deep = threading.Thread(target=copy_context().run, args=(_send, items, sender), daemon=True)
    with suppress(KeyboardInterrupt):  # the parent is going, and says so
        deep.start()
        deep.join()


def _send(items: Iterator[Any], sender: Connection) -> None:
    with suppress(BrokenPipeError):
        try:
            for item in items:
                sender.send(item)
        except Exception as error:
            error.add_note(f"In a forked process:\n{traceback.format_exc()}")
            sender.send(error)
