"""Statements, patterns and query clauses in; the local variables that they declare out."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Role
from extractors.languages.csharp.expressions import ExpressionWriter

_DESIGNATIONS = frozenset({"parenthesized_variable_designation", "tuple_expression"})


class StatementWriter(ExpressionWriter):
    def on_block(self, node: Node) -> int:
        with self.block():
            return self.descend(node)

    on_for_statement = on_using_statement = on_fixed_statement = on_catch_clause = on_block

    def on_variable_declaration(self, node: Node) -> int:
        declared = self.type_of(node.child_by_field_name("type"))
        for declarator in node.named_children:
            if declarator.type == "variable_declarator":
                value = self.visit_as(self.initial(declarator), declared)
                keeps_text = self.is_text(value) and declared == self.system("String")
                self._declare(declarator.children[0], value if keeps_text else self.holding(declared, value) or value)
        return UNKNOWN

    @staticmethod
    def initial(node: Node) -> Node | None:
        """What stands after the `=` of a declarator or parameter."""
        children = node.children
        return children[-1] if any(child.type == "=" for child in children[:-1]) else None

    def _declare(self, target: Node | None, value: int) -> None:
        if target is None:
            return
        if target.type == "identifier":
            self.locals[self.identifier(target)] = value
        elif target.type in _DESIGNATIONS:
            for position, part in enumerate(self.parts(target)):
                item = self.add(ex.First((self.item(value, position), self.member(value, f"Item{position + 1}"))))
                if part.type == "argument" and part.child_count:
                    self._assign(part.children[-1], item)
                else:
                    self._declare(part, item)

    def _assign(self, target: Node, value: int) -> None:
        if target.type == "tuple_expression":
            self._declare(target, value)
        elif target.type == "declaration_expression":
            self._declare(target.children[-1], self.type_of(target.child_by_field_name("type")) or value)
        else:
            self.visit(target)

    def on_declaration_expression(self, node: Node) -> int:
        declared = self.type_of(node.child_by_field_name("type"))
        self._declare(node.child_by_field_name("name"), declared)
        return declared

    on_catch_declaration = on_declaration_expression

    def on_assignment_expression(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is not None and left.type in ("declaration_expression", "tuple_expression"):
            self._assign(left, self.visit(right))
            return UNKNOWN
        target = self.visit(left)
        value = self.visit_as(right, target)
        if left is not None and left.type == "identifier" and (name := self.identifier(left)) in self.locals:
            self.locals[name] = self.any_like(target)
        return self.any_like(target) or value

    def on_foreach_statement(self, node: Node) -> int:
        method = "GetAsyncEnumerator" if node.children[0].type == "await" else "GetEnumerator"
        item = self.element(self.visit(node.child_by_field_name("right")), method)
        with self.block():
            left = node.child_by_field_name("left")
            if left is not None and left.type == "declaration_expression":
                self._assign(left, item)
            else:
                self._declare(left, self.type_of(node.child_by_field_name("type")) or item)
            self.visit(node.child_by_field_name("body"))
        return UNKNOWN

    def on_return_statement(self, node: Node) -> int:
        for part in self.operands(node):
            self.give(part, returned=True)
        return UNKNOWN

    on_arrow_expression_clause = on_return_statement

    def give(self, node: Node, *, returned: bool = False) -> None:
        function = self.definitions[self.scope]
        wanted = self.add(ex.Through(function.type, "Result")) if function.flags & Flag.ASYNC else function.type
        value = self.visit_as(node, wanted)
        if function.kind in ("lambda", "property"):
            # A lambda that is one call may be meant to give nothing; one that says `return` is not.
            function.values.append(self.add(ex.First((value,))) if returned and function.kind == "lambda" else value)

    def on_yield_statement(self, node: Node) -> int:
        for part in self.operands(node):
            self.visit_as(part, self.element(self.definitions[self.scope].type))
        return UNKNOWN

    def on_throw_statement(self, node: Node) -> int:
        for part in self.parts(node):
            at = self.simple_name(part.child_by_field_name("type") or part)[0]
            self.refer(Role.THROWS, self.visit(part), at)
        return UNKNOWN

    on_throw_expression = on_throw_statement

    def on_labeled_statement(self, node: Node) -> int:
        return self.visit(node.children[-1])

    on_goto_statement = on_preproc_if = on_preproc_pragma = on_preproc_define = ExpressionWriter.skip

    # Patterns

    def on_is_pattern_expression(self, node: Node) -> int:
        self._match(node.child_by_field_name("pattern"), self.visit(node.child_by_field_name("expression")))
        return self.literal("Boolean")

    def _match(self, node: Node | None, subject: int) -> None:
        if node is None:
            return
        kind = node.type
        if kind in ("constant_pattern", "relational_pattern") or not kind.endswith(("pattern", "pattern_clause")):
            self.visit(node)
        elif kind == "subpattern":
            *path, inner = self.parts(node)
            for name in self.text(path[0]).split(".") if path else ():
                subject = self.refer(Role.READ, self.member(subject, name), path[0], name)
            self._match(inner, subject if path else UNKNOWN)
        else:
            written = node.child_by_field_name("type")
            subject = self.type_of(written) or subject
            for part in self.parts(node):
                if part == written:
                    continue
                if part.type == "identifier" or part.type in _DESIGNATIONS:
                    self._declare(part, subject)
                else:
                    self._match(part, self.element(subject) if kind == "list_pattern" else subject)

    def on_switch_statement(self, node: Node) -> int:
        subject = self.visit(node.child_by_field_name("value"))
        with self.block():
            for section in self.parts(node.child_by_field_name("body")):
                for part in self.parts(section):
                    self._match(part, subject)
        return UNKNOWN

    def switch(self, node: Node, wanted: int) -> int:
        tested, *arms = self.operands(node)
        subject, results = self.visit(tested), []
        for arm in filter(None, map(self.operands, arms)):
            with self.block():
                for part in arm[:-1]:
                    self._match(part, subject)
                results.append(self.visit_as(arm[-1], wanted))
        return self.one_of(results)

    # Queries

    def on_query_expression(self, node: Node) -> int:
        result = UNKNOWN
        with self.block():
            for clause in self.parts(node):
                name, parts = clause.child_by_field_name("name"), self.operands(clause)
                if clause.type == "identifier":  # after `into`
                    self._declare(clause, result)
                elif name is not None and name in parts[:-1]:
                    source, *rest = parts[parts.index(name) + 1 :]
                    value = self.visit(source)
                    item = value if clause.type == "let_clause" else self.element(value)
                    self._declare(name, self.type_of(clause.child_by_field_name("type")) or item)
                    for part in rest:
                        self.visit(part)
                else:
                    values = [self.visit(part) for part in parts]
                    result = values[0] if clause.type == "select_clause" and values else UNKNOWN
        sequence = self.member(self.add(ex.Module("System.Collections.Generic")), "IEnumerable", Space.TYPE)
        return self.instance(sequence, (result,))
