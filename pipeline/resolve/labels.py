"""Chooses among functions whose argument labels are part of their name, for `Language.argument_labels`.

A repository may add an overload to a library's type, whose own overloads are not all known. So a function that does
not fit a call is never its target, even if it is the only one of its name.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, Flag
from extractors.paths import nearest
from pipeline.resolve import reads
from pipeline.resolve.arguments import Arguments, pair, takes_count
from pipeline.resolve.calls import Callee, Target
from pipeline.resolve.open_types import is_optional_type
from pipeline.resolve.program import Symbol, Unit, external_name
from pipeline.resolve.values import OUTSIDE, ClassOf, External, Found, Instance, This, Value, type_name

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_LONG_CHAIN = 3
_SEVERAL_WORDS = re.compile(r"[a-z0-9](?:_[a-z]|[A-Z])")


class Labels:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator

    def library_call(self, named: ex.Expression, denoted: Value, arguments: Arguments) -> Callee | None:
        """A call of what looks like a library's method, if it may mean an extension in the repository.

        The library may have such a method too. So the call is ambiguous unless something makes that very unlikely.
        """
        if not (added := self._added(named, denoted, arguments)):
            return None
        callee, name = self.evaluator.calls.function(added, arguments), added.symbols[0].definition.name
        extended = map(self.evaluator.open_types.extended, added.symbols)
        if _is_distinctive(name, arguments) or all(self._suggests(named, one, arguments) for one in extended):
            return callee
        library = denoted if type(denoted) is External else OUTSIDE
        return Callee((*callee.targets, External(name)), result=External(library.name and f"{library.name}()"))

    def _suggests(self, named: ex.Expression, extended: Value, arguments: Arguments) -> bool:
        """Whether a member's owner comes from a factory of the extended type, or from a chain of its modifiers."""
        evaluator, count = self.evaluator, _calls_before(named, arguments.unit)
        receiver = evaluator.value(arguments.unit, named.owner) if type(named) is ex.Member and count else None
        if type(receiver) is not External:
            return False
        path = receiver.name.split(".")
        if path[-2:-1] == [type_name(extended)]:
            return True
        if type(extended) is not Instance or extended.cls.kind != "interface":
            return False
        # A modifier is a method that returns its own protocol. A chain of them starts at a type, as `Text("a")` does.
        methods = (one for one in extended.cls.unit.symbols if one.parent is extended.cls and one.kind == "method")
        starts_at_type = len(path) > count and path[-count - 1][:1].isupper()
        return (starts_at_type or count == _LONG_CHAIN) and any(evaluator.held(one) == extended for one in methods)

    def _added(self, named: ex.Expression, denoted: Value, arguments: Arguments) -> Found | None:
        """The repository's extensions that a call of what looks like a library's method may mean."""
        evaluator = self.evaluator
        if type(named) is ex.Member:
            return self._added_to_library(named.name, evaluator.value(arguments.unit, named.owner), arguments)
        if type(named) is ex.Name and denoted != External(named.name):  # it is inherited
            scope = arguments.unit.symbols[named.scope]
            while scope.parent and scope.kind not in CLASS_KINDS and scope.kind != "impl":
                scope = scope.parent
            return self._added_to_library(named.name, evaluator.this(scope), arguments) if scope.parent else None
        return None

    def call(self, found: Found, arguments: Arguments) -> Callee:
        """If no function takes the call's labels, it means one that a library has and the stubs lack."""
        if found.symbols[0].kind == "function" and (callee := self._beside_prelude(found, arguments)):
            return callee
        if fitting := self._fitting(found, arguments):
            callee = self.evaluator.calls.function(fitting, arguments)
            stubbed = [target for target in callee.targets if type(target) is Symbol and target.unit.is_stub]
            return Callee((stubbed[0],), callee.functions) if len(stubbed) == len(callee.targets) else callee
        first = found.symbols[0]
        owner = first.parent if first.unit.is_stub and first.kind == "method" else None
        name = f"{external_name(owner)}.{first.definition.name}" if owner else ""
        return Callee((External(name),), result=External(name and f"{name}()"))

    def _beside_prelude(self, found: Found, arguments: Arguments) -> Callee | None:
        """A top-level function only overloads the standard library's. None if the call is sure to mean the former."""
        evaluator, first = self.evaluator, found.symbols[0]
        if first.unit.is_stub or first.parent is not first.unit.symbols[0]:
            return None
        standard = evaluator.scopes.in_prelude(first.definition.name, Space.CALLED)
        if type(standard) is not Found or not self._taking(standard.symbols, arguments):
            return None
        own = evaluator.overloads.choose(found, arguments)
        if not own:
            return self.call(standard, arguments)
        return None if any(self._takes_exactly(one, arguments) for one in own) else Callee((*own, standard.symbols[0]))

    def initializer(self, made: Instance | External, arguments: Arguments) -> Callee | None:
        """Calls the initializer that takes the call's labels, if the type or its extensions declare one."""
        evaluator = self.evaluator
        if isinstance(made, External):
            made = External(made.name, made.arguments, is_instance=True)
            declared = evaluator.open_types.declared(made, evaluator.language.constructors[0])
        else:
            declared = list(evaluator.calls.constructors(made.cls))
        if not (declared and (fitting := self._initializers(made, declared, arguments))):
            return None
        callee = self.evaluator.calls.function(fitting, arguments)
        if isinstance(made, Instance) and not all(map(_is_written, callee.targets)):
            return Callee((made.cls,), callee.functions, made)
        return Callee(callee.targets, callee.functions, made)

    def construct(self, made: Instance | External, arguments: Arguments) -> Callee:
        """If no initializer of its own fits, the edge goes to the type. An inherited one still types the arguments."""
        if own := self.initializer(made, arguments):
            return own
        if isinstance(made, External):
            return Callee((made,), result=made)
        found = (self.initializer(base, arguments) for base in self.evaluator.ancestry.ancestors(made.cls)[1:])
        if inherited := next(filter(None, found), None):
            return Callee((made.cls,), inherited.functions, made)
        if arguments.items and made.cls.unit.module is not arguments.unit.module and not made.cls.unit.is_stub:
            # Imported types of one name are overloads of each other, so the call may mean a library's.
            namesake = self.evaluator.read(self.evaluator.scopes.in_prelude(made.cls.definition.name, Space.TYPE))
            if (
                type(namesake) is ClassOf
                and type(namesake.instance) is Instance
                and made.cls.parent is made.cls.unit.symbols[0]
            ):
                return self.construct(namesake.instance, arguments)
        return Callee((made.cls,), result=made)

    def _fitting(self, found: Found, arguments: Arguments) -> Found | None:
        """The functions that take the call's labels, without those that a namesake with the same types stands for."""
        overloads, open_types = self.evaluator.overloads, self.evaluator.open_types
        copies: dict[str, list[Symbol]] = defaultdict(list)
        taking = self._taking(found.symbols, arguments)
        for function in [one for one in taking if _has_room_for_nil(one, arguments)] or taking:
            alone = Found((function,), found.receiver, found.bound, found.on_class)
            if open_types.extended(function) is None or overloads.choose(alone, arguments):
                copies[function.definition.variant.replace(")async", ")")].append(function)
        kept = tuple([function for group in copies.values() for function in self._first(group, arguments)])
        return Found(kept, found.receiver, found.bound, found.on_class) if kept else None

    def _taking(self, functions: Iterable[Symbol], arguments: Arguments) -> list[Symbol]:
        may_use = self.evaluator.open_types.may_use
        return [f for f in functions if takes_count(f, Found((f,)), arguments) and may_use(arguments.unit, f)]

    @staticmethod
    def _first(copies: Sequence[Symbol], arguments: Arguments) -> list[Symbol]:
        """`await` decides. Then a requirement comes before its default, and a near copy before another target's."""
        copies = [one for one in copies if bool(one.definition.flags & Flag.ASYNC) == arguments.is_awaited] or copies
        required = [one for one in copies if one.definition.flags & Flag.ABSTRACT]
        return nearest(required or copies, arguments.unit.path, lambda symbol: symbol.unit.path)

    def _initializers(self, made: Value, declared: Sequence[Symbol], arguments: Arguments) -> Found | None:
        """The initializers that fit. One that is added to a library's type needs a label or an exact type to count."""
        evaluator = self.evaluator
        bound = evaluator.generics.arguments_of(made) if type(made) is Instance else None
        if not any(label not in (ex.NO_LABEL, ex.TRAILING) for label in arguments.keywords):
            declared = [one for one in declared if self._is_proven(one, arguments)]
        if ex.TRAILING in arguments.keywords:  # it has no label, so only its type tells the parameters that take it
            declared = [one for one in declared if evaluator.overloads.choose(Found((one,), made, bound), arguments)]
        return self._fitting(Found(tuple(declared), made, bound), arguments)

    def _is_proven(self, initializer: Symbol, arguments: Arguments) -> bool:
        return self.evaluator.open_types.extended(initializer) is None or self._takes_exactly(initializer, arguments)

    def _takes_exactly(self, function: Symbol, arguments: Arguments) -> bool:
        evaluator = self.evaluator
        wanted = evaluator.values(function.unit, [one.type for one in function.definition.parameters])
        given = evaluator.values(arguments.unit, arguments.items)
        return bool(given) and all(map(evaluator.ancestry.is_a, given, wanted))

    def _added_to_library(self, name: str, receiver: Value, arguments: Arguments) -> Found | None:
        """The extensions that a call on a library's value can mean, where its type or its ancestors are not known.

        They count only if no method of the stubs fits the call, nor any other method that the value could have.
        """
        evaluator = self.evaluator
        evaluator.memo.reads.update((reads.methods_named(name), reads.namesakes_of(name)))
        methods = [one for one in evaluator.program.methods.get(name, ()) if one.kind == "method"]
        methods = self._taking([one for one in methods if not one.definition.flags & Flag.STATIC], arguments)
        evaluator.memo.reads.update((method.parent or method).key for method in methods)
        owners = [evaluator.open_types.extended(method) for method in methods]
        if not any(owners) or _is_type(receiver) or self._taking(self._stubbed.get(name, ()), arguments):
            return None
        if isinstance(receiver, Instance | This) or (type(receiver) is External and receiver.is_instance):
            above = [receiver] if isinstance(receiver, External) else evaluator.ancestry.ancestors(receiver.cls)
            is_rooted = any(type(one) is Instance and one.cls.unit.is_stub and one.cls.kind == "class" for one in above)
            may_have_more = not is_rooted and any(type(one) is External for one in above)
            kinds = ("interface", "class") if may_have_more else ("interface",)
            methods = [method for method, owner in zip(methods, owners, strict=True) if _may_be_above(owner, kinds)]
        elif not all(owners):
            return None
        return self._fitting(Found(tuple(methods), receiver), arguments)

    @cached_property
    def _stubbed(self) -> dict[str, list[Symbol]]:
        found = defaultdict(list)
        for symbol in (symbol for unit in self.evaluator.program.stubs for symbol in unit.symbols):
            if symbol.kind == "method":
                found[symbol.definition.name].append(symbol)
        return dict(found)


