"""Attaches `impl` blocks, which declare members outside their type, to the types that they are for."""

from typing import TYPE_CHECKING

from extractors.facts import INTERFACE_KINDS, Flag
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import (
    External,
    Instance,
    This,
    Tuple,
    TypeVariable,
    Value,
    type_name,
)

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_MAX_DEPTH = 4

Hit = tuple[tuple[Symbol, ...], tuple[Instance, ...]]  # members, and the ancestors that declare them


class Impls:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.language = evaluator.language

    def attach_impls(self) -> None:
        """Makes each `impl` a part of its type. If that type is not a known class, its methods become extensions."""
        program, owners = self.evaluator.program, []
        for impl in program.impls:
            self.evaluator.memo.start()
            owners.append(self.evaluator.value(impl.unit, impl.definition.type))
        for impl, owner in zip(program.impls, owners, strict=True):
            if isinstance(owner, Instance | This):
                program.join(owner.cls, [impl])
            else:
                self._add_as_extensions(impl)
                for trait in self.evaluator.values(impl.unit, impl.definition.bases):
                    if type(trait) is Instance and not trait.cls.unit.is_stub and self._is_definite(owner):
                        if trait.cls not in program.loose_impls:
                            self._add_as_extensions(trait.cls)
                        program.loose_impls.setdefault(trait.cls, []).append(impl)

    def _add_as_extensions(self, owner: Symbol) -> None:
        for name, entries in (owner.names or {}).items():
            self.evaluator.program.extensions[name] += [
                entry for entry in entries if type(entry) is Symbol and entry.definition.flags & Flag.RECEIVER
            ]

    def _is_definite(self, wanted: Value) -> bool:
        """False for an unknown type, and for a type variable with an external bound, which any type might meet."""
        return (
            wanted is not None
            and type(self.evaluator.ancestry.concrete(wanted) if type(wanted) is TypeVariable else None) is not External
        )

    def implemented_for(self, instance: Instance, hit: Hit) -> Hit | None:
        """Drops the members whose `impl` is for other type arguments: `impl Vec<Item>` gives nothing to a
        `Vec<Tag>`.
        """
        evaluator, cls = self.evaluator, instance.cls
        if len(hit[0]) == 1 and hit[0][0].unit.is_stub == cls.unit.is_stub:
            return hit

        def fits(part: Symbol) -> bool:
            return part.kind != "impl" or self.is_of(instance, evaluator.value(part.unit, part.definition.type))

        def sources(symbol: Symbol, owner: Instance) -> list[Symbol]:
            if owner.cls is cls:
                return [symbol.parent or cls]
            bases = ((part, base) for part in cls.parts for base in evaluator.values(part.unit, part.definition.bases))
            return [part for part, base in bases if self.evaluator.ancestry.view(base, owner.cls)] or [cls]

        kept = [pair for pair in zip(*hit, strict=True) if any(map(fits, sources(*pair)))]
        if not kept:
            return None if cls.unit.is_stub else hit
        return tuple(symbol for symbol, _ in kept), tuple(owner for _, owner in kept)

    def is_of(self, value: Value, wanted: Value, depth: int = 0) -> bool:
        """Whether a value may have the type that an `impl` is for. Unknown parts of either match anything."""
        if value is None or wanted is None or value == wanted or depth > _MAX_DEPTH:
            return True
        if type(value) is External and not value.is_instance:  # an external call returns none of our classes
            return type(wanted) is not Instance or wanted.cls.unit.is_stub or wanted.cls.kind in INTERFACE_KINDS
        if type(wanted) is TypeVariable:
            limit = self.evaluator.ancestry.concrete(wanted)
            if type(limit) is Instance:
                nameless = not limit.cls.definition.name  # stands for several bounds
                limits = self.evaluator.ancestry.bases(limit.cls) if nameless else [limit]
                return all(self.evaluator.ancestry.view(value, one.cls) for one in limits if type(one) is Instance)
            return True
        if type(wanted) is Tuple:
            if type(value) is not Tuple or len(value.items) != len(wanted.items):
                return False
            return all(self.is_of(*pair, depth=depth + 1) for pair in zip(value.items, wanted.items, strict=True))
        if type(wanted) is External:
            return type(value) is External and type_name(value) == type_name(wanted)
        seen = self.evaluator.ancestry.view(value, wanted.cls) if type(wanted) is Instance else None
        pairs = zip(seen[0].arguments, getattr(wanted, "arguments", ()), strict=False) if seen else ()
        return seen is not None and all(self.is_of(given, asked, depth + 1) for given, asked in pairs)
