"""A call in; whom it calls, what it returns, and what it expects of its lambdas out."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from extractors.facts import FUNCTION_KINDS, VARIABLE_KINDS, Expression, Flag, Op, Space
from extractors.paths import nearest
from pipeline.resolve.generics import variables_in
from pipeline.resolve.overloads import Arguments, pair, receiver_count, takes_count
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.values import (
    OUTSIDE,
    Bound,
    ClassOf,
    External,
    Found,
    Instance,
    Signature,
    Super,
    This,
    TypeVariable,
    Union,
    Value,
    union,
)

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

Target = Symbol | External
_MAX_INDIRECTIONS = 5


class Callee(Struct, gc=False):
    """`targets` get the edge; more than one is ambiguous. The rest types the call."""

    targets: tuple[Target, ...] = ()
    functions: Found | None = None
    result: Value = None  # known without `functions`, as for a constructor
    signature: Signature | None = None
    extension: bool = False  # the receiver is the first argument


_NOBODY = Callee()


class Calls:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.language = evaluator.language
        self._callees: dict[int, Any] = {}  # by the id of the call's tuple, which its unit keeps alive

    def callee(self, unit: Unit, call: Expression) -> Callee:
        return self.evaluator.recall(self._callees, id(call), self._callee, unit, call) or _NOBODY

    def _callee(self, unit: Unit, call: Expression) -> Callee:
        evaluator, named = self.evaluator, unit.expressions[call[1]]
        arguments = Arguments(unit, call[2], call[3], len(call[4]))
        if named[0] == Op.MEMBER and named[2] == self.language.new_method:
            owner = evaluator.value(unit, named[1])
            if type(owner) is ClassOf and type(evaluator.denote(unit, call[1])) is not Found:
                return self._constructor(owner.instance, arguments)
            if type(owner) is External:
                return Callee((owner,), result=evaluator.instance_of(owner, ()))
        denoted = evaluator.denote(unit, call[1])
        if named[0] == Op.MEMBER and named[2] in evaluator.program.extensions:
            applies = type(denoted) is Found and (
                evaluator.overloads.choose(denoted, arguments)
                if denoted.symbols[0].kind in FUNCTION_KINDS
                else self.signature_of(evaluator.read(denoted))
            )
            if not applies and (extension := self._extension(named, arguments)):
                return extension
        return self._invoke(denoted, arguments, 0)

    def _invoke(self, denoted: Value, arguments: Arguments, hops: int) -> Callee:
        if type(denoted) is Found:
            symbol = denoted.symbols[0]
            if symbol.kind in FUNCTION_KINDS and not symbol.definition.flags & Flag.PROPERTY:
                overloaded = self.language.overloads and symbol.kind == "method" and not symbol.unit.is_stub
                if overloaded and not any(takes_count(method, denoted, arguments) for method in denoted.symbols):
                    return Callee((OUTSIDE,), result=OUTSIDE)  # it can only be an overload of an external ancestor
                return self._function(denoted, arguments)
            return self._indirect(denoted, arguments, hops)
        match denoted:
            case External(name=name, is_instance=is_instance):
                if not is_instance and name.rpartition(".")[2][:1].isupper() and self.language.calls_construct:
                    return Callee((denoted,), result=External(name, (), is_instance="()" not in name))
                return Callee((denoted,), result=External(f"{name}()") if name else OUTSIDE)
            case ClassOf(instance=instance):
                return self._constructor(instance, arguments)
            case Super(receiver=receiver, after=after):
                base = next(iter(self.evaluator.members.bases(after)), None)
                return Callee(self._constructor(base, arguments).targets, result=receiver)
            case Union(items=items):
                each = [self._invoke(item, arguments, hops + 1) for item in items]
                targets = dict.fromkeys(_plain(target) for callee in each for target in callee.targets)
                return Callee(tuple(targets), result=union([self._result(one, arguments, ()) for one in each]))
            case Signature():
                return Callee(result=denoted.result, signature=denoted)
            case Module() if hops < _MAX_INDIRECTIONS:
                value = self.evaluator.scopes.as_value(denoted, arguments.unit)
                return self._invoke(value or (External(denoted.key) if denoted.is_open else None), arguments, hops + 1)
            case Instance() | This() | TypeVariable() if hops < _MAX_INDIRECTIONS:
                return self._invoke(self._call_member(denoted), arguments, hops + 1)
        return _NOBODY

    def _call_member(self, value: Value) -> Value:
        members, name = self.evaluator.members, self.language.call_member
        concrete = members.concrete(value)
        if type(concrete) is Signature:
            return concrete
        found = members.of(value, name, Space.CALLED, None) if name else None
        return found if type(found) is Found else None

    def _indirect(self, found: Found, arguments: Arguments, hops: int) -> Callee:
        """A call of a class or a variable: of what the variable holds, if that is named, or else of itself."""
        symbol = found.symbols[0]
        if len(found.symbols) > 1 and arguments.type_count:
            fitting = [s for s in found.symbols if len(s.definition.type_parameters) == arguments.type_count]
            if len(fitting) == 1:
                return self._constructor(Instance(fitting[0]), arguments)
        value = self.evaluator.read(found)
        inner = self._invoke(value, arguments, hops + 1) if hops < _MAX_INDIRECTIONS else _NOBODY
        if type(value) is ClassOf and (symbol.kind != "field" or not symbol.definition.type):
            return inner
        named = [t for t in inner.targets if type(t) is Symbol and not t.definition.flags & Flag.HIDDEN]
        if len(named) == 1 == len(inner.targets) or symbol.definition.flags & Flag.HIDDEN:
            return inner
        if symbol.kind not in VARIABLE_KINDS and symbol.kind not in FUNCTION_KINDS:
            return inner
        return Callee((symbol,), inner.functions, inner.result, inner.signature)

    def _function(self, found: Found, arguments: Arguments) -> Callee:
        if len(found.symbols) == 1:
            return Callee(found.symbols, found)
        signatures = tuple(symbol for symbol in found.symbols if symbol.definition.flags & Flag.OVERLOAD)
        built = self.evaluator.scopes.built_with(arguments.unit, signatures or found.symbols)
        offered = Found(tuple(built), found.receiver, found.bound, found.on_class)
        chosen = tuple(self.evaluator.overloads.choose(offered, arguments)) or offered.symbols
        # Signatures and conditional definitions of one node are one target.
        targets = {(self.evaluator.program.package(s), s.definition.symbol): s for s in reversed(chosen)}
        functions = chosen[:1] if len(targets) == 1 else chosen
        return Callee(tuple(targets.values()), Found(functions, found.receiver, found.bound, found.on_class))

    def _extension(self, member: Expression, arguments: Arguments) -> Callee | None:
        evaluator, unit = self.evaluator, arguments.unit
        receiver = evaluator.value(unit, member[1])
        if receiver is None or isinstance(receiver, ClassOf | Module):
            return None
        candidates = [
            symbol
            for symbol in evaluator.program.extensions[member[2]]
            if symbol.definition.parameters
            and self._may_extend(symbol, receiver)
            and evaluator.scopes.sees(unit, symbol)
        ]
        offered = Found(tuple(candidates), on_class=True)
        chosen = evaluator.overloads.choose(offered, arguments._replace(items=(member[1], *arguments.items)))
        chosen = [symbol for symbol in chosen if not symbol.unit.is_stub] or chosen
        if len({symbol.definition.variant for symbol in chosen}) == 1:  # copies, not overloads
            chosen = nearest(evaluator.scopes.built_with(unit, chosen), unit.path, lambda symbol: symbol.unit.path)
        return Callee(tuple(chosen), Found(tuple(chosen), receiver, on_class=True), extension=True) if chosen else None

    def _may_extend(self, function: Symbol, receiver: Value) -> bool:
        """The result of an external call may be of any external type, but of none of the repository's."""
        wanted = self.evaluator.value(function.unit, function.definition.parameters[0].type)
        opaque = type(receiver) is External and not receiver.is_instance
        if function.parent and function.parent.kind == "impl":
            return not opaque and self.evaluator.members.is_of(receiver, wanted)
        if function.parent and function.parent in self.evaluator.program.loose_impls:  # a trait's default method
            return not opaque and any(
                function.definition.name not in (impl.names or ())
                and self.evaluator.members.is_of(receiver, self.evaluator.value(impl.unit, impl.definition.type))
                for impl in self.evaluator.program.loose_impls[function.parent]
            )
        return not (opaque and type(wanted) is Instance and not wanted.cls.unit.is_stub)

    def _constructor(self, made: Value, arguments: Arguments) -> Callee:
        """The edge goes to the class's own constructor or else to the class, never to an inherited one."""
        instance = made if type(made) is Instance else self.evaluator.members.concrete(made)
        if type(instance) is External:
            return Callee((instance,), result=made)
        if type(instance) is not Instance:
            return Callee(result=made)
        own = self._constructors(instance.cls)
        if not own:
            return Callee((instance.cls,), result=made)
        bound = self.evaluator.generics.arguments_of(instance)
        callee = self._function(Found(own, made, bound), arguments)
        hidden = instance.cls.unit.is_stub or any(
            type(target) is Symbol and target.definition.flags & Flag.HIDDEN for target in callee.targets
        )
        return Callee((instance.cls,) if hidden else callee.targets, callee.functions, made)

    def _constructors(self, cls: Symbol) -> tuple[Symbol, ...]:
        for name in (cls.definition.name, *self.language.constructors):
            found = tuple(
                entry
                for part in (cls, *cls.parts)
                for entry in (part.names or {}).get(name, ())
                if type(entry) is Symbol
                and (entry.kind == "constructor" if name == cls.definition.name else entry.kind in FUNCTION_KINDS)
                and not (entry.kind == "constructor" and entry.definition.flags & Flag.STATIC)
            )
            if found:
                return found
        return ()

    # Types of calls

    def _arguments(self, unit: Unit, call: Expression, callee: Callee) -> Arguments:
        items = (unit.expressions[call[1]][1], *call[2]) if callee.extension else call[2]
        return Arguments(unit, items, call[3])

    def result(self, unit: Unit, call: Expression) -> Value:
        callee = self.callee(unit, call)
        given = self.evaluator.values(unit, call[4]) if call[4] else ()
        return self._result(callee, self._arguments(unit, call, callee), given)

    def _result(self, callee: Callee, arguments: Arguments, given: tuple[Value, ...]) -> Value:
        evaluator, found, made = self.evaluator, callee.functions, callee.result
        if isinstance(made, Instance | External) and callee.signature is None and not made.arguments:
            if given:
                return evaluator.instance_of(made if type(made) is External else ClassOf(made), given)
            if found and type(made) is Instance and (parameters := evaluator.generics.parameters_of(made.cls)):
                bound = self._bind(found.symbols[0], found, arguments, (), len(arguments.items))
                return Instance(made.cls, tuple([bound.get(parameter) for parameter in parameters]))
        if made is not None or found is None:
            return made
        results = [self._returned(function, found, arguments, given) for function in found.symbols]
        return results[0] if all(result == results[0] for result in results) else None

    def _returned(self, function: Symbol, found: Found, arguments: Arguments, given: tuple[Value, ...]) -> Value:
        result = self.evaluator.held(function)
        if result is None or (type(result) is Instance and not result.arguments):
            return result
        bound = found.bound
        if type(result) is Found or any(not bound or bound.get(found) is None for found in variables_in(result)):
            bound = self._bind(function, found, arguments, given, len(arguments.items))
        return self.evaluator.generics.substitute(result, bound, found.receiver)

    def _bind(
        self, function: Symbol, found: Found, arguments: Arguments, given: tuple[Value, ...], lambdas_before: int
    ) -> Bound:
        """Type parameters' values: as written, then from plain arguments, then from lambdas in order."""
        evaluator, unit = self.evaluator, arguments.unit
        written = zip(function.definition.type_parameters, given, strict=False)
        bound = (found.bound or {}) | {function.unit.symbols[index]: value for index, value in written}
        parameters = function.definition.parameters[receiver_count(function, found) :]
        taken = zip(arguments.items, pair(parameters, arguments), strict=True)
        for is_lambda, position, item, parameter in sorted(
            (_awaits_context(unit, item), position, item, parameter) for position, (item, parameter) in enumerate(taken)
        ):
            if parameter and parameter.type and not (is_lambda and position >= lambdas_before):
                pattern = evaluator.value(function.unit, parameter.type)
                if any(variables_in(pattern)):
                    evaluator.generics.unify(pattern, evaluator.value(unit, item), bound)
        return bound

    def expected(self, unit: Unit, call: Expression, position: int) -> Value:
        callee = self.callee(unit, call)
        found, arguments = callee.functions, self._arguments(unit, call, callee)
        if found is None:
            parameters = callee.signature.parameters if callee.signature else ()
            return parameters[position] if position < len(parameters) else None
        function, position = found.symbols[0], position + callee.extension
        parameter = pair(function.definition.parameters[receiver_count(function, found) :], arguments)[position]
        if parameter is None:
            return None
        bound = self._bind(function, found, arguments, self.evaluator.values(unit, call[4]), position)
        declared = self.evaluator.value(function.unit, parameter.type)
        if type(declared) is TypeVariable and declared.symbol not in bound:
            declared = self.evaluator.members.concrete(declared)
        return self.evaluator.generics.substitute(declared, bound, found.receiver)

    def found_result(self, found: Found) -> Value:
        """What calling a member without arguments gives, or reading it if it is no function."""
        if found.symbols[0].kind not in FUNCTION_KINDS:
            return self.evaluator.read(found)
        result = self.evaluator.held(found.symbols[-1] if self.language.get_member else found.symbols[0])
        return self.evaluator.generics.substitute(result, found.bound, found.receiver)

    def member_result(self, owner: Value, name: str) -> Value:
        found = self.evaluator.members.of(owner, name, Space.CALLED, None)
        return self.found_result(found) if type(found) is Found else None

    def through(self, value: Value, name: str) -> Value:
        if type(value) is Union:
            return union([self.through(item, name) for item in value.items])
        found = self.evaluator.members.of(value, name, Space.CALLED, None) if value else None
        return self.found_result(found) if type(found) is Found else value

    def signature_of(self, value: Value) -> Signature | None:
        """A value as a function type, if it can be called or can take a lambda."""
        evaluator = self.evaluator
        if type(value) is Union:
            return next(filter(None, (self.signature_of(item) for item in value.items)), None)
        if type(value) is ClassOf:
            return Signature((), value.instance)
        if isinstance(value, Instance | TypeVariable):
            concrete, value = evaluator.members.concrete(value), self._call_member(value)
            if value is None and type(concrete) is Instance and self.language.functional_interfaces:
                name = evaluator.members.only_abstract_method(concrete.cls)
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


def _plain(target: Target) -> Target:
    return External(target.name) if type(target) is External else target


def _awaits_context(unit: Unit, item: int) -> bool:
    expression = unit.expressions[item]
    return expression[0] == Op.DEFINITION and bool(unit.symbols[expression[1]].definition.expected)
