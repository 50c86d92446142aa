"""Matches declarations with their definitions, and chooses among several files' definitions of one thing."""

import posixpath
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, VARIABLE_KINDS, Flag
from extractors.language import Inclusion
from extractors.paths import nearest
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import External, Instance, TypeVariable, Value

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_LINKED_KINDS = frozenset({"function", "method", "constructor"}) | VARIABLE_KINDS


def is_declaration(symbol: Symbol) -> bool:
    return bool(symbol.definition.flags & Flag.DECLARATION)


def is_linked(symbol: Symbol) -> bool:
    """Whether other translation units can use it, as they cannot a type, a macro or a `static` function."""
    return symbol.kind in _LINKED_KINDS and symbol.definition.visibility != "private"


class Linker:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.layout = evaluator.layout
        self._definitions: dict[Symbol, Any] = {}
        self._declarations: dict[Symbol, Any] = {}

    def inclusion(self, unit: Unit, other: Unit) -> int:
        if other is unit:
            return Inclusion.SAME
        if other.is_stub or unit.is_stub:
            return Inclusion.INCLUDED if other.is_stub else Inclusion.APART
        if not (self.layout.is_included(other.path) or self.layout.is_included(unit.path)):
            return Inclusion.APART  # which saves asking about every pair of files that share a private name
        return self.layout.inclusion(unit.path, other.path)

    def is_default(self, unit: Unit) -> bool:
        """Whether a file is built on the default platform, which is that of a path that names none."""
        return unit.is_stub or self.layout.built_with("", unit.path)

    def is_foreign(self, unit: Unit, symbol: Symbol) -> bool:
        """Whether a definition is for another platform than the file is, by its own file or by its `#if`."""
        if symbol.unit.is_stub or unit.is_stub:
            return False
        is_inactive = bool(symbol.definition.flags & Flag.INACTIVE) and self.is_default(unit)
        return is_inactive or (symbol.unit is not unit and not self.layout.built_with(unit.path, symbol.unit.path))

    def link(self, unit: Unit, symbols: Sequence[Symbol]) -> tuple[Symbol, ...]:
        """Replaces declarations by their definitions, and keeps of each overload what the file means."""
        if len(symbols) == 1 and not is_declaration(symbols[0]):
            return (symbols[0],)
        twins: dict[object, list[Symbol]] = {}
        for symbol in symbols:
            for one in (is_declaration(symbol) and self._defined_for(unit, symbol)) or [symbol]:
                owner = one.parent.whole if one.parent and not one.parent.module else one.definition.namespace
                same = twins.setdefault((owner, one.definition.variant), [])
                if same and not self._may_be_twins(one, same[0]):
                    same = twins.setdefault(one, [])
                if one not in same:
                    same.append(one)
        return tuple([one for same in twins.values() for one in self.preferred(unit, same)])

    def _may_be_twins(self, one: Symbol, other: Symbol) -> bool:
        """A variant leaves out namespaces, so two files' overloads may have the same one."""
        is_plain = one.unit is other.unit or not one.definition.variant.endswith(")")
        return is_plain or not any(map(_are_other_classes, self._parameter_types(one), self._parameter_types(other)))

    def _parameter_types(self, function: Symbol) -> tuple[Value, ...]:
        return self.evaluator.values(function.unit, [parameter.type for parameter in function.definition.parameters])

    def _defined_for(self, unit: Unit, declaration: Symbol) -> list[Symbol]:
        return self.preferred(unit, self.definitions(declaration), declaration)

    def preferred(self, unit: Unit, twins: list[Symbol], declaration: Symbol | None = None) -> list[Symbol]:
        """Of several definitions of one thing, those that are likeliest to be built with the file."""
        if len(twins) < 2:
            return twins
        ranks: list[Callable[[Symbol], object]] = [
            lambda one: one.unit.is_stub,
            is_declaration,
            lambda one: one.unit is not unit and not self.layout.built_with(unit.path, one.unit.path),
            lambda one: self.is_foreign(unit, one),
            lambda one: bool(one.definition.flags & Flag.UNLIKELY) and self.is_default(unit) and one.unit is not unit,
            lambda one: min(self.inclusion(unit, one.unit), Inclusion.BESIDE if declaration else Inclusion.APART),
            lambda one: self.layout.precedence(unit.path, one.unit.path),
            lambda one: declaration is not None and _stem(one) != _stem(declaration),
        ]
        for rank in ranks[: 1 if unit.is_stub else None]:
            twins = _least(twins, rank)
            if len(twins) == 1 or twins[0].unit.is_stub:
                return twins
        for place in (unit, declaration.unit) if declaration else (unit,):
            twins = nearest(twins, place.path, lambda one: one.unit.path)
        if all(one.unit is twins[0].unit for one in twins) and twins[0].kind not in FUNCTION_KINDS:
            return _least(twins, lambda one: one.definition.flags & Flag.UNLIKELY)[
                :1
            ]  # the branches of an `#if`, which are one node
        return twins

    def definitions(self, declaration: Symbol) -> list[Symbol]:
        """Every definition of what is declared, on whichever platform."""
        return self.evaluator.memoise(self._definitions, declaration, self._find_definitions, declaration, None) or []

    def declaration(self, definition: Symbol) -> Symbol:
        """The declaration that has a function's default arguments, or else the function."""
        return (
            self.evaluator.memoise(self._declarations, definition, self._find_declaration, definition, None)
            or definition
        )

    def _find_declaration(self, definition: Symbol, _: None) -> Symbol | None:
        declared = [
            one for one in self.namesakes(definition) if is_declaration(one) and definition in self.definitions(one)
        ]
        return max([*declared, definition], key=lambda one: sum(taken.passing for taken in one.definition.parameters))

    def _find_definitions(self, declaration: Symbol, _: None) -> list[Symbol]:
        if declaration.unit.is_stub:
            return []
        namesakes = [one for one in self.namesakes(declaration) if _is_same_kind(one, declaration)]
        defined = [one for one in namesakes if not is_declaration(one) and self._may_define(one, declaration)]
        variant = declaration.definition.variant
        same = [one for one in defined if not variant or one.definition.variant in ("", variant)]
        same = [one for one in same if self._may_be_twins(one, declaration)] if len(same) > 1 else same
        if same or declaration.kind not in FUNCTION_KINDS:
            return same
        taken = {one.definition.variant for one in namesakes if is_declaration(one)}
        rest = [one for one in defined if one.definition.variant not in taken]
        return [one for one in rest if self._have_same_parameters(one, declaration, exactly=True)] or [
            one for one in rest if len(rest) == 1 and self._have_same_parameters(one, declaration, exactly=False)
        ]

    def _may_define(self, definition: Symbol, declaration: Symbol) -> bool:
        assert declaration.parent
        if definition.unit.is_stub or definition.kind in CLASS_KINDS:
            return False
        if definition.unit is declaration.unit or not declaration.parent.module:
            return True
        if is_linked(declaration):
            return is_linked(definition)
        return self.inclusion(declaration.unit, definition.unit) <= Inclusion.BESIDE

    def namesakes(self, symbol: Symbol) -> list[Symbol]:
        """All that the symbol's namespace or class declares under its name."""
        evaluator, parent, name = self.evaluator, symbol.parent, symbol.definition.name
        assert parent
        whole = evaluator.whole(parent)
        scopes = [parent.module] if parent.module else [whole, *whole.parts]
        return [one for scope in scopes for one in evaluator.entries(scope, name) or () if type(one) is Symbol]

    def _have_same_parameters(self, one: Symbol, other: Symbol, *, exactly: bool) -> bool:
        """For parameters that are spelled differently, as through an alias."""
        mine, theirs = self._parameter_types(one), self._parameter_types(other)
        return len(mine) == len(theirs) and all(_is_same(*both, exactly) for both in zip(mine, theirs, strict=True))


