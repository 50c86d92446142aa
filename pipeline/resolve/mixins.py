"""Resolves a method that a mixin calls on `self` but does not define, in the classes that include the mixin (its
hosts).
"""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, Flag
from pipeline.resolve import reads
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import ClassOf, External, Found, Instance, Super, This, Value, alternatives, union

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator


class Mixins:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self._hosts: dict[None, Any] = {}
        self._supplied: dict[tuple[Symbol, str], Any] = {}

    def supplied(self, mixin: This, name: str) -> Value:
        """The hosts' method of that name. A union if they differ, and None if only a library could define it."""
        return self.evaluator.memoise(self._supplied, (mixin.cls, name), self._of_hosts, mixin, name)

    def _of_hosts(self, mixin: This, name: str) -> Value:
        hosts = (self.evaluator.memoise(self._hosts, None, self._all_hosts, None, None) or {}).get(mixin.cls, ())
        real = [host for cls, host in hosts if not self._is_test(cls)]  # a host in a test is usually a test double
        own: dict[tuple[Symbol, ...], Found] = {}
        outside: Value = None
        for host in real or [host for _, host in hosts if self._is_test(mixin.cls)]:
            for member in alternatives(self.evaluator.members.of(host, name, Space.CALLED, None)):
                if type(member) is Found and not member.symbols[0].unit.is_stub:
                    own[member.symbols] = Found(member.symbols, mixin)
                elif isinstance(member, Found | External):
                    outside = outside or member
        return union([*own.values(), outside]) if own else None

    def _is_test(self, cls: Symbol) -> bool:
        return bool(cls.definition.flags & Flag.TEST) or cls.unit.language.is_test(cls.unit.path)

    def _all_hosts(self, _: None, __: None) -> dict[Symbol, list[tuple[Symbol, Value]]]:
        """For each mixin, the classes that include it, each with the value that `self` has there."""
        hosts: dict[Symbol, list[tuple[Symbol, Value]]] = defaultdict(list)
        self.evaluator.memo.reads.add(reads.BASES)
        symbols = (symbol for unit in self.evaluator.program.units.values() for symbol in unit.symbols)
        for part in (symbol for symbol in symbols if symbol.kind in CLASS_KINDS):
            for base in self.evaluator.values(part.unit, part.definition.bases):
                taken = base.instance if type(base) is ClassOf else base.receiver if type(base) is Super else base
                if type(taken) is Instance and taken.cls.kind == self.evaluator.language.mixin_kind:
                    whole = self.evaluator.whole(part)
                    host = ClassOf(Instance(whole)) if type(base) is ClassOf else This(whole)
                    hosts[taken.cls].append((part, host))
        return hosts
