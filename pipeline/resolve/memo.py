"""Memoises the evaluator's functions, which may depend on their own results.

In `a = b; b = a`, evaluating `a` leads back to `a`. The inner evaluation returns None ("unknown"), which cuts the
cycle. Whatever is computed from such a cut depends on where the cycle was entered, so it is provisional: it is kept
only until the next file starts. That is why a file resolves alike whichever files were resolved before it.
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
        """Returns `compute(a, b)`, cached in `table` under `key`. Returns None while that very key is being computed.

        It takes two arguments and no closure, because it is the resolver's hottest function.
        """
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
        """Drops every result that depended on a cut cycle. Call it before each independent piece of work."""
        for table, key in self._provisional:
            table.pop(key, None)
        self._provisional.clear()
