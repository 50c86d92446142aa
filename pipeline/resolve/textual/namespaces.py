"""Looks up a name in a namespace, as far as a file can see it."""

from collections.abc import Sequence
from types import NoneType
from typing import TYPE_CHECKING, Any, NamedTuple

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Flag
from extractors.language import USING, Inclusion
from pipeline.resolve.program import Alias, Module, Symbol, Unit
from pipeline.resolve.textual.linker import Linker, is_linked
from pipeline.resolve.values import ClassOf, External, Found, Signature, Union, Value, union

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_UNFIT = 9


class Query(NamedTuple):
    name: str
    space: int
    is_wide: bool = False  # files that are not known to be included count too
    is_inactive: bool = False  # the name is in a branch for another platform
    is_unlikely: bool = False  # or in one that needs an option


class Namespaces:
    def __init__(self, evaluator: "Evaluator", linker: Linker) -> None:
        self.evaluator = evaluator
        self.linker = linker
        self._found: dict[tuple[Unit, Module, Query], Any] = {}
        self._used: dict[tuple[Unit, Module], Any] = {}

    def member(self, unit: Unit, module: Module, name: str, space: int) -> Value:
        """What `module::name` denotes."""
        found = self.search(unit, module, Query(name, space))
        if found is None and (module.key or name not in (self.evaluator.language.builtins or ())):
            found = self.search(unit, module, Query(name, space, is_wide=True))
        if found is None and space == Space.TYPE:  # a template's argument may be a value
            found = self.search(unit, module, Query(name, Space.VALUE))
        if found is None and (not module.key or any(scope.unit.is_stub for scope in module.scopes)):
            return External(f"{module.key}.{name}".lstrip("."))
        return found

    def search(self, unit: Unit, module: Module, query: Query) -> Value:
        """Searches a namespace and those that it uses."""
        return self.evaluator.memoise(self._found, (unit, module, query), self._search, unit, (module, query))

    def _search(self, unit: Unit, wanted: tuple[Module, Query]) -> Value:
        module, query = wanted
        used = self.evaluator.memoise(self._used, (unit, module), self._used_by, unit, module) or ()
        return self.merged(unit, [self._own(unit, one, query) for one in (module, *used)], query)

    def merged(self, unit: Unit, results: Sequence[Value], query: Query) -> Value:
        """Functions from several namespaces overload each other. Otherwise the first result wins."""
        found = [one for one in results if type(one) is Found]
        if len(found) > 1 and found[0].symbols[0].kind in FUNCTION_KINDS:
            return self._best(unit, list(dict.fromkeys(symbol for one in found for symbol in one.symbols)), query)
        return found[0] if found else next(filter(None, results), None)

    def _used_by(self, unit: Unit, module: Module) -> list[Module]:
        modules = [module]
        for one in modules:  # grows
            for entry in self.evaluator.entries(one, USING) or ():
                is_seen = type(entry) is Alias and self.linker.inclusion(unit, entry.unit) <= Inclusion.INCLUDED
                if is_seen and type(entry) is Alias and (used := self.namespace_of(entry)) and used not in modules:
                    modules.append(used)
        return modules[1:]

    def namespace_of(self, directive: Alias) -> Module | None:
        """The namespace of a `using namespace`. It is first sought without the others, which would be a cycle."""
        unit, index = directive.unit, directive.expression
        found = self._by_path(unit, index) or self.evaluator.denote(unit, index)
        return found if type(found) is Module else None

    def _by_path(self, unit: Unit, index: int) -> Module | External | None:
        named = unit.expressions[index]
        if type(named) is ex.Member:
            owner = self._by_path(unit, named.owner)
            return self.child(owner, named.name) if type(owner) is Module else owner
        if type(named) is not ex.Name:
            return None
        key, is_declared = unit.symbols[named.scope].definition.namespace, False
        while (module := self.evaluator.modules.named(key)) and named.name:
            if found := self.child(module, named.name):
                return found
            is_declared |= bool(self.evaluator.entries(module, named.name))
            if not key:
                return None if is_declared else self._nested_in_used(unit, named.name)
            key = key.rpartition(".")[0]
        return module

    def _nested_in_used(self, unit: Unit, name: str) -> Module | External:
        """`chrono` after `using namespace std`, or else a library's namespace."""
        root = self.evaluator.program.module("")
        own = [one for one in self.evaluator.entries(unit.symbols[0], USING) or () if type(one) is Alias]
        outer = (self.child(root, ex.name_of(unit.expressions[one.expression]) or "") for one in own)
        return next(filter(None, (self.child(one, name) for one in outer if one)), External(name))

    def child(self, module: Module, name: str) -> Module | None:
        nested = self.evaluator.modules.named(f"{module.key}.{name}".lstrip("."))
        return nested if nested is not None and nested.is_open else None

    def _own(self, unit: Unit, module: Module, query: Query) -> Value:
        entries = self.evaluator.entries(module, query.name) or ()
        found = self.among(unit, [entry for entry in entries if self._sees(unit, entry, query)], query)
        if type(found) is Found and query.space != Space.TYPE and self._may_be_prototype(found.symbols[0]):
            functions = [one for one in entries if type(one) is Symbol and one.kind == "function" and is_linked(one)]
            found = self._best(unit, functions, query) or found
        return found or (self.child(module, query.name) if query.space == Space.TYPE else None)

    def _may_be_prototype(self, symbol: Symbol) -> bool:
        """`handler_t on_open;` declares a function if that is a function's type."""
        is_bare = symbol.kind == "variable" and is_linked(symbol) and not symbol.definition.values
        return is_bare and type(self.evaluator.held(symbol)) is Signature

    def _sees(self, unit: Unit, entry: Symbol | Alias, query: Query) -> bool:
        inclusion = self.linker.inclusion(unit, entry.unit)
        if not query.is_wide:
            flags = entry.definition.flags if type(entry) is Symbol else 0
            if flags & Flag.INACTIVE and not query.is_inactive:
                return False
            if (
                flags & Flag.UNLIKELY
                and not query.is_unlikely
                and query.name in (self.evaluator.language.builtins or ())
            ):
                return False
            return inclusion <= (Inclusion.INCLUDED if type(entry) is Alias else Inclusion.BESIDE)
        is_shared = type(entry) is Symbol and is_linked(entry) and entry.kind in FUNCTION_KINDS
        return inclusion <= Inclusion.POSSIBLE or (is_shared and not unit.is_stub)

    def among(self, unit: Unit, entries: Sequence[Symbol | Alias], query: Query) -> Value:
        """What the entries that a scope has for a name come to."""
        symbols: list[Symbol] = []
        other: Value = None
        for entry in entries:
            if type(entry) is Symbol:
                symbols.append(entry)
            elif isinstance(entry, Alias):
                found = self.evaluator.modules.follow(entry, query.space)
                if type(found) is Found:
                    symbols += found.symbols
                elif isinstance(found, Module | External | ClassOf):
                    other = other or found
        return self._best(unit, symbols, query) or other

    def _best(self, unit: Unit, symbols: list[Symbol], query: Query) -> Value:
        ranks = [_rank(symbol, query) for symbol in symbols]
        best = min(ranks, default=_UNFIT)
        if best == _UNFIT:
            return None
        symbols = [symbol for symbol, rank in zip(symbols, ranks, strict=True) if rank == best]
        if len(symbols) > 1:
            symbols = [one for one in symbols if not self.linker.is_foreign(unit, one)] or symbols
            symbols = symbols if query.is_unlikely else _likely(symbols)
            own = [one for one in symbols if one.unit is unit and not one.definition.variant]
            symbols = own or symbols  # a file's own variable, type or C function hides those of other files
        linked = self.linker.link(unit, symbols)
        if len(linked) > 1 and unit.language is not self.evaluator.language:  # C does not see the overloads of C++
            linked = tuple([one for one in linked if not one.definition.variant]) or linked
        if (
            len(linked) > 1
            and linked[0].kind == "type"
            and type(union(map(self.evaluator.held, linked))) in (Union, NoneType)
        ):
            return union([Found((one,)) for one in linked])  # the build decides which of these aliases holds
        return Found(linked)


def _likely(symbols: list[Symbol]) -> list[Symbol]:
    """Drops what needs an option, if a plain build has something in its place."""
    plain = {one.definition.variant for one in symbols if not one.definition.flags & Flag.UNLIKELY}
    if any(one.unit.is_stub for one in symbols):  # `using std::name;` in one branch, and a stand-in in another
        plain = {one.definition.variant for one in symbols}
    return [
        one
        for one in symbols
        if not (plain and one.definition.flags & Flag.UNLIKELY)
        or (one.definition.variant and one.definition.variant not in plain)
    ]


def _rank(symbol: Symbol, query: Query) -> int:
    """Which of several kinds a name means. Where a macro has a function's name, a build has one or the other."""
    definition = symbol.definition
    if symbol.kind == "type" and definition.flags & Flag.HIDDEN and query.space != Space.TYPE:
        return 7  # what a macro stands for where it is used as a type
    if symbol.kind in CLASS_KINDS or symbol.kind in ("type", "type_parameter"):
        return 2 + bool(definition.variant)  # a specialisation is found by its arguments
    if query.space == Space.TYPE:
        return _UNFIT
    return 6 if symbol.kind == "macro" else int(symbol.kind not in FUNCTION_KINDS)
