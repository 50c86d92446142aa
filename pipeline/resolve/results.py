"""Infers what a call returns, and which types it expects of the lambdas that it is type_arguments."""

from typing import TYPE_CHECKING

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import FUNCTION_KINDS, Passing
from pipeline.resolve.arguments import Arguments, pair, receiver_count
from pipeline.resolve.generics import variables_in
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import (
    Bound,
    ClassOf,
    External,
    Found,
    Instance,
    Signature,
    TypeVariable,
    Union,
    Value,
    type_name,
    union,
)

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

from pipeline.resolve.calls import Callee


class Results:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.language = evaluator.language

    def _arguments(self, unit: Unit, call: ex.Call, callee: Callee) -> Arguments:
        named = unit.expressions[call.callee]
        receiver = (named.owner,) if callee.extension and type(named) is ex.Member else ()
        return Arguments(unit, receiver + call.arguments, call.keywords)

    def result(self, unit: Unit, call: ex.Call) -> Value:
        callee = self.evaluator.calls.callee(unit, call)
        type_arguments = self.evaluator.values(unit, call.type_arguments) if call.type_arguments else ()
        return self.result_of(callee, self._arguments(unit, call, callee), type_arguments)

    def result_of(self, callee: Callee, arguments: Arguments, type_arguments: tuple[Value, ...]) -> Value:
        evaluator, found, made = self.evaluator, callee.functions, callee.result
        if isinstance(made, Instance | External) and callee.signature is None and not made.arguments:
            if type_arguments:
                return evaluator.instance_of(made if type(made) is External else ClassOf(made), type_arguments)
            if found and type(made) is Instance and (parameters := evaluator.generics.parameters_of(made.cls)):
                bound = self._bind(found.symbols[0], found, arguments, (), len(arguments.items))
                return Instance(made.cls, tuple([bound.get(parameter) for parameter in parameters]))
        if made is not None or found is None:
            return made
        results = [self._returned(function, found, arguments, type_arguments) for function in found.symbols]
        return results[0] if all(result == results[0] for result in results) else None

    def _returned(
        self, function: Symbol, found: Found, arguments: Arguments, type_arguments: tuple[Value, ...]
    ) -> Value:
        result = self.evaluator.held(function)
        if result is None or (type(result) is Instance and not result.arguments):
            return result
        bound = found.bound
        if type(result) is Found or any(not bound or bound.get(found) is None for found in variables_in(result)):
            bound = self._bind(function, found, arguments, type_arguments, len(arguments.items))
        return self.evaluator.generics.substitute(result, bound, found.receiver)

    def _bind(
        self,
        function: Symbol,
        found: Found,
        arguments: Arguments,
        type_arguments: tuple[Value, ...],
        lambdas_before: int,
    ) -> Bound:
        """Binds a function's type parameters: from written type arguments, then plain arguments, then lambdas.

        Lambdas from position `lambdas_before` on are left out, because their own types depend on this result.
        """
        evaluator, unit = self.evaluator, arguments.unit
        written = zip(function.definition.type_parameters, type_arguments, strict=False)
        bound = (found.bound or {}) | {function.unit.symbols[index]: value for index, value in written}
        parameters = function.definition.parameters[receiver_count(function, found) :]
        taken = zip(arguments.items, pair(parameters, arguments), strict=True)
        for is_lambda, position, item, parameter in sorted(
            (_takes_expected_type(unit, item), position, item, parameter)
            for position, (item, parameter) in enumerate(taken)
        ):
            if parameter and parameter.type and not (is_lambda and position >= lambdas_before):
                pattern = evaluator.value(function.unit, parameter.type)
                if any(variables_in(pattern)):
                    actual = evaluator.value(unit, item)
                    whole = parameter.passing == Passing.VARIADIC and item == arguments.items[-1]
                    if whole and type(actual) is Instance and type_name(actual) == self.language.array:
                        actual = next(iter(actual.arguments), None)
                    evaluator.generics.unify(pattern, actual, bound)
        return bound

    def expected(self, unit: Unit, call: ex.Call, position: int) -> Value:
        """The declared type of the parameter that takes the argument at `position`."""
        callee = self.evaluator.calls.callee(unit, call)
        found, arguments = callee.functions, self._arguments(unit, call, callee)
        if found is None:
            parameters = callee.signature.parameters if callee.signature else ()
            return parameters[position] if position < len(parameters) else None
        function, position = found.symbols[0], position + callee.extension
        parameter = pair(function.definition.parameters[receiver_count(function, found) :], arguments)[position]
        if parameter is None:
            return None
        bound = self._bind(function, found, arguments, self.evaluator.values(unit, call.type_arguments), position)
        declared = self.evaluator.value(function.unit, parameter.type)
        if type(declared) is TypeVariable and declared.symbol not in bound:
            declared = self.evaluator.ancestry.concrete(declared)
        return self.evaluator.generics.substitute(declared, bound, found.receiver)

    def found_result(self, found: Found) -> Value:
        """The result of calling a member without arguments, or its value if it is not a function."""
        if found.symbols[0].kind not in FUNCTION_KINDS:
            return self.evaluator.read(found)
        result = self.evaluator.held(found.symbols[-1] if self.language.get_member else found.symbols[0])
        return self.evaluator.generics.substitute(result, found.bound, found.receiver)

    def member_result(self, owner: Value, name: str) -> Value:
        found = self.evaluator.members.of(owner, name, Space.CALLED, None)
        return self.found_result(found) if type(found) is Found else None

    def through(self, value: Value, name: str) -> Value:
        """The result of `value.name()` if the value has such a member, and otherwise the value."""
        if type(value) is Union:
            return union([self.through(item, name) for item in value.items])
        found = self.evaluator.members.of(value, name, Space.CALLED, None) if value else None
        return self.found_result(found) if type(found) is Found else value

    def signature_of(self, value: Value) -> Signature | None:
        """A value as a function type: it is callable, or it is an interface that a lambda can implement."""
        evaluator = self.evaluator
        if type(value) is Union:
            return next(filter(None, (self.signature_of(item) for item in value.items)), None)
        if type(value) is ClassOf:
            return Signature((), value.instance)
        if isinstance(value, Instance | TypeVariable):
            concrete, value = evaluator.ancestry.concrete(value), self.evaluator.calls.call_member(value)
            if value is None and type(concrete) is Instance and self.language.functional_interfaces:
                name = evaluator.ancestry.only_abstract_method(concrete.cls)
                value = evaluator.members.of(concrete, name, Space.CALLED, None) if name else None
        if type(value) is not Found or value.symbols[0].kind not in FUNCTION_KINDS:
            return value if type(value) is Signature else None
        function = value.symbols[0]
        parameters = function.definition.parameters[receiver_count(function, value) :]
        types = evaluator.values(function.unit, [parameter.type for parameter in parameters])
        declared = Signature(types, evaluator.held(function))
        signature = evaluator.generics.substitute(declared, value.bound, value.receiver, erase=False)
        assert type(signature) is Signature
        return signature


def _takes_expected_type(unit: Unit, item: int) -> bool:
    """Whether the argument is a lambda or object literal, which gets its type from the parameter."""
    expression = unit.expressions[item]
    return type(expression) is ex.Defined and bool(unit.symbols[expression.definition].definition.expected)
