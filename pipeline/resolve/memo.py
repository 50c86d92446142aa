"""Memoisation for a demand-driven evaluator whose questions can depend on themselves.

A question met again while it is being answered counts as unknown. What is computed that way depends
on where the cycle was entered, so it is kept only until the next file starts. Every file's answers
are therefore the same in whatever order, or on whatever subset, the files are resolved.
"""

from collections.abc import Callable
from typing import Any, TypeVar

A = TypeVar("A")
B = TypeVar("B")
R = TypeVar("R")


class _Provisional:
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


_UNSET: Any = object()
_IN_PROGRESS = _Provisional(None)


class Memo:
    def __init__(self) -> None:
        self._cuts = 0
        self._provisional: list[tuple[dict[Any, Any], Any]] = []

    def memoise(self, table: dict[Any, Any], key: Any, compute: Callable[[A, B], R], a: A, b: B) -> R | None:
        found = table.get(key, _UNSET)
        if found is _UNSET:
            table[key], cuts = _IN_PROGRESS, self._cuts
            try:
                value = compute(a, b)
            except RecursionError:
                del table[key]
                raise
            if cuts == self._cuts:
                table[key] = value
            else:
                table[key] = _Provisional(value)
                self._provisional.append((table, key))
            return value
        if type(found) is _Provisional:
            self._cuts += 1
            found = found.value
        return found  # type: ignore[no-any-return]

    def forget_provisional(self) -> None:
        for table, key in self._provisional:
            table.pop(key, None)
        self._provisional.clear()
