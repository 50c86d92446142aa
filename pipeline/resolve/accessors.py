"""Matches properties with accessors where one program has both: `order.total` and `order.getTotal()` are the same."""

import re
from typing import TYPE_CHECKING

from extractors.expressions import Space
from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS
from pipeline.resolve.values import Found, Value

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_ACCESSOR = re.compile(r"(get|set|is)([A-Z]\w*)")


def property_behind(evaluator: "Evaluator", owner: Value, method: str) -> Found | None:
    """The property for which a compiler writes an accessor of that name."""
    if not (parts := _ACCESSOR.fullmatch(method)):
        return None
    verb, rest = parts.groups()
    names = [method] if verb == "is" else [rest[0].lower() + rest[1:], rest, *[f"is{rest}"] * (verb == "set")]
    for name in names:
        found = evaluator.members.of(owner, name, Space.VALUE, None)
        if type(found) is Found and (own := found.symbols[0]).kind in VARIABLE_KINDS and own.unit.language.accessors:
            return Found(found.symbols, found.receiver, found.bound, is_accessor=True)
    return None


def accessor_behind(evaluator: "Evaluator", owner: Value, name: str, *, is_assigned: bool) -> Found | None:
    """The method that runs when code reads or assigns a property of a class whose language has no properties."""
    rest = name[2:] if _ACCESSOR.fullmatch(name) and name.startswith("is") else name
    forms = dict.fromkeys((rest[:1].upper() + rest[1:], rest.upper()))  # `url` may be `getUrl` or `getURL`
    names = [f"set{form}" for form in forms] if is_assigned else [*(f"get{form}" for form in forms), name]
    for method in names:
        found = evaluator.members.of(owner, method, Space.CALLED, None)
        if type(found) is Found and not found.is_accessor:
            fitting = [
                one
                for one in found.symbols
                if one.kind in FUNCTION_KINDS and not one.unit.language.accessors
                if len(one.definition.parameters) == is_assigned
            ]
            if fitting:
                return Found((fitting[0],), found.receiver, found.bound, is_accessor=True)
    return None
