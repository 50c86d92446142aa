"""A bare name or a module's member in, what it denotes out: lexical scopes, imports and re-exports."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, VARIABLE_KINDS, Flag, Op, Space
from extractors.paths import nearest
from pipeline.resolve.program import Alias, Module, Names, Symbol, Unit
from pipeline.resolve.values import OUTSIDE, ClassOf, External, Found, This, Value

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_TYPE_ONLY_KINDS = frozenset({"interface", "type", "type_parameter"})


class Scopes:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.program = evaluator.program
        self.language = evaluator.language
        self._outer: dict[tuple[Symbol, str, int], Any] = {}
        self._opened: dict[Unit, Any] = {}

    def lookup(self, start: Symbol, name: str, space: int) -> Value:
        scope: Symbol | None = start
        inherited: Value = None
        while scope is not None and scope.module is None:
            found: Value = None
            if scope.kind not in CLASS_KINDS and scope.kind != "impl":
                found = self._declared(scope, name, space)
                if type(found) is Found and not self.language.implicit_self and _is_function_member(found.symbols[0]):
                    found = None
            elif self.language.open_nesting:
                found = self._in_nesting(scope, name, space)
            elif scope is start or self.language.implicit_self:
                found = self._in_class(scope, name, space)
                if type(found) is External:  # an external base may have it, unless something else does
                    found, inherited = None, inherited or found
                elif self.language.functional_interfaces and _is_other_space(found, space):
                    found = None  # only a call names a method, so an outer field of that name is meant
            if found is not None:
                return found
            scope = scope.parent
        assert scope is not None
        if self.language.open_nesting and space == Space.VALUE and (found := self._in_ancestors(start, name)):
            return found
        if scope.names and "*" in scope.names:  # first, or one that starts with this very name would find it unknown
            for alias in reversed(self._wildcards(scope.names)):
                self.evaluator.denote(alias.unit, alias.expression)
        found = self.evaluator.recall(self._outer, (scope, name, space), self._in_module, scope, (name, space))
        if found is None:
            return inherited if space == Space.CALLED and inherited else self._undefined(scope, name, space)
        return found

    def _in_nesting(self, scope: Symbol, name: str, space: int) -> Value:
        """A hidden class only qualifies the one in it, as `A` does in `class A::B`."""
        if scope.definition.flags & Flag.HIDDEN:
            return self._declared(scope, name, space) if not scope.definition.name else None
        own = self.evaluator.members.own(scope.whole, (name, space, None, None))
        return Found(tuple(own)) if own else None

    def _in_ancestors(self, start: Symbol, name: str) -> Value:
        while start.kind not in CLASS_KINDS and start.parent is not None:
            start = start.parent
        if start.parent is None:
            return None
        found = self.evaluator.members.of(This(start.whole), name, Space.VALUE, start.unit, lexical=True)
        return found if type(found) is Found else None

    def _in_class(self, scope: Symbol, name: str, space: int) -> Value:
        if not self.language.implicit_self or scope.kind == "impl":
            found = self._declared(scope, name, space)
            return Found(found.symbols, on_class=True) if type(found) is Found else found
        return self.evaluator.members.of(This(scope.whole), name, space, scope.unit, lexical=True)

    def _declared(self, scope: Symbol, name: str, space: int) -> Value:
        if scope.names is None:
            return None
        found = self.pick(scope.names.get(name), space, scope.unit)
        return self._in_wildcards(scope.names, name, space, scope.unit, set()) if found is None else found

    def _in_module(self, start: Symbol, wanted: tuple[str, int]) -> Value:
        """From a file or namespace outwards: its own names, its module's, and then its wildcards'."""
        name, space = wanted
        unit, scope = start.unit, start
        while True:
            assert scope.module
            found = self.pick(scope.names.get(name), space, unit) if scope.names else None
            for module in self._visible_modules(scope):
                found = found or self._pooled(module, name, space, unit) or self._child(module, name, scope)
            if found is None and scope.names:
                found = self._in_wildcards(scope.names, name, space, unit, set())
            if found is not None:
                return found
            outer = scope.parent
            while outer is not None and outer.module is None:
                outer = outer.parent
            if outer is None:
                return self._in_ambient(unit, name, space) or self.in_prelude(name, space, unit)
            scope = outer

    def _pooled(self, module: Module, name: str, space: int, unit: Unit | None) -> Value:
        entries = module.names.get(name)
        if entries and unit is not None and space == Space.CALLED:
            entries = self._reached(entries, unit)
        elif not entries and self.language.open_nesting and unit is not None and space == Space.VALUE:
            return self._in_wildcards({"*": self._reached(module.names.get("*", []), unit)}, name, space, unit, set())
        return self.pick(entries, space, unit)

    def _reached(self, entries: list[Symbol | Alias], unit: Unit) -> list[Symbol | Alias]:
        reaches = self.program.layout.reaches
        return [e for e in entries if e.unit is unit or e.unit.is_stub or reaches(unit.path, e.unit.path)]

    def _visible_modules(self, scope: Symbol) -> list[Module]:
        assert scope.module
        if self.language.explicit_exports and not scope.unit.is_stub:
            return []
        modules, key = [scope.module], scope.module.key
        while self.language.outer_namespaces and scope.kind == "namespace" and (key := key.rpartition(".")[0]):
            modules.append(self.program.modules[key])
        return modules

    def _child(self, module: Module, name: str, scope: Symbol) -> Value:
        if scope.kind == "namespace" and self.language.outer_namespaces:
            return self.submodule(module, name)
        return None

    def _in_ambient(self, unit: Unit, name: str, space: int) -> Value:
        for path in () if unit.is_stub else self.program.layout.ambient(unit.path):
            found = self._exported(self.program.units[path].module, name, space, unit, set())
            if found is not None:
                return found
        return self._implied(unit, name, space)

    def _implied(self, unit: Unit, name: str, space: int) -> Value:
        for bound, dotted in () if unit.is_stub else self.program.layout.implied_imports(unit.path):
            if bound == name:
                return self._by_dotted_name(dotted, unit)
            if bound == "*" and (source := self.evaluator.read(self._by_dotted_name(dotted, unit))):
                found = self.evaluator.members.of(source, name, space, unit)
                if type(found) is Found:
                    return found
        return None

    def _by_dotted_name(self, dotted: str, unit: Unit) -> Value:
        found: Value = self.program.modules.get(dotted)
        if found is None:
            outer, _, name = dotted.rpartition(".")
            owner = self.evaluator.read(self._by_dotted_name(outer, unit)) if dotted else None
            found = self.evaluator.members.of(owner, name, Space.TYPE, unit)
        return found or External(dotted)

    def sees(self, unit: Unit, extension: Symbol) -> bool:
        """Whether a file stands in the namespace of an extension, or imports it or its class."""
        namespace = extension.definition.namespace
        if not (namespace and self.language.outer_namespaces):
            return True
        opened = self.evaluator.recall(self._opened, unit, self._opened_by, unit, None) or ()
        return namespace in opened or namespace in self.language.prelude

    def _opened_by(self, unit: Unit, _: None) -> set[str]:
        scopes = [scope for scope in unit.symbols if scope.module]
        opened = {module.key for scope in scopes for module in self._visible_modules(scope)}
        tables = [unit.module.names, *(scope.names or {} for scope in scopes)]
        implied = self.program.layout.implied_imports(unit.path)
        sources = [self._follow(alias, Space.TYPE) for names in tables for alias in self._wildcards(names)]
        sources += [self._by_dotted_name(dotted, unit) for name, dotted in implied if name == "*"]
        opened |= {source.key for source in sources if type(source) is Module}
        return opened | {source.symbols[0].definition.namespace for source in sources if type(source) is Found}

    def in_prelude(self, name: str, space: int, unit: Unit | None = None) -> Value:
        modules = self.program.modules
        for key in self.language.prelude:
            if unit is not None and unit.module.key == key and not unit.is_stub:
                continue  # the file's own module, which has been searched
            if key in modules and (found := self._exported(modules[key], name, space, unit, set())):
                return found
        root = modules.get(name) if "" in self.language.prelude else None
        return root if root is not None and root.is_open else None

    def builtin_name(self, name: str) -> str:
        return f"{self.language.prelude[0]}.{name}".lstrip(".") if self.language.prelude else name

    def _undefined(self, scope: Symbol, name: str, space: int) -> Value:
        builtins = self.language.builtins
        if builtins is None:
            whole = [self._follow(alias, Space.TYPE) for alias in self._wildcards(scope.names or {})]
            names = [source.name for source in whole if type(source) is External]
            names += [m.key for m in whole if type(m) is Module and all(s.unit.is_stub for s in m.scopes)]
            return External(self.program.layout.undefined(name, names, called=space == Space.CALLED))
        if name in builtins:
            return External(self.builtin_name(name))
        sources = [self._follow(alias, Space.VALUE) for alias in self._wildcards(scope.names or {})]
        outside = [source for source in sources if type(source) is External]
        if not outside or not name.isidentifier():
            return None
        return External(f"{outside[0].name}.{name}") if len(outside) == 1 else OUTSIDE

    # Modules

    def imported(self, unit: Unit, specifier: str) -> Value:
        layout = self.program.layout
        if not unit.is_stub and (key := layout.find(unit.path, specifier)) is not None:
            pooled = self.program.units.get(key) if key not in self.program.modules else None
            return Found((pooled.symbols[0],)) if pooled else self.program.module(key)
        name = specifier if unit.is_stub else layout.outside(unit.path, specifier)
        if name is None:
            return None
        known = self.program.modules.get(name)
        return known if known is not None and known.is_open else External(name)

    def member(self, module: Module, name: str, space: int, unit: Unit | None) -> Value:
        found = self._exported(module, name, space, unit, set()) or self.submodule(module, name)
        if found is None and name == self.language.module_value:
            return module
        if found is None and (value := self.as_value(module, unit)):
            found = self.evaluator.members.of(self.evaluator.read(value), name, space, unit)
        if found is None and module.is_open:
            return External(f"{module.key}.{name}")
        return found

    def submodule(self, module: Module, name: str) -> Module | None:
        if module.is_open or not module.key:
            nested = self.program.modules.get(f"{module.key}.{name}".lstrip("."))
            return nested if nested is not None and nested.is_open else None
        key = self.program.layout.child(module.key, name)
        return None if key is None else self.program.module(key)

    def as_value(self, module: Module, unit: Unit | None) -> Value:
        name = self.language.module_value
        found = self.pick(module.names.get(name), Space.VALUE, unit) if name else None
        return None if found is module else found

    def _exported(self, module: Module, name: str, space: int, unit: Unit | None, seen: set[Module]) -> Value:
        seen.add(module)
        entries = module.names.get(name)
        if entries and (child := self._imports_own_child(module, name, entries[0])):
            return child
        found = self.pick(entries, space, unit)
        if found is None and "*" in module.names:
            return self._in_wildcards(module.names, name, space, unit, seen)
        return found

    def _imports_own_child(self, module: Module, name: str, entry: Symbol | Alias) -> Module | None:
        """A package that imports its own submodule, as in `from . import json`, means the submodule."""
        if type(entry) is not Alias or entry.unit.module is not module:
            return None
        expression = entry.unit.expressions[entry.expression]
        if expression[0] != Op.MEMBER or expression[2] != name:
            return None
        owner = entry.unit.expressions[expression[1]]
        own = owner[0] == Op.MODULE and self.imported(entry.unit, owner[1]) is module
        return self.submodule(module, name) if own else None

    @staticmethod
    def _wildcards(names: Names) -> list[Alias]:
        return [entry for entry in names.get("*", ()) if type(entry) is Alias]

    def _in_wildcards(self, names: Names, name: str, space: int, unit: Unit | None, seen: set[Module]) -> Value:
        if "*" not in names:
            return None
        for alias in reversed(self._wildcards(names)):  # a later import overwrites an earlier one
            source, found = self.evaluator.read(self.evaluator.denote(alias.unit, alias.expression)), None
            if type(source) is ClassOf:
                found = self.evaluator.members.of(source, name, space, unit)
                found = None if type(found) is External else found
            elif type(source) is Module and source not in seen and self._offers(source, name):
                found = self._exported(source, name, space, unit, seen)
            if found is not None:
                return found
        return None

    def _offers(self, module: Module, name: str) -> bool:
        listed = module.scopes[0].unit.facts.wildcard_names if module.scopes else None
        if not name.isidentifier() and name[:1] != "$":
            return listed is None
        hidden = self.language.wildcard_hides
        return name in listed if listed is not None else not (hidden and name.startswith(hidden))

    # Choosing among same-named entries

    def pick(self, entries: list[Symbol | Alias] | None, space: int, unit: Unit | None) -> Value:
        """What one scope's entries for a name denote: declarations, else imports, else variables."""
        if not entries:
            return None
        symbols = self.best([entry for entry in entries if type(entry) is Symbol], space)
        if not symbols or symbols[0].kind in VARIABLE_KINDS or (space == Space.CALLED and symbols[0].kind == "module"):
            module = None
            for entry in entries:
                if type(entry) is Alias and (found := self._follow(entry, space)) is not None:
                    if type(found) is not Module or space != Space.CALLED:
                        return found
                    module = module or found  # a function may share its name
            if module:
                return module
        if len(symbols) > 1 and unit is not None:
            symbols = nearest(self.built_with(unit, symbols), unit.path, lambda symbol: symbol.unit.path)
        return Found(tuple(symbols)) if symbols else None

    def built_with(self, unit: Unit, symbols: Sequence[Symbol]) -> Sequence[Symbol]:
        layout = self.program.layout
        return [symbol for symbol in symbols if layout.built_with(unit.path, symbol.unit.path)] or symbols

    def best(self, symbols: list[Symbol], space: int) -> list[Symbol]:
        """The symbols of the kind that a space prefers, each type once."""
        if len(symbols) == 1:
            return [symbols[0].whole] if space != Space.TYPE or self.rank(symbols[0], space) == 0 else []
        ranks = [self.rank(symbol, space) for symbol in symbols]
        least = 0 if space == Space.TYPE else min(ranks, default=0)
        kept = [symbol.whole for symbol, rank in zip(symbols, ranks, strict=True) if rank == least]
        if kept and kept[-1].definition.variant.startswith("#"):  # it replaced the ones before it
            return kept[-1:]
        return list(dict.fromkeys(kept))

    def rank(self, symbol: Symbol, space: int) -> int:
        is_function, is_variable = symbol.kind in FUNCTION_KINDS, symbol.kind in VARIABLE_KINDS
        if space == Space.TYPE:
            return int(is_function or is_variable or symbol.kind == "object")
        if symbol.kind == "constructor":
            return 4
        if space == Space.CALLED and is_function:
            return 0
        if self.language.separate_fields:
            return 3 if is_function else (space == Space.CALLED) + (not is_variable)
        return 3 if symbol.kind in _TYPE_ONLY_KINDS else (space == Space.CALLED) + is_variable

    def _follow(self, alias: Alias, space: int) -> Value:
        """An import takes a name in every space, so look it up again in the one that is asked for."""
        evaluator, unit = self.evaluator, alias.unit
        expression = unit.expressions[alias.expression]
        if expression[0] not in (Op.NAME, Op.MEMBER) or expression[3] == space:
            return evaluator.denote(unit, alias.expression)
        key = (alias.expression, space)
        rule = evaluator.rule(expression[0])
        return evaluator.recall(unit.denoted, key, rule, unit, (*expression[:3], space))


def _is_function_member(symbol: Symbol) -> bool:
    """What is assigned to a function, as in `f.cache = ...`, is no name inside it."""
    return bool(symbol.definition.flags & Flag.STATIC and symbol.parent and symbol.parent.kind in FUNCTION_KINDS)


def _is_other_space(found: Value, space: int) -> bool:
    return type(found) is Found and (found.symbols[0].kind in FUNCTION_KINDS) != (space == Space.CALLED)