def _is_same(one: Value, other: Value, exactly: bool) -> bool:
    if type(one) is Instance and type(other) is Instance:
        pairs = zip(one.arguments, other.arguments, strict=False)
        return one.cls is other.cls and all(_is_same(*both, exactly) for both in pairs)
    if type(one) is TypeVariable and type(other) is TypeVariable:
        return True
    is_vague = one is None or other is None or (type(one) is External and type(other) is External)
    return (one == other and one is not None) or (is_vague and not exactly)


def _are_other_classes(one: Value, other: Value) -> bool:
    """Whether two types certainly differ. Two platforms' classes of one name do not."""
    if type(one) is not Instance or type(other) is not Instance:
        return False
    mine, theirs = one.cls.definition, other.cls.definition
    is_other = (mine.namespace, mine.symbol) != (theirs.namespace, theirs.symbol) and mine.name == theirs.name
    return is_other or any(map(_are_other_classes, one.arguments, other.arguments))


def _is_same_kind(one: Symbol, other: Symbol) -> bool:
    return one.kind in _LINKED_KINDS and (one.kind in FUNCTION_KINDS) == (other.kind in FUNCTION_KINDS)


def _least(symbols: list[Symbol], rank: Callable[[Symbol], Any]) -> list[Symbol]:
    ranks = list(map(rank, symbols))
    best = min(ranks)
    return [symbol for symbol, own in zip(symbols, ranks, strict=True) if own == best]


def _stem(symbol: Symbol) -> str:
    return posixpath.basename(symbol.unit.path).partition(".")[0]
