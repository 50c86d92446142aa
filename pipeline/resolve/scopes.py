"""Looks up a bare name, from the innermost scope outwards.

The order is: enclosing functions and classes, the file, its module or namespaces, wildcard imports, files that need no
import, and the language's prelude.
"""

from typing import TYPE_CHECKING, Any

from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Flag
from pipeline.resolve import reads
from pipeline.resolve.program import Alias, Module, Symbol, Unit, external_name
from pipeline.resolve.values import OUTSIDE, External, Found, This, Value
from pipeline.resolve.wildcards import aliases

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator


class Scopes:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.program = evaluator.program
        self.language = evaluator.language
        self.layout, self.memo = evaluator.layout, evaluator.memo
        self._outer: dict[tuple[Symbol, str, int], Any] = {}
        self._members: dict[tuple[Symbol, str, int], Any] = {}
        self._opened: dict[Unit, Any] = {}

    def lookup(self, start: Symbol, name: str, space: int) -> Value:
        """What `name` denotes when it is written in the scope `start`."""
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
                if type(found) is External:  # an external base may have it: use that if nothing else is found
                    found, inherited = None, inherited or found
                elif self.language.functional_interfaces and _is_other_space(found, space):
                    found = None  # only a call names a method, so an outer field of that name is meant
            if found is not None:
                return found
            scope = scope.parent
        assert scope is not None
        if self.language.open_nesting and space == Space.VALUE and (found := self._in_ancestors(start, name)):
            return found
        if scope.names and "*" in scope.names and self.evaluator.wildcards.must_evaluate(scope.names, name):
            # Evaluate the wildcards first. One whose path starts with this name would otherwise see a cut cycle.
            for alias in reversed(aliases(scope.names)):
                self.evaluator.denote(alias.unit, alias.expression)
        wanted = (scope, name, space)
        found = self.evaluator.memoise(self._outer, wanted, self._in_module, scope.unit, wanted)
        if found is None:
            return inherited if space == Space.CALLED and inherited else self.undefined(start, scope, name, space)
        return found

    def _in_nesting(self, scope: Symbol, name: str, space: int) -> Value:
        """Searches a class's own members only. A hidden class, such as `A` in `class A::B`, only qualifies a name."""
        if scope.definition.flags & Flag.HIDDEN:
            return self._declared(scope, name, space) if not scope.definition.name else None
        own = self.evaluator.members.own(scope.whole, (name, space, None, None))
        return Found(tuple(own)) if own else None

    def _in_ancestors(self, start: Symbol, name: str) -> Value:
        """Searches the members that the innermost enclosing class inherits."""
        while start.kind not in CLASS_KINDS and start.parent is not None:
            start = start.parent
        if start.parent is None:
            return None
        found = self.evaluator.members.of(This(start.whole), name, Space.VALUE, start.unit, lexical=True)
        return found if type(found) is Found else None

    def _in_class(self, scope: Symbol, name: str, space: int) -> Value:
        if self.language.open_types:
            return self.evaluator.memoise(
                self._members, (scope, name, space), self._open_member, scope.unit, (scope, name, space)
            )
        if not self.language.implicit_self or scope.kind == "impl":
            found = self._declared(scope, name, space)
            return Found(found.symbols, on_class=True) if type(found) is Found else found
        wanted = (scope, name, space)  # all methods of the class ask for the same names
        return self.evaluator.memoise(self._members, wanted, self._member, scope.unit, wanted)

    def _member(self, unit: Unit, wanted: tuple[Symbol, str, int]) -> Value:
        scope, name, space = wanted
        return self.evaluator.members.of(This(scope.whole), name, space, unit, lexical=True)

    def _open_member(self, unit: Unit, wanted: tuple[Symbol, str, int]) -> Value:
        scope, name, space = wanted
        found = self.evaluator.members.of(self.evaluator.this(scope), name, space, unit, lexical=True)
        return self.evaluator.open_types.usable(found, unit)

    def _declared(self, scope: Symbol, name: str, space: int) -> Value:
        entries = self.evaluator.entries(scope, name)
        if scope.names is None:
            return None
        found = self.evaluator.modules.pick(entries, space, scope.unit)
        return (
            self.evaluator.modules.in_wildcards(scope.names, name, space, scope.unit, set()) if found is None else found
        )

    def _in_module(self, unit: Unit, wanted: tuple[Symbol, str, int]) -> Value:
        """Searches a file or namespace and those around it. In each: own names, the module's, and then wildcards."""
        scope, name, space = wanted
        while True:
            assert scope.module
            found = self.evaluator.modules.pick(self.evaluator.entries(scope, name), space, unit)
            if self.language.argument_labels and space == Space.CALLED:
                found = None  # the module has these too, with the overloads of its other files
            for module in self._visible_modules(scope):
                found = found or self._in_module_files(module, name, space, unit) or self._child(module, name, scope)
            if found is None and scope.names:
                found = self.evaluator.modules.in_wildcards(scope.names, name, space, unit, set())
            if found is not None:
                return found
            outer = scope.parent
            while outer is not None and outer.module is None:
                outer = outer.parent
            if outer is None:
                return self._in_ambient(unit, name, space) or self.in_prelude(name, space, unit)
            scope = outer

    def _in_module_files(self, module: Module, name: str, space: int, unit: Unit | None) -> Value:
        """Searches the top-level names of all files that make up a module."""
        entries = self.evaluator.entries(module, name)
        if entries and unit is not None and space == Space.CALLED:
            entries = self._callable_from(entries, unit)
        elif not entries and self.language.open_nesting and unit is not None and space == Space.VALUE:
            return self.evaluator.modules.in_wildcards(
                {"*": self._callable_from(module.names.get("*", []), unit)}, name, space, unit, set()
            )
        return self.evaluator.modules.pick(entries, space, unit)

    def _callable_from(self, entries: list[Symbol | Alias], unit: Unit) -> list[Symbol | Alias]:
        reaches = self.layout.reaches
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
            return self.evaluator.modules.submodule(module, name)
        return None

    def _in_ambient(self, unit: Unit, name: str, space: int) -> Value:
        """Searches the files that need no import, and then the imports that a manifest adds."""
        for path in () if unit.is_stub else self.layout.ambient(unit.path):
            found = self.evaluator.modules.exported(self.program.units[path].module, name, space, unit, set())
            if found is not None:
                return found
        if not unit.is_stub and (places := self.layout.implied_definitions(unit.path, name)):
            self.memo.reads.update(reads.content_of(path) for path, _ in places)
            return Found(tuple(self.program.units[path].symbols[index] for path, index in places))
        return self._implied(unit, name, space)

    def _implied(self, unit: Unit, name: str, space: int) -> Value:
        for bound, dotted in () if unit.is_stub else self.layout.implied_imports(unit.path):
            if bound == name:
                return self._by_dotted_name(dotted, unit)
            if bound == "*" and (source := self.evaluator.read(self._by_dotted_name(dotted, unit))):
                found = self.evaluator.members.of(source, name, space, unit)
                if type(found) is Found:
                    return found
        return None

    def _by_dotted_name(self, dotted: str, unit: Unit) -> Value:
        found: Value = self.evaluator.modules.named(dotted)
        if found is None:
            outer, _, name = dotted.rpartition(".")
            owner = self.evaluator.read(self._by_dotted_name(outer, unit)) if dotted else None
            found = self.evaluator.members.of(owner, name, Space.TYPE, unit)
        return found or External(dotted)

    def sees(self, unit: Unit, extension: Symbol) -> bool:
        """Whether a file can use an extension: it is in the extension's namespace, or imports that or its class."""
        namespace = extension.definition.namespace
        if not (namespace and self.language.outer_namespaces):
            return True
        opened = self.evaluator.memoise(self._opened, unit, self._opened_by, unit, None) or ()
        return namespace in opened or namespace in self.language.prelude

    def _opened_by(self, unit: Unit, _: None) -> set[str]:
        """The namespaces that a file declares or imports."""
        self.memo.reads.update((unit.path, unit.module.key, reads.namespaces_in(unit.path)))
        scopes = [scope for scope in unit.symbols if scope.module]
        opened = {module.key for scope in scopes for module in self._visible_modules(scope)}
        tables = [unit.module.names, *(scope.names or {} for scope in scopes)]
        implied = self.layout.implied_imports(unit.path)
        sources = [self.evaluator.modules.follow(alias, Space.TYPE) for names in tables for alias in aliases(names)]
        sources += [self._by_dotted_name(dotted, unit) for name, dotted in implied if name == "*"]
        opened |= {source.key for source in sources if type(source) is Module}
        return opened | {source.symbols[0].definition.namespace for source in sources if type(source) is Found}

    def in_prelude(self, name: str, space: int, unit: Unit | None = None) -> Value:
        modules = self.evaluator.modules
        for key in (unit or self).language.prelude:
            if unit is not None and unit.module.key == key and not unit.is_stub:
                continue  # the file's own module, which has been searched
            if (module := modules.named(key)) and (found := modules.exported(module, name, space, unit, set())):
                return found
        root = modules.named(name) if "" in self.language.prelude else None
        return root if root is not None and root.is_open else None

    def builtin_name(self, name: str) -> str:
        return f"{self.language.prelude[0]}.{name}".lstrip(".") if self.language.prelude else name

    def undefined(self, start: Symbol, scope: Symbol, name: str, space: int) -> Value:
        """A name that the repository does not define is built in, comes from an external wildcard, or is unknown."""
        builtins = self.language.builtins
        if builtins is None:
            whole = [self.evaluator.modules.follow(alias, Space.TYPE) for alias in aliases(scope.names or {})]
            names = [source.name for source in whole if type(source) is External]
            names += [m.key for m in whole if type(m) is Module and all(s.unit.is_stub for s in m.scopes)]
            names += [external_name(c.symbols[0]) for c in whole if type(c) is Found and c.symbols[0].unit.is_stub]
            return External(self.layout.undefined(name, tuple(names), space == Space.CALLED))
        if name in builtins:
            return External(self.builtin_name(name))
        sources = self.evaluator.wildcards.outside(scope.names or {})
        while start is not scope and start.parent:  # a function may have wildcard imports of its own
            sources = [*sources, *self.evaluator.wildcards.outside(start.names or {})]
            start = start.parent
        outside = [source.name for source in sources if type(source) is External]
        outside = outside or [source.key for source in sources if type(source) is Module]
        if not outside or not name.isidentifier():
            return None
        return External(f"{outside[0]}.{name}") if len(outside) == 1 else OUTSIDE


def _is_function_member(symbol: Symbol) -> bool:
    """Whether it was assigned to a function, as in `f.cache = ...`. Such a name is not visible inside `f`."""
    return bool(symbol.definition.flags & Flag.STATIC and symbol.parent and symbol.parent.kind in FUNCTION_KINDS)


def _is_other_space(found: Value, space: int) -> bool:
    """Whether a call found a field, or a read found a method."""
    return type(found) is Found and (found.symbols[0].kind in FUNCTION_KINDS) != (space == Space.CALLED)
