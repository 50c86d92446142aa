"""Work on a linked program, spread over forked processes that inherit it instead of loading it again."""

import contextlib
import multiprocessing
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import TypeVar

from pipeline.resolve.program import Unit

T = TypeVar("T")
MIN_SHARE = 15_000  # questions; fewer are answered sooner than a process starts
MAX_SHARES = 4  # each process copies the pages that it touches


def split(units: Sequence[Unit], workers: int) -> list[list[Unit]]:
    """Runs of neighbouring files, which ask much the same questions, with equal numbers of them."""
    total = sum(len(unit.facts.questions) for unit in units)
    count = max(1, min(workers, MAX_SHARES, total // MIN_SHARE))
    shares: list[list[Unit]] = [[] for _ in range(count)]
    asked = 0
    for unit in units:
        shares[asked * count // (total + 1)].append(unit)
        asked += len(unit.facts.questions)
    return shares


def map_shares(work: Callable[[list[Unit]], T], shares: list[list[Unit]]) -> list[T]:
    """This process takes the first share, and also that of any child that dies."""
    context, children = multiprocessing.get_context("fork"), []
    try:
        for share in shares[1:]:
            receiver, sender = context.Pipe(duplex=False)
            child = context.Process(target=_serve, args=(work, share, receiver, sender), daemon=True)
            child.start()
            sender.close()
            children.append((child, receiver, share))
        results = [work(shares[0])]
        for _, receiver, share in children:
            try:
                results.append(receiver.recv())
            except (EOFError, OSError):
                results.append(work(share))
        return results
    finally:
        for child, receiver, _ in children:
            receiver.close()
            child.kill()
            child.join()


def _serve(work: Callable[[list[Unit]], T], share: list[Unit], receiver: Connection, sender: Connection) -> None:
    receiver.close()
    with contextlib.suppress(BrokenPipeError, KeyboardInterrupt):  # the parent is gone, or going
        sender.send(work(share))
