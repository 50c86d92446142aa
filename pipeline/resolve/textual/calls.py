"""Finds what a call runs, where functions are also sought in their arguments' namespaces and classes have pointers."""

from typing import TYPE_CHECKING

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Passing
from pipeline.resolve.arguments import Arguments
from pipeline.resolve.calls import Callee, Calls
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.results import Results
from pipeline.resolve.textual.linker import Linker
from pipeline.resolve.textual.macros import expanded, replacement
from pipeline.resolve.textual.members import TextualMembers
from pipeline.resolve.textual.namespaces import Namespaces, Query
from pipeline.resolve.values import OUTSIDE, ClassOf, External, Found, Instance, This, Union, Value, type_name, union

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_MAX_ARROWS = 3


class TextualCalls(Calls):
    def __init__(self, evaluator: "Evaluator", linker: Linker, namespaces: Namespaces, members: TextualMembers) -> None:
        super().__init__(evaluator)
        self.linker = linker
        self.namespaces = namespaces
        self.members = members

    def _callee(self, unit: Unit, call: ex.Call) -> Callee:
        evaluator, named = self.evaluator, unit.expressions[call.callee]
        types = evaluator.values(unit, call.type_arguments)
        arguments = Arguments(unit, call.arguments, (), len(types), types)
        denoted = evaluator.denote(unit, call.callee)
        if type(named) is ex.Name and named.space == Space.CALLED and _is_free(denoted):
            query = Query(named.name, named.space)
            beside = [self.namespaces.search(unit, module, query) for module in self._associated(arguments)]
            if beside := [one for one in beside if type(one) is Found and one.symbols[0].kind == "function"]:
                denoted = self.namespaces.merged(unit, [denoted, *beside], query)
        if type(denoted) is Found and denoted.symbols[0].kind in FUNCTION_KINDS:
            return self._function(denoted, arguments)
        if type(denoted) is Found and (denoted.symbols[0].kind in CLASS_KINDS or denoted.symbols[0].kind == "type"):
            made = evaluator.instance_of(denoted, types)
            if not isinstance(made, Instance | This | Union) or type_name(made) == self.language.pointer:
                return Callee(denoted.symbols[:1], result=made)  # a conversion
            is_cast = type(named) is ex.Name and named.space == Space.VALUE  # `(T)(x)`
            return (
                Callee(result=made)
                if is_cast
                else self.invoke(ClassOf(made), arguments._replace(type_count=0, types=()))
            )
        if type(denoted) is External and not denoted.is_instance and types:  # a library's class or function template
            return Callee((denoted,), result=External(f"{denoted.name}()"))
        return self.invoke(denoted, arguments)

    def _associated(self, arguments: Arguments) -> list[Module]:
        """The namespaces of the arguments' classes."""
        keys: dict[str, None] = {}
        for value in (
            self.evaluator.values(arguments.unit, arguments.items) if arguments.unit.language is self.language else ()
        ):
            for one in (value, *value.arguments) if type(value) is Instance else (value,):
                if isinstance(one, Instance | This) and not one.cls.unit.is_stub and one.cls.definition.namespace:
                    keys[one.cls.definition.namespace] = None
        return [self.evaluator.program.module(key) for key in keys]

    def _function(self, found: Found, arguments: Arguments) -> Callee:
        chosen = found.symbols
        if all(_has_fewer_parameters(one, len(arguments.items)) for one in chosen):
            return Callee((OUTSIDE,))  # a library's namesake, or a macro changes the name
        if len(chosen) > 1:
            chosen = tuple(self.evaluator.overloads.choose(found, arguments)) or chosen
        return Callee(chosen, Found(chosen[:1] if _is_one_node(chosen) else chosen, found.receiver, found.bound))

    def _constructor(self, made: Value, arguments: Arguments) -> Callee:
        """Without a constructor that takes the arguments, the compiler writes one, and the edge goes to the class."""
        made = made.instance if type(made) is ClassOf else made  # a base, among a constructor's initialisers
        instance = self.evaluator.ancestry.concrete(made) if type(made) is This else made
        if type(instance) is Union:
            each = (self._constructor(item, arguments) for item in instance.items)
            return Callee(tuple([target for one in each for target in one.targets]), result=made)
        if type(instance) is Instance and instance.arguments:
            instance = self.members.specialised(instance, arguments.unit)
        if type(instance) is External and type_name(instance) not in self.language.conversions:
            return Callee((instance,), result=made)
        if (
            type(instance) is not Instance
            or instance.cls.kind == "enum"
            or type_name(instance) == self.language.pointer
        ):
            return Callee(result=made)
        cls = instance.cls
        own = () if cls.unit.is_stub else self.linker.link(arguments.unit, self.constructors(cls))
        found = Found(own, made, self.evaluator.generics.arguments_of(instance))
        chosen = tuple(self.evaluator.overloads.choose(found, arguments)) if own else ()
        if not chosen or self._is_implicit_copy(cls, chosen, arguments):
            return Callee((cls,), result=made)
        return Callee(chosen, Found(chosen[:1], made, found.bound), made)

    def _is_implicit_copy(self, cls: Symbol, chosen: tuple[Symbol, ...], arguments: Arguments) -> bool:
        evaluator = self.evaluator
        if len(arguments.items) != 1 or not evaluator.ancestry.view(
            evaluator.value(arguments.unit, arguments.items[0]), cls
        ):
            return False
        taken = (evaluator.value(one.unit, first.type) for one in chosen for first in one.definition.parameters[:1])
        return not any(evaluator.ancestry.view(one, cls) for one in taken)


class TextualResults(Results):
    def _returned(
        self, function: Symbol, found: Found, arguments: Arguments, type_arguments: tuple[Value, ...]
    ) -> Value:
        if function.kind == "macro" and replacement(self.evaluator, function) is None:
            return None
        return super()._returned(function, found, arguments, type_arguments)

    def through(self, value: Value, name: str) -> Value:
        """`->` goes on until it has passed a pointer. A library's `Handle<T>` is taken to lead to its `T`."""
        if type(value) is Union:
            return union([self.through(item, name) for item in value.items])
        value = expanded(self.evaluator, value)
        for _ in range(_MAX_ARROWS):
            is_handle = type(value) is External or type_name(value) == self.language.pointer
            if is_handle and isinstance(value, Instance | External) and value.arguments:
                return value.arguments[0]
            found = self.evaluator.members.of(value, name, Space.CALLED, None) if value else None
            if type(found) is not Found:
                return None if type(value) is not External else External(value.name)
            value = self.found_result(found)
            if name != self.language.arrow_member:
                return value
        return None


def _is_free(denoted: Value) -> bool:
    """Whether a bare name has found no member and no variable."""
    return denoted.symbols[0].kind == "function" if type(denoted) is Found else True


def _has_fewer_parameters(function: Symbol, count: int) -> bool:
    """A function without a variant is a macro or is written in C, where `f()` takes anything."""
    parameters = function.definition.parameters
    is_fixed = function.definition.variant and not any(one.passing == Passing.VARIADIC for one in parameters)
    return bool(is_fixed) and len(parameters) < count and not function.unit.is_stub


def _is_one_node(functions: tuple[Symbol, ...]) -> bool:
    return len({(one.unit, one.definition.symbol) for one in functions}) == 1
