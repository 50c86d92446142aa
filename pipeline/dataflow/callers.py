"""Finds the calls of a function, and the argument that one of them gives to a parameter."""

from collections import defaultdict
from collections.abc import Callable

from extractors import expressions as ex
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.rules import RuleBook
from pipeline.dataflow.terms import Term
from pipeline.resolve.arguments import Arguments, pair, receiver_count
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Found

Binder = Callable[[int], list[Term]]  # gives the values of the parameter at a position


class Callers:
    def __init__(self, code: Code, rules: RuleBook) -> None:
        self._code, self._rules = code, rules
        self._found: dict[Symbol, list[Site]] = {}
        self._indirect: dict[Symbol, dict[Site, Binder]] = defaultdict(dict)

    def add(self, function: Symbol, site: Site, binder: Binder) -> None:
        """Records that a library calls `function` because of `site`. Call this before any value is read."""
        self._indirect[function][site] = binder

    def of(self, function: Symbol) -> list[Site]:
        if function not in self._found:
            ruled = [site for find in self._rules.callers for site in find(self._code, function)]
            declared = [site for one in self._implemented(function) for site in self._code.callers(one)]
            self._found[function] = self._code.callers(function) + ruled + declared
        return [*self._found[function], *self._indirect.get(function, ())]

    def _implemented(self, method: Symbol) -> list[Symbol]:
        """The member of an interface that an object literal's method stands for. Calls are resolved to that."""
        literal, evaluator = method.parent, self._code.evaluator
        if literal is None or literal.kind != "object" or not literal.definition.expected:
            return []
        expected = evaluator.value(literal.unit, literal.definition.expected)
        found = evaluator.members.of(expected, method.definition.name, ex.Space.CALLED, None) if expected else None
        return [one for one in found.symbols[:1] if one is not method] if type(found) is Found else []

    def binder(self, function: Symbol, site: Site) -> Binder | None:
        return self._indirect[function].get(site) if function in self._indirect else None

    def arguments(self, call: Term, function: Symbol, position: int) -> list[Term]:
        """What a call passes for one parameter of the function that it calls."""
        written = call.expression
        if type(written) is not ex.Call:
            return []
        callee, items = self._code.evaluator.calls.callee(call.unit, written), written.arguments
        if callee.extension and (receiver := call.receiver()):
            items = (receiver.id, *items)
        parameters = function.definition.parameters
        offered = parameters[receiver_count(function, callee.functions or Found(())) :]
        takers = pair(offered, Arguments(call.unit, items, written.keywords))
        return call.parts(item for item, taker in zip(items, takers, strict=True) if taker is parameters[position])
