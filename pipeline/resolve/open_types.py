"""Finds what a repository's extensions add to the types of libraries, for `Language.open_types`.

An extension of a type of the repository or of a stub is a part of that type. Any other type is known only by its name,
under which `Program.external_impls` lists its extensions.
"""

from typing import TYPE_CHECKING

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS, VARIABLE_KINDS, Flag
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import OUTSIDE, ClassOf, External, Found, Instance, Value

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

_OPTIONAL = "Optional"


class OpenTypes:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator

    def attach(self) -> None:
        """Attaches the extensions of outer types first, since they may declare the inner type of `extension A.B`."""
        evaluator, program = self.evaluator, self.evaluator.program
        for depth in sorted({impl.definition.name.count(".") for impl in program.impls}):
            impls, owners = [impl for impl in program.impls if impl.definition.name.count(".") == depth], []
            for impl in impls:
                evaluator.memo.start()
                owners.append(evaluator.value(impl.unit, impl.definition.type))
            for impl, owner in zip(impls, owners, strict=True):
                if type(owner) is Instance:
                    program.join(owner.cls, [impl])
                elif type(owner) is External:
                    program.external_impls.setdefault(owner.name, []).append(impl)
            evaluator.reset()

    def _impls(self, external: External) -> list[Symbol]:
        self.evaluator.memo.reads.add(external.name)
        return self.evaluator.program.external_impls.get(external.name, [])

    def declared(self, external: External, name: str) -> list[Symbol]:
        """What the extensions of an external type declare under a name."""
        entries = (entry for impl in self._impls(external) for entry in self.evaluator.entries(impl, name) or ())
        return [entry for entry in entries if type(entry) is Symbol]

    def conformances(self, external: External) -> list[Instance]:
        """The protocols that extensions add to an external type."""
        self.evaluator.memo.reads.update(impl.key for impl in self._impls(external))
        bases = (self.evaluator.values(impl.unit, impl.definition.bases) for impl in self._impls(external))
        return [base for listed in bases for base in listed if type(base) is Instance]

    def member(
        self, external: External, receiver: Value, name: str, space: int, *, on_class: bool | None
    ) -> Found | None:
        """A member that an extension gives to an external type, itself or through a protocol.

        `on_class` asks for a static member or for an instance's, and None for either.
        """
        declared = self.declared(external, name)
        sided = [one for one in declared if bool(one.definition.flags & Flag.STATIC) == on_class]
        if own := self.evaluator.modules.best(sided or declared, space):
            return Found(tuple(own), receiver)
        for protocol in self.conformances(external):
            owner = ClassOf(protocol) if on_class else protocol
            found = self.evaluator.members.of(owner, name, space, None, lexical=on_class is None)
            if type(found) is Found and not found.symbols[0].unit.is_stub:
                return Found(found.symbols, receiver, found.bound)
        return None

    def extended(self, member: Symbol) -> Value:
        """The library's type that the repository adds a member to. None for any other definition."""
        impl = member.parent
        if impl is None or impl.kind != "impl" or impl.unit.is_stub:
            return None
        owner = self.evaluator.value(impl.unit, impl.definition.type)
        return owner if type(owner) is External or (type(owner) is Instance and owner.cls.unit.is_stub) else None

    def denote(self, unit: Unit, member: ex.Member) -> Value:
        """What `owner.name` denotes. The members of `Optional` come first if the owner is one and is not unwrapped."""
        evaluator = self.evaluator
        owner = evaluator.value(unit, member.owner)
        if self._is_optional(unit, member.owner):
            found = evaluator.members.of(evaluator.builtin(_OPTIONAL), member.name, member.space, unit)
            if type(found := self.usable(found, unit)) is Found:
                return Found(found.symbols, owner, found.bound)
        return (
            None if owner is None else self.usable(evaluator.members.of(owner, member.name, member.space, unit), unit)
        )

    def _is_optional(self, unit: Unit, index: int) -> bool:
        """Whether a value is declared as `T?`."""
        written = unit.expressions[index]
        if type(written) is ex.Parameter:
            return is_optional_type(unit, unit.symbols[written.function].definition.parameters[written.position].type)
        if type(written) is ex.Call:
            called = self.evaluator.calls.callee(unit, written).functions
            declared = called.symbols[0] if called else None
        elif isinstance(written, ex.Name | ex.Member):
            found = self.evaluator.denote(unit, index)
            declared = found.symbols[0] if type(found) is Found and found.symbols[0].kind in VARIABLE_KINDS else None
        else:
            return is_optional_type(unit, index)
        return declared is not None and is_optional_type(declared.unit, declared.definition.type)

    def usable(self, denoted: Value, unit: Unit) -> Value:
        """Drops the members that a file may not use. If none is left, the name can only mean a library's member."""
        if type(denoted) is not Found:
            return denoted
        kept = tuple([symbol for symbol in denoted.symbols if self.may_use(unit, symbol)])
        if len(kept) == len(denoted.symbols):
            return denoted
        return Found(kept, denoted.receiver, denoted.bound, denoted.on_class) if kept else OUTSIDE

    def may_use(self, unit: Unit, symbol: Symbol) -> bool:
        other, definition = symbol.unit, symbol.definition
        if other is unit or other.is_stub or unit.is_stub or definition.flags & Flag.HIDDEN:
            return True
        return self.evaluator.layout.may_use(unit.path, other.path, definition.visibility)


def is_optional_type(unit: Unit, index: int) -> bool:
    """`T?` is written as a union with `nil`, whose value is only the `T`."""
    written = unit.expressions[index]
    return type(written) is ex.Union and ex.is_literal(unit.expressions[written.alternatives[-1]], "nil")


def on_side_of(scope: Symbol, denoted: Value) -> Value:
    """Of a static and an instance member with one name, a bare name means the one that is like the member around it."""
    if type(denoted) is not Found or len(denoted.symbols) == 1:
        return denoted
    while scope.parent and scope.parent.kind not in CLASS_KINDS and scope.parent.kind != "impl":
        scope = scope.parent
    side = scope.definition.flags & Flag.STATIC
    kept = tuple([symbol for symbol in denoted.symbols if symbol.definition.flags & Flag.STATIC == side])
    is_variable = denoted.symbols[0].kind in VARIABLE_KINDS  # functions may still differ in their labels
    return Found(kept, denoted.receiver, denoted.bound) if kept and is_variable else denoted
