"""Lists what a name may mean, in groups from the likeliest to the least likely.

For `add(1)` they are the local functions and, for each implicit receiver from the innermost, its members and then the
extensions that fit it. The top-level functions come last.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Flag
from pipeline.resolve.accessors import accessor_behind
from pipeline.resolve.overloads import is_doubtful
from pipeline.resolve.program import Alias, Module, Symbol, Unit
from pipeline.resolve.values import (
    Bound,
    ClassOf,
    External,
    Found,
    Instance,
    Super,
    This,
    TypeVariable,
    Value,
    type_name,
)

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_LEAST_SPECIFIC = 1000  # more than any cost
_NOT_OF_ANY = ("wait", "notify", "notifyAll", "clone")  # the root class has them only for the main language


class Group(NamedTuple):
    found: Found | External
    is_certain: bool = True  # if not, the receiver's type is too little known to say that they fit it


class Candidates:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self._top_level: dict[tuple[Symbol, str, int], Any] = {}

    def of_name(self, start: Symbol, name: str, space: int) -> Iterator[Group]:
        for scope, receivers in self.evaluator.receivers.around(start):
            for found in self._local(scope, name, space):
                yield from _plain(found)
            for receiver in filter(None, receivers):
                yield from self._members(receiver, name, space, start)
                if type(receiver) is not ClassOf:
                    yield from self._extensions(start, receiver, name, space)
        for named in self._visible(start, name, space):
            yield from _plain(named) if type(named) is Found else [Group(named)]
        if self.evaluator.receivers.may_be_incomplete(start):
            yield from self._extensions(start, None, name, space)

    def of_member(self, start: Symbol, owner: Value, name: str, space: int) -> Iterator[Group]:
        if type(owner) is Module:
            for found in self._exported(owner, name, space, start.unit):
                yield from _plain(found)
            return
        receivers = [owner]
        if type(owner) is ClassOf and type(owner.instance) is Instance:
            receivers[:0] = self.evaluator.receivers.companions(owner.instance.cls)
        for receiver in receivers:
            yield from self._members(receiver, name, space, start)
            if not isinstance(receiver, ClassOf | Super):
                yield from self._extensions(start, receiver, name, space)

    def hiding(self, start: Symbol, member: Found, name: str) -> External | None:
        """The library's member that may hide an outer class's: one of a lambda's or an extension's receiver."""
        for scope, receivers in self.evaluator.receivers.around(start):
            if member.receiver in receivers:
                break
            for receiver in receivers if scope.kind not in CLASS_KINDS else ():
                is_listed = type(receiver) is Instance and receiver.cls.unit.language.implicit_receivers
                found = None if is_listed else self.evaluator.members.of(receiver, name, Space.CALLED, start.unit)
                if type(found) is External and found.name:
                    return found
        return None

    def has_extension(self, start: Symbol, name: str, space: int) -> bool:
        """Whether the repository has an extension of that name in scope, for whatever type."""
        declared = (one for found in self._declared_around(start, name, space) for one in found.symbols)
        return any(one.definition.flags & Flag.EXTENSION and not one.unit.is_stub for one in declared)

    def imported(self, start: Symbol, name: str, space: int) -> External | None:
        """The library's definition that the file imports under that name."""
        return next((named for named in self._visible(start, name, space) if type(named) is External), None)

    # Members

    def _members(self, receiver: Value, name: str, space: int, start: Symbol) -> Iterator[Group]:
        if receiver is None:
            return
        is_called, unit = space == Space.CALLED, start.unit
        found = self.evaluator.members.of(receiver, name, space, unit)
        if type(found) is not Found or found.is_accessor or (name in _NOT_OF_ANY and found.symbols[0].unit.is_stub):
            found = None
        else:
            usable = [one for one in found.symbols if _is_visible(one, start)]
            found = _only(found, [one for one in usable if type(receiver) is not ClassOf or _is_static(one)])
        if not is_called and (found is None or found.symbols[0].kind in FUNCTION_KINDS):
            found = accessor_behind(self.evaluator, receiver, name, is_assigned=space == Space.ASSIGNED) or found
        if found and (is_called or found.is_accessor or found.symbols[0].kind not in FUNCTION_KINDS):
            yield from _plain(found)
        if found and is_called and found.symbols[0].kind in FUNCTION_KINDS:  # a property of that name may be callable
            held = self.evaluator.members.of(receiver, name, Space.VALUE, unit)
            if type(held) is Found and held.symbols[0].kind not in FUNCTION_KINDS:
                yield from _plain(held)

    # Extensions

    def _extensions(self, start: Symbol, receiver: Value, name: str, space: int) -> Iterator[Group]:
        """The extensions in scope that fit a receiver. In each scope, those of its nearest ancestor come first."""
        declared: Iterable[Found] = self._declared_around(start, name, space)
        if type_name(receiver) in self.evaluator.language.not_nullable:  # the stubs give its members as extensions
            declared = sorted(declared, key=lambda found: not found.symbols[0].unit.is_stub)
        for found in declared:
            by_cost: dict[int, list[Symbol]] = defaultdict(list)
            bound: Bound = dict(found.bound or {})
            for symbol in found.symbols:
                if (
                    symbol.definition.flags & Flag.EXTENSION
                    and (cost := self._cost(symbol, receiver, bound)) is not None
                ):
                    by_cost[cost].append(symbol)
            for cost, symbols in sorted(by_cost.items()):
                yield Group(Found(tuple(symbols), receiver, bound), not is_doubtful(cost))

    def _declared_around(self, start: Symbol, name: str, space: int) -> Iterator[Found]:
        for scope, receivers in self.evaluator.receivers.around(start):
            yield from self._local(scope, name, space)
            for holder in receivers:
                if isinstance(holder, Instance | This | TypeVariable):
                    found = self.evaluator.members.of(holder, name, space, start.unit)
                    yield from [found] if type(found) is Found else ()
        yield from (found for found in self._visible(start, name, space) if type(found) is Found)

    def _cost(self, extension: Symbol, receiver: Value, bound: Bound) -> int | None:
        """How well the receiver fits the type that is extended. It binds that type's parameters in `bound`."""
        evaluator = self.evaluator
        wanted = evaluator.value(extension.unit, extension.definition.parameters[0].type)
        limit = evaluator.ancestry.concrete(wanted)
        if type(wanted) is ClassOf:  # a library's companion object
            return None
        if extension.unit.is_stub and type_name(receiver) == evaluator.language.array != type_name(limit):
            element = receiver.arguments[:1] if type(receiver) is Instance else ()
            receiver = evaluator.builtin("Iterable", element) if limit else receiver  # to spare the stubs a second copy
        if limit is None or type_name(limit) == evaluator.language.root_class:
            is_open = receiver is None and evaluator.namesakes_of(extension.definition.name)
            cost: int | None = None if is_open else _LEAST_SPECIFIC
        else:
            cost = (
                evaluator.overloads.cost(receiver, wanted) if evaluator.overloads.is_as_wide(receiver, wanted) else None
            )
            if cost is not None and is_doubtful(cost) and extension.unit.is_stub:
                return None
        if cost is not None:
            evaluator.generics.unify(wanted, receiver, bound)
        return cost

    # Scopes

    def _local(self, scope: Symbol, name: str, space: int) -> list[Found]:
        if scope.kind in CLASS_KINDS:
            return []
        entries = self.evaluator.entries(scope, name)
        return self._by_kind([entry for entry in entries or () if type(entry) is Symbol], space, scope.unit)

    def _visible(self, start: Symbol, name: str, space: int) -> Sequence[Found | External]:
        wanted = (top_level(start), name, Space.VALUE if space == Space.ASSIGNED else space)
        return self.evaluator.memoise(self._top_level, wanted, self._at_top_level, start.unit, wanted) or ()

    def _at_top_level(self, unit: Unit, wanted: tuple[Symbol, str, int]) -> list[Found | External]:
        """What is imported by name, then the package's own, what wildcards bring, and the prelude."""
        scope, name, space = wanted
        evaluator, groups = self.evaluator, list[Found | External]()
        imports = [entry for entry in evaluator.entries(scope, name) or () if type(entry) is Alias]
        named = [evaluator.modules.follow(alias, one) for alias in imports for one in _spaces(space)]
        groups += self._merged([found for found in named if type(found) is Found], space, unit)
        groups += [found for found in named[:1] if type(found) is External]
        assert scope.module
        groups += self._exported(scope.module, name, space, unit)
        providers = evaluator.wildcards.direct(scope.names) if scope.names and "*" in scope.names else []
        brought = [self._provided(provider, name, space, unit) for provider in providers]
        groups += self._merged([found for each in brought for found in each], space, unit)
        prelude = filter(None, map(evaluator.modules.named, unit.language.prelude))
        always = [found for module in prelude for found in self._exported(module, name, space, unit)]
        return groups + self._merged(always, space, unit)

    def _provided(self, provider: Module | ClassOf, name: str, space: int, unit: Unit) -> list[Found]:
        if isinstance(provider, Module):
            return self._exported(provider, name, space, unit)
        found = self.evaluator.members.of(provider, name, space, unit)
        return [found] if type(found) is Found else []

    def _exported(self, module: Module, name: str, space: int, unit: Unit) -> list[Found]:
        entries = self.evaluator.entries(module, name) or ()
        return self._by_kind([entry for entry in entries if type(entry) is Symbol], space, unit)

    def _merged(self, several: list[Found], space: int, unit: Unit) -> list[Found]:
        """Makes one group of the functions that several imports bring, since they overload each other."""
        members = [found for found in several if found.receiver is not None]
        symbols = dict.fromkeys(one for found in several if found.receiver is None for one in found.symbols)
        return self._by_kind(list(symbols), space, unit) + members

    def _by_kind(self, symbols: list[Symbol], space: int, unit: Unit) -> list[Found]:
        """A scope's functions, its variables and its types, each as a group. Another file's private ones are hidden."""
        kinds: dict[int, list[Symbol | Alias]] = defaultdict(list)
        for symbol in symbols:
            is_hidden = symbol.definition.visibility == "private" and symbol.unit is not unit
            if not is_hidden and (space == Space.CALLED or symbol.kind not in FUNCTION_KINDS):
                kinds[self.evaluator.modules.rank(symbol, space)].append(symbol)
        picked = (self.evaluator.modules.pick(same, space, unit) for _, same in sorted(kinds.items()))
        return [found for found in picked if type(found) is Found]


