"""Looks up a bare name: in the enclosing functions, classes and namespaces, and then in files that are not included."""

from typing import TYPE_CHECKING

from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, Flag
from extractors.language import USING
from pipeline.resolve.program import Alias, Module, Symbol, Unit
from pipeline.resolve.scopes import Scopes
from pipeline.resolve.textual.namespaces import Namespaces, Query
from pipeline.resolve.values import ClassOf, External, Found, Instance, This, Tuple, TypeVariable, Union, Value

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_CLASS_SCOPES = CLASS_KINDS | {"impl"}


class TextualScopes(Scopes):
    def __init__(self, evaluator: "Evaluator", namespaces: Namespaces) -> None:
        super().__init__(evaluator)
        self.namespaces = namespaces

    def lookup(self, start: Symbol, name: str, space: int) -> Value:
        """The empty name is the global namespace."""
        if not name:
            return self.evaluator.modules.named("")
        if name == self.language.pointer:
            return self.in_prelude(name, space)
        unit = start.unit
        is_inactive = bool(start.definition.flags & Flag.INACTIVE) or not self.namespaces.linker.is_default(unit)
        query = Query(name, space, False, is_inactive, is_inactive or bool(start.definition.flags & Flag.UNLIKELY))
        scope, used, inherited = start, list[Module](), None
        namespace = ""
        while scope.module is None:
            found = self._in_scope(unit, scope, query)
            if type(found) is External and scope.kind in _CLASS_SCOPES:
                inherited = inherited or found
            elif found is not None:
                return found
            directives = self.evaluator.entries(scope, USING) or ()
            used += filter(None, [self.namespaces.namespace_of(one) for one in directives if type(one) is Alias])
            if scope.kind == "impl":  # go on from where the class is declared
                whole = self.evaluator.whole(scope)
                namespace = namespace or whole.definition.namespace
                scope = whole
            assert scope.parent
            scope = scope.parent
        modules = [*used, *self._outwards(namespace or scope.module.key)]
        return self._in_namespaces(start, modules, query, inherited)

    def _in_scope(self, unit: Unit, scope: Symbol, query: Query) -> Value:
        if scope.kind not in _CLASS_SCOPES:
            entries = self.evaluator.entries(scope, query.name)
            # A block holds a friend, which its namespace has too, or a macro's body, which cannot be named.
            is_hidden = scope.kind == "block" and entries and getattr(entries[0], "kind", "") == "function"
            if entries and not is_hidden:
                return self.namespaces.among(unit, entries, query)
            return self._in_fixture(scope, query) if scope.kind == "block" else None
        cls = self.evaluator.whole(scope)
        if cls.kind == "impl":
            return self._in_fixture(scope, query)
        found = self.evaluator.members.of(This(cls), query.name, query.space, unit, lexical=True)
        return found or (self._base_named(cls, query.name) if query.space == Space.TYPE else None)

    def _base_named(self, cls: Symbol, name: str) -> Value:
        """A class sees its bases by their bare names, whatever their namespaces."""
        for base in self.evaluator.ancestry.ancestors(cls)[1:]:
            if type(base) is Instance and base.cls.definition.name == name and not base.arguments:
                return Found((base.cls,))
        return None

    def _in_fixture(self, scope: Symbol, query: Query) -> Value:
        """The body after a macro sees the members of the classes in the tuple that the macro's use gives."""
        expansion = self.evaluator.value(scope.unit, scope.definition.expected) if scope.definition.expected else None
        for cls in _classes(expansion) if type(expansion) is Tuple else ():
            found = self.evaluator.members.of(cls, query.name, query.space, scope.unit, lexical=True)
            if isinstance(found, Found | ClassOf):
                return found
        return None

    def _outwards(self, key: str) -> list[Module]:
        modules = [self.program.module(key)]
        while key:
            modules.append(self.program.module(key := key.rpartition(".")[0]))
        return modules

    def _in_namespaces(self, start: Symbol, modules: list[Module], query: Query, inherited: Value) -> Value:
        unit, is_foreign = start.unit, self.namespaces.linker.is_foreign
        if found := self._first(unit, modules, query):
            return Union((found, External(query.name))) if _is_fallback(found, query) else found
        if query.name not in (self.language.builtins or ()):
            found = self._first(unit, modules, query._replace(is_wide=True))
        is_run = query.space == Space.CALLED and not query.is_inactive and start.kind != "macro"
        if is_run and type(found) is Found and all(is_foreign(unit, one) for one in found.symbols):
            return None  # either a library has it here, or this code is not built here
        if found is None and query.space == Space.TYPE:  # a template's argument may be a value
            found = self._first(unit, modules, query._replace(space=Space.VALUE))
        return found or self._missing(start, query, inherited)

    def _first(self, unit: Unit, modules: list[Module], query: Query) -> Value:
        for module in modules:
            if found := self.namespaces.search(unit, module, query):
                return found
        return None

    def _missing(self, start: Symbol, query: Query, inherited: Value) -> Value:
        """A name that nothing defines is a library's, unless it may be a member that cannot be seen from here."""
        name = query.name
        if query.space == Space.TYPE or name in (self.language.builtins or ()):
            return External(name)
        if query.space == Space.VALUE:
            return inherited  # a macro may have declared it, with any type
        if self.evaluator.namesakes_of(name) and (start.kind == "macro" or self._has_unknown_members(start)):
            return None
        if start.kind == "macro" and not name.isupper():
            return None  # it is looked up where the macro is used
        return External(name) if name.isupper() else inherited or External(name)

    def _has_unknown_members(self, scope: Symbol) -> bool:
        while scope.kind not in _CLASS_SCOPES and scope.parent:
            scope = scope.parent
        cls = self.evaluator.whole(scope)
        bases = self.evaluator.ancestry.declared_bases(cls) if cls.kind in CLASS_KINDS else ()
        return cls.kind == "impl" or any(base is None or type(base) is TypeVariable for base in bases)


def _classes(value: Value) -> list[Instance]:
    if type(value) is Tuple:
        return [cls for item in value.items for cls in _classes(item)]
    instance = value.instance if type(value) is ClassOf else value
    return [instance] if type(instance) is Instance else []


def _is_fallback(found: Value, query: Query) -> bool:
    """Whether a call finds only a macro that stands in for a function which a library may have."""
    if type(found) is not Found or query.space != Space.CALLED or query.is_unlikely or query.name.isupper():
        return False
    return all(one.kind == "macro" and one.definition.flags & Flag.UNLIKELY for one in found.symbols)
