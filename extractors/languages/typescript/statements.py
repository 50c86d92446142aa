"""Statements in: the scopes of blocks, loops and handlers, and what conditions prove."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.typescript.assignments import AssignmentWriter

_EXITS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})


class StatementWriter(AssignmentWriter):
    @contextmanager
    def _nested(self) -> Iterator[None]:
        self.blocks += 1
        with self.block(), self.body():
            yield
        self.blocks -= 1

    def on_statement_block(self, node: Node) -> int:
        with self._nested():
            return self.descend(node)

    on_for_statement = on_switch_body = on_statement_block

    def on_for_in_statement(self, node: Node) -> int:
        source = self.field(node, "right")
        over_keys = self.text(node.child_by_field_name("operator")) == "in"
        with self._nested():
            item = self.literal("String") if over_keys else self.element_of(source)
            self.unpack(node.child_by_field_name("left"), item, self.local)
            self.field(node, "body")
        return UNKNOWN

    def on_catch_clause(self, node: Node) -> int:
        with self._nested():
            self.unpack(node.child_by_field_name("parameter"), UNKNOWN, self.local)
            self.field(node, "body")
        return UNKNOWN

    def on_if_statement(self, node: Node) -> int:
        outer = self.locals
        clause: Node | None = node
        while clause is not None and clause.type == "if_statement":  # a loop, since `else if` chains are long
            condition = clause.child_by_field_name("condition")
            self.visit(condition)
            before = self.locals
            if proven := self.narrowed(condition, holds=True):
                self.locals = before | proven
            self.field(clause, "consequence")
            self.locals = before
            proven = self.narrowed(condition, holds=False)
            self.locals = before | proven if proven else before
            clause = self.first(clause.child_by_field_name("alternative"))
        self.visit(clause)
        self.locals = outer
        if self._leaves(node.child_by_field_name("consequence")):
            outer.update(self.narrowed(node.child_by_field_name("condition"), holds=False))
        return UNKNOWN

    def _leaves(self, node: Node | None) -> bool:
        if node is not None and node.type == "statement_block":
            node = (None, *self.parts(node))[-1]
        return node is not None and node.type in _EXITS

    def on_throw_statement(self, node: Node) -> int:
        thrown = self.first(node)
        if (value := self.visit(thrown)) and thrown is not None and thrown.type not in ("string", "object"):
            self.refer(Role.THROWS, value, self.last_name(thrown))
        return UNKNOWN
