"""Links the facts of one language's files into modules, scopes and symbols. Nothing is evaluated here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from extractors.expressions import Expression
from extractors.facts import CLASS_KINDS, VARIABLE_KINDS, Definition, Facts, Flag
from extractors.language import Language
from extractors.packed import Packed

Names = dict[str, list["Symbol | Alias"]]

METHOD_KINDS = frozenset({"method", "property"})
MODULE_KINDS = frozenset({"file", "namespace", "module"})
_TYPE_KINDS = CLASS_KINDS | {"impl"}


class Unit:
    """One source file or stub, with the memoised values of its expressions."""

    def __init__(
        self, path: str, packed: Packed, facts: Facts, module: "Module", language: Language, *, is_stub: bool
    ) -> None:
        self.path = path
        self.language = language  # its own, which is not the program's if several languages share one
        self.packed = packed
        self.facts = facts
        self.module = module
        self.is_stub = is_stub
        self.symbols: list[Symbol] = []
        self.denoted: dict[Any, Any] = {}  # the memo table of `Evaluator.denote`
        self.values: dict[int, Any] = {}  # the memo table of `Evaluator.value`

    @cached_property
    def expressions(self) -> list[Expression]:
        return list(self.facts.expressions)


class Alias:
    """A name that stands for an expression, as an import does."""

    __slots__ = ("expression", "unit")

    def __init__(self, unit: Unit, expression: int) -> None:
        self.unit = unit
        self.expression = expression


class Symbol:
    """A definition, linked to the scope around it and the names inside it.

    A type may be declared in several parts, such as partial classes and `impl` blocks. Each part's `whole` is the first
    one, and that one lists the others in `parts`.
    """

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

    @property
    def key(self) -> str:
        return scope_key(self.definition, self.unit.path)

    def declare(self, name: str, entry: "Symbol | Alias") -> None:
        if self.names is None:
            self.names = {}
        self.names.setdefault(name, []).append(entry)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.unit.path}::{self.definition.symbol}>"


class Module:
    """The names that other code can import from a file, a package or a namespace."""

    __slots__ = ("is_open", "key", "names", "scopes")

    def __init__(self, key: str) -> None:
        self.key = key
        self.names: Names = {}
        self.scopes: list[Symbol] = []
        self.is_open = False  # a name that it lacks may exist outside the repository

    def __repr__(self) -> str:
        return f"<module {self.key}>"


class Program:
    """All files of one language, and the stubs that describe its standard library.

    Another language's files may join them, as Kotlin's join Java's. `joined` gives that language for each of its files
    and stubs. The layout and most rules are still those of `language`.
    """

    def __init__(
        self,
        language: Language,
        sources: Mapping[str, Packed],
        manifests: Mapping[str, Any],
        stubs: Mapping[str, Packed],
        joined: Mapping[str, Language] = {},
    ) -> None:
        self.language = language
        self.has_accessors = any(own.accessors for own in joined.values())
        facts = {path: packed.unpack() for path, packed in sources.items()}
        self.layout = language.layout(facts, manifests)
        self.modules: dict[str, Module] = {}
        self.impls: list[Symbol] = []  # blocks that add members to a type which is declared elsewhere
        self.wholes: list[Symbol] = []  # the types that have several parts
        self.loose_impls: dict[Symbol, list[Symbol]] = {}  # by trait: its impls for types that are not classes
        self.external_impls: dict[str, list[Symbol]] = {}  # by the name of the type; see `open_types`
        self.extensions: dict[str, list[Symbol]] = defaultdict(list)
        self.units: dict[str, Unit] = {}
        self.stubs: list[Unit] = []
        for path, packed in sources.items():
            module, own = self.module(self.layout.module(path)), joined.get(path, language)
            self.units[path] = self._link(Unit(path, packed, facts[path], module, own, is_stub=False))
        for name, packed in stubs.items():
            module, own = self._namespace(name), joined.get(name, language)
            self.stubs.append(self._link(Unit(name, packed, packed.unpack(), module, own, is_stub=True)))
        for module in self.modules.values():
            self._merge_partial([module.names])

    @cached_property
    def methods(self) -> dict[str, list[Symbol]]:
        """The repository's methods and properties, by name."""
        found = defaultdict(list)
        for symbol in (symbol for unit in self.units.values() for symbol in unit.symbols):
            if symbol.kind in METHOD_KINDS and not _is_hidden(symbol):
                found[symbol.definition.name].append(symbol)
        return dict(found)

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The names of functions and types by their lower case, if the language ignores case."""
        found = defaultdict(set)
        for unit in (*self.units.values(), *self.stubs) if self.language.ignores_case else ():
            for symbol in unit.symbols:
                if symbol.kind not in VARIABLE_KINDS:
                    found[symbol.definition.name.lower()].add(symbol.definition.name)
        return {lowercase: sorted(names) for lowercase, names in found.items()}

    def is_test(self, path: str) -> bool:
        return self.units[path].language.is_test(path) and not self.layout.is_served(path)

    def module(self, key: str) -> Module:
        found = self.modules.get(key)
        if found is None:
            found = self.modules[key] = Module(key)
        return found

    def _namespace(self, name: str) -> Module:
        """The module of a dotted name. It and its parents are open: a library may add names to them."""
        outer = name
        while outer:
            self.module(outer).is_open = True
            outer = outer.rpartition(".")[0]
        return self.module(name)

    def _link(self, unit: Unit) -> Unit:
        """Makes the file's symbols, and declares each name in its scope and, if exported, in its module."""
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
            elif definition.name and not definition.flags & Flag.UNLISTED:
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
        """Joins the partial types that share a name in these scopes, and then their nested types."""
        groups: dict[tuple[str, str, int], list[Symbol]] = defaultdict(list)
        for names in tables:
            for name, entries in names.items():
                for entry in entries:
                    if isinstance(entry, Symbol) and entry.definition.flags & Flag.PARTIAL:
                        groups[name, self.package(entry), len(entry.definition.type_parameters)].append(entry)
        for group in groups.values():
            whole, *others = sorted(group, key=lambda part: (not part.unit.is_stub, _is_hidden(part)))
            self.join(whole, others)
            self._merge_partial([part.names for part in group if part.names])

    def join(self, whole: Symbol, parts: Sequence[Symbol]) -> None:
        """Adds parts to a type."""
        if parts and not whole.parts:
            self.wholes.append(whole)
        whole.parts += tuple(parts)
        for part in parts:
            part.whole = whole

    def package(self, symbol: Symbol) -> str:
        """The `package` part of the symbol's node identity."""
        return "" if symbol.unit.is_stub else self.layout.package(symbol.unit.path, symbol.definition.namespace)


def scope_key(definition: Definition, path: str) -> str:
    """The read that stands for a scope: its file's path or, since other files may add to a type, the type's name."""
    is_type = definition.kind in _TYPE_KINDS or (
        definition.flags & Flag.PARTIAL and definition.kind not in MODULE_KINDS
    )
    return definition.name if is_type and definition.name else path


def _is_hidden(symbol: Symbol) -> bool:
    return bool(symbol.definition.flags & Flag.HIDDEN)


def external_name(symbol: Symbol) -> str:
    """The dotted name of a stub's definition. A top-level function's overloads share one."""
    definition = symbol.definition
    name = definition.name if symbol.parent and symbol.parent.module else definition.symbol
    return ".".join(filter(None, (definition.namespace or symbol.unit.path, name)))
