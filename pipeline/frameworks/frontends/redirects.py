"""Tells whether what a route renders or loads does nothing but send the visitor to another URL."""

from collections.abc import Sequence
from functools import cache

from extractors import expressions as ex
from extractors.facts import Role
from pipeline.frameworks.frontends.tracing import ComponentTracer
from pipeline.frameworks.tracing import Term
from pipeline.resolve.program import Symbol, Unit

MAX_DEPTH = 4  # of components that render one another

_ROUTERS = r"(?:react-router(?:-dom|-native|-dom-v5-compat)?|wouter|@tanstack/react-router)"
_ELEMENT = rf"{_ROUTERS}\.(?:Navigate|Redirect)"
_CALL = rf"{_ROUTERS}\.(?:redirect|redirectDocument|replace)|next/navigation\.(?:redirect|permanentRedirect)"


class Redirects:
    def __init__(self, tracer: ComponentTracer) -> None:
        self.tracer = tracer
        self._called = cache(self._find_called)

    def is_all(self, shown: Sequence[Term], loaders: Sequence[Symbol], components: Sequence[Symbol] = ()) -> bool:
        """Whether a route only redirects, given the elements or components that it shows and what runs before them."""
        if any(map(self._always_redirects, loaders)):
            return True
        outcomes = [self._outcome(term, 0) for term in shown] + [self._result(one, 0) for one in components]
        return None not in outcomes and (any(outcomes) or any(map(self._may_redirect, loaders)))

    def _outcome(self, term: Term, depth: int) -> bool | None:
        """True for a redirect, False for nothing at all, and None for content."""
        outcomes: list[bool | None] = []
        for origin in self.tracer.written(term):
            is_element = self.tracer.is_element(origin)
            if ex.is_literal(origin.expression, "null"):
                outcomes.append(False)
            elif type(origin.expression) is ex.Call and self.tracer.reaches(origin, f"{_ELEMENT}|{_CALL}"):
                outcomes.append(True)
            elif type(origin.expression) is ex.Call and not is_element:
                return None
            else:
                functions = self.tracer.functions(origin.part(origin.expression[1]) if is_element else origin)
                outcomes += [self._result(function, depth + 1) for function in functions] or [None]
        return None if None in outcomes else any(outcomes)

    def _result(self, component: Symbol, depth: int) -> bool | None:
        if depth > MAX_DEPTH or component.kind not in ("function", "method", "lambda"):
            return None
        outcomes = [self._outcome(Term(component.unit, value), depth) for value in component.definition.values]
        return None if None in outcomes else any(outcomes) or self._calls_redirect(component)

    def _may_redirect(self, loader: Symbol) -> bool:
        """`getServerSideProps` and `getStaticProps` redirect by what they return."""
        return self._calls_redirect(loader) or any(self._returned_redirects(loader))

    def _always_redirects(self, loader: Symbol) -> bool:
        """A loader that has no parameter and names nothing else has nothing to decide by."""
        if (returned := self._returned_redirects(loader)) and all(returned):
            return loader.definition.name in ("getServerSideProps", "getStaticProps")
        if loader.definition.parameters or not self._calls_redirect(loader):
            return False
        unit = loader.unit
        names = [
            found[2] for found in unit.expressions if type(found) is ex.Name and _function(unit, found[1]) is loader
        ]
        return len(set(names)) == 1

    def _returned_redirects(self, loader: Symbol) -> list[bool]:
        origins = (one for value in loader.definition.values for one in self.tracer.written(Term(loader.unit, value)))
        return [
            any(self.tracer.field(rule, "destination") for rule in self.tracer.members(origin, "redirect"))
            for origin in origins
        ]

    def _calls_redirect(self, function: Symbol) -> bool:
        return function in self._called(function.unit)

    def _find_called(self, unit: Unit) -> set[Symbol]:
        """The functions of a file whose own bodies call `redirect`."""
        calls = (Term.at(site) for site in self.tracer.code.sites(unit, Role.CALL) if type(site.expression) is ex.Call)
        callees = (unit.expressions[call.expression[1]] for call in calls if self.tracer.reaches(call, _CALL))
        return {_function(unit, callee[1]) for callee in callees if type(callee) is ex.Name}


def _function(unit: Unit, scope: int) -> Symbol:
    symbol = unit.symbols[scope]
    while symbol.parent and symbol.kind not in ("function", "method", "lambda"):
        symbol = symbol.parent
    return symbol
