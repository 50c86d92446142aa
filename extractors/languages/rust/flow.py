"""Rust's blocks, `let` and control flow in; local variables and the values of branches out."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.languages.rust.expressions import ExpressionWriter
from extractors.writer import MAX_ALTERNATIVES


class FlowWriter(ExpressionWriter):
    def statements(self, node: Node | None) -> int:
        """Walk a list of items and statements, and return the value of the last."""
        raise NotImplementedError

    def on_block(self, node: Node) -> int:
        with self.block():
            return self.statements(node)

    def on_expression_statement(self, node: Node) -> int:
        value = self.on_parenthesized_expression(node)
        return UNKNOWN if self.source.startswith(b";", node.end_byte - 1) else value

    def on_let_declaration(self, node: Node) -> int:
        written, initial = node.child_by_field_name("type"), node.child_by_field_name("value")
        declared, value = self.type_of(written), self.visit(initial)
        self.visit(node.child_by_field_name("alternative"))
        self.expect(value, declared)
        if initial is None:  # assigned later
            value = len(self.expressions)
            self.expressions.append(ex.Unknown())
            self.incomplete[value] = ""
        elif ex.is_literal(self.expressions[value], "str"):
            declared = UNKNOWN  # the text says more than its type
        declared = self.holding(self.filled_in(declared, written, value), value)
        self.match(node.child_by_field_name("pattern"), declared or value)
        return UNKNOWN

    def on_assignment_expression(self, node: Node) -> int:
        target, value = node.child_by_field_name("left"), self.visit(node.child_by_field_name("right"))
        held = self.visit(target)
        if held in self.incomplete and value and value not in self.incomplete:
            self.completed[held] = value
        elif type(field := self.expressions[held]) is ex.Member and field.space == Space.VALUE:
            self.expect(value, held)
        return UNKNOWN

    def on_let_condition(self, node: Node) -> int:
        self.match(node.child_by_field_name("pattern"), self.visit(node.child_by_field_name("value")))
        return UNKNOWN

    def on_if_expression(self, node: Node) -> int:
        with self.block():
            self.visit(node.child_by_field_name("condition"))
            value = self.visit(node.child_by_field_name("consequence"))
        return self._one_of([value, self.visit(node.child_by_field_name("alternative"))])

    def on_match_expression(self, node: Node) -> int:
        subject, values = self.visit(node.child_by_field_name("value")), []
        for arm in self.parts(node.child_by_field_name("body")):
            with self.block():
                pattern = arm.child_by_field_name("pattern")
                if pattern is not None and pattern.child_count:
                    self.match(pattern.child(0), subject)
                    self.visit(pattern.child_by_field_name("condition"))
                values.append(self.visit(arm.child_by_field_name("value")))
        return self._one_of(values)

    def _one_of(self, values: list[int]) -> int:
        """Branches have one type, so the first that is known tells it; `None` and `Err(..)` tell least."""
        known = sorted(filter(None, values), key=lambda value: value in self.incomplete)[:MAX_ALTERNATIVES]
        if all(type(self.expressions[value]) is ex.Literal for value in known):
            return self.union(known)  # each text is a possible value
        return self.first(*known)

    def on_while_expression(self, node: Node) -> int:
        with self.block():
            return self.descend(node)

    def on_for_expression(self, node: Node) -> int:
        item = self.element_of(self.visit(node.child_by_field_name("value")))
        with self.block():
            self.match(node.child_by_field_name("pattern"), item)
            self.visit(node.child_by_field_name("body"))
        return UNKNOWN
