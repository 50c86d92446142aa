"""Attaches definitions such as `void Cart::add() {}` to the class or namespace that they name."""

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS
from pipeline.resolve.impls import Impls
from pipeline.resolve.program import Module, Symbol
from pipeline.resolve.textual.members import TextualMembers
from pipeline.resolve.values import Instance, Value

_ROUNDS = 3  # how deeply classes that are defined outside their owners may nest


class TextualImpls(Impls):
    def attach_impls(self) -> None:
        """`struct A::B {}` must be attached before `void A::B::f() {}` can be."""
        evaluator, pending = self.evaluator, self.evaluator.program.impls
        for _ in range(_ROUNDS):
            owners = {impl: owner for impl in pending if (owner := self._owner(impl)) is not None}
            for impl, owner in owners.items():
                self._attach(impl, owner)
            pending = [impl for impl in pending if impl not in owners]
            if not pending or not any(map(_holds_class, owners)):
                return
            evaluator.reset()

    def _owner(self, impl: Symbol) -> Module | Symbol | None:
        evaluator, unit = self.evaluator, impl.unit
        evaluator.memo.start()
        written = unit.expressions[impl.definition.type]
        if type(written) is ex.Instance and type(named := evaluator.denote(unit, written.cls)) is Module:
            return named
        owner: Value = evaluator.value(unit, impl.definition.type)
        if type(owner) is Instance and owner.arguments and isinstance(evaluator.members, TextualMembers):
            owner = evaluator.members.specialised(owner, unit)
        return owner.cls if type(owner) is Instance else None

    def _attach(self, impl: Symbol, owner: Module | Symbol) -> None:
        if isinstance(owner, Symbol):
            self.evaluator.program.join(owner, [impl])
            return
        impl.module = owner
        owner.scopes.append(impl)
        for name, entries in (impl.names or {}).items():
            owner.names.setdefault(name, []).extend(entries)


def _holds_class(impl: Symbol) -> bool:
    return any(
        type(one) is Symbol and one.kind in CLASS_KINDS for named in (impl.names or {}).values() for one in named
    )
