"""An expression in, the expressions that its value comes from out.

The evaluator knows a value's type; this follows the value itself, through variables, fields, imports,
results and parameters, back to a literal or to the call that made it.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from extractors import expressions as ex
from extractors.expressions import Expression, Space
from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS, Flag, Op
from pipeline.frameworks.code import Code, Site
from pipeline.resolve.overloads import Arguments, pair, receiver_count
from pipeline.resolve.program import Module, Symbol, Unit, external_name
from pipeline.resolve.values import ClassOf, External, Found, Instance, Value

T = TypeVar("T")
MAX_STEPS = 500  # for one question
MAX_WRAPPERS = 4
MAX_CONTEXTS = 2000  # for one site

_NAMING = (Op.NAME, Op.MEMBER, Op.DEFINITION, Op.FIRST, Op.MODULE)


class Term(NamedTuple):
    """An expression, with the calls that were entered to reach it."""

    unit: Unit
    id: int  # of the expression
    entered: tuple[tuple[Symbol, "Term"], ...] = ()

    @classmethod
    def at(cls, site: Site) -> "Term":
        return cls(site.unit, site.id)

    @property
    def expression(self) -> Expression:
        return self.unit.expressions[self.id]

    def part(self, index: int) -> "Term":
        return Term(self.unit, index, self.entered)

    def argument(self, position: int | None = None, *keywords: str) -> "Term | None":
        """A call's argument by any of its keywords, or else by position (from the end if negative)."""
        call = self.expression
        if type(call) is not ex.Call:
            return None
        count = len(call[2]) - len(call[3])
        for keyword in keywords:
            if keyword in call[3]:
                return self.part(call[2][count + call[3].index(keyword)])
        return self.part(call[2][:count][position]) if position is not None and -count <= position < count else None

    def arguments(self) -> "list[Term]":
        """A call's positional arguments."""
        call = self.expression
        return [self.part(item) for item in call[2][: len(call[2]) - len(call[3])]] if type(call) is ex.Call else []

    def receiver(self) -> "Term | None":
        """What a method is called on."""
        callee = self.unit.expressions[self.expression[1]] if type(self.expression) is ex.Call else (Op.UNKNOWN,)
        return self.part(callee[1]) if type(callee) is ex.Member else None


