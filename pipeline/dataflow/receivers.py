"""Finds what `this.name` is for one receiver, where subclasses or constructor calls give it different values.

A class stands in the `Context` like a function whose only parameter is `this`. Its assumed "caller" is a call of one of
its methods, such as `api.tags.list()`, and the receiver of that call decides.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import pairwise

from extractors import expressions as ex
from extractors.expressions import Space
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.memo import Context
from pipeline.dataflow.terms import Entry, Term
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Instance, This, own_symbol, type_name


def is_on_same_this(call: Site, cls: Symbol) -> bool:
    """Whether a call is one method of the class calling another, which says nothing about the receiver."""
    receiver = Term.at(call).receiver()
    written = receiver.expression if receiver else None
    return type(written) is ex.This and call.unit.symbols[written.cls] is cls


class Receivers:
    def __init__(self, code: Code, context: Context, origins: Callable[[Term], tuple[Term, ...]]) -> None:
        self._code, self._evaluator, self._context, self._origins = code, code.evaluator, context, origins
        self._varies = cache(self._find_varies)

    def member(self, this: Term, name: str) -> tuple[Symbol, tuple[Entry, ...]] | None:
        """The receiver's member, with the calls that constructed the receiver. None if it is the same for all."""
        written = this.expression
        cls = this.unit.symbols[written.cls] if type(written) is ex.This else None
        if cls is None or cls.kind != "class" or not self._varies(cls, name):
            return None
        site = self._context.caller(cls)
        receiver = Term.at(site).receiver() if site else None
        for term in self._with_origins(receiver) if receiver else ():
            value = self._evaluator.value(term.unit, term.id)
            found = self._own(value.cls, name) if isinstance(value, Instance | This) else None
            if isinstance(value, Instance | This) and found and found.definition.values:
                return found, (*this.entered, *self._construction(term, value.cls))
        if site:  # only the abstract class is known, as for a parameter, so the receiver still counts as unbound
            self._context.unbound.append(cls)
        return None

    def _with_origins(self, receiver: Term) -> Iterator[Term]:
        yield receiver
        if len(origins := self._origins(receiver)) == 1:
            yield origins[0]

    def _own(self, cls: Symbol, name: str) -> Symbol | None:
        return own_symbol(self._evaluator.members.of(Instance(cls), name, Space.VALUE, cls.unit))

    def _find_varies(self, cls: Symbol, name: str) -> bool:
        """Whether a subclass declares the member, or it is a text from a constructor that has several callers."""
        if any(cls in self._lineage(other)[1:] for other in self._subclasses_declaring.get(name, ())):
            return True
        own = self._own(cls, name)
        if own is None or own.kind != "field":
            return False
        for value in own.definition.values:
            written = own.unit.expressions[value]
            parts = written.parts if type(written) is ex.Template else [value]
            for part in (own.unit.expressions[index] for index in parts):
                if type(part) is ex.Parameter and type_name(self._evaluator.value(own.unit, value)) in self._texts:
                    return len(self._code.callers(own.unit.symbols[part.function])) > 1
        return False

    @cached_property
    def _texts(self) -> tuple[str | None, ...]:
        """The names of the types that a text may have. An untyped value has none."""
        return (self._evaluator.language.string, None)

    @cached_property
    def _subclasses_declaring(self) -> dict[str, list[Symbol]]:
        found = defaultdict(list)
        for unit in self._code.units.values():
            for cls in unit.symbols if not self._evaluator.program.is_test(unit.path) else ():
                for name in (cls.names or ()) if cls.kind == "class" and cls.definition.bases else ():
                    found[name].append(cls)
        return found

    def _lineage(self, cls: Symbol) -> list[Symbol]:
        return [one.cls for one in self._evaluator.ancestry.ancestors(cls.whole) if type(one) is Instance]

    def _construction(self, receiver: Term, cls: Symbol) -> list[Entry]:
        """The call that made a receiver, if there is just one, and then each constructor's call of its base's."""
        names = self._evaluator.language.constructors
        members = (entry for one in self._lineage(cls) for name in names for entry in (one.names or {}).get(name, ()))
        constructors = [entry for entry in members if type(entry) is Symbol][: BUDGET.wrappers]
        made = [origin for origin in self._origins(receiver) if origin.is_call]
        entries = [Entry(constructors[0], made[0])] if constructors and len(made) == 1 else []
        for inner, outer in pairwise(constructors):
            calls = [site for site in self._code.callers(outer) if site.enclosing is inner]
            entries += [Entry(outer, Term(site.unit, site.id, tuple(entries))) for site in calls[:1]]
        return entries
