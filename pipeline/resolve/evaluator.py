"""Computes the value of an expression, on demand and at most once."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from msgspec.structs import replace

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Flag, Parameter
from pipeline.resolve import reads, textual
from pipeline.resolve.ancestry import Ancestry
from pipeline.resolve.calls import Calls
from pipeline.resolve.generics import Generics
from pipeline.resolve.impls import Impls
from pipeline.resolve.labels import Labels
from pipeline.resolve.layout_log import LayoutLog
from pipeline.resolve.members import Members
from pipeline.resolve.memo import Memo
from pipeline.resolve.mixins import Mixins
from pipeline.resolve.modules import Modules
from pipeline.resolve.namesakes import Namesakes
from pipeline.resolve.open_types import OpenTypes, on_side_of
from pipeline.resolve.overloads import Overloads
from pipeline.resolve.program import Alias, Module, Program, Symbol, Unit
from pipeline.resolve.results import Results
from pipeline.resolve.scopes import Scopes
from pipeline.resolve.tower.choice import Tower
from pipeline.resolve.tower.receivers import Receivers
from pipeline.resolve.values import (
    ClassOf,
    External,
    Found,
    Instance,
    Signature,
    Super,
    This,
    Tuple,
    TypeVariable,
    Union,
    Value,
    alternatives,
    type_name,
    union,
)
from pipeline.resolve.wildcards import Wildcards

_SAMPLED_ITEMS = 4
_DENOTING = frozenset({ex.Name, ex.Member, ex.Defined, ex.First})  # the kinds whose value differs from what they denote


class Evaluator:
    """Has one rule for each kind of expression, and hands lookups to its parts: `scopes`, `members`, `calls` and so on.

    The parts need each other recursively, so each reaches the others through the evaluator.

    Whatever evaluation reads beyond a definition that it has found must be added to `memo.reads`, or else an edit
    leaves stale results. So it takes names from `entries`, a part's type from `whole`, and asks `layout`.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.language = program.language
        self.memo = Memo()
        self.memoise = self.memo.memoise
        self.layout = LayoutLog(program.layout, self.memo)
        self.namesakes = {name: Namesakes.of(methods) for name, methods in program.methods.items()}
        self.rules: dict[type[ex.Expression], Callable[[Unit, Any], Value]] = {
            ex.Unknown: self._unknown,
            ex.Name: self._name,
            ex.Member: self._member,
            ex.Defined: self._defined,
            ex.Module: self._module,
            ex.Parameter: self._parameter,
            ex.Call: self._call,
            ex.Index: self._index,
            ex.This: self._this,
            ex.Super: self._super,
            ex.Instance: self._instance,
            ex.ClassOf: self._class_of,
            ex.Union: self._union,
            ex.Tuple: self._tuple,
            ex.Signature: self._signature,
            ex.Through: self._through,
            ex.Expected: self._expected,
            ex.Literal: self._literal,
            ex.Template: self._template,
            ex.Sequence: self._sequence,
            ex.Mapping: self._mapping,
            ex.Spread: self._unknown,
            ex.First: self._first,
            ex.Without: self._without,
            ex.Only: self._only,
        }
        if self.language.ignores_case:
            self.rules |= {kind: partial(self._in_any_case, self.rules[kind]) for kind in (ex.Name, ex.Member)}
        self.wildcards = Wildcards(self)
        self.reset()
        self.wildcards.build()
        self.reset()
        if self.language.open_types:
            self.open_types.attach()
        elif program.impls:
            self.impls.attach_impls()
            self.reset()

    def reset(self) -> None:
        """Forgets all memoised values. Indexing the wildcards and attaching the impls both change what names mean."""
        self.scopes = Scopes(self)
        self.modules = Modules(self)
        self.ancestry = Ancestry(self)
        self.impls = Impls(self)
        self.open_types = OpenTypes(self)
        self.labels = Labels(self)
        self.members = Members(self)
        self.mixins = Mixins(self)
        self.generics = Generics(self)
        self.overloads = Overloads(self)
        self.calls = Calls(self)
        self.results = Results(self)
        self.receivers = Receivers(self)
        self.tower = Tower(self)
        if self.language.includes_text:
            textual.replace_parts(self)
        self._held: dict[Symbol, Any] = {}
        self._builtins: dict[str, Any] = {}
        for module in self.program.modules.values():
            for scope in module.scopes:
                scope.unit.denoted.clear()
                scope.unit.values.clear()
        self.wildcards.restore()

    def entries(self, scope: Symbol | Module, name: str) -> list[Symbol | Alias] | None:
        """What a scope or module itself declares under a name."""
        self.memo.reads.update((scope.whole.key if type(scope) is Symbol else scope.key, name))
        return scope.names.get(name) if scope.names else None

    def namesakes_of(self, name: str) -> Namesakes | None:
        """What is known of the repository's methods and properties of a name, if it has any."""
        self.memo.reads.add(reads.namesakes_of(name))
        return self.namesakes.get(name)

    def whole(self, part: Symbol) -> Symbol:
        """The type that a definition is a part of, or else the definition itself."""
        self.memo.reads.add(part.whole.key)
        return part.whole

    def denote(self, unit: Unit, index: int) -> Value:
        """Like `value`, except that a name gives the definitions that it refers to, not what they hold.

        For `cart = Cart()`, the name `cart` denotes the variable, and its value is an instance of `Cart`.
        """
        expression = unit.expressions[index]
        return self.memoise(unit.denoted, index, self.rules[type(expression)], unit, expression)

    def value(self, unit: Unit, index: int) -> Value:
        """The value of the file's expression at `index`."""
        expression = unit.expressions[index]
        if type(expression) in _DENOTING:
            return self.memoise(unit.values, index, self._read_denoted, unit, index)
        return self.memoise(unit.denoted, index, self.rules[type(expression)], unit, expression)

    def values(self, unit: Unit, indexes: Iterable[int]) -> tuple[Value, ...]:
        return tuple([self.value(unit, index) for index in indexes])

    def either(self, unit: Unit, indexes: Iterable[int]) -> Value:
        """The union of some expressions' values, without null. Too many classes give their common ancestor."""
        nulls = self.language.nulls
        values = [value for value in self.values(unit, indexes) if type_name(value) not in nulls]
        merged = union(values)
        if unit.language.joins_types and type(merged) is Union:
            return self.ancestry.common(values) or merged
        return merged or self.ancestry.common(values)

    def _read_denoted(self, unit: Unit, index: int) -> Value:
        return self.read(self.denote(unit, index))

    def read(self, denoted: Value) -> Value:
        """Turns what a name denotes into its value: a variable gives what it holds, and a function itself."""
        if type(denoted) is Union:
            return union([self.read(item) for item in denoted.items])
        if type(denoted) is not Found:
            return denoted
        symbol = denoted.symbols[0]
        kind = symbol.kind
        if kind in FUNCTION_KINDS and not (symbol.definition.flags & Flag.PROPERTY or denoted.is_accessor):
            return denoted
        if kind == "object":
            return Instance(symbol)
        if kind in CLASS_KINDS:
            if len(denoted.symbols) == 1:
                return ClassOf(Instance(symbol))
            return union([ClassOf(Instance(found)) for found in _with_arity(denoted.symbols, 0)])
        if kind == "type_parameter":
            return ClassOf(self.generics.substitute(TypeVariable(symbol), denoted.bound, None, erase=False))
        if symbol.module:
            self.memo.reads.add(symbol.module.key)
            return symbol.module
        held = self.held(symbol)
        if denoted.receiver is None:
            return ClassOf(held) if kind == "type" else held
        held = self.generics.substitute(held, denoted.bound, denoted.receiver)
        if kind == "type":
            return ClassOf(held)
        if self.language.get_member and type(held) in (Instance, Union) and not denoted.on_class:
            return self.results.through(held, self.language.get_member)
        return held

    def held(self, symbol: Symbol) -> Value:
        """A variable's value or a function's result. A declared type wins over what is assigned or returned."""
        return self.memoise(self._held, symbol, self._declared_or_inferred, symbol.unit, symbol)

    def _declared_or_inferred(self, unit: Unit, symbol: Symbol) -> Value:
        definition = symbol.definition
        if definition.type:
            return self.value(unit, definition.type)
        inferred = self.either(unit, definition.values)
        if definition.flags & Flag.ASYNC and self.language.future:
            return self.builtin(self.language.future, (inferred,))
        return inferred

    def builtin(self, name: str, arguments: tuple[Value, ...] = ()) -> Value:
        """An instance of a built-in type, such as `str` or `Array`."""
        found = self.memoise(self._builtins, name, self.scopes.in_prelude, name, Space.TYPE)
        return self.instance_of(found or External(self.scopes.builtin_name(name)), arguments)

    def instance_of(self, denoted: Value, arguments: tuple[Value, ...]) -> Value:
        """An instance of the class, type alias or external type that a name denotes."""
        if type(denoted) is Module:
            denoted = self.modules.as_value(denoted, None)
        if type(denoted) is Found:
            if len(denoted.symbols) == 1 and denoted.symbols[0].kind in CLASS_KINDS:  # by far the most common
                return Instance(denoted.symbols[0], arguments)
            symbol = _with_arity(denoted.symbols, len(arguments))[0]
            if symbol.kind in CLASS_KINDS:
                classes = _with_arity(denoted.symbols, len(arguments))
                return union([Instance(cls, arguments) for cls in classes])
            if symbol.kind == "type" and symbol.definition.type_parameters:
                bound = dict(zip(self.generics.parameters_of(symbol), arguments, strict=False))
                return self.generics.substitute(self.held(symbol), bound, None)
            denoted = self.read(denoted)
        if type(denoted) is ClassOf:
            instance = denoted.instance
            return Instance(instance.cls, arguments) if arguments and type(instance) is Instance else instance
        if type(denoted) is External:
            return External(denoted.name, arguments, is_instance="()" not in denoted.name)
        if type(denoted) is Union:
            return union([self.instance_of(item, arguments) for item in denoted.items])
        return None

    # The rules, one for each kind of expression

    def _unknown(self, unit: Unit, expression: ex.Unknown | ex.Spread) -> Value:
        return None

    def _name(self, unit: Unit, expression: ex.Name) -> Value:
        if unit.language.implicit_receivers and expression.space != Space.TYPE:
            return self.tower.denote(unit, expression)
        found = self.scopes.lookup(scope := unit.symbols[expression.scope], expression.name, expression.space)
        return on_side_of(scope, found) if self.language.open_types else found

    def _member(self, unit: Unit, expression: ex.Member) -> Value:
        if expression.scope:
            return self.tower.denote(unit, expression)
        if self.language.open_types:
            return self.open_types.denote(unit, expression)
        owner = self.value(unit, expression.owner)
        return None if owner is None else self.members.of(owner, expression.name, expression.space, unit)

    def _in_any_case(self, rule: Callable[[Unit, Any], Value], unit: Unit, expression: ex.Name | ex.Member) -> Value:
        """Tries the other spellings of a function's or type's name, if nothing is declared as it is written."""
        found = rule(unit, expression)
        if isinstance(found, Found | Union) or expression.space == Space.VALUE:
            return found
        self.memo.reads.add(reads.spellings_of(lowercase := expression.name.lower()))
        for name in self.program.spellings.get(lowercase, ()):
            other = None if name == expression.name else rule(unit, replace(expression, name=name))
            if type(other) is Found and (expression.space == Space.TYPE or other.symbols[0].kind in FUNCTION_KINDS):
                return other
        return found

    def _defined(self, unit: Unit, expression: ex.Defined) -> Value:
        return Found((self.whole(unit.symbols[expression.definition]),))

    def _module(self, unit: Unit, expression: ex.Module) -> Value:
        return self.modules.imported(unit, expression.specifier, expression.form)

    def _parameter(self, unit: Unit, expression: ex.Parameter) -> Value:
        function, position = unit.symbols[expression.function].definition, expression.position
        parameter = function.parameters[position]
        if parameter.type:
            return self.value(unit, parameter.type)
        if function.expected and (wanted := self.results.signature_of(self.value(unit, function.expected))):
            position += wanted.has_receiver
            passed = wanted.parameters
            if unit.language.spreads_tuples and len(passed) == 1 < len(function.parameters):
                passed = passed[0].items if type(passed[0]) is Tuple else ()
            return passed[position] if position < len(passed) else self._outer(unit, parameter)
        return (
            None if function.expected and unit.language.implicit_receivers else self.either(unit, (parameter.default,))
        )

    def _outer(self, unit: Unit, implied: Parameter) -> Value:
        """A lambda that takes no argument has no implied parameter, so its name still means the one around it."""
        return self.value(unit, implied.default) if unit.language.implicit_receivers else None

    def _call(self, unit: Unit, expression: ex.Call) -> Value:
        return self.results.result(unit, expression)

    def _expected(self, unit: Unit, expression: ex.Expected) -> Value:
        call = unit.expressions[expression.call]
        assert type(call) is ex.Call
        return self.results.expected(unit, call, expression.position)

    def _index(self, unit: Unit, expression: ex.Index) -> Value:
        return self._item(self.value(unit, expression.owner), unit, expression.key)

    def _item(self, owner: Value, unit: Unit, key_index: int) -> Value:
        key = unit.expressions[key_index]
        text = ex.text_of(key)
        if type(owner) is Union:
            return union([self._item(item, unit, key_index) for item in owner.items])
        if type(owner) is Tuple and text and text.isdecimal():
            return owner.items[int(text)] if int(text) < len(owner.items) else None
        if type(owner) is ClassOf:
            argument = self.instance_of(self.value(unit, key_index), ())
            return ClassOf(self.instance_of(owner, (argument,)))
        if type(key) is ex.Spread and type(owner) is Instance and not owner.cls.unit.is_stub:
            self.memo.reads.add(reads.all_names(owner.cls.key))
            held = [self.read(self.members.of(owner, name, Space.VALUE, unit)) for name in owner.cls.names or ()]
            return union(held) or self.ancestry.common(held)
        named = type(owner) is Instance and text and (owner.cls.kind == "object" or text.isdecimal())
        if named and type(found := self.members.of(owner, str(text), Space.VALUE, unit)) is Found:
            return self.read(found)
        if type(owner) is External:
            if text == "0" and self.language.multiple_results:
                return owner
            return self.members.of(owner, "[]()", Space.VALUE, unit)
        member = self.language.index_member
        return self.results.member_result(owner, member) if member and owner else None

    def _this(self, unit: Unit, expression: ex.This) -> Value:
        symbol = unit.symbols[expression.cls]
        if symbol.kind == "lambda" and unit.language.implicit_receivers:
            return self.receivers.innermost(symbol)
        return self.this(symbol)

    def this(self, symbol: Symbol) -> Value:
        """The receiver of the methods of a class or an `impl`."""
        if symbol.kind != "impl":
            return This(self.whole(symbol))
        owner = self.value(symbol.unit, symbol.definition.type)
        return (
            This(owner.cls) if self.language.open_types and type(owner) is Instance and not owner.arguments else owner
        )

    def _super(self, unit: Unit, expression: ex.Super) -> Value:
        return Super(self.value(unit, expression.receiver), self.whole(unit.symbols[expression.cls]))

    def _instance(self, unit: Unit, expression: ex.Instance) -> Value:
        return self.instance_of(self.denote(unit, expression.cls), self.values(unit, expression.type_arguments))

    def _class_of(self, unit: Unit, expression: ex.ClassOf) -> Value:
        instance = self.value(unit, expression.instance)
        if type(instance) is Union:
            return union([ClassOf(item) for item in instance.items])
        return None if instance is None else ClassOf(instance)

    def _union(self, unit: Unit, expression: ex.Union) -> Value:
        return self.either(unit, expression.alternatives)

    def _without(self, unit: Unit, expression: ex.Without) -> Value:
        value, excluded = self.value(unit, expression.value), self.value(unit, expression.of_type)
        if type(value) is not Union:
            return value
        return union([item for item in value.items if not self.ancestry.is_a(item, excluded)])

    def _only(self, unit: Unit, expression: ex.Only) -> Value:
        value, proven = self.value(unit, expression.value), self.value(unit, expression.of_type)
        if type(value) is Found:
            return self.overloads.referred(value, self.results.signature_of(proven))
        if proven is None or (type(proven) is External and not proven.is_instance):
            return value
        return union([item for item in alternatives(value) if self.ancestry.is_a(item, proven)]) or proven

    def _first(self, unit: Unit, expression: ex.First) -> Value:
        """An external name is only a fallback, since any unknown name may count as external."""
        external = None
        for index in expression.alternatives:
            denoted = self.denote(unit, index)
            if type(denoted) is External:
                external = external or denoted
            elif denoted is not None:
                return denoted
        return external

    def _tuple(self, unit: Unit, expression: ex.Tuple) -> Value:
        return Tuple(self.values(unit, expression.items), expression.names)

    def _signature(self, unit: Unit, expression: ex.Signature) -> Value:
        parameters, result = self.values(unit, expression.parameters), self.value(unit, expression.result)
        return Signature(parameters, result, expression.has_receiver)

    def _through(self, unit: Unit, expression: ex.Through) -> Value:
        return self.results.through(self.value(unit, expression.value), expression.member)

    def _literal(self, unit: Unit, expression: ex.Literal) -> Value:
        return self.builtin(expression.type_name)

    def _template(self, unit: Unit, expression: ex.Template) -> Value:
        """A string if any part is one. Otherwise it is a sum, which has the type of its first term."""
        parts = self.values(unit, expression.parts)
        if any(type_name(part) == self.language.string for part in parts):
            return self.builtin(self.language.string)
        return parts[0] if parts and type(parts[0]) is not Tuple else None

    def _sequence(self, unit: Unit, expression: ex.Sequence) -> Value:
        return self.builtin(expression.type_name, (self._sample(unit, expression.items),))

    def _mapping(self, unit: Unit, expression: ex.Mapping) -> Value:
        return self.builtin(
            expression.type_name, (self._sample(unit, expression.keys), self._sample(unit, expression.values))
        )

    def _sample(self, unit: Unit, items: tuple[int, ...]) -> Value:
        """The type of a literal's items. Of a long literal only both ends are read, and they must agree."""
        ends = items if len(items) <= _SAMPLED_ITEMS else (*items[:2], *items[-2:])
        value = self.either(unit, ends)
        return None if type(value) is Union and len(items) > _SAMPLED_ITEMS else value


def _with_arity(symbols: tuple[Symbol, ...], count: int) -> tuple[Symbol, ...]:
    """Of types that share a name, those with that many type parameters, or all if none has."""
    if len(symbols) == 1:
        return symbols
    return tuple(found for found in symbols if len(found.definition.type_parameters) == count) or symbols