def _is_distinctive(name: str, arguments: Arguments) -> bool:
    """True for `saveDraft()`, `save(forKey:)` and `save(_:to:as:)`, but not for `save()` or `save(to:)`."""
    labels = [label for label in arguments.keywords if label not in (ex.NO_LABEL, ex.TRAILING)]
    return len(labels) > 1 or any(_SEVERAL_WORDS.search(word) for word in (name, *labels))


def _calls_before(named: ex.Expression, unit: Unit) -> int:
    """How many calls directly precede a member in its chain, up to `_LONG_CHAIN`."""
    count = 0
    while count < _LONG_CHAIN and type(named) is ex.Member and type(call := unit.expressions[named.owner]) is ex.Call:
        count, named = count + 1, unit.expressions[call.callee]
    return count


def _has_room_for_nil(function: Symbol, arguments: Arguments) -> bool:
    """Whether each `nil` goes to a parameter that is declared optional."""
    taken = zip(arguments.items, pair(function.definition.parameters, arguments), strict=True)
    given = (parameter for item, parameter in taken if ex.is_literal(arguments.unit.expressions[item], "nil"))
    return all(parameter and is_optional_type(function.unit, parameter.type) for parameter in given)


def _is_written(target: Target) -> bool:
    return type(target) is Symbol and not target.unit.is_stub and not target.definition.flags & Flag.HIDDEN


def _is_type(receiver: Value) -> bool:
    if type(receiver) is External and not receiver.is_instance:
        return receiver.name.rpartition(".")[2][:1].isupper() and not receiver.name.endswith("()")
    return type(receiver) is ClassOf


def _may_be_above(extended: Value, kinds: tuple[str, ...]) -> bool:
    """The stubs give a class all its superclasses but not all its protocols. `kinds` are those that may be missing."""
    return type(extended) is External or (type(extended) is Instance and extended.cls.kind in kinds)
