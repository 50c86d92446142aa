"""Steps from an expression back to where its value is written, through variables, fields, results and parameters."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from extractors import expressions as ex
from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS, Flag
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.callers import Callers
from pipeline.dataflow.code import Code
from pipeline.dataflow.memo import Context, Memo
from pipeline.dataflow.names import resolved_callee_names
from pipeline.dataflow.receivers import Receivers
from pipeline.dataflow.rules import RuleBook
from pipeline.dataflow.terms import Entry, Term, decorators_of, receiving_call
from pipeline.resolve.program import Module, Symbol
from pipeline.resolve.values import ClassOf, Found, Instance, Value

Query = tuple[Term, str | None]  # a term, and the name of a field of it if that is what is asked for
_LEAVES = frozenset({ex.Literal, ex.Template, ex.Sequence, ex.Tuple, ex.Mapping, ex.Unknown, ex.This})


class Origins:
    """With `enters_calls`, a call of the repository's own function leads on to what that function returns."""

    def __init__(self, code: Code, rules: RuleBook, callers: Callers, context: Context, *, enters_calls: bool) -> None:
        self._code, self._evaluator, self._rules = code, code.evaluator, rules
        self._callers, self._context, self._enters_calls = callers, context, enters_calls
        self._receivers = Receivers(code, context, self.of)
        self._memo: Memo[Query, Term] = Memo(context, self._compute, _unfollowed)

    def of(self, term: Term) -> tuple[Term, ...]:
        """Where the value may come from. A term that cannot be followed is its own origin."""
        return (term,) if type(term.unit.expressions[term.id]) in _LEAVES else self._memo.get((term, None))

    def field(self, owner: Term, name: str) -> tuple[Term, ...]:
        """The origins of a key of a literal, of an item by its index, or of a constructor's named argument."""
        return self._memo.get((owner, name))

    def functions(self, term: Term) -> list[Symbol]:
        """The repository's functions, lambdas and classes that a value may be."""
        found = []
        for origin in self.of(term):
            value = self._evaluator.value(origin.unit, origin.id)
            if type(value) is Found and value.symbols[0].kind in FUNCTION_KINDS:
                found.append(value.symbols[0])
            elif type(value) is ClassOf and type(value.instance) is Instance:
                found.append(value.instance.cls)
        return [symbol for symbol in dict.fromkeys(found) if not symbol.unit.is_stub]

    def _compute(self, query: Query) -> tuple[Term, ...]:
        term, name = query
        if name is None:
            return tuple(dict.fromkeys(self._earlier(term))) or (term,)
        return tuple(dict.fromkeys([found for origin in self.of(term) for found in self._field_of(origin, name)]))

    def _all(self, terms: Iterable[Term]) -> list[Term]:
        return [origin for term in terms for origin in self.of(term)]

    # One step back, by the kind of expression

    def _earlier(self, term: Term) -> Sequence[Term]:
        match expression := term.expression:
            case ex.Member():
                return self._member(term, term.part(expression.owner), expression.name)
            case ex.Call():
                return self._all(self._returned(term, expression))
            case ex.Parameter():
                return self._all(self._passed(term, term.unit.symbols[expression.function], expression.position))
            case ex.First() if type(term.unit.expressions[expression.alternatives[-1]]) is ex.Literal:
                # A value with a default, as in `const { method = "GET" } = options`.
                given, default = term.part(expression.alternatives[0]), term.part(expression.alternatives[-1])
                return [origin for origin in self.of(given) if origin != given] or [default]
            case ex.Name() | ex.Defined() | ex.First() | ex.Module():
                return self._named(term)
            case ex.Index():
                return self._indexed(term.part(expression.owner), ex.text_of(term.unit.expressions[expression.key]))
            case ex.Instance() if expression.initializer:
                return self.of(term.part(expression.initializer))
            case ex.Union():
                return self._all(term.parts(expression.alternatives))
            case ex.Through() | ex.Without() | ex.Only():
                return self.of(term.part(expression.value))
        return ()

    def _member(self, term: Term, owner: Term, name: str) -> Sequence[Term]:
        if given := self.field(owner, name):
            return given
        if type(owner.expression) is ex.This and (own := self._receivers.member(owner, name)):
            member, entered = own
            if member.kind in VARIABLE_KINDS or member.definition.flags & Flag.PROPERTY:
                return self._all([Term(member.unit, value, entered) for value in member.definition.values if value])
        if type(owner.expression) is ex.Parameter and any(origin.object_literal() for origin in self.of(owner)):
            return ()  # the argument lacks this key, which must not be taken from other objects of the same type
        return self._named(term)

    def _indexed(self, owner: Term, key: str | None) -> Sequence[Term]:
        if key == "0" and owner.is_call and self._evaluator.language.multiple_results:  # `conn, err := Dial()`
            return self.of(owner)
        return self.field(owner, key) if key else ()

    def _named(self, term: Term) -> list[Term]:
        return self._assigned(self._evaluator.denote(term.unit, term.id), term)

    def _assigned(self, denoted: Value, term: Term) -> list[Term]:
        """The origins of what is assigned to the variable or property that `term` denotes."""
        if type(denoted) is Module:
            denoted = self._evaluator.modules.as_value(denoted, term.unit)
        if type(denoted) is not Found:
            return []
        symbol = denoted.symbols[0]
        is_held = symbol.kind in VARIABLE_KINDS or symbol.kind == "macro"  # which may stand for a literal
        if not is_held and not symbol.definition.flags & Flag.PROPERTY:
            return []
        values = symbol.definition.values or [mark.id for mark in decorators_of(symbol) if self._injects(mark)]
        return self._all([Term(symbol.unit, value, term.entered) for value in values if value])

    def _injects(self, annotation: Term) -> bool:
        rules = self._rules
        return bool(rules.injectors and rules.injector(resolved_callee_names(self._evaluator, annotation)))

    def _returned(self, term: Term, call: ex.Call) -> list[Term]:
        if not self._enters_calls:
            return []
        if (function := self._called(term, call)) is None:
            return []
        if function.unit.is_stub or any(entry.function is function for entry in term.entered):
            return []
        if self._code.is_element(term.unit, term.id):
            return []
        return [result for result in term.results(Entry(function, term)) if result.id]

    def _called(self, term: Term, call: ex.Call) -> Symbol | None:
        """The one function that a call reaches. For `this.f()`, the receiver's class may replace it."""
        owner = term.receiver()
        if owner and type(owner.expression) is ex.This and (own := self._receivers.member(owner, term.method_name())):
            functions = self.functions(term.callee()) if own[0].kind in VARIABLE_KINDS else [own[0]]
            return functions[0] if len(functions) == 1 else None
        callee = self._evaluator.calls.callee(term.unit, call)
        if callee.functions is None or callee.result is not None or len(callee.functions.symbols) > 1:
            return None
        return callee.functions.symbols[0]

    def _passed(self, term: Term, function: Symbol, position: int) -> list[Term]:
        """What a parameter is given: by the call that was entered, by a mapped list, or by an assumed caller."""
        entry = next((entry for entry in reversed(term.entered) if entry.function is function), None)
        if entry and entry.is_item:
            return [] if position else [entry.by]
        if mapping := self.mapping_call(function):
            receiver = None if position else mapping.receiver()
            items = self.elements(receiver, BUDGET.wrappers) if receiver else []
            return [item for item in items if item.object_literal() or type(item.expression) is ex.Literal]
        if entry:
            call = entry.by
        elif (site := self._context.caller(function)) is None:
            return []
        elif binder := self._callers.binder(function, site):
            return binder(position)
        else:
            call = Term.at(site)
        default = function.definition.parameters[position].default
        return self._callers.arguments(call, function, position) or ([term.part(default)] if default else [])

    # Fields

    def _field_of(self, origin: Term, name: str) -> Sequence[Term]:
        match expression := origin.expression:
            case ex.Mapping():
                return self._all(value for key, value in origin.pairs() if ex.text_of(key.expression) == name)
            case ex.Tuple() | ex.Sequence() if name.isdecimal():
                return self._all(origin.parts(expression.items[int(name) :][:1]))
            case ex.First():  # a typed literal, or an object with its initializer
                return self.field(origin.part(expression.alternatives[-1]), name)
            case ex.Spread():
                return self.field(origin.part(expression.value), name)
            case ex.Call() if given := origin.argument(None, name):
                return self.of(given)
            case ex.Defined() if literal := origin.object_literal():
                return self._key(origin, literal, name)
        return ()

    def _key(self, origin: Term, literal: Symbol, name: str) -> Sequence[Term]:
        """A key of an object literal.

        Facts do not say whether a spread stands before or after a key. A named constant is taken to hold defaults,
        which the key overrides. Anything else, such as a parameter, is taken to hold options, which win.
        """
        own = [member for member in (literal.names or {}).get(name, ()) if type(member) is Symbol]
        for spread in origin.parts(literal.definition.bases):
            if not (own and type(spread.expression) is ex.Name) and (found := self.field(spread, name)):
                return found
        values: list[Term] = []
        for member in own:
            if member.kind in VARIABLE_KINDS:
                values += self._all(origin.parts(member.definition.values))
            elif (method := ex.Defined(member.index)) in origin.unit.expressions:
                values.append(origin.part(origin.unit.expressions.index(method)))
        return values

    # Lists

    def elements(self, term: Term, depth: int = BUDGET.nesting) -> list[Term]:
        """The items of lists and markup, however they are nested, spread or mapped. Any other value is its own item."""
        return self._elements(term, depth, count())

    def _elements(self, term: Term, depth: int, opened: Iterator[int]) -> list[Term]:
        """`opened` counts the lists that were read. One that is made from itself may branch without giving an item."""
        found: list[Term] = []
        for origin in self.of(term) if depth > 0 else ():
            parts = self._list_parts(origin, depth - 1, opened)
            if parts is None:
                found.append(origin)
            elif next(opened) >= BUDGET.steps:
                break
            for part in parts or ():
                found += self._elements(part, depth - 1, opened) if len(found) < BUDGET.items else []
        return found

    def mapping_call(self, function: Symbol) -> Term | None:
        """The call such as `rows.map(...)` that a lambda is written in."""
        call = receiving_call(function)
        return call if call and call.method_name() in self._rules.mapping_methods else None

    def _list_parts(self, origin: Term, depth: int, opened: Iterator[int]) -> list[Term] | None:
        """What a list is made of, or None if the origin is not a list."""
        match expression := origin.expression:
            case ex.Sequence() | ex.Tuple():
                return origin.parts(expression.items)
            case ex.First():  # a typed literal
                return [origin.part(expression.alternatives[-1])]
            case ex.Index(key=ex.UNKNOWN):  # a spread
                return [origin.part(expression.owner)]
        receiver, method = origin.receiver(), origin.method_name()
        if receiver and method in self._rules.keeping_methods:
            return [receiver]
        if receiver and method in self._rules.extending_methods:
            return [receiver, *origin.arguments()]
        if receiver and method in self._rules.mapping_methods:
            return [
                result
                for given in origin.arguments()[:1]
                for callback in self.functions(given)
                for item in self._elements(receiver, depth, opened)
                for result in origin.results(Entry(callback, item, is_item=True))
            ]
        return None


def _unfollowed(query: Query) -> tuple[Term, ...]:
    term, name = query
    return (term,) if name is None else ()
