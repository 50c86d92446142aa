"""Finds what a call calls: a function, an overload, a constructor, an extension or a callable value."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, VARIABLE_KINDS, Flag
from extractors.paths import nearest
from pipeline.resolve.arguments import Arguments, takes_count
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.values import (
    OUTSIDE,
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
    """The outcome for one call. `targets` get the edge, and more than one is ambiguous. The rest gives its type."""

    targets: tuple[Target, ...] = ()
    functions: Found | None = None
    result: Value = None  # known without `functions`, as for a constructor
    signature: Signature | None = None
    extension: bool = False  # the receiver is the first argument


_UNKNOWN_CALLEE = Callee()


class Calls:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.language = evaluator.language
        self._callees: dict[int, Any] = {}  # by `id(call)`; the call's unit keeps it alive

    def callee(self, unit: Unit, call: ex.Call) -> Callee:
        return self.evaluator.memoise(self._callees, id(call), self._callee, unit, call) or _UNKNOWN_CALLEE

    def _callee(self, unit: Unit, call: ex.Call) -> Callee:
        evaluator, named = self.evaluator, unit.expressions[call.callee]
        arguments = Arguments(unit, call.arguments, call.keywords, len(call.type_arguments), (), call.is_awaited)
        if unit.language.implicit_receivers:
            return evaluator.tower.callee(unit, call, arguments)
        if type(named) is ex.Member and named.name == self.language.new_method:
            owner = evaluator.value(unit, named.owner)
            if type(owner) is ClassOf and type(evaluator.denote(unit, call.callee)) is not Found:
                return self._constructor(owner.instance, arguments)
            if type(owner) is External:
                return Callee((owner,), result=evaluator.instance_of(owner, ()))
        denoted = evaluator.denote(unit, call.callee)
        is_open = type(denoted) is External and self.language.open_types
        if is_open and (added := evaluator.labels.library_call(named, denoted, arguments)):
            return added
        if type(named) is ex.Member and self._has_extensions(named.name):
            applies = type(denoted) is Found and (
                evaluator.overloads.choose(denoted, arguments)
                if denoted.symbols[0].kind in FUNCTION_KINDS
                else self.evaluator.results.signature_of(evaluator.read(denoted))
            )
            if not applies and (extension := self._extension(named, arguments)):
                return extension
        return self.invoke(denoted, arguments)

    def _has_extensions(self, name: str) -> bool:
        self.evaluator.memo.reads.add(name)
        return name in self.evaluator.program.extensions

    def invoke(self, denoted: Value, arguments: Arguments, hops: int = 0) -> Callee:
        """Calls whatever a name denotes. `hops` counts the variables and wrappers that were followed to get here."""
        if type(denoted) is Found:
            symbol = denoted.symbols[0]
            if denoted.is_accessor:
                return Callee((symbol,), result=self.evaluator.read(denoted))
            if symbol.kind in FUNCTION_KINDS and not symbol.definition.flags & Flag.PROPERTY:
                if self.language.argument_labels:
                    return self.evaluator.labels.call(denoted, arguments)
                overloaded = self.language.overloads and symbol.kind == "method" and not symbol.unit.is_stub
                if (
                    overloaded
                    and not arguments.unit.language.implicit_receivers
                    and not any(takes_count(method, denoted, arguments) for method in denoted.symbols)
                ):
                    return Callee((OUTSIDE,), result=OUTSIDE)  # it can only be an overload of an external ancestor
                return self.function(denoted, arguments)
            return self._indirect(denoted, arguments, hops)
        match denoted:
            case External(name=name, is_instance=is_instance):
                is_open = self.language.open_types and not is_instance
                if is_open and (made := self.evaluator.labels.initializer(denoted, arguments)):
                    return made
                if (
                    not is_instance
                    and name.rpartition(".")[2][:1].isupper()
                    and arguments.unit.language.calls_construct
                ):
                    return Callee((denoted,), result=External(name, (), is_instance="()" not in name))
                return Callee((denoted,), result=External(f"{name}()") if name else OUTSIDE)
            case ClassOf(instance=instance):
                return self._constructor(instance, arguments)
            case Super(receiver=receiver, after=after):
                base = next(iter(self.evaluator.ancestry.bases(after)), None)
                return Callee(self._constructor(base, arguments).targets, result=receiver)
            case Union(items=items):
                each = [self.invoke(item, arguments, hops + 1) for item in items]
                targets = dict.fromkeys(_without_arguments(target) for callee in each for target in callee.targets)
                return Callee(
                    tuple(targets), result=union([self.evaluator.results.result_of(one, arguments, ()) for one in each])
                )
            case Signature():
                return Callee(result=denoted.result, signature=denoted)
            case Module() if hops < _MAX_INDIRECTIONS:
                value = self.evaluator.modules.as_value(denoted, arguments.unit)
                return self.invoke(value or (External(denoted.key) if denoted.is_open else None), arguments, hops + 1)
            case Instance() | This() | TypeVariable() if hops < _MAX_INDIRECTIONS:
                return self.invoke(self.call_member(denoted), arguments, hops + 1)
        return _UNKNOWN_CALLEE

    def call_member(self, value: Value) -> Value:
        """What runs when an object is called, such as its `__call__`."""
        members, name = self.evaluator.members, self.language.call_member
        concrete = self.evaluator.ancestry.concrete(value)
        if type(concrete) is Signature:
            return concrete
        found = members.of(value, name, Space.CALLED, None) if name else None
        return found if type(found) is Found else None

    def _indirect(self, found: Found, arguments: Arguments, hops: int) -> Callee:
        """Calls a class or a variable. The edge goes to the function that a variable holds, or else to the variable."""
        symbol = found.symbols[0]
        if len(found.symbols) > 1 and arguments.type_count:
            fitting = [s for s in found.symbols if len(s.definition.type_parameters) == arguments.type_count]
            if len(fitting) == 1:
                return self._constructor(Instance(fitting[0]), arguments)
        value = self.evaluator.read(found)
        inner = self.invoke(value, arguments, hops + 1) if hops < _MAX_INDIRECTIONS else _UNKNOWN_CALLEE
        if type(value) is ClassOf and (symbol.kind != "field" or not symbol.definition.type):
            return inner
        named = [t for t in inner.targets if type(t) is Symbol and not t.definition.flags & Flag.HIDDEN]
        own = len(named) == 1 == len(inner.targets) and (symbol.kind == "field" or not named[0].unit.is_stub)
        if own or symbol.definition.flags & Flag.HIDDEN:
            return inner
        if symbol.kind not in VARIABLE_KINDS and symbol.kind not in FUNCTION_KINDS:
            return inner
        return Callee((symbol,), inner.functions, inner.result, inner.signature)

    def function(self, found: Found, arguments: Arguments) -> Callee:
        """Chooses among the overloads of a function."""
        if len(found.symbols) == 1:
            return Callee(found.symbols, found)
        signatures = tuple(symbol for symbol in found.symbols if symbol.definition.flags & Flag.OVERLOAD)
        built = self.evaluator.modules.built_with(arguments.unit, signatures or found.symbols)
        offered = Found(tuple(built), found.receiver, found.bound, found.on_class)
        chosen = tuple(self.evaluator.overloads.choose(offered, arguments)) or offered.symbols
        # Overload signatures and conditional definitions that make up one node count as one target.
        targets = {(self.evaluator.program.package(s), s.definition.symbol): s for s in reversed(chosen)}
        functions = chosen[:1] if len(targets) == 1 else chosen
        return Callee(tuple(targets.values()), Found(functions, found.receiver, found.bound, found.on_class))

    def _extension(self, member: ex.Member, arguments: Arguments) -> Callee | None:
        """Finds a function that is declared outside the receiver's type but is called like its method."""
        evaluator, unit = self.evaluator, arguments.unit
        receiver = evaluator.value(unit, member.owner)
        if receiver is None or isinstance(receiver, ClassOf | Module):
            return None
        if type(receiver) is External and not receiver.is_instance and self._is_external_type(unit, member.owner):
            return None
        candidates = [
            symbol
            for symbol in evaluator.program.extensions[member.name]
            if symbol.definition.parameters
            and not symbol.unit.language.implicit_receivers
            and self._may_extend(symbol, receiver)
            and evaluator.scopes.sees(unit, symbol)
            and evaluator.modules.sees(unit, symbol.unit)
        ]
        offered = Found(tuple(candidates), on_class=True)
        chosen = evaluator.overloads.choose(offered, arguments._replace(items=(member.owner, *arguments.items)))
        chosen = [symbol for symbol in chosen if not symbol.unit.is_stub] or chosen
        if len({symbol.definition.variant for symbol in chosen}) == 1:  # copies, not overloads
            chosen = nearest(evaluator.modules.built_with(unit, chosen), unit.path, lambda symbol: symbol.unit.path)
        return Callee(tuple(chosen), Found(tuple(chosen), receiver, on_class=True), extension=True) if chosen else None

    def _is_external_type(self, unit: Unit, index: int) -> bool:
        """Whether an undefined bare name must be a type. It may be a field if an enclosing class has unseen members."""
        named = unit.expressions[index]
        if type(named) is not ex.Name or not self.language.implicit_self:
            return False
        scope: Symbol | None = unit.symbols[named.scope]
        while scope is not None:
            if scope.kind in CLASS_KINDS and (
                scope.definition.flags & Flag.PARTIAL or self.evaluator.ancestry.bases_outside(scope.whole)
            ):
                return False
            scope = scope.parent
        return type(self.evaluator.denote(unit, index)) is External

    def _may_extend(self, function: Symbol, receiver: Value) -> bool:
        """Whether an extension fits the receiver. An external call's result fits external types only."""
        wanted = self.evaluator.value(function.unit, function.definition.parameters[0].type)
        opaque = type(receiver) is External and not receiver.is_instance
        if function.parent and function.parent.kind == "impl":
            return not opaque and self.evaluator.impls.is_of(receiver, wanted)
        self.evaluator.memo.reads.add((function.parent or function).key)
        if function.parent and function.parent in self.evaluator.program.loose_impls:  # a trait's default method
            return not opaque and any(
                not self.evaluator.entries(impl, function.definition.name)
                and self.evaluator.impls.is_of(receiver, self.evaluator.value(impl.unit, impl.definition.type))
                for impl in self.evaluator.program.loose_impls[function.parent]
            )
        return not (opaque and type(wanted) is Instance and not wanted.cls.unit.is_stub)

    def _constructor(self, made: Value, arguments: Arguments) -> Callee:
        """Constructs a class. The edge goes to its own constructor or else to the class, never to an inherited one."""
        instance = made if type(made) is Instance else self.evaluator.ancestry.concrete(made)
        if self.language.argument_labels and isinstance(instance, Instance | External):
            return self.evaluator.labels.construct(instance, arguments)
        if type(instance) is External:
            return Callee((instance,), result=made)
        if type(instance) is not Instance:
            return Callee(result=made)
        own = self.constructors(instance.cls)
        if not own:
            return Callee((instance.cls,), result=made)
        bound = self.evaluator.generics.arguments_of(instance)
        callee = self.function(Found(own, made, bound), arguments)
        hidden = instance.cls.unit.is_stub or any(
            type(target) is Symbol and target.definition.flags & Flag.HIDDEN for target in callee.targets
        )
        return Callee((instance.cls,) if hidden else callee.targets, callee.functions, made)

    def constructors(self, cls: Symbol) -> tuple[Symbol, ...]:
        for name in (cls.definition.name, *self.language.constructors):
            found = tuple(
                entry
                for part in (cls, *cls.parts)
                for entry in self.evaluator.entries(part, name) or ()
                if type(entry) is Symbol
                and (entry.kind == "constructor" if name == cls.definition.name else entry.kind in FUNCTION_KINDS)
                and not (entry.kind == "constructor" and entry.definition.flags & Flag.STATIC)
            )
            if found:
                return found
        return ()


def _without_arguments(target: Target) -> Target:
    return External(target.name) if type(target) is External else target
