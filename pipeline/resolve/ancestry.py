"""Finds a class's bases, and puts its ancestors in the order in which members are looked up."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from extractors.facts import INTERFACE_KINDS, Flag
from pipeline.resolve import reads
from pipeline.resolve.program import Symbol, external_name
from pipeline.resolve.values import (
    External,
    Instance,
    Super,
    This,
    Tuple,
    TypeVariable,
    Value,
    alternatives,
    type_name,
    union,
)

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

MAX_ANCESTORS = 200

Ancestor = Instance | External


class Ancestry:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.language = evaluator.language
        self._ancestors: dict[Symbol, Any] = {}

    def concrete(self, value: Value) -> Value:
        """Turns `This`, a tuple or a type variable into the `Instance` whose members it has. Other values stay."""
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

    def as_itself(self, cls: Symbol) -> Instance:
        """An instance of the class whose type arguments are its own type parameters."""
        instance = self.concrete(This(cls))
        assert type(instance) is Instance
        return instance

    def declared_bases(self, cls: Symbol) -> list[Value]:
        generics, bases = self.evaluator.generics, []
        self.evaluator.memo.reads.add(cls.key)  # for its parts
        for part in (cls, *cls.parts):
            for base in self.evaluator.values(part.unit, part.definition.bases):
                if part is not cls and part.definition.type_parameters:
                    base = generics.substitute(base, generics.bind_part(part, self.as_itself(cls)), None)
                bases.append(base)
        return bases

    def bases(self, cls: Symbol) -> list[Ancestor]:
        bases = (self.concrete(base) for base in self.declared_bases(cls))
        return [base for base in bases if isinstance(base, Ancestor) and identity(base) is not cls]

    def bases_outside(self, cls: Symbol) -> list[Ancestor]:
        """The external and stubbed types that the class or its ancestors in the repository extend directly."""
        found: dict[object, Ancestor] = {}
        for ancestor in self.ancestors(cls):
            if type(ancestor) is Instance and not ancestor.cls.unit.is_stub:
                for base in self.bases(ancestor.cls):
                    is_outside = isinstance(base, External) or base.cls.unit.is_stub
                    if is_outside and outside_name(base) not in self.language.bare_bases:
                        found.setdefault(identity(base), base)
        return list(found.values())

    def ancestors(self, cls: Symbol) -> Sequence[Ancestor]:
        """The class and its ancestors in lookup order. Their type arguments are in terms of the class's own
        parameters.
        """
        return self.evaluator.memoise(self._ancestors, cls, self._linearise, cls, None) or (Instance(cls),)

    def with_prepended(self, cls: Symbol) -> list[Ancestor]:
        """Like `ancestors`, with each prepended mixin before the class that prepends it."""
        order: list[Ancestor] = []
        for ancestor in self.ancestors(cls):
            for base in self.declared_bases(ancestor.cls) if type(ancestor) is Instance else ():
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
            lines.append([ancestor for ancestor in line if identity(ancestor) is not cls])
        if self.language.ancestry == "mixins":
            lines.sort(key=lambda line: type(line[0]) is not Instance or line[0].cls.kind != "mixin")
        merged = self._by_depth(cls, lines) if self.language.ancestry == "breadth" else _c3(lines)
        return [self.as_itself(cls), *merged[:MAX_ANCESTORS]]

    def _by_depth(self, cls: Symbol, lines: list[list[Ancestor]]) -> list[Ancestor]:
        seen = {identity(ancestor): ancestor for line in reversed(lines) for ancestor in line}
        order: list[object] = [cls]
        for key in order:  # grows, breadth first
            if isinstance(key, Symbol):
                order += [k for base in self.bases(key) if (k := identity(base)) not in order]
        return [seen[key] for key in order[1:] if key in seen]

    def view(self, value: Value, cls: Symbol) -> tuple[Instance, int] | None:
        """A value as an instance of its ancestor `cls`, and the distance to it. None if `cls` is not an ancestor."""
        instance = self.concrete(value)
        if type(instance) is Instance:
            if instance.cls is cls:
                return instance, 0
            has_twins = cls.definition.flags & Flag.TWIN
            for distance, ancestor in enumerate(self.ancestors(instance.cls)):
                if type(ancestor) is Instance and (
                    ancestor.cls is cls or (has_twins and _same_name(ancestor.cls, cls))
                ):
                    generics = self.evaluator.generics
                    seen = generics.substitute(ancestor, generics.arguments_of(instance), None)
                    assert type(seen) is Instance
                    return seen, distance
        elif type(instance) is External and self.language.open_types:
            views = (self.view(protocol, cls) for protocol in self.evaluator.open_types.conformances(instance))
            return next(((found[0], found[1] + 1) for found in views if found), None)
        return None

    def is_a(self, value: Value, types: Value) -> bool:
        """Whether a value is known to have one of the types."""
        return any(
            self.view(value, one.cls)
            if isinstance(one, Instance | This) and (type(value) is not External or self.language.open_types)
            else type_name(one) and type_name(one) == type_name(value)
            for one in alternatives(types)
        )

    def common(self, values: Sequence[Value]) -> Value:
        """The nearest class of the repository that all the known values are instances of."""
        items = [item for value in values for item in alternatives(value)]
        for above in self.ancestors(items[0].cls) if items and type(items[0]) is Instance else ():
            if type(above) is Instance and not above.cls.unit.is_stub:
                views = [seen[0] for item in items if (seen := self.view(item, above.cls))]
                if len(views) == len(items):
                    columns = zip(*(view.arguments for view in views), strict=False)
                    return Instance(above.cls, tuple([union(column) for column in columns]))
        return None

    def only_abstract_method(self, cls: Symbol) -> str | None:
        """The name of an interface's only abstract method, which a lambda implements."""
        ancestors = self.ancestors(cls) if cls.kind in INTERFACE_KINDS else ()
        classes = [ancestor.cls for ancestor in ancestors if type(ancestor) is Instance]
        self.evaluator.memo.reads.update([reads.all_names(one.key) for one in classes])
        names = {
            name
            for one in classes
            for name, entries in (one.names or {}).items()
            if any(type(entry) is Symbol and entry.definition.flags & Flag.ABSTRACT for entry in entries)
        }
        return names.pop() if len(names) == 1 else None


def _same_name(one: Symbol, other: Symbol) -> bool:
    mine, theirs = one.definition, other.definition
    return mine.symbol == theirs.symbol and mine.namespace == theirs.namespace


def identity(ancestor: Ancestor) -> object:
    return ancestor.cls if isinstance(ancestor, Instance) else ancestor.name


def outside_name(base: Ancestor) -> str:
    return base.name if isinstance(base, External) else external_name(base.cls)


def _c3(lines: list[list[Ancestor]]) -> list[Ancestor]:
    """Python's method resolution order. If the bases allow no such order, the first base goes first."""
    merged: list[Ancestor] = []
    while len(lines := [line for line in lines if line]) > 1 and len(merged) < MAX_ANCESTORS:
        waiting = {identity(ancestor) for line in lines for ancestor in line[1:]}
        head = next((line[0] for line in lines if identity(line[0]) not in waiting), lines[0][0])
        merged.append(head)
        lines = [[ancestor for ancestor in line if identity(ancestor) != identity(head)] for line in lines]
    return merged + (lines[0] if lines else [])
