"""Looks up a member of a value, in the parts of its type, in its ancestors, and in what it wraps."""

from functools import partial
from typing import TYPE_CHECKING, Any

from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Flag
from pipeline.resolve.accessors import property_behind
from pipeline.resolve.ancestry import identity, outside_name
from pipeline.resolve.impls import Hit
from pipeline.resolve.program import Module, Symbol, Unit, external_name
from pipeline.resolve.values import (
    OUTSIDE,
    Bound,
    ClassOf,
    External,
    Found,
    Instance,
    Super,
    This,
    Tuple,
    TypeVariable,
    Union,
    Value,
    union,
)

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_MAX_EXTERNAL_NAME = 200
_MAX_WRAPPER_DEPTH = 4

_Query = tuple[
    str, int, bool | None, Symbol | None
]  # name, Space, static or not (None: either), the class to start after


class Members:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.language = evaluator.language
        self._spread: dict[tuple[Module, str, int], Any] = {}
        self._hits: dict[tuple[Symbol, _Query], Any] = {}

    def of(self, owner: Value, name: str, space: int, unit: Unit | None, *, lexical: bool = False) -> Value:
        """What `owner.name` denotes in the file `unit`.

        `lexical` is for a bare name inside the class, which sees both static and instance members.
        """
        kind = type(owner)
        if kind is This or kind is Instance:
            found = self._of_instance(owner, owner, (name, space, None if lexical else False, None))
            is_missing = found is None and space == Space.CALLED
            if is_missing and type(owner) is This and owner.cls.kind == self.language.mixin_kind:
                return self.evaluator.mixins.supplied(owner, name)
            return found
        match owner:
            case Module():
                return self.evaluator.modules.member(owner, name, space, unit)
            case External(name=outer):
                if name == self.language.module_value:
                    return owner
                if self.language.open_types:
                    receiver, on_class = External(outer, owner.arguments, is_instance=True), not owner.is_instance
                    side = None if lexical else on_class
                    if added := self.evaluator.open_types.member(owner, receiver, name, space, on_class=side):
                        return added
                return External(f"{outer}.{name}") if 0 < len(outer) < _MAX_EXTERNAL_NAME else OUTSIDE
            case ClassOf(instance=instance):
                return self._of_instance(instance, instance, (name, space, True, None))
            case Super(receiver=ClassOf(instance=instance), after=after):
                return self._of_instance(instance, instance, (name, space, True, after))
            case Super(receiver=receiver, after=after):
                return self._of_instance(receiver, receiver, (name, space, False, after))
            case Tuple(items=items, names=names) if name in names:
                return items[names.index(name)]
            case Union(items=items):
                members = _one_or_several([self.of(item, name, space, unit) for item in items])
                if type(members) is Union and all(map(_is_method, members.items)) and (widest := self._widest(items)):
                    return found if type(found := self.of(widest, name, space, unit)) is Found else members
                return members
            case Found(symbols=(function, *_)):
                found = self.evaluator.modules.pick(self.evaluator.entries(function, name), space, unit)
                static = type(found) is Found and found.symbols[0].definition.flags & Flag.STATIC
                return found if static else None
        return self._of_instance(owner, owner, (name, space, False, None))

    def _widest(self, items: tuple[Value, ...]) -> Value:
        """The alternative that all the others descend from, if any. Its method stands for their overrides."""
        view = self.evaluator.ancestry.view
        own = (one for one in items if type(one) is Instance and not one.cls.unit.is_stub)
        return next((one for one in own if all(view(other, one.cls) for other in items)), None)

    def _of_instance(self, value: Value, receiver: Value, query: _Query, wrappers: int = 0) -> Value:
        name, space, on_class, _ = query
        instance = self.evaluator.ancestry.concrete(value)
        if instance is None and type(value) is TypeVariable and self.language.root_class:
            instance = self.evaluator.builtin(self.language.root_class)
            found = self._of_instance(instance, receiver, query)
            return found if type(found) is Found else None
        if type(instance) is not Instance:
            if type(instance) is Union:
                return _one_or_several([self._of_instance(item, item, query) for item in instance.items])
            if type(instance) is External and on_class and self.language.open_types:
                instance = External(instance.name, instance.arguments)
            return self.of(instance, name, space, None) if type(instance) is External else None
        hit = self.evaluator.memoise(self._hits, (instance.cls, query), self._search, instance.cls, query)
        if hit and instance.arguments and instance.cls.parts:
            hit = self.evaluator.impls.implemented_for(instance, hit)
        if hit:
            # A type parameter's bound may name a nested class, so finding a nested class must not evaluate the bounds.
            nested = on_class and not instance.arguments and hit[0][0].kind in CLASS_KINDS
            return Found(hit[0], receiver, None if nested else self._bound(instance, hit), bool(on_class))
        if on_class and (mixed := self._mixed_into_class(instance.cls, name, space)):
            return mixed
        for base in self.evaluator.ancestry.declared_bases(instance.cls) if instance.cls.kind == "object" else ():
            if type(base) is Module and (spread := self._spread_member(base, name, space)):
                return spread
        may_be_accessor = self.evaluator.program.has_accessors and space == Space.CALLED
        if may_be_accessor and (held := property_behind(self.evaluator, ClassOf(value) if on_class else value, name)):
            return held
        delegate = self.language.delegate_member
        if delegate and on_class is False and name != delegate and wrappers < _MAX_WRAPPER_DEPTH:
            unwrap = self._of_instance(instance, instance, (delegate, Space.CALLED, False, None))
            if type(unwrap) is Found and (inner := self.evaluator.results.found_result(unwrap)):
                if type(inner) is ClassOf:
                    return self._of_instance(inner.instance, inner.instance, (name, space, True, None))
                return self._of_instance(inner, inner, query, wrappers + 1)
        return self._external_member(instance, query)

    def _spread_member(self, module: Module, name: str, space: int) -> Value:
        """A member of a module that is spread into an object. It is memoised because modules may spread each other."""
        found = self.evaluator.memoise(self._spread, (module, name, space), partial(self.of, module, name), space, None)
        if type(found) is Found and found.symbols[0].definition.flags & Flag.EXTENSION:
            return Found(found.symbols, on_class=True)  # the receiver is passed as the first argument
        return found if type(found) is Found else None

    def _external_member(self, instance: Instance, query: _Query) -> Value:
        """Credits a member that no known ancestor declares to the root class or to an external base."""
        name, space, _, after = query
        if name.startswith("@"):  # an object's own variable, which no library declares
            return None
        for base in self.evaluator.ancestry.ancestors(instance.cls) if self.language.open_types else ():
            if type(base) is External and (
                added := self.evaluator.open_types.member(base, instance, name, space, on_class=query[2])
            ):
                return added
        if instance.cls.unit.is_stub and not instance.cls.definition.flags & Flag.HIDDEN:
            bases = [external_name(instance.cls)]
        else:
            bases = [outside_name(base) for base in self.evaluator.ancestry.bases_outside(instance.cls)]
        root = self.evaluator.builtin(self.language.root_class) if self.language.root_class else None
        if type(root) is Instance and root.cls is not instance.cls and not (bases and after):
            found = self._of_instance(root, instance, (name, space, None, None))
            if type(found) is Found:
                return found
        if not bases or (space == Space.TYPE and not instance.cls.unit.is_stub):
            return None
        return External(f"{bases[0]}.{name}") if len(bases) == 1 and bases[0] else OUTSIDE

    def _mixed_into_class(self, cls: Symbol, name: str, space: int) -> Value:
        """Searches the mixins that were added to the class itself, not to its instances."""
        for ancestor in self.evaluator.ancestry.ancestors(cls):
            for base in self.evaluator.ancestry.declared_bases(ancestor.cls) if type(ancestor) is Instance else ():
                if type(base) is ClassOf:
                    found = self._of_instance(base.instance, ClassOf(Instance(cls)), (name, space, False, None))
                    if type(found) is Found:
                        return found
        return None

    def _bound(self, instance: Instance, hit: Hit) -> Bound | None:
        """The type arguments of the ancestors that declare the members, as seen from this instance."""
        generics = self.evaluator.generics
        bound: Bound = {}
        part, last_owner = None, None
        for symbol, owner in zip(*hit, strict=True):
            if symbol.parent is part and owner is last_owner:  # overloads mostly share both
                continue
            part, last_owner = symbol.parent, owner
            assert part
            if owner.arguments or part.definition.type_parameters:
                seen = generics.substitute(owner, generics.arguments_of(instance), None)
                assert type(seen) is Instance
                bound |= generics.bind_part(part, seen)
        return bound or None

    def _search(self, cls: Symbol, query: _Query) -> Hit | None:
        """Searches a class and its ancestors. The nearest declaration wins, unless a farther one displaces or overloads
        it.
        """
        _, space, _, after = query
        rank = self.evaluator.modules.rank
        if space == Space.TYPE and (own := self.own(cls, query)):  # a base may name this type, so skip the bases
            return tuple(own), (self.evaluator.ancestry.as_itself(cls),) * len(own)
        ancestors = (
            self.evaluator.ancestry.with_prepended(cls)
            if self.language.ancestry == "mixins"
            else self.evaluator.ancestry.ancestors(cls)
        )
        if after is not None:
            position = next((i for i, found in enumerate(ancestors) if identity(found) is after), 0)
            ancestors = ancestors[position + 1 :]
        symbols: list[Symbol] = []
        owners: list[Instance] = []
        for ancestor in ancestors:
            if type(ancestor) is not Instance or not (own := self.own(ancestor.cls, query)):
                continue
            if not symbols or self._displaces(own[0], symbols[0], space):
                symbols, owners = own, [ancestor] * len(own)
            elif self.language.overloads and own[0].kind == symbols[0].kind == "method":
                known = {symbol.definition.variant for symbol in symbols}
                added = [symbol for symbol in own if symbol.definition.variant not in known]
                symbols, owners = symbols + added, owners + [ancestor] * len(added)
            first = symbols[0]
            settled = not self.language.separate_fields or rank(first, space) == 0
            if settled and not first.definition.flags & Flag.IMPLICIT and not self.language.overloads:
                break
        return (tuple(symbols), tuple(owners)) if symbols else None

    def _displaces(self, farther: Symbol, nearer: Symbol, space: int) -> bool:
        """A declaration wins over a field that is only assigned, and a member of the wanted kind over its namesake."""
        if nearer.definition.flags & Flag.IMPLICIT:
            declared = farther.definition.type or farther.kind in FUNCTION_KINDS
            return bool(declared or not nearer.definition.values)
        rank = self.evaluator.modules.rank
        return self.language.separate_fields and rank(farther, space) < rank(nearer, space)

    def own(self, cls: Symbol, query: _Query) -> list[Symbol]:
        """The members of that name which the class declares itself, in any of its parts."""
        name, space, on_class, _ = query
        self.evaluator.memo.reads.update((cls.key, name))
        symbols = [
            entry
            for part in (cls, *cls.parts)
            if part.names
            for entry in part.names.get(name, ())
            if type(entry) is Symbol and entry.kind != "constructor"
        ]
        if not symbols:
            return symbols
        if self.language.separate_statics and on_class is not None:
            symbols = [symbol for symbol in symbols if _is_on_side(symbol, on_class)]
        if self.language.separate_fields and space == Space.CALLED:
            symbols = [symbol for symbol in symbols if symbol.kind != "field"]
        if len(symbols) > 1 and not self.language.open_types:  # a type's own method comes before a trait's
            symbols = [s for s in symbols if not _implements_trait(s) or s.kind not in FUNCTION_KINDS] or symbols
        return self.evaluator.modules.best(symbols, space)


def _is_method(member: Value) -> bool:
    return type(member) is Found and member.symbols[0].kind == "method"


def _is_on_side(symbol: Symbol, on_class: bool) -> bool:
    flags = symbol.definition.flags
    if symbol.kind in CLASS_KINDS or symbol.kind == "constant" or flags & Flag.BOTH_SIDES:
        return True
    return bool(flags & Flag.STATIC) == on_class


def _implements_trait(symbol: Symbol) -> bool:
    return symbol.parent is not None and symbol.parent.kind == "impl" and bool(symbol.parent.definition.bases)


def _one_or_several(members: list[Value]) -> Value:
    """Merges the members found on a union's alternatives. If all are the same definitions, they are one result."""
    found = [member for member in members if type(member) is Found]
    if (
        not found
        or any(other.symbols != found[0].symbols for other in found)
        or any(member is not None and type(member) is not Found for member in members)
    ):
        return union(members)
    bounds = [other.bound or {} for other in found]
    bound = {parameter: union([one.get(parameter) for one in bounds]) for each in bounds for parameter in each}
    return Found(found[0].symbols, found[0].receiver, bound or None, found[0].on_class)
