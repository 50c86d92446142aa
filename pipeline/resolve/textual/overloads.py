"""Chooses among overloads as C++ does: the best one is no worse for any argument, and better in some way."""

from typing import TYPE_CHECKING, NamedTuple

from extractors import expressions as ex
from extractors.facts import Flag, Passing
from pipeline.resolve.arguments import Arguments, pair
from pipeline.resolve.generics import variables_in
from pipeline.resolve.overloads import Overloads, specificity
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.textual.conversions import (
    ANY_NUMBER,
    CONVERSION,
    ELLIPSIS,
    EXACT,
    IMPOSSIBLE,
    NEVER,
    USER,
    Conversions,
    Rank,
    sure,
)
from pipeline.resolve.textual.linker import Linker
from pipeline.resolve.textual.macros import passes_argument_on
from pipeline.resolve.textual.members import is_concrete
from pipeline.resolve.values import Found, Signature, TypeVariable, Value, type_name

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator


class _Candidate(NamedTuple):
    function: Symbol
    types: list[Value]  # of the parameter that takes each argument
    ranks: list[Rank]
    is_variadic: bool


class TextualOverloads(Overloads):
    def __init__(self, evaluator: "Evaluator", linker: Linker) -> None:
        super().__init__(evaluator)
        self.linker = linker
        self.conversions = Conversions(evaluator)

    def choose(self, found: Found, arguments: Arguments) -> list[Symbol]:
        counted = [one for one in found.symbols if self.takes(one, arguments)]
        special = [one for one in counted if _is_specialisation(one)]
        if special and arguments.types:
            exact = [one for one in special if self._specialised_for(one) == tuple(arguments.types)]
            if not exact and not all(map(is_concrete, arguments.types)):
                return counted  # it depends on a template's parameter
            counted = exact or [one for one in counted if one not in special] or counted
        if len({(one.unit, one.definition.variant) for one in counted}) < 2:
            return _nearest_class(counted)
        given = [self._given(arguments.unit, item) for item in arguments.items]
        ranked = [self._ranked(function, found, arguments, given) for function in counted]
        viable = [one for one in ranked if NEVER not in one.ranks]
        best = [one for one in viable if not any(_beats(other, one) for other in viable)] or viable
        best = [one for one in best if not one.function.definition.flags & Flag.UNLIKELY] or best
        functions = [one.function for one in best]
        if all(one.types == best[0].types and None not in one.types for one in best):
            return _nearest_class(functions)
        return functions or counted

    def takes(self, function: Symbol, arguments: Arguments) -> bool:
        """Whether the function accepts that many arguments and template arguments."""
        declaration = self.linker.declaration(function)
        definition = declaration.definition
        if arguments.type_count and not definition.type_parameters:
            return False
        symbols = declaration.unit.symbols
        if any(
            symbols[index].definition.flags & Flag.EXPLICIT
            for index in definition.type_parameters[arguments.type_count :]
        ):
            return False
        spread = sum(type(arguments.unit.expressions[item]) is ex.Spread for item in arguments.items)
        count, passings = len(arguments.items) - spread, [parameter.passing for parameter in definition.parameters]
        is_enough = spread or passings.count(Passing.REQUIRED) <= count
        return bool(is_enough) and (count <= len(passings) or Passing.VARIADIC in passings)

    def _specialised_for(self, function: Symbol) -> tuple[Value, ...]:
        parameters = self.evaluator.generics.parameters_of(function)
        return self.evaluator.values(function.unit, [parameter.definition.type for parameter in parameters])

    def _given(self, unit: Unit, item: int) -> Value:
        """An argument's type. A string literal is a pointer, and a sum may have a wider type than its first term."""
        evaluator, written = self.evaluator, unit.expressions[item]
        value = evaluator.value(unit, item)
        if (
            type(value) is Found
            and (macro := value.symbols[0]).kind == "macro"
            and macro.definition.values
            and not macro.definition.parameters
            and type(macro.unit.expressions[macro.definition.values[0]]) is ex.Literal
        ):
            return self._given(macro.unit, macro.definition.values[0]) if len(value.symbols) == 1 else None
        if type(written) is ex.Call and len(written.arguments) == 1 and type_name(value) == self.language.string:
            targets = evaluator.calls.callee(unit, written).targets
            if all(type(one) is Symbol and passes_argument_on(evaluator, one) for one in targets):
                return self._given(unit, written.arguments[0]) if targets else value
        if ex.is_literal(written, self.language.string) and self.language.pointer:
            return evaluator.builtin(self.language.pointer, (evaluator.builtin("char"),))
        if type(written) is ex.Template:
            parts = [self._given(unit, part) for part in written.parts]
            names = {type_name(part) for part in parts}
            if self.language.string in names:
                return value
            if type_name(parts[0]) in self.language.conversions:
                is_number = names <= self.language.conversions.keys()
                return None if not is_number else parts[0] if names == {"int"} else evaluator.builtin(ANY_NUMBER)
            return parts[0] if type_name(parts[0]) == self.language.pointer and None not in names else None
        return value

    def _ranked(self, function: Symbol, found: Found, arguments: Arguments, given: list[Value]) -> _Candidate:
        evaluator, definition = self.evaluator, function.definition
        own = {function.unit.symbols[index] for index in definition.type_parameters}
        written = zip(definition.type_parameters, arguments.types, strict=False)
        bound = (found.bound or {}) | {function.unit.symbols[index]: value for index, value in written}
        types, ranks = [], []
        for item, value, parameter in zip(arguments.items, given, pair(definition.parameters, arguments), strict=True):
            declared = evaluator.value(function.unit, parameter.type) if parameter else None
            wanted = evaluator.generics.substitute(declared, bound, found.receiver, erase=False)
            if parameter and parameter.name == "...":
                rank = sure(ELLIPSIS)
            elif type(wanted) is TypeVariable and wanted.symbol not in own:  # the class's, which is not deduced
                rank = sure(EXACT) if value == wanted else Rank(EXACT, IMPOSSIBLE)
            elif _is_zero(arguments.unit.expressions[item]) and self._takes_null(wanted):
                rank = sure(CONVERSION)
            else:  # a template's arguments are deduced without conversions
                rank = self.conversions.rank(
                    value, wanted, by_user=own.difference(bound).isdisjoint(variables_in(wanted))
                )
            types.append(wanted)
            ranks.append(rank)
        is_variadic = any(parameter.passing == Passing.VARIADIC for parameter in definition.parameters)
        return _Candidate(function, types, ranks, is_variadic)

    def _takes_null(self, wanted: Value) -> bool:
        return type(wanted) is Signature or type_name(wanted) == self.language.pointer


