"""The tracer, taught how frontends hand values on: props, spreads, `map` callbacks and data hooks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

from extractors import expressions as ex
from extractors.facts import VARIABLE_KINDS, Flag, Role
from pipeline.frameworks.code import Code, Site
from pipeline.frameworks.tracing import Term, Tracer
from pipeline.resolve.program import Symbol, Unit

T = TypeVar("T")
MAX_NESTING = 24
MAX_ELEMENTS = 2000  # of one list

_MAPPING = ("map", "flatMap", "forEach")
_KEEPING = ("filter", "concat", "sort", "slice", "flat", "reverse", "toSorted")
_DECORATION = re.compile(r"\(\)|\.default\b")


def plain_name(external_name: str) -> str:
    """`axios.create.get` for `axios.default.create().get`."""
    return _DECORATION.sub("", external_name)


def member_name(call: Term) -> str:
    """The method that a call spells, if it spells one."""
    return call.unit.expressions[call.expression[1]][2] if call.receiver() else ""


def object_literal(term: Term) -> Symbol | None:
    symbol = term.unit.symbols[term.expression[1]] if type(term.expression) is ex.Defined else None
    return symbol if symbol and symbol.kind == "object" else None


class ComponentTracer(Tracer):
    def __init__(self, code: Code) -> None:
        super().__init__(code)
        self.hooks: dict[Symbol, list[Site]] = defaultdict(list)  # by function: the hooks that pass it their key
        self._elements: dict[Unit, set[int]] = {}
        self._enters_calls = True
        self._mapped: set[Symbol] = set()  # callbacks whose items are being traced; a tree's lead back to themselves

    # Sites

    def reaching(self, names: str, role: int = Role.CALL) -> Iterator[Site]:
        """The sites whose target has a plain external name that matches a pattern."""
        pattern = re.compile(names)
        return self.code.reaching(lambda name: bool(pattern.fullmatch(plain_name(name))), role)

    def reaches(self, call: Term, names: str) -> bool:
        return any(re.fullmatch(names, plain_name(name)) for name in self.api(call))

    def is_test(self, site: Site) -> bool:
        return self.evaluator.program.is_test(site.unit.path) or bool(site.enclosing.definition.flags & Flag.TEST)

    def callers(self, function: Symbol) -> list[Site]:
        """Rendering a component calls it, also under the name that `memo` or `forwardRef` gave it."""
        named = [function, *self.holders(self._handed_to(function))]
        found = [site for one in named for role in (Role.CALL, Role.RENDERS) for site in self.code.callers(one, role)]
        return found + self.hooks.get(function, [])

    def holders(self, value: Term | None) -> list[Symbol]:
        """The variables that are given this very expression."""
        symbols = value.unit.symbols if value else ()
        return [one for one in symbols if value and one.kind in VARIABLE_KINDS and value.id in one.definition.values]

    def credited(self, site: Site, read: Callable[[], T], is_settled: Callable[[T], bool]) -> Iterator[tuple[T, Site]]:
        """As `in_contexts`, with the site that acts: a wrapper's caller does, a constructor's or factory's does not."""

        def read_and_credit() -> tuple[T, Site]:
            at = site
            for function, caller in self._assumed.items():
                at = caller if _is_within(function, at.enclosing) else at
            return read(), at

        return (found for found, _ in self.in_contexts(read_and_credit, lambda found: is_settled(found[0])))

    # Values

    def is_element(self, term: Term) -> bool:
        """Whether it is a JSX element of a component."""
        if term.unit not in self._elements:
            self._elements[term.unit] = {site.id for site in self.code.sites(term.unit, Role.RENDERS)}
        return term.id in self._elements[term.unit]

    def written(self, term: Term) -> list[Term]:
        """The origins of a value, without looking into the functions that are called to make it."""
        self._enters_calls = False
        found = self.origins(term)
        self._enters_calls = True
        return found

    def members(self, owner: Term | None, *names: str) -> list[Term]:
        """What is written for those keys of an object, and whatever they are taken from by a spread."""
        self._enters_calls = False
        found = [value for name in names for value in self.field(owner, name)]
        self._enters_calls = True
        return found

    def hanging(self, read: Callable[[], T]) -> tuple[T, bool]:
        """A result, and whether a parameter without a value was met on the way."""
        before = len(self._unbound)
        return read(), len(self._unbound) > before

    def elements(self, term: Term | None, depth: int = 0) -> list[Term]:
        """The items of lists and markup however they nest, spread or map. Any other value is its own one item."""
        found: list[Term] = []
        for origin in self.origins(term) if depth < MAX_NESTING else ():
            parts = self._parts(origin, depth + 1)
            if parts is None:
                found.append(origin)
            for part in parts or ():
                found += self.elements(part, depth + 1) if len(found) < MAX_ELEMENTS else []
        return found

    def iteration(self, function: Symbol) -> Term | None:
        """The `map` call that a function is written in as the callback."""
        call = self._handed_to(function)
        return call if call and member_name(call) in _MAPPING else None

    def item_of(self, term: Term) -> Term | None:
        """The item that a `map` callback was given to make this value."""
        return next((item for function, item in reversed(term.entered) if self.iteration(function)), None)

    def _parts(self, origin: Term, depth: int) -> list[Term] | None:
        expression = origin.expression
        if isinstance(expression, (ex.Sequence, ex.Tuple)):
            return [origin.part(item) for item in expression[1 if type(expression) is ex.Tuple else 2]]
        if type(expression) is ex.First:  # a typed literal
            return [origin.part(expression[1][-1])]
        if type(expression) is ex.Index and not expression[2]:  # a spread
            return [origin.part(expression[1])]
        receiver, method = origin.receiver(), member_name(origin)
        if receiver and method in _KEEPING:
            return [receiver, *(origin.arguments() if method == "concat" else ())]
        if receiver and method in _MAPPING:
            return [
                Term(callback.unit, value, (*origin.entered, (callback, item)))
                for callback in self.functions(origin.argument(0))
                for item in self.elements(receiver, depth)
                for value in callback.definition.values
            ]
        return None

    def _handed_to(self, function: Symbol) -> Term | None:
        expected = function.unit.expressions[function.definition.expected]
        return Term(function.unit, expected[1]) if type(expected) is ex.Expected else None

    # The steps that differ

    def _earlier(self, term: Term) -> Iterator[Term]:
        expression = term.expression
        if type(expression) is ex.Member and self._is_parameter(term.part(expression[1])):
            # A key that this argument lacks must not be taken from the other objects of its type.
            given = list(self._field(term.part(expression[1]), expression[2]))
            if given or any(map(object_literal, self._origins(term.part(expression[1])))):
                yield from given
                return
        if type(expression) is ex.First and type(term.unit.expressions[expression[1][-1]]) is ex.Literal:
            taken = term.part(expression[1][0])  # as in `{ method = "GET" }`
            given = [origin for origin in self._origins(taken) if origin != taken]
            yield from given or [term.part(expression[1][-1])]
        else:
            yield from super()._earlier(term)

    def _is_parameter(self, term: Term) -> bool:
        return self._is_script and type(term.expression) is ex.Parameter

    @cached_property
    def _is_script(self) -> bool:
        return self.code.language == "typescript"

    def _passed(self, term: Term) -> list[Term]:
        function, position = term.unit.symbols[term.expression[1]], term.expression[2]
        given = next((call for entered, call in reversed(term.entered) if entered is function), None)
        mapped = self.iteration(function)
        if given and (mapped or not self._calls(given, function)):
            return [] if position else [given]
        if mapped:
            steps = self._steps - 1
            if position or steps <= 0 or function in self._mapped:
                return []
            self._mapped.add(function)
            items = self.elements(mapped.receiver(), MAX_NESTING - 4)
            self._mapped.remove(function)
            self._steps = steps
            return [item for item in items if object_literal(item) or type(item.expression) is ex.Literal]
        if not given and (hook := self._assumed.get(function)) in self.hooks.get(function, ()):
            return self._key(hook, function, position) if hook else []
        return super()._passed(term)

    def _calls(self, term: Term, function: Symbol) -> bool:
        """False for an item of a list that `function` is mapped over by name."""
        called = type(term.expression) is ex.Call and self.evaluator.calls.callee(term.unit, term.expression).functions
        return bool(called and function in called.symbols)

    def _key(self, hook: Site, fetcher: Symbol, position: int) -> list[Term]:
        """A key may be made by a function. Older SWR spreads a list, which a fetcher that takes it whole unpacks."""
        key = Term.at(hook).arguments()[:1]
        keys = [
            Term(made.unit, value) for one in key for made in self.functions(one) for value in made.definition.values
        ]
        if fetcher.definition.parameters[0].name.isidentifier() and len(fetcher.definition.parameters) > 1:
            return [item for one in keys or key for item in self._field(one, str(position))] or key[: not position]
        return [] if position else keys or key

    def _returned(self, term: Term) -> list[Term]:
        if not self._enters_calls or (self._is_script and self.is_element(term)):
            return []
        return super()._returned(term)

    def _field(self, owner: Term, name: str) -> Iterator[Term]:
        """What is spread into an object wins over its own keys, as options do over defaults."""
        for origin in self._origins(owner):
            literal = object_literal(origin) if self._is_script else None
            if literal is None or self._steps <= 0:
                yield from super()._field(origin, name) if self._steps > 0 else ()
                continue
            bases = (list(self._field(origin.part(base), name)) for base in literal.definition.bases)
            spread = next(filter(None, bases), [])
            yield from spread
            for member in () if spread else (literal.names or {}).get(name, ()):
                if type(member) is Symbol and member.kind in VARIABLE_KINDS:
                    for value in member.definition.values:
                        yield from self._origins(origin.part(value))
                elif type(member) is Symbol and ex.Defined(member.index) in origin.unit.expressions:
                    yield origin.part(origin.unit.expressions.index(ex.Defined(member.index)))


def _is_within(function: Symbol, enclosing: Symbol) -> bool:
    inner, outer = function.definition, enclosing.definition
    return function.unit is enclosing.unit and outer.start_line <= inner.start_line and inner.end_line <= outer.end_line
