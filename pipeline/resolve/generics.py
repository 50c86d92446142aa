"""Binds type parameters from receivers and arguments, and substitutes their values into types."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pipeline.resolve.program import Symbol
from pipeline.resolve.values import (
    Bound,
    ClassOf,
    External,
    Found,
    Instance,
    Signature,
    This,
    Tuple,
    TypeVariable,
    Union,
    Value,
    type_name,
    union,
)

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_MAX_DEPTH = 6  # of type arguments; without a limit, `f(f(f(x)))` could double a type at each step


class Generics:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self._implied: dict[Symbol, Any] = {}

    def parameters_of(self, symbol: Symbol) -> list[Symbol]:
        """A type's declared type parameters or, as with Python's `TypeVar`, those that its bases mention."""
        definition = symbol.definition
        if definition.type_parameters or not definition.bases or not self.evaluator.language.free_type_variables:
            return [symbol.unit.symbols[index] for index in definition.type_parameters]
        return self.evaluator.memoise(self._implied, symbol, self._mentioned_by_bases, symbol, None) or []

    def _mentioned_by_bases(self, cls: Symbol, _: None) -> list[Symbol]:
        bases = self.evaluator.values(cls.unit, cls.definition.bases)
        listing_first = sorted(bases, key=lambda base: type(base) is not External)
        return list(dict.fromkeys(found for base in listing_first for found in variables_in(base)))

    def arguments_of(self, instance: Instance) -> Bound:
        return dict(zip(self.parameters_of(instance.cls), instance.arguments, strict=False))

    def bind_part(self, part: Symbol, instance: Instance) -> Bound:
        """The values of the type parameters of one part of the instance's class."""
        if part.kind != "impl":
            return dict(zip(self.parameters_of(part), instance.arguments, strict=False))
        bound: Bound = self.arguments_of(instance) if self.evaluator.language.open_types else {}
        self.unify(self.evaluator.value(part.unit, part.definition.type), instance, bound)
        return bound

    def substitute(
        self, value: Value, bound: Bound | None, receiver: Value, *, erase: bool = True, depth: int = 0
    ) -> Value:
        """Replaces bound type parameters and `This` in a value. With `erase`, unbound ones become their default or
        bound.
        """
        if type(value) is Instance and not value.arguments:
            return value
        if value is None or depth > _MAX_DEPTH:
            return None
        # This is hot on heavily generic code, where a `match` on classes is measurably slower than these tests.
        if type(value) is TypeVariable:
            return self._value_of(value, bound, receiver, erase, depth)
        if type(value) is This:
            return receiver or value

        def each(values: tuple[Value, ...]) -> tuple[Value, ...]:
            return tuple([self.substitute(item, bound, receiver, erase=erase, depth=depth + 1) for item in values])

        if type(value) is Instance:
            return Instance(value.cls, each(value.arguments))
        if type(value) is Union:
            return union(each(value.items))
        if type(value) is Signature:
            return Signature(each(value.parameters), each((value.result,))[0], value.has_receiver)
        if type(value) is External and value.arguments:
            return External(value.name, each(value.arguments), value.is_instance)
        if type(value) is ClassOf:
            return ClassOf(inner) if (inner := each((value.instance,))[0]) else None
        if type(value) is Tuple:
            return Tuple(each(value.items), value.names)
        if type(value) is Found and value.receiver is None and bound:  # a closure over type parameters
            return Found(value.symbols, None, bound | (value.bound or {}))
        return value

    def _value_of(self, variable: TypeVariable, bound: Bound | None, receiver: Value, erase: bool, depth: int) -> Value:
        symbol = variable.symbol
        given = bound.get(symbol) if bound else None
        if given is not None:
            return given if depth == 0 else self.substitute(given, None, None, erase=False, depth=depth)
        if not erase:
            return None if bound and symbol in bound else variable  # bound, but to something unknown
        fallback = next(iter(symbol.definition.values), symbol.definition.type)
        return self.substitute(self.evaluator.value(symbol.unit, fallback), bound, receiver, depth=depth + 3)

    def unify(self, pattern: Value, actual: Value, bound: Bound, depth: int = 0) -> None:
        """Adds to `bound` the values that the type parameters in `pattern` must have to match `actual`."""
        if actual is None or depth > _MAX_DEPTH:
            return
        pairs: Any = ()
        match pattern:
            case TypeVariable(symbol=symbol):
                if bound.get(symbol) is None and type_name(actual) not in self.evaluator.language.nulls:
                    bound[symbol] = actual
                    pairs = [(self.evaluator.value(symbol.unit, symbol.definition.type), actual)]
                elif symbol.unit.language.joins_types and (known := bound.get(symbol)) and known != actual:
                    bound[symbol] = self.evaluator.ancestry.common([known, actual]) or known
            case Instance(arguments=arguments) if arguments:
                pairs = self._instance_pairs(pattern, actual)
            case External(name=name, arguments=arguments) if type(actual) is External and actual.name == name:
                pairs = zip(arguments, actual.arguments, strict=False)
            case ClassOf(instance=instance) if type(actual) is ClassOf:
                pairs = [(instance, actual.instance)]
            case Tuple(items=items) if type(actual) is Tuple:
                pairs = zip(items, actual.items, strict=False)
            case Union(items=items):
                pairs = [(item, actual) for item in sorted(items, key=lambda item: type(item) is TypeVariable)]
            case Signature(result=result) if given := self.evaluator.results.signature_of(actual):
                pairs = [(result, given.result)]
        for inner_pattern, inner_actual in pairs:
            self.unify(inner_pattern, inner_actual, bound, depth + 1)

    def _instance_pairs(self, pattern: Instance, actual: Value) -> list[tuple[Value, Value]]:
        evaluator = self.evaluator
        if seen := evaluator.ancestry.view(actual, pattern.cls):
            return list(zip(pattern.arguments, seen[0].arguments, strict=False))
        if isinstance(actual, Found | Signature | ClassOf):  # a function for a functional interface
            wanted = evaluator.results.signature_of(pattern)
            return [(wanted, actual)] if wanted else []
        return []


def variables_in(value: Value) -> Iterator[Symbol]:
    """The type parameters that a value mentions."""
    match value:
        case TypeVariable(symbol=symbol):
            yield symbol
        case Instance(arguments=inner) | External(arguments=inner) | Union(items=inner) | Tuple(items=inner):
            for item in inner:
                yield from variables_in(item)
        case ClassOf(instance=instance):
            yield from variables_in(instance)
        case Signature(parameters=parameters, result=result):
            for item in (*parameters, result):
                yield from variables_in(item)