def _is_specialisation(function: Symbol) -> bool:
    return function.definition.variant.startswith("<")


def _is_zero(expression: ex.Expression) -> bool:
    return ex.is_literal(expression, "int") and ex.text_of(expression) == "0"


def _nearest_class(functions: list[Symbol]) -> list[Symbol]:
    """Of members with the same parameters, those of the most derived class, which come first."""
    owners = [one.parent and not one.parent.module and one.parent.whole for one in functions]
    return [one for one, owner in zip(functions, owners, strict=True) if owner is owners[0] or not owners[0]]


def _beats(one: _Candidate, other: _Candidate) -> bool:
    if one.function.definition.flags & Flag.CONSTRAINED:
        return False  # it may not apply at all
    is_better = False
    for mine, theirs, my_type, their_type in zip(one.ranks, other.ranks, one.types, other.types, strict=True):
        if my_type != their_type or my_type is None:
            if mine.worst > theirs.best:
                return False
            is_better |= mine.worst < theirs.best
    is_sure = all(rank.worst < IMPOSSIBLE for rank in one.ranks)
    if is_better or (is_sure and Rank(USER, IMPOSSIBLE) in other.ranks):  # two constructors that fit would be an error
        return True
    is_template, other_is_template = (
        bool(each.function.definition.type_parameters) and not _is_specialisation(each.function)
        for each in (one, other)
    )
    if not is_template:  # two plain functions that fit exactly have the same parameters
        return other_is_template or (one.types != other.types and all(rank.worst == EXACT for rank in one.ranks))
    leads = {lead for both in zip(one.types, other.types, strict=True) for lead in specificity(*both)}
    return other_is_template and (leads == {1} or (not leads and other.is_variadic and not one.is_variadic))
