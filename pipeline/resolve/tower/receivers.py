"""Lists the implicit receivers of a scope: the objects whose members code may name without a qualifier.

    class Shop {
        fun Cart.fill() = buildString { append(size) }
    }

Inside the braces they are, from the innermost: the `StringBuilder` that `buildString` gives its lambda, the `Cart` that
`fill` extends, and the `Shop`. Only languages with `Language.implicit_receivers` have them.
"""

from typing import TYPE_CHECKING, Any

from extractors.facts import CLASS_KINDS, Flag
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import ClassOf, Instance, Signature, This, Value

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator


class Receivers:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self._added: dict[tuple[Symbol, bool], Any] = {}

    def added_by(self, scope: Symbol, *, is_static: bool = False) -> tuple[Value, ...]:
        """The receivers that one scope adds. None stands for one of unknown type.

        `is_static` says that the code has no instance of this class, because it is in a nested class.
        """
        if scope.kind not in CLASS_KINDS and not scope.definition.expected:
            if scope.definition.flags & Flag.EXTENSION:
                return (self.evaluator.value(scope.unit, scope.definition.parameters[0].type),)
            return ()
        return self.evaluator.memoise(self._added, (scope, is_static), self._add, scope, is_static) or ()

    def _add(self, scope: Symbol, is_static: bool) -> tuple[Value, ...]:
        evaluator = self.evaluator
        if scope.kind not in CLASS_KINDS:
            wanted = self._signature(scope)
            return wanted.parameters[:1] if wanted and wanted.has_receiver else ()
        own: Value = ClassOf(Instance(scope)) if is_static and scope.kind != "object" else This(scope)
        lineage = (one.cls for one in evaluator.ancestry.ancestors(scope) if type(one) is Instance)
        return own, *(companion for cls in lineage for companion in self.companions(cls))

    def companions(self, cls: Symbol) -> list[Value]:
        """The objects whose members are reached through the class's name."""
        return [base.instance for base in self.evaluator.ancestry.declared_bases(cls) if type(base) is ClassOf]

    def around(self, start: Symbol) -> list[tuple[Symbol, tuple[Value, ...]]]:
        """Each scope from `start` out to its file's top level, with the receivers that it adds."""
        found, is_static = [], False
        scope: Symbol | None = start
        while scope is not None and scope.module is None:
            found.append((scope, self.added_by(scope, is_static=is_static)))
            is_static |= scope.kind in CLASS_KINDS and bool(scope.definition.flags & Flag.STATIC)
            scope = scope.parent
        return found

    def has_unknown(self, start: Symbol) -> bool:
        return any(None in added for _, added in self.around(start))

    def may_be_incomplete(self, start: Symbol) -> bool:
        """Whether a receiver's type is unknown, or a lambda goes to a library that may give it a receiver."""
        lambdas = (scope for scope, _ in self.around(start) if scope.definition.expected)
        return self.has_unknown(start) or not all(map(self._signature, lambdas))

    def _signature(self, function: Symbol) -> Signature | None:
        return self.evaluator.results.signature_of(self.evaluator.value(function.unit, function.definition.expected))

    def innermost(self, start: Symbol) -> Value:
        """What `this` means in a lambda."""
        return next((added[0] for _, added in self.around(start) if added), None)
