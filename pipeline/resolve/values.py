"""What an expression can evaluate to. `None` is "unknown"."""

from collections.abc import Iterable
from typing import TypeAlias

from msgspec import Struct

from pipeline.resolve.program import Module, Symbol

MAX_ALTERNATIVES = 6


class Instance(Struct, frozen=True, gc=False):
    cls: Symbol
    arguments: tuple["Value", ...] = ()


class This(Struct, frozen=True, gc=False):
    """The receiver inside a class. Seen from a call, it becomes that call's receiver."""

    cls: Symbol


class Super(Struct, frozen=True, gc=False):
    receiver: "Value"
    after: Symbol


class TypeVariable(Struct, frozen=True, gc=False):
    symbol: Symbol


class ClassOf(Struct, frozen=True, gc=False):
    instance: "Value"


class External(Struct, frozen=True, gc=False):
    """Something outside the repository, by its dotted name; `()` in the name marks a call's result."""

    name: str
    arguments: tuple["Value", ...] = ()
    is_instance: bool = False  # the name is known to be that of the value's type


class Union(Struct, frozen=True, gc=False):
    items: tuple["Value", ...]


class Tuple(Struct, frozen=True, gc=False):
    items: tuple["Value", ...]
    names: tuple[str, ...] = ()


class Signature(Struct, frozen=True, gc=False):
    parameters: tuple["Value", ...]
    result: "Value"


class Found(Struct, gc=False):
    """The definitions that a name denotes, and what they were reached through."""

    symbols: tuple[Symbol, ...]
    receiver: "Value" = None
    bound: "Bound | None" = None
    on_class: bool = False


Value: TypeAlias = (
    Instance | This | Super | TypeVariable | ClassOf | External | Union | Tuple | Signature | Found | Module | None
)
Bound: TypeAlias = dict[Symbol, Value]  # type parameters' values

OUTSIDE = External("")  # known to be external, but not by which name


def union(values: Iterable[Value]) -> Value:
    """Unknown alternatives are dropped, since the known ones are still evidence."""
    items: list[Value] = []
    for value in values:
        for item in value.items if type(value) is Union else (value,):
            if item is not None and item not in items:
                items.append(item)
    if len(items) == 1:
        return items[0]
    return Union(tuple(items)) if 0 < len(items) <= MAX_ALTERNATIVES else None


def alternatives(value: Value) -> tuple[Value, ...]:
    return value.items if type(value) is Union else () if value is None else (value,)


def type_name(value: Value) -> str | None:
    """The simple name of a value's type, where that is known."""
    if isinstance(value, Instance | This):
        return value.cls.definition.name
    if isinstance(value, External) and value.is_instance:
        return value.name.rpartition(".")[2]
    return None
