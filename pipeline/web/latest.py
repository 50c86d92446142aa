"""Keeps the latest result of some slow work, for the requests that page through it or filter it."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Latest(Generic[T]):
    def __init__(self) -> None:
        self._kept: tuple[Hashable, T] | None = None

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        if (kept := self._kept) is None or kept[0] != key:
            self._kept = kept = key, compute()
        return kept[1]
