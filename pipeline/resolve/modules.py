"""Resolves imports and the members of modules: exports, re-exports, wildcards, and definitions that share a name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, VARIABLE_KINDS
from extractors.paths import nearest
from pipeline.resolve.program import Alias, Module, Names, Symbol, Unit
from pipeline.resolve.values import ClassOf, External, Found, Value
from pipeline.resolve.wildcards import listed_names

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_TYPE_ONLY_KINDS = frozenset({"interface", "type", "type_parameter"})


class Modules:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.language = evaluator.language
        self.program = evaluator.program
        self.layout, self.memo = evaluator.layout, evaluator.memo

    def imported(self, unit: Unit, specifier: str, form: str = "") -> Value:
        """The module that an import names: one of the repository's, an external one, or None if it is broken or
        ambiguous.
        """
        layout = self.layout
        if not unit.is_stub and (keys := layout.candidates(unit.path, specifier, form)):
            if len(keys) > 1:
                return None
            self.memo.reads.add(key := keys[0])
            pooled = self.program.units.get(key) if key not in self.program.modules else None
            return Found((pooled.symbols[0],)) if pooled else self.program.module(key)
        name = specifier if unit.is_stub else layout.outside(unit.path, specifier)
        if name is None:
            return None
        known = self.named(name)
        return known if known is not None and known.is_open else External(name)

    def named(self, key: str) -> Module | None:
        self.memo.reads.add(key)
        return self.program.modules.get(key)

    def member(self, module: Module, name: str, space: int, unit: Unit | None) -> Value:
        found = self.exported(module, name, space, unit, set()) or self.submodule(module, name)
        if found is None and name == self.language.module_value:
            return module
        if found is None and (value := self.as_value(module, unit)):
            found = self.evaluator.members.of(self.evaluator.read(value), name, space, unit)
        if found is None and module.is_open:
            return External(f"{module.key}.{name}")
        return found

    def submodule(self, module: Module, name: str) -> Module | None:
        if module.is_open or not module.key:
            nested = self.named(f"{module.key}.{name}".lstrip("."))
            return nested if nested is not None and nested.is_open else None
        key = self.layout.child(module.key, name)
        return None if key is None else self.named(key) or self.program.module(key)

    def as_value(self, module: Module, unit: Unit | None) -> Value:
        """The export that stands for the module when it is used as a value, such as `module.exports`."""
        name = self.language.module_value
        found = self.pick(self.evaluator.entries(module, name), Space.VALUE, unit) if name else None
        return None if found is module else found

    def exported(self, module: Module, name: str, space: int, unit: Unit | None, seen: set[Module]) -> Value:
        seen.add(module)
        return self._declared(module, name, space, unit) or self.in_wildcards(module.names, name, space, unit, seen)

    def _declared(self, module: Module, name: str, space: int, unit: Unit | None) -> Value:
        entries = self.evaluator.entries(module, name)
        if entries and (child := self._imports_own_child(module, name, entries[0])):
            return child
        return self.pick(entries, space, unit)

    def _imports_own_child(self, module: Module, name: str, entry: Symbol | Alias) -> Module | None:
        """A package that imports its own submodule, as in `from . import json`, means the submodule."""
        if type(entry) is not Alias or entry.unit.module is not module:
            return None
        expression = entry.unit.expressions[entry.expression]
        if type(expression) is not ex.Member or expression.name != name:
            return None
        owner = entry.unit.expressions[expression.owner]
        own = type(owner) is ex.Module and self.imported(entry.unit, owner.specifier) is module
        return self.submodule(module, name) if own else None

    def in_wildcards(self, names: Names, name: str, space: int, unit: Unit | None, seen: set[Module]) -> Value:
        """Searches what the wildcard imports among `names` bring. `seen` holds the modules that were tried already."""
        for source in self.evaluator.wildcards.providers(names, name) if "*" in names else ():
            if isinstance(source, ClassOf):
                found = self.evaluator.members.of(source, name, space, unit)
                found = None if type(found) is External else found
            elif source in seen:
                continue
            elif listed_names(source) is None:
                found = self._declared(source, name, space, unit)
            else:
                found = self.exported(source, name, space, unit, seen)
            if found is not None:
                return found
        return None

    def pick(self, entries: list[Symbol | Alias] | None, space: int, unit: Unit | None) -> Value:
        """Chooses among one scope's entries for a name: declarations first, then imports, then variables."""
        if entries and unit is not None and self.layout.hides_files:
            entries = [entry for entry in entries if self.sees(unit, entry.unit)]
        if entries and unit is not None and self.language.open_types:
            entries = [e for e in entries if type(e) is not Symbol or self.evaluator.open_types.may_use(unit, e)]
        if entries and unit is not None and self.program.has_accessors and not unit.language.accessors:
            entries = [entry for entry in entries if _is_for_all_languages(entry)]
        if not entries:
            return None
        symbols = self.best([entry for entry in entries if type(entry) is Symbol], space)
        if not symbols or symbols[0].kind in VARIABLE_KINDS or (space == Space.CALLED and symbols[0].kind == "module"):
            module = None
            for entry in entries:
                if type(entry) is Alias and (found := self.follow(entry, space)) is not None:
                    if type(found) is not Module or space != Space.CALLED:
                        return found
                    module = module or found  # a function may share its name
            if module and (not self.language.separate_fields or self.as_value(module, unit)):
                return module
            if self.language.separate_fields and symbols and symbols[0].kind == "module":
                return None  # a wildcard may still bring a function of the module's name
        if len(symbols) > 1:  # the repository may be the library that a stub describes
            own = {_shape(symbol) for symbol in symbols if not symbol.unit.is_stub and symbol.kind in CLASS_KINDS}
            symbols = [symbol for symbol in symbols if not symbol.unit.is_stub or _shape(symbol) not in own]
        are_overloads = self.language.argument_labels and symbols and symbols[0].kind == "function"
        if len(symbols) > 1 and unit is not None and not are_overloads:
            symbols = self._nearest(symbols, unit)
        return Found(tuple(symbols)) if symbols else None

    def _nearest(self, namesakes: list[Symbol], unit: Unit) -> list[Symbol]:
        """Of each definition that several files repeat, the one that a file means. Overloads are not repeats."""
        repeats: dict[str, list[Symbol]] = {}
        for symbol in namesakes:
            is_overload = self.language.overloads and symbol.kind not in CLASS_KINDS
            repeats.setdefault(symbol.definition.variant if is_overload else "", []).append(symbol)
        kept = (nearest(self._preferred(unit, same), unit.path, lambda one: one.unit.path) for same in repeats.values())
        return [symbol for same in kept for symbol in same]

    def sees(self, unit: Unit, other: Unit) -> bool:
        return other is unit or other.is_stub or unit.is_stub or self.layout.sees(unit.path, other.path)

    def built_with(self, unit: Unit, symbols: Sequence[Symbol]) -> Sequence[Symbol]:
        """The symbols whose files are compiled together with `unit`, or all of them if none is."""
        layout = self.layout
        return [symbol for symbol in symbols if layout.built_with(unit.path, symbol.unit.path)] or symbols

    def _preferred(self, unit: Unit, namesakes: Sequence[Symbol]) -> list[Symbol]:
        """The namesakes that shadow the others, as the first class of a name on a classpath does. Overloads
        all stay.
        """
        built = self.built_with(unit, namesakes)
        ranks = [self.layout.precedence(unit.path, symbol.unit.path) for symbol in built]
        best = min(ranks, default=0)
        return [symbol for symbol, rank in zip(built, ranks, strict=True) if rank == best]

    def best(self, symbols: list[Symbol], space: int) -> list[Symbol]:
        """The symbols of the kind that a `Space` prefers. The parts of one type count once."""
        if len(symbols) == 1:
            return [symbols[0].whole] if space != Space.TYPE or self.rank(symbols[0], space) == 0 else []
        ranks = [self.rank(symbol, space) for symbol in symbols]
        least = 0 if space == Space.TYPE else min(ranks, default=0)
        kept = [symbol.whole for symbol, rank in zip(symbols, ranks, strict=True) if rank == least]
        if kept and kept[-1].definition.variant.startswith("#"):  # it replaced the ones before it
            return kept[-1:]
        return list(dict.fromkeys(kept))

    def rank(self, symbol: Symbol, space: int) -> int:
        """How well a symbol's kind suits a `Space`; 0 is best."""
        is_function, is_variable = symbol.kind in FUNCTION_KINDS, symbol.kind in VARIABLE_KINDS
        if space == Space.TYPE:
            return int(
                is_function or is_variable or (symbol.kind == "object" and not symbol.unit.language.objects_are_types)
            )
        if symbol.kind == "constructor":
            return 4
        if space == Space.CALLED and is_function:
            return 0
        if self.language.separate_fields:
            return 3 if is_function else (space == Space.CALLED) + (not is_variable)
        return 3 if symbol.kind in _TYPE_ONLY_KINDS else (space == Space.CALLED) + is_variable

    def follow(self, alias: Alias, space: int) -> Value:
        """What an alias denotes. An import brings a name in every `Space`, so it is looked up in the one that is
        wanted.
        """
        evaluator, unit = self.evaluator, alias.unit
        expression = unit.expressions[alias.expression]
        if (type(expression) is not ex.Name and type(expression) is not ex.Member) or expression.space == space:
            return evaluator.denote(unit, alias.expression)
        key = (alias.expression, space)
        rule = evaluator.rules[type(expression)]
        return evaluator.memoise(unit.denoted, key, rule, unit, replace(expression, space=space))


def _is_for_all_languages(entry: Symbol | Alias) -> bool:
    """Of a joined language's top-level definitions, the main language can name only the classes."""
    return not entry.unit.language.accessors or (type(entry) is Symbol and entry.kind in CLASS_KINDS)


def _shape(symbol: Symbol) -> tuple[bool, int]:
    return symbol.kind in CLASS_KINDS, len(symbol.definition.type_parameters)
