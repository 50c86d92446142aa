"""Looks up the members of namespaces, of classes, and of the specialisations of class templates."""

from typing import TYPE_CHECKING, Any

from extractors.facts import CLASS_KINDS, FUNCTION_KINDS
from extractors.language import Inclusion
from pipeline.resolve.generics import variables_in
from pipeline.resolve.members import Members
from pipeline.resolve.program import Alias, Module, Symbol, Unit
from pipeline.resolve.textual.linker import Linker, is_declaration
from pipeline.resolve.textual.macros import expanded
from pipeline.resolve.textual.namespaces import Namespaces
from pipeline.resolve.values import Bound, ClassOf, Found, Instance, TypeVariable, Value

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator


def is_concrete(value: Value) -> bool:
    """Whether a type and its arguments are known, and depend on no template's parameter."""
    arguments = value.arguments if type(value) is Instance else ()
    return value is not None and type(value) is not TypeVariable and all(map(is_concrete, arguments))


class TextualMembers(Members):
    def __init__(self, evaluator: "Evaluator", linker: Linker, namespaces: Namespaces) -> None:
        super().__init__(evaluator)
        self.linker = linker
        self.namespaces = namespaces
        self._specialisations: dict[Symbol, Any] = {}

    def of(self, owner: Value, name: str, space: int, unit: Unit | None, *, lexical: bool = False) -> Value:
        owner = expanded(self.evaluator, owner)
        if type(owner) is Module:
            return self.namespaces.member(unit, owner, name, space) if unit else None
        if type(owner) is Instance and owner.arguments:
            owner = self.specialised(owner, unit)
        elif type(owner) is ClassOf and type(owner.instance) is Instance and owner.instance.arguments:
            if not is_concrete(owner.instance) and self._specialisations_of(owner.instance.cls):
                return None
            owner = ClassOf(self.specialised(owner.instance, unit))
        found = super().of(owner, name, space, unit, lexical=lexical)
        if type(found) is Found and (nested := self._nested(owner, found.symbols[0])):
            return nested
        if type(found) is not Found or (len(found.symbols) == 1 and not is_declaration(found.symbols[0])):
            return found
        symbols = [one for one in found.symbols if one.kind not in CLASS_KINDS or not one.definition.variant]
        linked = self.linker.link(unit or found.symbols[0].unit, symbols or found.symbols)
        return Found(linked, found.receiver, found.bound, found.on_class)

    def _nested(self, owner: Value, cls: Symbol) -> ClassOf | None:
        """A class in a template has the template's parameters, and gets the arguments that its owner has."""
        parameters, outer = cls.definition.type_parameters, cls.parent
        if not parameters or cls.kind not in CLASS_KINDS or not outer or parameters != outer.definition.type_parameters:
            return None
        seen = self.evaluator.ancestry.view(owner.instance if type(owner) is ClassOf else owner, outer.whole)
        return ClassOf(Instance(cls, seen[0].arguments)) if seen else None

    def own(self, cls: Symbol, query: tuple[str, int, bool | None, Symbol | None]) -> list[Symbol]:
        """A class also has the constants of its enumerations. Its template parameters are not members."""
        symbols = [one for one in super().own(cls, query) if one.kind != "type_parameter"]
        for entry in () if symbols or not cls.names else cls.names.get(query[0], ()):
            if type(entry) is Alias and type(found := self.evaluator.denote(entry.unit, entry.expression)) is Found:
                symbols += [one for one in found.symbols if one.kind not in FUNCTION_KINDS]
        return self.evaluator.modules.best(symbols, query[1]) if symbols else symbols

    def specialised(self, instance: Instance, unit: Unit | None) -> Value:
        """An instance of a class template as one of the specialisation that its arguments select, if any.

        It is unknown if several fit and none of them is a full specialisation.
        """
        cls, evaluator = instance.cls, self.evaluator
        fitting = []
        for one in self._specialisations_of(cls):
            pattern, bound = Instance(cls, evaluator.values(one.unit, one.definition.values)), Bound()
            is_by_qualifier = all(type(argument) is TypeVariable for argument in pattern.arguments)  # as `<const T>`
            if (
                is_by_qualifier
                or None in pattern.arguments
                or (unit and self.linker.inclusion(unit, one.unit) > Inclusion.BESIDE)
            ):
                continue
            evaluator.generics.unify(pattern, instance, bound)
            filled = evaluator.generics.substitute(pattern, bound, None, erase=False)
            if type(filled) is Instance and filled.arguments[: len(instance.arguments)] == instance.arguments:
                arguments = tuple([bound.get(parameter) for parameter in evaluator.generics.parameters_of(one)])
                fitting.append((any(variables_in(pattern)), Instance(one, arguments)))
        chosen = [one for is_partial, one in fitting if not is_partial] or [one for _, one in fitting]
        return instance if not chosen else chosen[0] if len(chosen) == 1 else None

    def _specialisations_of(self, cls: Symbol) -> list[Symbol]:
        if cls.unit.is_stub or cls.definition.variant:
            return []
        return self.evaluator.memoise(self._specialisations, cls, self._find_specialisations, cls, None) or []

    def _find_specialisations(self, cls: Symbol, _: None) -> list[Symbol]:
        namesakes = self.linker.namesakes(cls)
        return [one for one in namesakes if one.kind in CLASS_KINDS and one.definition.variant]
