"""Ranks the implicit conversion of an argument to a parameter, as C++ does, but with types that may be unknown."""

import re
from typing import TYPE_CHECKING, NamedTuple

from extractors.facts import FUNCTION_KINDS, Flag, Passing
from pipeline.resolve import reads
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import (
    External,
    Found,
    Instance,
    Signature,
    This,
    TypeVariable,
    Union,
    Value,
    type_name,
)

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

EXACT, PROMOTION, CONVERSION, TO_VOID, TO_BOOL, USER, ELLIPSIS, IMPOSSIBLE = 0, 1, 2, 50, 51, 100, 200, 300
ANY_NUMBER = "__number"
_ALIAS = re.compile(r"_t$|type$|^[A-Z_\d]+$")  # how libraries name their aliases


class Rank(NamedTuple):
    """The best and the worst that a conversion may be. Lower is better."""

    best: int
    worst: int


def sure(rank: int) -> Rank:
    return Rank(rank, rank)


UNKNOWN, NEVER = Rank(EXACT, IMPOSSIBLE), sure(IMPOSSIBLE)
_INEXACT, _BY_USER = Rank(PROMOTION, IMPOSSIBLE), Rank(USER, IMPOSSIBLE)


class Conversions:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.language = evaluator.language

    def rank(self, given: Value, wanted: Value, *, by_user: bool = True) -> Rank:
        """`by_user` allows constructors and conversion functions, of which a conversion may use one."""
        if type(wanted) is TypeVariable:
            return sure(EXACT) if type_name(given) not in self.language.target_typed else NEVER
        given, wanted = self._concrete(given), self._concrete(wanted)
        if type(given) is Union:
            ranks = [self.rank(item, wanted, by_user=by_user) for item in given.items]
            return Rank(min(rank.best for rank in ranks), max(rank.worst for rank in ranks))
        if not _is_known(given) or not _is_known(wanted):
            return UNKNOWN
        standard = self._standard(given, wanted)
        if standard != NEVER or not by_user:
            return standard
        return min(self._by_constructor(given, wanted), self._by_function(given, wanted))

    def _concrete(self, value: Value) -> Value:
        return self.evaluator.ancestry.concrete(value) if type(value) is This else value

    def _is_number(self, value: Value) -> bool:
        return type(value) is External and type_name(value) in self.language.conversions

    def _is_pointer(self, value: Value) -> bool:
        return type(value) is Instance and value.cls.definition.name == self.language.pointer

    def _is_opaque(self, value: Value) -> bool:
        """A library's type, which may be a class or an alias of anything."""
        name = type_name(value)
        is_builtin = name in self.language.conversions or name in self.language.nulls or name == "void"
        return type(value) is External and not is_builtin and name not in self.language.target_typed

    def _standard(self, given: Value, wanted: Value) -> Rank:
        name, wanted_name = type_name(given), type_name(wanted)
        if name in self.language.target_typed:  # a list in braces
            return sure(EXACT) if wanted_name == "initializer_list" else _INEXACT
        if self._is_opaque(given) or self._is_opaque(wanted):
            return self._with_opaque(given, wanted)
        if isinstance(given, Found | Signature):
            return self._of_function(given, wanted)
        if name in self.language.nulls:
            return sure(CONVERSION) if self._is_pointer(wanted) or type(wanted) is Signature else NEVER
        if self._is_number(wanted):
            return self._to_number(given, str(wanted_name))
        if type(given) is not Instance or type(wanted) is not Instance:
            return NEVER
        if self._is_pointer(given) and self._is_pointer(wanted):
            return self._between_pointers(given.arguments[0], wanted.arguments[0])
        return self._to_base(given, wanted)

    def _with_opaque(self, given: Value, wanted: Value) -> Rank:
        if type(given) is External and type(wanted) is External and type_name(given) == type_name(wanted):
            pairs = zip(given.arguments, wanted.arguments, strict=False)
            fits = all(mine == theirs or type(theirs) is TypeVariable for mine, theirs in pairs)
            is_same = fits and len(given.arguments) == len(wanted.arguments)
            return sure(EXACT) if is_same or not wanted.arguments else UNKNOWN
        if type(wanted) is Instance and not wanted.cls.unit.is_stub:
            return NEVER  # a library knows no type of the repository, so only a constructor can take it
        if type(given) is Instance and not given.cls.unit.is_stub and given.cls.kind != "enum":
            bases = self.evaluator.ancestry.bases_outside(given.cls)
            if type_name(wanted) in map(type_name, bases):
                return Rank(CONVERSION, TO_VOID)
            return _INEXACT if bases else _BY_USER
        is_alias = any(self._is_opaque(one) and _ALIAS.search(str(type_name(one))) for one in (given, wanted))
        return UNKNOWN if is_alias else _INEXACT

    def _of_function(self, given: Found | Signature, wanted: Value) -> Rank:
        if type(wanted) is not Signature:
            return Rank(TO_BOOL, IMPOSSIBLE) if type_name(wanted) == "bool" else NEVER
        lists = [one.definition.parameters for one in given.symbols] if isinstance(given, Found) else [given.parameters]
        return Rank(EXACT, USER) if len(wanted.parameters) in map(len, lists) else NEVER

    def _to_number(self, given: Value, wanted: str) -> Rank:
        if self._is_pointer(given):
            return sure(TO_BOOL) if wanted == "bool" else NEVER
        if type(given) is Instance:
            if given.cls.kind != "enum" or given.cls.definition.flags & Flag.EXPLICIT:
                return NEVER
            return sure(PROMOTION if wanted == "int" else CONVERSION)
        name = str(type_name(given))
        if name not in self.language.conversions:
            return NEVER
        if ANY_NUMBER in (name, wanted):
            return Rank(EXACT, CONVERSION)
        return sure(EXACT if name == wanted else PROMOTION if wanted in self.language.conversions[name] else CONVERSION)

    def _between_pointers(self, given: Value, wanted: Value) -> Rank:
        if type(wanted) is TypeVariable:
            return sure(EXACT)
        given, wanted = self._concrete(given), self._concrete(wanted)
        if not _is_known(given) or not _is_known(wanted):
            return Rank(EXACT, TO_VOID) if type_name(wanted) == "void" else UNKNOWN
        if type_name(wanted) == "void":
            return sure(EXACT if type_name(given) == "void" else TO_VOID)
        if type(given) is Instance and type(wanted) is Instance:
            if self._is_pointer(given) and self._is_pointer(wanted):
                return self._between_pointers(given.arguments[0], wanted.arguments[0])
            return self._to_base(given, wanted)
        if self._is_opaque(given) or self._is_opaque(wanted):
            rank = self._with_opaque(given, wanted)
            return NEVER if rank == _BY_USER else rank
        return sure(EXACT) if type_name(given) == type_name(wanted) else NEVER

    def _to_base(self, given: Instance, wanted: Instance) -> Rank:
        seen = self.evaluator.ancestry.view(given, wanted.cls)
        if seen is None:
            return NEVER
        rank = seen[1] and CONVERSION + min(seen[1], TO_VOID - CONVERSION - 1)
        inner = [self._between_pointers(*both) for both in zip(seen[0].arguments, wanted.arguments, strict=False)]
        if all(one == sure(EXACT) for one in inner):
            return sure(rank)
        if all(one.best == EXACT for one in inner):
            return Rank(rank, IMPOSSIBLE)
        return _BY_USER if wanted.cls.unit.is_stub and NEVER not in inner else NEVER  # as between smart pointers

    def _by_constructor(self, given: Value, wanted: Value) -> Rank:
        if type(wanted) is Signature:  # `std::function` takes any object that can be called
            return _BY_USER if type(given) is Instance and self.evaluator.calls.call_member(given) else NEVER
        if type(wanted) is not Instance:
            return NEVER
        if wanted.cls.unit.is_stub and type_name(given) in self.language.nulls:
            return _BY_USER
        bound, best = self.evaluator.generics.arguments_of(wanted), NEVER
        for one in self.evaluator.calls.constructors(wanted.cls):
            if _converts(one):
                declared = self.evaluator.value(one.unit, one.definition.parameters[0].type)
                taken = self.evaluator.generics.substitute(declared, bound, None, erase=False)
                rank = self.rank(given, taken, by_user=False)
                best = min(best, _through(rank, is_sure=not one.definition.flags & Flag.CONSTRAINED))
        return best

    def _by_function(self, given: Value, wanted: Value) -> Rank:
        """By a member such as `operator bool`."""
        best = NEVER
        for ancestor in self.evaluator.ancestry.ancestors(given.cls) if type(given) is Instance else ():
            for one in self._conversion_functions(ancestor.cls) if type(ancestor) is Instance else ():
                result = self.evaluator.held(one)
                best = min(best, _through(self.rank(result, wanted, by_user=False), is_sure=True))
        return best

    def _conversion_functions(self, cls: Symbol) -> list[Symbol]:
        self.evaluator.memo.reads.add(reads.all_names(cls.key))
        names = [name for name in cls.names or () if name.startswith("operator ")]
        entries = (one for name in names for one in self.evaluator.entries(cls, name) or ())
        return [one for one in entries if type(one) is Symbol and not one.definition.flags & Flag.EXPLICIT]


def _through(rank: Rank, *, is_sure: bool) -> Rank:
    return NEVER if rank == NEVER else sure(USER) if is_sure and rank.worst < IMPOSSIBLE else _BY_USER


def _converts(constructor: Symbol) -> bool:
    definition = constructor.definition
    is_first = constructor.parent is not None and constructor.parent.kind != "impl"  # only that one says `explicit`
    takes_one = bool(definition.parameters) and all(
        one.passing != Passing.REQUIRED for one in definition.parameters[1:]
    )
    return is_first and takes_one and not definition.flags & Flag.EXPLICIT


def _is_known(value: Value) -> bool:
    if type(value) is Found:
        return value.symbols[0].kind in FUNCTION_KINDS and value.symbols[0].kind != "macro"
    return isinstance(value, Instance | Signature) or (type(value) is External and value.is_instance)
