"""A call and a place of `call_tables` in; the terms, paths and HTTP methods that are there out."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Op
from pipeline.frameworks.routes.call_tables import VERBS
from pipeline.frameworks.strings import Strings, Text
from pipeline.frameworks.tracing import Term
from pipeline.resolve.values import Found

MAX_DEPTH = 8


class Turn(NamedTuple):
    """One turn of a loop over a list that is written out."""

    variable: int  # the expression
    item: Term


def called_name(call: Term) -> str:
    """The last name of what is called, as written."""
    callee = call.unit.expressions[call.expression[1]] if type(call.expression) is ex.Call else (Op.UNKNOWN,)
    if type(callee) is ex.First:
        callee = call.unit.expressions[callee[1][0]]
    return str(callee[2]) if isinstance(callee, (ex.Name, ex.Member)) else ""


def verb_ending(name: str) -> str | None:
    """`GET` for `get`, `MapGet` and `MethodGet`."""
    return next((verb.upper() for verb in VERBS.split() if name.lower().endswith(verb)), None)


class Arguments:
    def __init__(self, strings: Strings) -> None:
        self.strings, self.tracer = strings, strings.tracer

    def find(self, call: Term, place: str, turn: Turn | None = None) -> list[Term]:
        for alternative in place.split():
            first, *fields = alternative.split(".")
            if first.endswith(":"):
                terms = call.arguments()[int(first[:-1]) :]
            else:
                given = call.argument(None, first) if first.isidentifier() else call.argument(int(first))
                terms = [given] if given else []
            if turn:
                terms = [found for term in terms for found in self._in_turn(term, turn)]
            for field in fields:
                terms = [found for term in terms for found in self._field(term, field)]
            if terms:
                return terms
        return []

    def texts(self, call: Term, place: str, turn: Turn | None = None) -> list[Text]:
        items = [item for term in self.find(call, place, turn) for item in self.strings.items(term)]
        known = [item.part(UNKNOWN) if ex.is_literal(item.expression, "RegExp") else item for item in items]
        return [text for item in known if not self._is_null(item) for text in self.strings.fold(item)]

    def _is_null(self, term: Term) -> bool:
        """`url_prefix=None` gives no prefix."""
        origins = (origin.expression for origin in self.tracer.origins(term))
        return all(type(origin) is ex.Literal and origin[1] in self.strings.nulls for origin in origins)

    def methods(self, terms: list[Term]) -> list[str]:
        """Given as text, or as a library's constants such as `http.MethodGet`."""
        found = []
        for item in (item for term in terms for item in self.strings.items(term)):
            constants = (name for origin in self.tracer.origins(item) for name in self.tracer.external(origin))
            found += self.strings.constants(item) or list(filter(None, map(verb_ending, constants)))
        return list(dict.fromkeys(method.upper() for method in found))

    def _field(self, owner: Term, name: str) -> list[Term]:
        """A library may take the options and hand them back, as `createRoute({...})` does."""
        if found := self.tracer.field(owner, name):
            return found
        calls = (origin for origin in self.tracer.origins(owner) if len(origin.arguments()) == 1)
        return [found for call in calls for found in self.tracer.field(call.argument(0), name)]

    # Loops

    def turns(self, call: Term) -> list[Turn | None]:
        """A call whose arguments come from a loop's variable is made once for each item."""
        for argument in call.expression[2]:
            for variable in _owners(call.part(argument)):
                if looped := self._looped(variable):
                    lists = self.tracer.in_contexts(partial(self._listed, looped), bool)
                    if items := [item for items, _ in lists for item in items]:
                        return [Turn(variable.id, item) for item in items]
        return [None]

    def _listed(self, term: Term) -> list[Term]:
        return [item for item in self.strings.items(term) if item != term]

    def _looped(self, variable: Term) -> Term | None:
        expression, unit = variable.expression, variable.unit
        if type(expression) is ex.Parameter and expression[2] == 0:
            taker = _taker(variable)
            return taker.receiver() if taker and called_name(taker) in ("forEach", "map") else None
        source = variable
        while True:
            expression = source.expression
            if type(expression) is ex.Call and not expression[5] and (receiver := source.receiver()):  # implied
                source = receiver
            elif type(expression) is ex.Through or (
                type(expression) is ex.Index and type(unit.expressions[expression[2]]) is not ex.Literal
            ):
                source = source.part(expression[1])
            else:
                return None if source is variable else source

    def _in_turn(self, term: Term, turn: Turn) -> list[Term]:
        if term.id == turn.variable:
            return [turn.item]
        expression = term.expression
        if isinstance(expression, (ex.Member, ex.Index)) and expression[1] == turn.variable:
            key = expression if type(expression) is ex.Member else term.unit.expressions[expression[2]]
            return self._member(turn.item, str(key[2])) if isinstance(key, (ex.Member, ex.Literal)) else []
        return [term]

    def _member(self, item: Term, name: str) -> list[Term]:
        """A field of a literal, or else what the item's class assigns to it."""
        if given := self.tracer.field(item, name):
            return given
        evaluator = self.tracer.evaluator
        owner = evaluator.value(item.unit, item.id)
        found = evaluator.members.of(owner, name, Space.VALUE, item.unit) if owner else None
        field = found.symbols[0] if type(found) is Found else None
        return [Term(field.unit, value) for value in field.definition.values] if field else []


def _taker(parameter: Term) -> Term | None:
    """The call that a parameter's lambda is written in."""
    expected = parameter.unit.expressions[parameter.unit.symbols[parameter.expression[1]].definition.expected]
    return parameter.part(expected[1]) if type(expected) is ex.Expected else None


def _owners(term: Term) -> Iterator[Term]:
    yield term
    if isinstance(term.expression, (ex.Member, ex.Index)):
        yield term.part(term.expression[1])
