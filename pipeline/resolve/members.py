"""A value and a name in, the member out: through a type's parts, its ancestors, and wrappers."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, INTERFACE_KINDS, Flag, Space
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
    type_name,
    union,
)

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

MAX_ANCESTORS = 200
_MAX_EXTERNAL_NAME = 200
_MAX_WRAPPERS = 4

Ancestor = Instance | External
_Query = tuple[str, int, bool | None, Symbol | None]  # name, Space, static side?, start after this class
_Hit = tuple[tuple[Symbol, ...], tuple[Instance, ...]]  # the members, and the ancestors that declare them


class Members:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.language = evaluator.language
        self._ancestors: dict[Symbol, Any] = {}
        self._spread: dict[tuple[Module, str, int], Any] = {}
        self._hits: dict[tuple[Symbol, _Query], Any] = {}

    def attach_impls(self) -> None:
        """Make each `impl` a part of its type. One for no known type lends its methods as extensions."""
        program, owners = self.evaluator.program, []
        for impl in program.impls:
            self.evaluator.memory.forget_provisional()
            owners.append(self.evaluator.value(impl.unit, impl.definition.type))
        for impl, owner in zip(program.impls, owners, strict=True):
            if isinstance(owner, Instance | This):
                owner.cls.parts += (impl,)
                impl.whole = owner.cls
            else:
                self._lend(impl)
                for trait in self.evaluator.values(impl.unit, impl.definition.bases):
                    if type(trait) is Instance and not trait.cls.unit.is_stub and self._is_definite(owner):
                        if trait.cls not in program.loose_impls:
                            self._lend(trait.cls)
                        program.loose_impls.setdefault(trait.cls, []).append(impl)

    def _lend(self, owner: Symbol) -> None:
        for name, entries in (owner.names or {}).items():
            self.evaluator.program.extensions[name] += [
                entry for entry in entries if type(entry) is Symbol and entry.definition.flags & Flag.RECEIVER
            ]

    def _is_definite(self, wanted: Value) -> bool:
        """Not so a type variable whose bound is external, since any type might meet it."""
        return (
            wanted is not None and type(self.concrete(wanted) if type(wanted) is TypeVariable else None) is not External
        )

    def of(self, owner: Value, name: str, space: int, unit: Unit | None, *, lexical: bool = False) -> Value:
        """`lexical` is for a bare name inside the class, which sees both its sides."""
        kind = type(owner)
        if kind is This or kind is Instance:
            return self._of_instance(owner, owner, (name, space, None if lexical else False, None))
        match owner:
            case Module():
                return self.evaluator.scopes.member(owner, name, space, unit)
            case External(name=outer):
                if name == self.language.module_value:
                    return owner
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
                return _one_or_several([self.of(item, name, space, unit) for item in items])
            case Found(symbols=(function, *_)):
                scopes = self.evaluator.scopes
                found = scopes.pick(function.names.get(name), space, unit) if function.names else None
                static = type(found) is Found and found.symbols[0].definition.flags & Flag.STATIC
                return found if static else None
        return self._of_instance(owner, owner, (name, space, False, None))

    def concrete(self, value: Value) -> Value:
        """A value as an instance of a class with its type arguments, where it can be seen as one."""
        evaluator = self.evaluator
        if type(value) is This:
            parameters = evaluator.generics.parameters_of(value.cls)
            return Instance(value.cls, tuple([TypeVariable(parameter) for parameter in parameters]))
        if type(value) is Tuple and self.language.tuple_type:
            return evaluator.builtin(self.language.tuple_type, (union(value.items),))
        if type(value) is TypeVariable:
            limit = evaluator.value(value.symbol.unit, value.symbol.definition.type)
            return None if type(limit) is TypeVariable else self.concrete(limit)
        return value

    def _of_instance(self, value: Value, receiver: Value, query: _Query, wrappers: int = 0) -> Value:
        name, space, on_class, _ = query
        instance = self.concrete(value)
        if instance is None and type(value) is TypeVariable and self.language.root_class:
            instance = self.evaluator.builtin(self.language.root_class)
            found = self._of_instance(instance, receiver, query)
            return found if type(found) is Found else None
        if type(instance) is not Instance:
            if type(instance) is Union:
                return _one_or_several([self._of_instance(item, item, query) for item in instance.items])
            return self.of(instance, name, space, None) if type(instance) is External else None
        hit = self.evaluator.recall(self._hits, (instance.cls, query), self._search, instance.cls, query)
        if hit and instance.arguments and instance.cls.parts:
            hit = self._implemented_for(instance, hit)
        if hit:
            return Found(hit[0], receiver, self._bound(instance, hit), bool(on_class))
        if on_class and (mixed := self._mixed_into_class(instance.cls, name, space)):
            return mixed
        for base in self._declared_bases(instance.cls) if instance.cls.kind == "object" else ():
            if type(base) is Module and (spread := self._spread_member(base, name, space)):
                return spread
        delegate = self.language.delegate_member
        if delegate and on_class is False and name != delegate and wrappers < _MAX_WRAPPERS:
            lender = self._of_instance(instance, instance, (delegate, Space.CALLED, False, None))
            if type(lender) is Found and (inner := self.evaluator.calls.found_result(lender)):
                if type(inner) is ClassOf:
                    return self._of_instance(inner.instance, inner.instance, (name, space, True, None))
                return self._of_instance(inner, inner, query, wrappers + 1)
        return self._outside(instance, query)

    def _implemented_for(self, instance: Instance, hit: _Hit) -> _Hit | None:
        """Leave out what an `impl` gives only for other type arguments, such as `Vec<Item>`."""
        evaluator, cls = self.evaluator, instance.cls
        if len(hit[0]) == 1 and hit[0][0].unit.is_stub == cls.unit.is_stub:
            return hit

        def fits(part: Symbol) -> bool:
            return part.kind != "impl" or self.is_of(instance, evaluator.value(part.unit, part.definition.type))

        def sources(symbol: Symbol, owner: Instance) -> list[Symbol]:
            if owner.cls is cls:
                return [symbol.parent or cls]
            bases = ((part, base) for part in cls.parts for base in evaluator.values(part.unit, part.definition.bases))
            return [part for part, base in bases if self.view(base, owner.cls)] or [cls]

        kept = [pair for pair in zip(*hit, strict=True) if any(map(fits, sources(*pair)))]
        if not kept:
            return None if cls.unit.is_stub else hit
        return tuple(symbol for symbol, _ in kept), tuple(owner for _, owner in kept)

    def is_of(self, value: Value, wanted: Value, depth: int = 0) -> bool:
        """Whether a value may be of the type that an `impl` is for. What is unknown within it may be anything."""
        if value is None or wanted is None or value == wanted or depth > _MAX_WRAPPERS:
            return True
        if type(value) is External and not value.is_instance:  # an external call's result is of no class of ours
            return type(wanted) is not Instance or wanted.cls.unit.is_stub or wanted.cls.kind in INTERFACE_KINDS
        if type(wanted) is TypeVariable:
            limit = self.concrete(wanted)
            if type(limit) is Instance:
                nameless = not limit.cls.definition.name  # stands for several bounds
                limits = self.bases(limit.cls) if nameless else [limit]
                return all(self.view(value, one.cls) for one in limits if type(one) is Instance)
            return True
        if type(wanted) is Tuple:
            if type(value) is not Tuple or len(value.items) != len(wanted.items):
                return False
            return all(self.is_of(*pair, depth=depth + 1) for pair in zip(value.items, wanted.items, strict=True))
        if type(wanted) is External:
            return type(value) is External and type_name(value) == type_name(wanted)
        seen = self.view(value, wanted.cls) if type(wanted) is Instance else None
        pairs = zip(seen[0].arguments, getattr(wanted, "arguments", ()), strict=False) if seen else ()
        return seen is not None and all(self.is_of(given, asked, depth + 1) for given, asked in pairs)

    def _spread_member(self, module: Module, name: str, space: int) -> Value:
        """A member of a module that is spread into an object. Remembered, since modules may spread each other."""
        found = self.evaluator.recall(self._spread, (module, name, space), partial(self.of, module, name), space, None)
        return found if type(found) is Found else None

    def _outside(self, instance: Instance, query: _Query) -> Value:
        """A member that no known ancestor declares belongs to the root class or to an external base."""
        name, space, _, after = query
        if name.startswith("@"):  # an object's own variable, which no library declares
            return None
        if instance.cls.unit.is_stub and not instance.cls.definition.flags & Flag.HIDDEN:
            bases = [external_name(instance.cls)]
        else:
            bases = [_outside_name(base) for base in self.bases_outside(instance.cls)]
        root = self.evaluator.builtin(self.language.root_class) if self.language.root_class else None
        if type(root) is Instance and root.cls is not instance.cls and not (bases and after):
            found = self._of_instance(root, instance, (name, space, None, None))
            if type(found) is Found:
                return found
        if not bases or (space == Space.TYPE and not instance.cls.unit.is_stub):
            return None
        return External(f"{bases[0]}.{name}") if len(bases) == 1 and bases[0] else OUTSIDE

    def bases_outside(self, cls: Symbol) -> list[Ancestor]:
        """The external and stubbed types that the repository's part of a hierarchy rests on."""
        found: dict[object, Ancestor] = {}
        for ancestor in self.ancestors(cls):
            if type(ancestor) is Instance and not ancestor.cls.unit.is_stub:
                for base in self.bases(ancestor.cls):
                    is_outside = isinstance(base, External) or base.cls.unit.is_stub
                    if is_outside and _outside_name(base) not in self.language.bare_bases:
                        found.setdefault(_identity(base), base)
        return list(found.values())

    def _mixed_into_class(self, cls: Symbol, name: str, space: int) -> Value:
        for ancestor in self.ancestors(cls):
            for base in self._declared_bases(ancestor.cls) if type(ancestor) is Instance else ():
                if type(base) is ClassOf:
                    found = self._of_instance(base.instance, ClassOf(Instance(cls)), (name, space, False, None))
                    if type(found) is Found:
                        return found
        return None

    def _bound(self, instance: Instance, hit: _Hit) -> Bound | None:
        generics = self.evaluator.generics
        bound: Bound = {}
        for symbol, owner in zip(*hit, strict=True):
            part = symbol.parent
            assert part
            if owner.arguments or part.definition.type_parameters:
                seen = generics.substitute(owner, generics.arguments_of(instance), None)
                assert type(seen) is Instance
                bound |= generics.bind_part(part, seen)
        return bound or None

    def _search(self, cls: Symbol, query: _Query) -> _Hit | None:
        """The nearest declaration wins, except where a farther one is better or adds overloads."""
        _, space, _, after = query
        rank = self.evaluator.scopes.rank
        if space == Space.TYPE and (own := self.own(cls, query)):  # without ancestry, which may need it
            return tuple(own), (self._as_itself(cls),) * len(own)
        ancestors = self._with_prepended(cls) if self.language.ancestry == "mixins" else self.ancestors(cls)
        if after is not None:
            position = next((i for i, found in enumerate(ancestors) if _identity(found) is after), 0)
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
        if nearer.definition.flags & Flag.IMPLICIT:
            declared = farther.definition.type or farther.kind in FUNCTION_KINDS
            return bool(declared or not nearer.definition.values)
        rank = self.evaluator.scopes.rank
        return self.language.separate_fields and rank(farther, space) < rank(nearer, space)

    def own(self, cls: Symbol, query: _Query) -> list[Symbol]:
        name, space, on_class, _ = query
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
        if len(symbols) > 1:  # a type's own method comes before a trait's
            symbols = [s for s in symbols if not _implements_trait(s) or s.kind not in FUNCTION_KINDS] or symbols
        return self.evaluator.scopes.best(symbols, space)

    # Ancestry

    def _as_itself(self, cls: Symbol) -> Instance:
        instance = self.concrete(This(cls))
        assert type(instance) is Instance
        return instance

    def _declared_bases(self, cls: Symbol) -> list[Value]:
        generics, bases = self.evaluator.generics, []
        for part in (cls, *cls.parts):
            for base in self.evaluator.values(part.unit, part.definition.bases):
                if part is not cls and part.definition.type_parameters:
                    base = generics.substitute(base, generics.bind_part(part, self._as_itself(cls)), None)
                bases.append(base)
        return bases

    def bases(self, cls: Symbol) -> list[Ancestor]:
        bases = (self.concrete(base) for base in self._declared_bases(cls))
        return [base for base in bases if isinstance(base, Ancestor) and _identity(base) is not cls]

    def ancestors(self, cls: Symbol) -> Sequence[Ancestor]:
        """A class and its ancestors in lookup order, with type arguments in the class's own terms."""
        return self.evaluator.recall(self._ancestors, cls, self._linearise, cls, None) or (Instance(cls),)

    def _with_prepended(self, cls: Symbol) -> list[Ancestor]:
        order: list[Ancestor] = []
        for ancestor in self.ancestors(cls):
            for base in self._declared_bases(ancestor.cls) if type(ancestor) is Instance else ():
                if type(base) is Super and type(base.receiver) is Instance:
                    order += self.ancestors(base.receiver.cls)
            order.append(ancestor)
        return order

    def _linearise(self, cls: Symbol, _: None) -> list[Ancestor]:
        generics, lines = self.evaluator.generics, []
        for base in self.bases(cls):
            line: list[Any] = [base]
            if type(base) is Instance:
                bound = generics.arguments_of(base)
                line += [generics.substitute(above, bound, None) for above in self.ancestors(base.cls)[1:]]
            lines.append([ancestor for ancestor in line if _identity(ancestor) is not cls])
        if self.language.ancestry == "mixins":
            lines.sort(key=lambda line: type(line[0]) is not Instance or line[0].cls.kind != "mixin")
        merged = self._by_depth(cls, lines) if self.language.ancestry == "breadth" else _c3(lines)
        return [self._as_itself(cls), *merged[:MAX_ANCESTORS]]

    def _by_depth(self, cls: Symbol, lines: list[list[Ancestor]]) -> list[Ancestor]:
        seen = {_identity(ancestor): ancestor for line in reversed(lines) for ancestor in line}
        order: list[object] = [cls]
        for key in order:  # grows, breadth first
            if isinstance(key, Symbol):
                order += [k for base in self.bases(key) if (k := _identity(base)) not in order]
        return [seen[key] for key in order[1:] if key in seen]

    def view(self, value: Value, cls: Symbol) -> tuple[Instance, int] | None:
        """A value as an instance of one of its ancestors, and how far up that is."""
        instance = self.concrete(value)
        if type(instance) is Instance:
            if instance.cls is cls:
                return instance, 0
            for distance, ancestor in enumerate(self.ancestors(instance.cls)):
                if type(ancestor) is Instance and ancestor.cls is cls:
                    generics = self.evaluator.generics
                    seen = generics.substitute(ancestor, generics.arguments_of(instance), None)
                    assert type(seen) is Instance
                    return seen, distance
        return None

    def only_abstract_method(self, cls: Symbol) -> str | None:
        names = {
            name
            for ancestor in (self.ancestors(cls) if cls.kind in INTERFACE_KINDS else ())
            if type(ancestor) is Instance
            for name, entries in (ancestor.cls.names or {}).items()
            if any(type(entry) is Symbol and entry.definition.flags & Flag.ABSTRACT for entry in entries)
        }
        return names.pop() if len(names) == 1 else None


