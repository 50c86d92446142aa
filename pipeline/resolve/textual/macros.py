"""Gives a macro the type of its replacement."""

from typing import TYPE_CHECKING

from pipeline.resolve.program import Symbol
from pipeline.resolve.values import External, Found, Instance, TypeVariable, Value

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_MAX_EXPANSIONS = 4


def replacement(evaluator: "Evaluator", macro: Symbol) -> Value:
    """What a call of a macro gives. It is unknown for another name of a function, and where a name was not found."""
    value = evaluator.held(macro)
    return None if type(value) is Found or _has_missing_name(value) else value


def expanded(evaluator: "Evaluator", value: Value) -> Value:
    """The object that a macro without parameters stands for, as `LOG` in `LOG.flush()`. Other values stay."""
    for _ in range(_MAX_EXPANSIONS):
        if type(value) is not Found or value.symbols[0].kind != "macro":
            break
        first, *others = [evaluator.held(macro) for macro in value.symbols]
        value = None if _has_missing_name(first) or any(one != first for one in others) else first
    return value


def passes_argument_on(evaluator: "Evaluator", function: Symbol) -> bool:
    """As `#define TEXT(s) s` does."""
    return function.kind == "macro" and type(evaluator.held(function)) is TypeVariable


def _has_missing_name(value: Value) -> bool:
    """A name that cannot be seen from the macro may be seen where it is used, so it need not be a library's."""
    if type(value) is External:
        return not value.name.startswith("std.")
    return type(value) is Instance and any(map(_has_missing_name, value.arguments))
