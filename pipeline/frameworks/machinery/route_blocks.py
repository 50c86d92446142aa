"""Finds the routes of a Kotlin DSL, in which each route stands in the lambdas that give its prefixes.

    fun Route.carts() = route("/carts") { get("/{id}") { ... } }

Each lambda and each function is a router. A lambda is mounted on the scope around it, and a function on the scopes that
call it.
"""

from collections.abc import Callable, Iterable

from extractors import expressions as ex
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, receiving_call
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, spell_path
from pipeline.frameworks.machinery.route_table import Route
from pipeline.resolve.program import Symbol


def scope_of(call: Term) -> Symbol | None:
    """The lambda, block or function that a call is written in."""
    named = call.callee().expression
    if type(named) is ex.First:
        named = call.unit.expressions[named.alternatives[0]]
    return call.unit.symbols[named.scope] if isinstance(named, ex.Name | ex.Member) and named.scope else None


def calls_around(call: Term) -> Iterable[Term]:
    """The calls in whose lambdas a call stands, innermost first."""
    scope = scope_of(call)
    while scope is not None and scope.kind in ("lambda", "block"):
        if outer := receiving_call(scope):
            yield outer
        scope = scope.parent


def paths_in(scan: Scan, given: Term | None) -> list[str]:
    return [""] if given is None else [spell_path(text) for text in scan.flow.texts(given)]


class RouteBlocks:
    def __init__(self, scan: Scan, syntax: PathSyntax, prefixes: Callable[[Term], list[str]]) -> None:
        """`prefixes` gives the paths that a call puts before the routes in its lambda."""
        self._scan, self._syntax, self._prefixes = scan, syntax, prefixes
        self._mounted: set[Symbol] = set()

    def add(self, site: Site, method: str, paths: Iterable[str], handler: Term | None) -> None:
        scope = scope_of(Term.at(site))
        function = next(iter(self._scan.flow.functions(handler)), None)
        for path in paths:
            self._scan.routes.add(Route(self._syntax, scope, method, path, function, site))
        self._mount(scope)

    def _mount(self, start: Symbol | None) -> None:
        pending = [start]
        for scope in pending:  # the list grows meanwhile
            if scope is None or scope in self._mounted:
                continue
            self._mounted.add(scope)
            if scope.kind in ("lambda", "block"):
                call = receiving_call(scope)
                places = [(scope.parent, prefix) for prefix in (self._prefixes(call) if call else [""])]
            else:
                sites = self._scan.code.callers(scope) if scope.kind in ("function", "method") else []
                served = [site for site in sites if not self._scan.code.is_test(site)]
                places = [(scope_of(Term.at(site)), "") for site in served]
            for outer, prefix in places:
                self._scan.routes.mount(scope, outer, prefix)
                pending.append(outer)