class Tracer:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.evaluator = code.evaluator
        self._assumed: Mapping[Symbol, Site] = {}
        self._unbound: list[Symbol] = []
        self._steps = 0

    def in_contexts(self, read: Callable[[], T], is_settled: Callable[[T], bool]) -> Iterator[tuple[T, list[Site]]]:
        """Read something; while it hangs on a parameter, read it again for each caller of that function.

        Each result comes with the calls that were assumed for it, innermost first.
        """
        pending: list[dict[Symbol, Site]] = [{}]
        for count, assumed in enumerate(pending):  # grows
            outer = self._assumed, self._unbound
            self._assumed, self._unbound = assumed, []
            result, unbound = read(), self._unbound
            self._assumed, self._unbound = outer
            callers: list[Site] = []
            if not is_settled(result) and len(assumed) < MAX_WRAPPERS and count < MAX_CONTEXTS:
                for function in unbound:
                    if callers := self.callers(function):
                        pending += [assumed | {function: caller} for caller in callers[:MAX_CONTEXTS]]
                        break
            if not callers:
                yield result, list(assumed.values())

    def callers(self, function: Symbol) -> list[Site]:
        return self.code.callers(function)

    def origins(self, term: Term | None) -> list[Term]:
        """Where the value may come from. A term that cannot be followed is its own origin."""
        self._steps = MAX_STEPS
        return list(dict.fromkeys(self._origins(term))) if term else []

    def field(self, owner: Term | None, name: str) -> list[Term]:
        """The origins of a key of a mapping or object literal, or of a named argument of a constructor."""
        self._steps = MAX_STEPS
        return list(dict.fromkeys(self._field(owner, name))) if owner else []

    def _origins(self, term: Term) -> Iterator[Term]:
        self._steps -= 1
        found = False
        for origin in self._earlier(term) if self._steps > 0 else ():
            found = True
            yield origin
        if not found:
            yield term

    def _earlier(self, term: Term) -> Iterator[Term]:
        expression, steps = term.expression, []
        op = expression[0]
        if op == Op.MEMBER and (given := list(self._field(term.part(expression[1]), expression[2]))):
            yield from given
        elif op == Op.INDEX and self._is_first_result(term):
            steps = [term.part(expression[1])]
        elif op == Op.INDEX and type(key := term.unit.expressions[expression[2]]) is ex.Literal and key[2]:
            yield from self._field(term.part(expression[1]), key[2])
        elif op in _NAMING:
            steps = self._assigned(self.evaluator.denote(term.unit, term.id), term)
        elif op == Op.PARAMETER:
            steps = self._passed(term)
        elif op == Op.CALL:
            steps = self._returned(term)
        elif op == Op.INSTANCE:
            steps = [term.part(index) for index in expression[3:]]
        elif op == Op.UNION:
            steps = [term.part(index) for index in expression[1]]
        elif op in (Op.THROUGH, Op.WITHOUT, Op.ONLY):
            steps = [term.part(expression[1])]
        for step in steps:
            yield from self._origins(step)

    def _is_first_result(self, index: Term) -> bool:
        """As `conn` is in `conn, err := Dial()`."""
        owner, key = (index.unit.expressions[part] for part in index.expression[1:])
        return self.evaluator.language.multiple_results and type(owner) is ex.Call and key[::2] == (Op.LITERAL, "0")

    def _assigned(self, denoted: Value, term: Term) -> list[Term]:
        if type(denoted) is Module:
            denoted = self.evaluator.modules.as_value(denoted, term.unit)
        if type(denoted) is not Found:
            return []
        symbol = denoted.symbols[0]
        if symbol.kind not in VARIABLE_KINDS and not symbol.definition.flags & Flag.PROPERTY:
            return []
        values = symbol.definition.values or [  # an annotation such as `@Value` may be what fills a field
            call for call in symbol.definition.decorators if self._injects(Term(symbol.unit, call))
        ]
        return [Term(symbol.unit, value, term.entered) for value in values if value]

    def _injects(self, annotation: Term) -> bool:
        return any(name.endswith("factory.annotation.Value") for name in self.api(annotation))

    def _passed(self, term: Term) -> list[Term]:
        function = term.unit.symbols[term.expression[1]]
        parameter = function.definition.parameters[term.expression[2]]
        call = next((call for entered, call in reversed(term.entered) if entered is function), None)
        if call is None and function in self._assumed:
            call = Term.at(self._assumed[function])
        if call is None:
            self._unbound.append(function)
            return []
        callee, items = self.evaluator.calls.callee(call.unit, call.expression), call.expression[2]
        if callee.extension:
            items = (call.unit.expressions[call.expression[1]][1], *items)
        offered = function.definition.parameters[receiver_count(function, callee.functions or Found(())) :]
        takers = pair(offered, Arguments(call.unit, items, call.expression[3]))
        given = [call.part(item) for item, taker in zip(items, takers, strict=True) if taker is parameter]
        return given or ([term.part(parameter.default)] if parameter.default else [])

    def _returned(self, term: Term) -> list[Term]:
        callee = self.evaluator.calls.callee(term.unit, term.expression)
        if callee.functions is None or callee.result is not None or len(callee.functions.symbols) > 1:
            return []
        function = callee.functions.symbols[0]
        if function.unit.is_stub or any(entered is function for entered, _ in term.entered):
            return []
        entered = (*term.entered, (function, term))
        return [Term(function.unit, value, entered) for value in function.definition.values if value]

    def _field(self, owner: Term, name: str) -> Iterator[Term]:
        for origin in self._origins(owner):
            expression, found = origin.expression, []
            if type(expression) is ex.Mapping:
                keys = (origin.unit.expressions[key] for key in expression[2])
                pairs = zip(keys, expression[3], strict=False)
                found = [origin.part(value) for key, value in pairs if type(key) is ex.Literal and key[2] == name]
            elif isinstance(expression, (ex.Tuple, ex.Sequence)) and name.isdecimal():
                items = expression[1 if type(expression) is ex.Tuple else 2]
                found = [origin.part(item) for item in items[int(name) :][:1]]
            elif isinstance(expression, (ex.First, ex.Spread)):  # a typed literal, or an object with its initializer
                literal_part = expression[1][-1] if type(expression) is ex.First else expression[1]
                yield from self._field(origin.part(literal_part), name)
            elif type(expression) is ex.Call and (given := origin.argument(None, name)):
                found = [given]
            elif type(expression) is ex.Defined and (literal := origin.unit.symbols[expression[1]]).kind == "object":
                member = self.evaluator.members.of(Instance(literal), name, Space.VALUE, origin.unit)
                found = self._assigned(member, origin)
            for step in found:
                yield from self._origins(step)

    # What a term is

    def api(self, call: Term) -> list[str]:
        """The external names that a call may reach, such as `redis.Redis.get`; `()` marks a call's result."""
        if type(call.expression) is not ex.Call:
            return self.external(call)
        targets = self.evaluator.calls.callee(call.unit, call.expression).targets
        names = [name for target in targets if (name := _outside_name(target))]
        if names or any(type(target) is Symbol and target.kind not in VARIABLE_KINDS for target in targets):
            return names
        if receiver := call.receiver():  # of no known type, as an unannotated parameter is: see what it holds
            member = call.unit.expressions[call.expression[1]][2]
            return [f"{name}.{member}" for name in self.external(receiver)]
        return self.external(call.part(call.expression[1]))

    def is_own(self, call: Term) -> bool:
        """Whether a call reaches a definition of the repository."""
        targets = self.evaluator.calls.callee(call.unit, call.expression).targets
        return any(type(target) is Symbol and not target.unit.is_stub for target in targets)

    def external(self, term: Term) -> list[str]:
        """The external names of a value: its type's, or the chain's that made it."""
        own = _outside_name(self.evaluator.value(term.unit, term.id))
        values = () if own else (self.evaluator.value(found.unit, found.id) for found in self.origins(term))
        return [own] if own else list(dict.fromkeys(filter(None, map(_outside_name, values))))

    def functions(self, term: Term | None) -> list[Symbol]:
        """The repository's functions, lambdas or classes that a value is."""
        values = (self.evaluator.value(origin.unit, origin.id) for origin in self.origins(term))
        found = []
        for value in values:
            if type(value) is Found and value.symbols[0].kind in FUNCTION_KINDS:
                found.append(value.symbols[0])
            elif type(value) is ClassOf and type(value.instance) is Instance:
                found.append(value.instance.cls)
        return [symbol for symbol in dict.fromkeys(found) if not symbol.unit.is_stub]


def _outside_name(value: Value | Symbol) -> str | None:
    if type(value) is External:
        return value.name
    if type(value) is Module:
        return value.key if value.is_open else None
    if type(value) is Instance:
        value = value.cls
    elif type(value) is Found:
        value = value.symbols[0]
    if type(value) is not Symbol or not value.unit.is_stub:
        return None
    return external_name(value).removesuffix(value.definition.variant)