def _identity(ancestor: Ancestor) -> object:
    return ancestor.cls if isinstance(ancestor, Instance) else ancestor.name


def _outside_name(base: Ancestor) -> str:
    return base.name if isinstance(base, External) else external_name(base.cls)


def _is_on_side(symbol: Symbol, on_class: bool) -> bool:
    flags = symbol.definition.flags
    if symbol.kind in CLASS_KINDS or symbol.kind == "constant" or flags & Flag.BOTH_SIDES:
        return True
    return bool(flags & Flag.STATIC) == on_class


def _implements_trait(symbol: Symbol) -> bool:
    return symbol.parent is not None and symbol.parent.kind == "impl" and bool(symbol.parent.definition.bases)


def _one_or_several(members: list[Value]) -> Value:
    """Alternatives that reach the same definitions are one answer."""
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


def _c3(lines: list[list[Ancestor]]) -> list[Ancestor]:
    """Python's method resolution order. Where the bases allow none, the first line goes first."""
    merged: list[Ancestor] = []
    while len(lines := [line for line in lines if line]) > 1 and len(merged) < MAX_ANCESTORS:
        waiting = {_identity(ancestor) for line in lines for ancestor in line[1:]}
        head = next((line[0] for line in lines if _identity(line[0]) not in waiting), lines[0][0])
        merged.append(head)
        lines = [[ancestor for ancestor in line if _identity(ancestor) != _identity(head)] for line in lines]
    return merged + (lines[0] if lines else [])
