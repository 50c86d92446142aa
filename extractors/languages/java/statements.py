"""Java's statements: the local variables that they declare, and what they return and throw."""

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Facts, Role
from extractors.languages.java.expressions import ExpressionWriter


class StatementWriter(ExpressionWriter):
    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self._subject = UNKNOWN  # of the innermost switch
        self._yielded: list[int] = []

    def on_block(self, node: Node) -> int:
        with self.block():
            return self.descend(node)

    on_for_statement = on_catch_clause = on_block

    def on_break_statement(self, node: Node) -> int:
        return UNKNOWN  # a label is no variable

    on_continue_statement = on_break_statement

    def on_labeled_statement(self, node: Node) -> int:
        for part in self.parts(node)[1:]:
            self.visit(part)
        return UNKNOWN

    # Variables

    def on_local_variable_declaration(self, node: Node) -> int:
        declared = self.type_of(node.child_by_field_name("type"), Role.READ)
        for declarator in node.children_by_field_name("declarator"):
            self._declare(declarator, declared)
        return UNKNOWN

    def _declare(self, declarator: Node, declared: int) -> None:
        name, declared = self.text(declarator.child_by_field_name("name")), self.array_of(declared, declarator)
        self.locals[name] = declared
        value = self.visit(declarator.child_by_field_name("value"))
        self.expect(value, declared)
        if not declared or (self._is_string(declared) and self._is_text(value)):  # a URL may be built from it
            self.locals[name] = value

    def _is_string(self, declared: int) -> bool:
        expression = self.expressions[declared]
        return type(expression) is ex.Instance and ex.name_of(self.expressions[expression.cls]) == "String"

    def _is_text(self, value: int) -> bool:
        expression = self.expressions[value]
        parts = expression.parts if type(expression) is ex.Template else (value,)
        return any(ex.is_literal(self.expressions[part], "String") for part in parts)

    def on_assignment_expression(self, node: Node) -> int:
        left = node.child_by_field_name("left")
        target = self.visit(left)
        self.expect(self.visit(node.child_by_field_name("right")), target)
        if self._is_text(target):
            target = self.locals[self.text(left)] = self.literal("String")
        return target

    def on_enhanced_for_statement(self, node: Node) -> int:
        items = self.visit(node.child_by_field_name("value"))
        declared = self.array_of(self.type_of(node.child_by_field_name("type"), Role.READ), node)
        with self.block():
            item = declared or self.method_result(self.method_result(items, "iterator"), "next")
            self.locals[self.text(node.child_by_field_name("name"))] = item
            self.visit(node.child_by_field_name("body"))
        return UNKNOWN

    def on_try_with_resources_statement(self, node: Node) -> int:
        parts = self.parts(node)
        with self.block():  # the resources end before the handlers
            for part in parts[:2]:
                self.visit(part)
        for part in parts[2:]:
            self.visit(part)
        return UNKNOWN

    def on_resource(self, node: Node) -> int:
        written = node.child_by_field_name("type")
        if written is None:
            return self.descend(node)
        self._declare(node, self.type_of(written, Role.READ))
        return UNKNOWN

    def on_catch_formal_parameter(self, node: Node) -> int:
        caught = [kind for part in self.parts(node) if part.type == "catch_type" for kind in self.parts(part)]
        self._declare(node, self.union([self.type_of(kind, Role.READ) for kind in caught]))
        return UNKNOWN

    # Patterns and switches

    def on_instanceof_expression(self, node: Node) -> int:
        self.visit(node.child_by_field_name("left"))
        self.visit(node.child_by_field_name("pattern"))
        declared = self.type_of(node.child_by_field_name("right"), Role.READ)
        if name := node.child_by_field_name("name"):
            self.locals[self.text(name)] = declared
        return self.literal("boolean")

    def on_type_pattern(self, node: Node) -> int:
        if len(parts := self.bare_parts(node)) == 2:
            self.locals[self.text(parts[1])] = self.type_of(parts[0], Role.READ)
        return UNKNOWN

    on_record_pattern_component = on_type_pattern

    def on_record_pattern(self, node: Node) -> int:
        if len(parts := self.parts(node)) == 2:
            self.type_of(parts[0], Role.READ)
            self.descend(parts[1])
        return UNKNOWN

    def on_switch_expression(self, node: Node) -> int:
        outer = self._subject, self._yielded
        self._subject, self._yielded = self.visit(node.child_by_field_name("condition")), []
        with self.block():
            self.visit(node.child_by_field_name("body"))
        result = self.union(self._yielded)
        self._subject, self._yielded = outer
        statement = node.parent is not None and node.parent.type in ("block", "switch_block_statement_group")
        if statement:  # a `yield` in it belongs to the switch around it
            self._yielded.append(result)
        return result

    def on_switch_rule(self, node: Node) -> int:
        with self.block():
            self._yielded.append(self.on_parenthesized_expression(node))
        return UNKNOWN

    def on_switch_label(self, node: Node) -> int:
        for label in self.parts(node):
            name = self.text(label) if label.type == "identifier" else ""
            if name and name not in self.locals:  # an enum's constant needs no qualifier here
                self.refer(Role.READ, self.add(ex.First((self.member(self._subject, name), self.name(name)))), label)
            else:
                self.visit(label)
        return UNKNOWN

    def on_yield_statement(self, node: Node) -> int:
        self._yielded.append(self.on_parenthesized_expression(node))
        return UNKNOWN

    # Leaving a function

    def on_return_statement(self, node: Node) -> int:
        for part in self.parts(node):
            self.returns(self.visit(part))
        return UNKNOWN

    def on_throw_statement(self, node: Node) -> int:
        for part in self.parts(node):
            thrown = self.visit(part)
            named = part.child_by_field_name("type") or part.child_by_field_name("name") or part
            expression = self.expressions[thrown]
            for alternative in expression.alternatives if type(expression) is ex.Union else (thrown,):
                self.refer(Role.THROWS, alternative, self.simple_name(named))
        return UNKNOWN
