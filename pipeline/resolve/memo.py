"""Memoises the evaluator's functions, which may depend on their own results, and traces what each result has read.

In `a = b; b = a`, evaluating `a` leads back to `a`. The inner evaluation returns None ("unknown"), which cuts the
cycle. Whatever is computed from such a cut depends on where the cycle was entered, so it is provisional: it is kept
only until the next file starts. That is why a file resolves alike whichever files were resolved before it.

A value that is memoised for one file may be used by the next, which then depends on all that was read to compute it.
So it is stored with its reads. Most values belong to the file that is being resolved, and no other file asks for them.
They are stored bare, and their reads go straight to the file. If another file does ask, one is computed once more.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from pipeline.resolve.reads import Traced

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
        self.reads: set[str | Traced] = set()  # of the innermost traced computation, or else of the piece of work
        self._own: object = _UNSET  # the file whose values are stored bare
        self._is_tracing = True
        self._cuts = 0
        self._provisional: list[tuple[dict[Any, Any], Any]] = []

    def memoise(self, table: dict[Any, Any], key: Any, compute: Callable[[A, B], R], a: A, b: B) -> R | None:
        """Returns `compute(a, b)`, cached in `table` under `key`. Returns None while that very key is being computed.

        If the value belongs to one file, `a` is that file. It takes two arguments and no closure, because it is the
        resolver's hottest function.
        """
        found = table.get(key, _UNSET)
        if type(found) is Traced:
            self.reads.add(found)
            return found.value  # type: ignore[return-value]
        if type(found) is _Provisional:
            self._cuts += 1
            return found.value  # type: ignore[no-any-return]
        traced = None
        if a is not self._own and self._is_tracing:
            traced, outer, own = Traced(), self.reads, self._own
            outer.add(traced)
            self.reads, self._own = set(), _UNSET
        elif found is not _UNSET:
            return found  # type: ignore[no-any-return]
        table[key], cuts = _IN_PROGRESS, self._cuts
        try:
            value = compute(a, b)
        except RecursionError:
            del table[key]
            raise
        finally:
            if traced is not None:
                inner, self.reads, self._own = self.reads, outer, own
                traced.reads = (*inner,)
        if cuts != self._cuts:
            table[key] = _Provisional(value)
            self._provisional.append((table, key))
        elif traced is not None:
            table[key], traced.value = traced, value
        else:
            table[key] = value
        return value

    def start(self, own: object = _UNSET) -> None:
        """Begins an independent piece of work, such as resolving the file `own`. Each file may be `own` only once.

        It drops every result that depended on a cut cycle, and empties `reads`.
        """
        for table, key in self._provisional:
            table.pop(key, None)
        self._provisional.clear()
        self.reads, self._own = set(), own

    def stop_tracing(self) -> None:
        """Begins the last piece of work, whose reads nobody needs."""
        self.start()
        self._is_tracing = False
