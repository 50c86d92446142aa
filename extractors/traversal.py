"""Walks a directed graph breadth first, given a function that returns each item's successors."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def levels(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> Iterator[list[T]]:
    """Yield the starts, then their successors, and so on. Each item is yielded once."""
    level = list(dict.fromkeys(starts))
    seen = set(level)
    while level:
        yield level
        level = list(dict.fromkeys(item for one in level for item in following(one) if item not in seen))
        seen.update(level)


def reachable(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> list[T]:
    return [item for level in levels(starts, following) for item in level]
