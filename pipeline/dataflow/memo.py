"""Memoises the engine's queries, so that no result depends on which queries came before.

A function's parameters have values only while one of its calls is *assumed* (see `Dataflow.for_each_caller`). A
function without an assumed call is *unbound*.

A stored result is used only where computing it again would give the same. Three things could break that:

- Assumed calls. A result that read one is stored with that set of assumptions. Any other result is shared. It lists the
  unbound functions that it met, and is valid as long as they are all still unbound.
- Cycles. A query that meets itself gets an empty result there. What is computed from that depends on where the cycle
  was entered, so it is stored only for the outermost query, and used only when that is the outermost again.
- The budget. A stored result is charged the steps and the depth that it first took. If they are not left, it is
  computed again and runs out at the same place. A result that ran out is treated like one that met a cycle.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Generic, TypeVar

from msgspec import Struct

from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.resolve.program import Symbol

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
Assumptions = frozenset[tuple[Symbol, Site]]


class Context:
    """The callers that are assumed at present, and a record of which functions' callers were needed."""

    def __init__(self) -> None:
        self.assumed: Mapping[Symbol, Site] = {}
        self.key: Assumptions = frozenset()
        self.unbound: list[Symbol] = []  # functions whose parameter was reached without a caller, in that order
        self.uses = 0  # counts the reads of an assumed caller

    def caller(self, function: Symbol) -> Site | None:
        site = self.assumed.get(function)
        if site is None:
            self.unbound.append(function)
        else:
            self.uses += 1
        return site

    @contextmanager
    def assuming(self, assumed: Mapping[Symbol, Site]) -> Iterator[list[Symbol]]:
        """Replaces the assumptions for a while, and gives the list in which unbound functions are recorded."""
        outer = self.assumed, self.key, self.unbound, self.uses
        self.assumed, self.key, self.unbound = assumed, frozenset(assumed.items()), []
        try:
            yield self.unbound
        finally:
            self.assumed, self.key, self.unbound, self.uses = outer


class _Entry(Struct, Generic[T], gc=False):
    result: tuple[T, ...]
    unbound: tuple[Symbol, ...]
    steps: int
    depth: int
    is_complete: bool  # it met no cycle and stayed within the budget


class Memo(Generic[K, T]):
    """Caches `compute`, which may query this memo in turn. Once the budget is spent, `give_up` is used instead."""

    def __init__(
        self, context: Context, compute: Callable[[K], tuple[T, ...]], give_up: Callable[[K], tuple[T, ...]]
    ) -> None:
        self._context, self._compute, self._give_up = context, compute, give_up
        self._shared: dict[K, _Entry[T]] = {}
        self._assuming: dict[tuple[K, Assumptions], _Entry[T]] = {}
        self._open: set[K] = set()  # the queries that are being computed
        self._steps = self._deepest = self._cuts = 0

    def get(self, key: K) -> tuple[T, ...]:
        depth = len(self._open)
        if not depth:
            self._steps = 0
        if entry := self._reusable(key, depth):
            self._steps += entry.steps
            self._deepest = max(self._deepest, depth + entry.depth)
            self._context.unbound += entry.unbound
            return entry.result
        if key in self._open:
            self._cuts += 1
            return ()
        if self._steps >= BUDGET.steps or depth >= BUDGET.recursion:
            self._cuts += 1
            return self._give_up(key)
        return self._computed(key, depth)

    def _reusable(self, key: K, depth: int) -> _Entry[T] | None:
        context, entry = self._context, self._shared.get(key)
        if context.assumed and (entry is None or not context.assumed.keys().isdisjoint(entry.unbound)):
            entry = self._assuming.get((key, context.key))
            context.uses += entry is not None
        if entry is None or not depth:
            return entry
        fits = self._steps + entry.steps <= BUDGET.steps and depth + entry.depth <= BUDGET.recursion
        return entry if entry.is_complete and fits else None

    def _computed(self, key: K, depth: int) -> tuple[T, ...]:
        context = self._context
        steps, cuts, deepest, uses, unbound = self._steps, self._cuts, self._deepest, context.uses, len(context.unbound)
        self._steps, self._deepest = steps + 1, depth + 1
        self._open.add(key)
        try:
            result = self._compute(key)
        finally:
            self._open.remove(key)
        is_complete = cuts == self._cuts
        if is_complete or not depth:
            needed = tuple(dict.fromkeys(context.unbound[unbound:])) if len(context.unbound) > unbound else ()
            entry = _Entry(result, needed, self._steps - steps, self._deepest - depth, is_complete)
            if uses == context.uses:
                self._shared[key] = entry
            else:
                self._assuming[key, context.key] = entry
        self._deepest = max(deepest, self._deepest)
        return result
