"""Tracks a library's objects, such as routers, through every caller of the functions that they are passed to.

`Dataflow.for_each_caller` reads one site again for each caller, which suits a string. An object is made once and
passed to many functions, so here each origin is identified once, for all callers together.
"""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Entry, Term
from pipeline.resolve.program import Symbol

T = TypeVar("T")


class Tracker(Generic[T]):
    """`identify` says which objects an origin is. It may call `held` for the terms that the origin depends on.

    An origin that depends on itself counts as nothing at that point. If it then turns out to be an object, whatever was
    identified meanwhile may have missed it, and is forgotten once the outermost query ends.
    """

    def __init__(self, flow: Dataflow, identify: Callable[[Term], list[T]]) -> None:
        self._flow, self._identify = flow, identify
        self._known: dict[Term, list[T]] = {}
        self._open: set[Term] = set()
        self._recent: list[Term] = []  # identified since the outermost query began
        self._cut: set[Term] = set()  # those that counted as nothing, because of a cycle or the budget

    def held(self, term: Term | None) -> list[T]:
        """The objects that a term may hold."""
        found = [one for origin in self._flow.origins(term) for one in self._of_origin(origin)]
        if not self._open:
            if any(origin not in self._known or self._known[origin] for origin in self._cut):
                for origin in self._recent:
                    del self._known[origin]
            self._recent, self._cut = [], set()
        return found

    def _of_origin(self, origin: Term) -> list[T]:
        if origin in self._known:
            return self._known[origin]
        if origin in self._open or len(self._open) >= BUDGET.recursion:
            self._cut.add(origin)
            return []
        with self._flow.context.assuming({}):
            # A chain of calls may be hundreds long, so it is identified from its start, without recursion.
            links = [origin]
            for link in origin.chain():
                if link in self._known or link in self._open or self._flow.origins(link) != [link]:
                    break
                links.append(link)
            for link in reversed(links):
                self._store(link)
        return self._known[origin]

    def _store(self, origin: Term) -> None:
        if origin not in self._known:
            self._open.add(origin)
            try:
                self._known[origin] = self._identify(origin)
            finally:
                self._open.remove(origin)
            self._recent.append(origin)

    def passed(self, parameter: Term, function: Symbol) -> Iterator[tuple[Term, Term]]:
        """Each call of a function, with the parameter as that call binds it."""
        for call in self._calls_of(function):
            yield call, Term(parameter.unit, parameter.id, (Entry(function, call),))

    def stored(self, field: Symbol) -> Iterator[tuple[Term, Term]]:
        """Each literal of a field's struct that fills the field, with the value that it gives."""
        for literal in self._calls_of(field.parent) if field.parent and field.parent.kind in CLASS_KINDS else ():
            if given := literal.argument(None, field.definition.name):
                yield literal, given

    def _calls_of(self, symbol: Symbol) -> list[Term]:
        sites = self._flow.code.callers(symbol)[: BUDGET.callers]
        return [Term.at(site) for site in sites if type(site.expression) is ex.Call]
