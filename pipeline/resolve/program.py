"""One language's facts in; its files linked into modules, scopes and symbols out. Nothing is evaluated."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from extractors.expressions import Expression
from extractors.facts import Definition, Facts, Flag
from extractors.language import Language
from extractors.packed import Packed

Names = dict[str, list["Symbol | Alias"]]


class Unit:
    """One file, with the evaluator's memory of it."""

    def __init__(self, path: str, packed: Packed, facts: Facts, module: "Module", *, is_stub: bool) -> None:
        self.path = path
        self.packed = packed
        self.facts = facts
        self.module = module
        self.is_stub = is_stub
        self.symbols: list[Symbol] = []
        self.denoted: dict[Any, Any] = {}
        self.values: dict[int, Any] = {}

    @cached_property
    def expressions(self) -> list[Expression]:
        return list(self.facts.expressions)


class Alias:
    """A name that stands for an expression of another scope or module."""

    __slots__ = ("expression", "unit")

    def __init__(self, unit: Unit, expression: int) -> None:
        self.unit = unit
        self.expression = expression


class Symbol:
    """A definition in its scope. A type declared in parts has one `whole`, which lists the `parts`."""

    __slots__ = ("definition", "index", "kind", "module", "names", "parent", "parts", "unit", "whole")

    def __init__(self, definition: Definition, unit: Unit, index: int, parent: "Symbol | None") -> None:
        self.definition = definition
        self.kind = definition.kind
        self.unit = unit
        self.index = index
        self.parent = parent
        self.whole = self
        self.names: Names | None = None  # `*` holds the wildcard imports
        self.parts: tuple[Symbol, ...] = ()  # other than itself
        self.module: Module | None = None  # the module that it opens, if it is a file, namespace or module

    def declare(self, name: str, entry: "Symbol | Alias") -> None:
        if self.names is None:
            self.names = {}
        self.names.setdefault(name, []).append(entry)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.unit.path}::{self.definition.symbol}>"


class Module:
    """What other code sees of one or more files or namespace blocks."""

    __slots__ = ("is_open", "key", "names", "scopes")

    def __init__(self, key: str) -> None:
        self.key = key
        self.names: Names = {}
        self.scopes: list[Symbol] = []
        self.is_open = False  # a name that it lacks may exist outside the repository

    def __repr__(self) -> str:
        return f"<module {self.key}>"


class Program:
    def __init__(
        self,
        language: Language,
        sources: Mapping[str, Packed],
        manifests: Mapping[str, Any],
        stubs: Mapping[str, Packed],
    ) -> None:
        self.language = language
        facts = {path: packed.unpack() for path, packed in sources.items()}
        self.layout = language.layout(facts, manifests)
        self.modules: dict[str, Module] = {}
        self.impls: list[Symbol] = []
        self.loose_impls: dict[Symbol, list[Symbol]] = {}  # by trait: those for types that are no class
        self.extensions: dict[str, list[Symbol]] = defaultdict(list)
        self.units = {
            path: self._link(Unit(path, packed, facts[path], self.module(self.layout.module(path)), is_stub=False))
            for path, packed in sources.items()
        }
        self.stubs = [
            self._link(Unit(name, packed, packed.unpack(), self._namespace(name), is_stub=True))
            for name, packed in stubs.items()
        ]
        for module in self.modules.values():
            self._merge_partial([module.names])

    def is_test(self, path: str) -> bool:
        return self.language.is_test(path) and not self.layout.is_served(path)

    def module(self, key: str) -> Module:
        found = self.modules.get(key)
        if found is None:
            found = self.modules[key] = Module(key)
        return found

    def _namespace(self, name: str) -> Module:
        outer = name
        while outer:
            self.module(outer).is_open = True
            outer = outer.rpartition(".")[0]
        return self.module(name)

    def _link(self, unit: Unit) -> Unit:
        symbols, exports_all = unit.symbols, not self.language.explicit_exports
        symbols.append(Symbol(unit.facts.definitions[0], unit, 0, None))
        self._open(symbols[0], unit.module)
        for index, definition in enumerate(unit.facts.definitions[1:], 1):
            parent = symbols[definition.parent]
            symbols.append(symbol := Symbol(definition, unit, index, parent))
            if symbol.kind == "namespace":
                self._open(symbol, self._namespace(definition.namespace))
            elif symbol.kind == "impl":
                self.impls.append(symbol)
            elif definition.name:
                parent.declare(definition.name, symbol)
                if parent.module and (exports_all or unit.is_stub):
                    parent.module.names.setdefault(definition.name, []).append(symbol)
                if symbol.kind == "module" and unit.is_stub and parent.module:
                    self._open(symbol, self._namespace(f"{parent.module.key}.{definition.name}"))
                elif symbol.kind == "module":
                    self._open(
                        symbol,
                        self.module(f"{parent.module.key if parent.module else (unit.path, index)}::{definition.name}"),
                    )
                if definition.flags & Flag.EXTENSION:
                    self.extensions[definition.name].append(symbol)
        for binding in unit.facts.bindings:
            scope, alias = symbols[binding.scope], Alias(unit, binding.value)
            if binding.local:
                scope.declare(binding.name, alias)
            if binding.exported and scope.module:
                scope.module.names.setdefault(binding.name, []).append(alias)
        return unit

    @staticmethod
    def _open(scope: Symbol, module: Module) -> None:
        scope.module = module
        module.scopes.append(scope)

    def _merge_partial(self, tables: Iterable[Names]) -> None:
        """Give same-named partial types of these scopes one `whole`, and so on for their members."""
        groups: dict[tuple[str, str, int], list[Symbol]] = defaultdict(list)
        for names in tables:
            for name, entries in names.items():
                for entry in entries:
                    if isinstance(entry, Symbol) and entry.definition.flags & Flag.PARTIAL:
                        groups[name, self.package(entry), len(entry.definition.type_parameters)].append(entry)
        for group in groups.values():
            whole, *others = sorted(group, key=lambda part: (not part.unit.is_stub, _is_hidden(part)))
            whole.parts = tuple(others)
            for part in others:
                part.whole = whole
            self._merge_partial([part.names for part in group if part.names])

    def package(self, symbol: Symbol) -> str:
        return "" if symbol.unit.is_stub else self.layout.package(symbol.unit.path, symbol.definition.namespace)


def _is_hidden(symbol: Symbol) -> bool:
    return bool(symbol.definition.flags & Flag.HIDDEN)


def external_name(symbol: Symbol) -> str:
    """The dotted name of a stub's definition."""
    definition = symbol.definition
    return ".".join(filter(None, (definition.namespace or symbol.unit.path, definition.symbol)))
