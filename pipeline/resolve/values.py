"""The values that an expression can evaluate to. They describe types, not contents. `None` means "unknown"."""

from collections.abc import Iterable
from typing import TypeAlias

from msgspec import Struct

from pipeline.resolve.program import Module, Symbol

MAX_ALTERNATIVES = 6


class Instance(Struct, frozen=True, gc=False):
    """An instance of a class of the repository or of a stub, with its type arguments."""

    cls: Symbol
    arguments: tuple["Value", ...] = ()


class This(Struct, frozen=True, gc=False):
    """The receiver inside a class. In a call's result it is replaced by the receiver of that call."""

    cls: Symbol


class Super(Struct, frozen=True, gc=False):
    """A receiver whose members are looked up in the ancestors that follow the class `after`."""

    receiver: "Value"
    after: Symbol


class TypeVariable(Struct, frozen=True, gc=False):
    """A type parameter that is not bound to a type."""

    symbol: Symbol


class ClassOf(Struct, frozen=True, gc=False):
    """A class used as a value, as opposed to an instance of it."""

    instance: "Value"


class External(Struct, frozen=True, gc=False):
    """Something outside the repository, by its dotted name; `()` in the name marks a call's result."""

    name: str
    arguments: tuple["Value", ...] = ()
    is_instance: bool = False  # the name is known to be that of the value's type


class Union(Struct, frozen=True, gc=False):
    """Any one of several values."""

    items: tuple["Value", ...]


class Tuple(Struct, frozen=True, gc=False):
    items: tuple["Value", ...]
    names: tuple[str, ...] = ()


class Signature(Struct, frozen=True, gc=False):
    """A function type, or a function of which only the type is known."""

    parameters: tuple["Value", ...]
    result: "Value"
    has_receiver: bool = False  # the first parameter is a lambda's `this`


class Found(Struct, gc=False):
    """The definitions that a name denotes. There are several if it is overloaded or ambiguous."""

    symbols: tuple[Symbol, ...]
    receiver: "Value" = None  # the value that they were reached through, if they are members
    bound: "Bound | None" = None  # the type arguments that the receiver gives them
    on_class: bool = False  # reached through the class, as in `Cart.add`
    is_accessor: bool = False  # a getter or setter that is named as a property, or the reverse


Value: TypeAlias = (
    Instance | This | Super | TypeVariable | ClassOf | External | Union | Tuple | Signature | Found | Module | None
)
Bound: TypeAlias = dict[Symbol, Value]  # type parameters' values

OUTSIDE = External("")  # known to be external, but its name is not known


def own_symbol(denoted: Value) -> Symbol | None:
    """The first definition that a name denotes, unless it is a stub's."""
    return denoted.symbols[0] if type(denoted) is Found and not denoted.symbols[0].unit.is_stub else None


def union(values: Iterable[Value]) -> Value:
    """Merges values into one. Unknown ones are dropped, and too many alternatives count as unknown."""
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
