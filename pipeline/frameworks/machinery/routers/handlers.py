"""Finds the function behind what a route is given as its handler."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Flag
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.routers.declarations import VERBS
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Instance, type_name

if TYPE_CHECKING:
    from pipeline.frameworks.machinery.routers.api import RouterApi

Operation = tuple[str, Symbol | None]  # an HTTP method and its handler


class Handlers:
    def __init__(self, flow: Dataflow, api: "RouterApi") -> None:
        self.flow, self._api = flow, api

    def function(self, term: Term, depth: int = 0) -> Symbol | None:
        """The handler. For middleware it is the function inside, and for a closure the function that returns it."""
        if depth > 2 * BUDGET.wrappers:  # a wrapper takes two steps: its variable and its call
            return None
        match expression := term.expression:
            case ex.Call():
                return self._of_call(term, depth + 1)
            case ex.Sequence():  # middleware, then the handler
                return self.function(term.part(expression.items[-1]), depth + 1) if expression.items else None
            case ex.Spread():
                return self.function(term.part(expression.value), depth + 1)
        named = self.flow.definition(term)
        if named and named.kind in FUNCTION_KINDS | CLASS_KINDS:
            return named
        if named and _is_hidden(named) and len(values := named.definition.values) == 1:  # as in `{ list }`
            return self.function(Term(named.unit, values[0], term.entered), depth + 1)
        if named and _holds_a_result(named):
            return self._method_of_object(term) or named
        functions = self.flow.functions(term)
        origins = [origin for origin in self.flow.origins(term) if origin != term]
        found = functions[0] if len(functions) == 1 else None
        if not functions:
            found = next(filter(None, (self.function(origin, depth + 1) for origin in origins)), None)
        return self._method_of_object(term) or found

    def middleware(self, terms: Iterable[Term]) -> list[Symbol]:
        """The repository's functions and classes in some arguments, with the wrappers that are called around them."""
        found: list[Symbol | None] = []
        pending = [item for term in terms for item in self.flow.items(term)]
        for term in islice(pending, BUDGET.items):  # the list grows meanwhile
            if term.is_call:
                found += self.flow.own_callees(term)
                pending += term.arguments()
            elif self._may_be_handler(term) and not term.object_literal():
                found.append(self.function(term))
        return list(dict.fromkeys(filter(None, found)))

    def chained_calls(self, term: Term) -> Iterator[tuple[str, Term]]:
        """Each call of a chain such as `get(a).post(b)`, last first, with the name of the function that it reaches."""
        links = self.flow.origins(term)
        for link in islice(links, BUDGET.nesting):  # the list grows meanwhile
            names = self.flow.callee_names(link)
            yield names[0].rpartition(".")[2] if names else link.called_name(), link
            links += self.flow.origins(link.receiver())

    def _of_call(self, call: Term, depth: int) -> Symbol | None:
        if call.method_name() in self._api.handler_makers.split() and (receiver := call.receiver()):
            return self.function(receiver, depth)
        for argument in reversed(call.arguments()):
            if (found := self.function(argument, depth)) and self._may_be_handler(argument):
                return found
        own = self.flow.own_callees(call)
        return self._method_of_object(call) or (own[0] if len(own) == 1 else None)

    def _may_be_handler(self, argument: Term) -> bool:
        """A string or an object that is passed to a handler's factory is not the handler."""
        value = self.flow.value(argument)
        if type_name(value) == self.flow.evaluator.language.string:
            return False
        return type(value) is not Instance or value.cls.unit.is_stub or value.cls.kind not in ("struct", "class")

    def _method_of_object(self, term: Term) -> Symbol | None:
        value = self.flow.value(term) if self._api.handler_method else None
        return self.flow.member(value.cls, self._api.handler_method) if type(value) is Instance else None


def verb_methods(flow: Dataflow, view: Symbol) -> list[Operation]:
    """The methods of a class that are named after the HTTP method that they answer."""
    return [(verb.upper(), method) for verb in VERBS.split() if (method := flow.member(view, verb))]


def _is_hidden(symbol: Symbol) -> bool:
    return bool(symbol.definition.flags & Flag.HIDDEN)


def _holds_a_result(variable: Symbol) -> bool:
    """Whether a variable is assigned a call, as in `const list = catchAsync(async () => ...)`."""
    return not _is_hidden(variable) and any(value.is_call for value in values_of(variable))
