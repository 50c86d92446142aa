"""Reads the declared types of definitions, for frameworks that choose what to run by type."""

from collections.abc import Hashable

from extractors.facts import Flag
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Code
from pipeline.resolve.ancestry import identity
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import ClassOf, External, Instance, This, Value, alternatives


def declared_type(code: Code, symbol: Symbol) -> Value:
    """A field's type, or a function's result."""
    return code.evaluator.value(symbol.unit, symbol.definition.type)


def parameter_types(code: Code, function: Symbol) -> list[Value]:
    return [code.evaluator.value(function.unit, one.type) for one in function.definition.parameters]


def type_key(value: Value) -> Hashable:
    """What identifies a type, whatever its type arguments. None if the type is unknown."""
    if type(value) is ClassOf:
        return type_key(value.instance)
    return value.cls if isinstance(value, Instance | This) else value.name or None if type(value) is External else None


def supertypes(code: Code, key: Hashable) -> list[Hashable]:
    """The keys of a type and of its ancestors."""
    if type(key) is Symbol:
        return [identity(ancestor) for ancestor in code.evaluator.ancestry.ancestors(key.whole)]
    return [key] if key else []


def own_classes(*values: Value) -> list[Symbol]:
    """The repository's types in some types and their type arguments: `Cart` for `Optional<List<Cart>>`."""
    found, pending = [], list(values)
    for value in pending:  # the list grows meanwhile
        for one in alternatives(value.instance if type(value) is ClassOf else value):
            if isinstance(one, Instance | This) and not one.cls.unit.is_stub:
                found.append(one.cls)
            if isinstance(one, Instance | External) and len(pending) < BUDGET.items:
                pending += one.arguments
    return list(dict.fromkeys(found))


def is_test_code(code: Code, symbol: Symbol) -> bool:
    return code.evaluator.program.is_test(symbol.unit.path) or bool(symbol.definition.flags & Flag.TEST)


def are_deployed_together(code: Code, one: Symbol, other: Symbol) -> bool:
    """Whether the build module of either definition depends on that of the other."""
    sees = code.evaluator.program.layout.sees
    return sees(one.unit.path, other.unit.path) or sees(other.unit.path, one.unit.path)
