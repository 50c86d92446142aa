"""Tells whether what a route renders or loads does nothing but send the visitor to another URL."""

from collections.abc import Sequence
from functools import cache

from extractors import expressions as ex
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.links import Links
from pipeline.resolve.program import Symbol, Unit


class Redirects:
    """Knows the redirects from the `Links` that the program's frameworks declare."""

    def __init__(self, scan: Scan) -> None:
        self.flow = scan.flow
        self._names = "|".join(links.names for links in scan.declared(Links) if links.redirects)
        self._called = cache(self._find_called)

    def only_redirects(
        self,
        shown: Sequence[Term],
        loaders: Sequence[Symbol],
        components: Sequence[Symbol] = (),
        *,
        may_redirect: bool = False,
    ) -> bool:
        """Whether a route only redirects, given the elements or components that it shows and what runs before them.

        `may_redirect` says that a loader can redirect in some way other than a call.
        """
        if any(map(self._always_redirects, loaders)):
            return True
        outcomes = [self._outcome(term, 0) for term in shown] + [self._result(one, 0) for one in components]
        return None not in outcomes and (any(outcomes) or may_redirect or any(map(self._calls_redirect, loaders)))

    def _outcome(self, term: Term, depth: int) -> bool | None:
        """What a value shows: True for a redirect, False for nothing at all, and None for content."""
        outcomes: list[bool | None] = []
        for origin in self.flow.shallow_origins(term):
            is_element = self.flow.code.is_element(origin.unit, origin.id)
            if ex.is_literal(origin.expression, "null"):
                outcomes.append(False)
            elif origin.is_call and self.flow.calls(origin, self._names):
                outcomes.append(True)
            elif origin.is_call and not is_element:
                return None
            else:
                functions = self.flow.functions(origin.callee() if is_element else origin)
                outcomes += [self._result(function, depth + 1) for function in functions] or [None]
        return None if None in outcomes else any(outcomes)

    def _result(self, component: Symbol, depth: int) -> bool | None:
        if depth > BUDGET.wrappers or component.kind not in ("function", "method", "lambda"):
            return None
        outcomes = [self._outcome(value, depth) for value in values_of(component)]
        return None if None in outcomes else any(outcomes) or self._calls_redirect(component)

    def _always_redirects(self, loader: Symbol) -> bool:
        """A loader that has no parameter and names nothing but `redirect` has no condition to decide by."""
        if loader.definition.parameters or not self._calls_redirect(loader):
            return False
        names = (found for found in loader.unit.expressions if type(found) is ex.Name)
        return len({found.name for found in names if _function(loader.unit, found.scope) is loader}) == 1

    def _calls_redirect(self, function: Symbol) -> bool:
        return function in self._called(function.unit)

    def _find_called(self, unit: Unit) -> set[Symbol]:
        """The functions of a file whose own bodies call `redirect`."""
        calls = map(Term.at, self.flow.code.sites(unit))
        callees = (call.callee().expression for call in calls if self.flow.calls(call, self._names))
        return {_function(unit, callee.scope) for callee in callees if type(callee) is ex.Name}


def _function(unit: Unit, scope: int) -> Symbol:
    """The function that a scope is in."""
    symbol = unit.symbols[scope]
    while symbol.parent and symbol.kind not in ("function", "method", "lambda"):
        symbol = symbol.parent
    return symbol
