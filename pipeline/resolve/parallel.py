"""Work on a linked program, spread over forked processes that inherit it instead of loading it again."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TypeVar

from pipeline.resolve.forks import ChildDiedError, forked
from pipeline.resolve.program import Unit

T = TypeVar("T")
MIN_SHARE = 15_000  # questions; fewer are answered sooner than a process starts
MAX_SHARES = 4  # each process copies the pages that it touches


def split(units: Sequence[Unit], workers: int) -> list[list[Unit]]:
    """Runs of neighbouring files, which ask much the same questions, with equal numbers of them."""
    total = sum(len(unit.facts.references) for unit in units)
    count = max(1, min(workers, MAX_SHARES, total // MIN_SHARE))
    shares: list[list[Unit]] = [[] for _ in range(count)]
    asked = 0
    for unit in units:
        shares[asked * count // (total + 1)].append(unit)
        asked += len(unit.facts.references)
    return shares


def map_shares(work: Callable[[list[Unit]], T], shares: list[list[Unit]]) -> list[T]:
    """This process takes the first share, and also that of any child that dies."""
    with ExitStack() as stack:
        children = [stack.enter_context(forked(map(work, [share]))) for share in shares[1:]]
        results = [work(shares[0])]
        for child, share in zip(children, shares[1:], strict=True):
            try:
                results.append(next(child))
            except ChildDiedError:
                results.append(work(share))
        return results