def top_level(scope: Symbol) -> Symbol:
    """The file or namespace that a scope is in."""
    while scope.module is None and scope.parent:
        scope = scope.parent
    return scope


def _spaces(space: int) -> tuple[int, ...]:
    """A call may mean a function, or the constructor of a class of the same name."""
    return (Space.CALLED, Space.TYPE) if space == Space.CALLED else (space,)


def _plain(found: Found) -> Iterator[Group]:
    """Those that are not extensions, if there are any."""
    if rest := _only(found, [one for one in found.symbols if not one.definition.flags & Flag.EXTENSION]):
        yield Group(rest)


def _only(found: Found, symbols: list[Symbol]) -> Found | None:
    if len(symbols) == len(found.symbols):
        return found
    return Found(tuple(symbols), found.receiver, found.bound, found.on_class) if symbols else None


def _is_static(member: Symbol) -> bool:
    return member.kind in CLASS_KINDS or bool(member.definition.flags & Flag.STATIC)


def _is_visible(member: Symbol, start: Symbol) -> bool:
    """A private member is seen only within the outermost class around it."""
    if member.definition.visibility != "private":
        return True
    return member.unit is start.unit and _outermost(member) is _outermost(start)


def _outermost(scope: Symbol) -> Symbol:
    while scope.parent and scope.parent.module is None:
        scope = scope.parent
    return scope
