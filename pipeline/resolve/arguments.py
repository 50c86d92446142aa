"""Pairs a call's arguments with a function's parameters, by position, keyword or label."""

from collections.abc import Sequence
from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import Flag, Parameter, Passing
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import Found, Value


class Arguments(NamedTuple):
    """A call's arguments, as expressions of one file. `keywords` name the last ones."""

    unit: Unit
    items: Sequence[int]
    keywords: Sequence[str] = ()
    type_count: int = 0
    types: Sequence[Value] = ()  # the type arguments, where they decide more than their number does
    is_awaited: bool = False


def receiver_count(function: Symbol, found: Found) -> int:
    """1 if the call passes its receiver as the first parameter, as with `self`, and otherwise 0."""
    flags = function.definition.flags
    return int(bool(flags & Flag.RECEIVER and (not found.on_class or flags & Flag.STATIC)))


def pair(parameters: Sequence[Parameter], arguments: Arguments) -> list[Parameter | None]:
    """For each argument, the parameter that takes it, or None if there is none."""
    if arguments.unit.language.argument_labels:
        return _pair_by_labels(parameters, arguments)
    positional = len(arguments.items) - len(arguments.keywords)
    taken: list[Parameter | None] = []
    for parameter in parameters:
        if parameter.passing == Passing.VARIADIC:
            taken += [parameter] * (positional - len(taken))
        elif len(taken) < positional and parameter.passing != Passing.KEYWORDS:
            taken.append(parameter)
    taken += [None] * (positional - len(taken))
    if arguments.keywords:
        named: dict[str, Parameter | None] = {parameter.name: parameter for parameter in parameters}
        rest = next((parameter for parameter in parameters if parameter.passing == Passing.KEYWORDS), None)
        named[ex.TRAILING] = parameters[-1] if parameters and not any(one is parameters[-1] for one in taken) else None
        taken += [named.get(keyword, rest) for keyword in arguments.keywords]
    return taken


def _pair_by_labels(parameters: Sequence[Parameter], arguments: Arguments) -> list[Parameter | None]:
    """Arguments come in the order of the parameters, and may leave out those that have a default.

    A trailing closure has no label. It goes to the first parameter that needs an argument, or else to the last one
    before that of the next closure.
    """
    labels = [*[ex.NO_LABEL] * (len(arguments.items) - len(arguments.keywords)), *arguments.keywords]
    taken: list[Parameter | None] = []
    rest = list(parameters)
    for position, label in enumerate(labels):
        if label == ex.NO_LABEL and taken and taken[-1] and taken[-1].passing == Passing.VARIADIC:
            taken.append(taken[-1])
            continue
        later = labels[position + 1 :] if label == ex.TRAILING else ()
        while rest and rest[0].name != label and rest[0].passing != Passing.REQUIRED:
            if label == ex.TRAILING and (len(rest) == 1 or rest[1].name in later):
                break
            del rest[0]
        if not rest or label not in (rest[0].name, ex.TRAILING):
            return [None] * len(labels)
        taken.append(rest.pop(0))
    return [None] * len(labels) if required_count(rest) else taken


def takes_count(function: Symbol, found: Found, arguments: Arguments) -> bool:
    """Whether the function accepts that number of arguments."""
    parameters = function.definition.parameters[receiver_count(function, found) :]
    return required_count(parameters) <= len(arguments.items) and None not in pair(parameters, arguments)


def required_count(parameters: Sequence[Parameter]) -> int:
    return [parameter.passing for parameter in parameters].count(Passing.REQUIRED)
