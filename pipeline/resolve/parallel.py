"""Spreads resolution over forked processes, which inherit the linked program and so need not load it again."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from pipeline.processes import ChildDiedError, forked
from pipeline.resolve.program import Unit

log = logging.getLogger(__name__)

T = TypeVar("T")
MIN_SHARE = 15_000  # references; fewer are resolved in less time than a fork takes
MAX_SHARES = 4  # each process copies the pages that it touches


def split(units: Sequence[Unit], workers: int) -> list[list[Unit]]:
    """Divide the files into shares with about equally many references. Neighbours stay together, to share lookups."""
    total = sum(len(unit.facts.references) for unit in units)
    count = max(1, min(workers, MAX_SHARES, total // MIN_SHARE))
    shares: list[list[Unit]] = [[] for _ in range(count)]
    assigned = 0
    for unit in units:
        shares[assigned * count // (total + 1)].append(unit)
        assigned += len(unit.facts.references)
    return shares


def map_shares(work: Callable[[list[Unit]], T], shares: list[list[Unit]]) -> list[T]:
    """Run `work` on each share. This process takes the first, and also redoes the share of any fork that dies."""
    if log.isEnabledFor(logging.DEBUG):
        for number, share in enumerate(shares, 1):
            for unit in share:
                log.debug("resolving %s in share %d", unit.path, number)
    log.info("resolving %d files in %d processes", sum(map(len, shares)), len(shares))
    with ExitStack() as stack:
        forks = [stack.enter_context(forked(partial(work, share))) for share in shares[1:]]
        results = [work(shares[0])]
        for wait_for_result, share in zip(forks, shares[1:], strict=True):
            try:
                results.append(wait_for_result())
            except ChildDiedError as error:
                log.warning("resolving a share again: %s", error)
                results.append(work(share))
        return results
