"""Works out which model a value belongs to, from its type or else from the calls that made it."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from extractors import expressions as ex
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.chains import receiver_of
from pipeline.frameworks.machinery.orm.held import Form, Held, Open
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.values import ClassOf, External, Instance, Super, This, TypeVariable, Value, alternatives

if TYPE_CHECKING:
    from pipeline.frameworks.machinery.orm.mapping import Mapping


class Values:
    def __init__(self, mapping: "Mapping") -> None:
        self.mapping, self.flow, self.code, self.orm = mapping, mapping.flow, mapping.code, mapping.orm
        self._gives_row = frozenset(self.orm.gives_row.split())
        self._held: dict[Term, Held | None] = {}
        self._depth = 0

    def held(self, term: Term | None) -> Held | None:
        if term is None or not term.id or self._depth > 2 * BUDGET.nesting:
            return None
        if term not in self._held:
            self._held[term] = None  # ends cycles
            self._depth += 1
            try:
                self._held[term] = self._follow(term)
            finally:
                self._depth -= 1
        return self._held[term]

    def typed(self, value: Value) -> Held | None:
        """What a value holds according to its type alone."""
        return next(filter(None, map(self._typed, alternatives(value))), None)

    def _typed(self, value: Value) -> Held | None:
        if type(value) is ClassOf:
            found = self.typed(value.instance)
            return found._replace(form=Form.CLASS) if found and found.form is Form.ROW else None
        if type(value) is Super:
            return self.typed(value.receiver)
        if type(value) is TypeVariable:
            return Held(Open(), Form.ROW)
        if isinstance(value, Instance | This) and value.cls in self.mapping.tables:
            return Held(value.cls, Form.ROW)
        if type(value) is External and value.name in self.mapping.tables:
            return Held(value.name, Form.ROW)
        if isinstance(value, Instance | This) and not value.cls.unit.is_stub:
            return self._inherited(value)
        if isinstance(value, External | Instance) and value.arguments and (inner := self.typed(value.arguments[0])):
            if self.orm.holders and re.fullmatch(self.orm.holders, outside_name(value)):
                return Held(inner.model, Form.QUERY)
            return Held(inner.model, Form.ROWS) if len(value.arguments) == 1 and inner.form is not Form.QUERY else None
        return None

    def _inherited(self, value: Instance | This) -> Held | None:
        """What a class of the repository holds by inheriting from a holder."""
        evaluator = self.code.evaluator
        for base in evaluator.ancestry.ancestors(value.cls) if self.orm.holders and value.cls.definition.bases else ():
            if base.arguments and re.fullmatch(self.orm.holders, outside_name(base)):
                first = base.arguments[0]
                if type(value) is Instance:
                    first = evaluator.generics.substitute(first, evaluator.generics.arguments_of(value), None)
                if type(first) is TypeVariable:
                    return Held(Open(), Form.QUERY)
                if type(first) is Instance and first.cls in self.mapping.tables:
                    return Held(first.cls, Form.QUERY)
        return None

    def _follow(self, term: Term) -> Held | None:
        if self.orm.special and (found := self.orm.special(self.mapping, term)):
            return found
        expression = term.expression
        if type(expression) is ex.Member and self.mapping.relations:
            owner = self.held(term.part(expression.owner))
            if owner and owner.form is Form.ROW and (found := self.mapping.relation(owner, expression.name)):
                return found
        if type(expression) is ex.Call and (found := self._of_call(term, expression)):
            return found
        value = self.flow.value(term)
        if found := self.typed(value):
            return found
        inner: Iterable[int] = ()
        match expression:
            case ex.Index():
                found = self.held(term.part(expression.owner))
                return Held(found.model, Form.ROW) if found and found.form in (Form.QUERY, Form.ROWS) else None
            case ex.Sequence() | ex.Tuple():
                found = next(filter(None, map(self.held, term.parts(expression.items[:8]))), None)
                return Held(found.model, Form.ROWS) if found else None
            case ex.Through() | ex.Spread() | ex.Only() | ex.Without():
                inner = [expression.value]
            case ex.Union() | ex.First():
                inner = expression.alternatives
            case _ if type(value) is Instance and type(expression) is not ex.Instance:
                return None  # its type is known, and is no model
        return next(filter(None, map(self.held, term.parts(inner) or self.flow.origins(term))), None)

    def _of_call(self, call: Term, written: ex.Call) -> Held | None:
        name, on = call.called_name(), self.held(receiver_of(call))
        if on is None:
            return None
        if not written.line:  # a loop's implied calls
            return Held(on.model, Form.ROW if "next" in name.lower() else Form.ROWS) if on.form != Form.ROW else None
        if on.form is Form.ROW:
            return self.mapping.relation(on, name)
        if not self.mapping.is_query(on):
            return None
        if name in self._gives_row:
            return Held(on.model, Form.ROW)
        return on._replace(form=Form.QUERY) if name in self.mapping.reads and not self.flow.own_callees(call) else None

    def held_or_open(self, term: Term | None) -> Held | None:
        """Like `held`, but a parameter, `self` or a field of `self` that has no type is left to the callers."""
        found = self.held(term)
        if term is None or (found and not isinstance(found.model, Open)):
            return found
        match expression := term.expression:
            case ex.Parameter() if found or self.flow.value(term) is None:
                return Held(Open(expression.position), found.form if found else Form.ROW)
            case ex.This() | ex.ClassOf() if not found:
                return Held(Open(), Form.ROW)
            case ex.Member() if not found and type(term.part(expression.owner).expression) in (ex.This, ex.ClassOf):
                return Held(Open(), Form.CLASS) if type(self.flow.value(term)) in (ClassOf, type(None)) else None
        return found
