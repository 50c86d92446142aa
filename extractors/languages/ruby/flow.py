"""Ruby's branches, loops and handlers in; their values, and what the variables hold after them, out."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.languages.ruby.expressions import ExpressionWriter
from extractors.writer import Locals

_EXITS = frozenset({"return", "next", "break", "retry", "redo"})
_CLASS_TESTS = ("is_a?", "kind_of?", "instance_of?")


class FlowWriter(ExpressionWriter):
    def on_then(self, node: Node) -> int:
        """A run of statements has the value of its last, or of a `rescue`."""
        value, rescued = UNKNOWN, []
        for child in node.named_children:
            kind = child.type
            if kind == "rescue":
                ends = [self.locals]
                rescued.append(self._branch(child, ends))
                self.join(ends)
            elif kind == "ensure" or child.is_extra:
                self.visit(child)
            else:
                value = self.handlers[child.kind_id](self, child)
        return self.union((value, *rescued))

    on_body_statement = on_block_body = on_else = on_begin = on_parenthesized_statements = on_in = on_then

    def _branch(self, body: Node | None, ends: list[Locals], proven: Locals | None = None) -> int:
        """Walk a branch on a copy of the variables, and keep its end unless it leaves."""
        with self.block():
            hidden = {name: self.locals[name] for name in proven or ()}
            self.locals.update(proven or {})
            value = self.visit(body)
            self.locals.update(
                {name: old for name, old in hidden.items() if proven and self.locals[name] == proven[name]}
            )
            last = (self.parts(body) or [body])[-1] if body is not None and body.type in ("then", "else") else body
            if last is None or last.type not in _EXITS:
                ends.append(self.locals)
        return value

    def _proven(self, condition: Node | None) -> Locals:
        """The class that `x.is_a?(C)` gives a local variable."""
        if condition is None:
            return {}
        field = condition.child_by_field_name
        if condition.type == "binary" and self.text(field("operator")) in ("&&", "and"):
            return self._proven(field("right"))
        if condition.type != "call" or self.text(field("method")) not in _CLASS_TESTS:
            return {}
        return self._of_classes(field("receiver"), self.parts(field("arguments")))

    def _of_classes(self, variable: Node | None, classes: list[Node]) -> Locals:
        if variable is None or variable.type != "identifier" or self.text(variable) not in self.locals:
            return {}
        instance = self._instance_of_any(classes)
        return {self.text(variable): instance} if instance else {}

    def _instance_of_any(self, classes: list[Node]) -> int:
        if not all(self.is_constant(found) and not self.text(found).isupper() for found in classes):
            return UNKNOWN
        return self.union(self.instance(self.constant(found, None)) for found in classes)

    def _narrow(self, condition: Node | None) -> Locals:
        proven = self._proven(condition)
        hidden = {name: self.locals[name] for name in proven}
        self.locals.update(proven)
        return hidden

    def on_if(self, node: Node) -> int:
        field = node.child_by_field_name
        self.visit(field("condition"))
        ends: list[Locals] = []
        proven, negated = self._proven(field("condition")), node.type.startswith("unless")
        chosen = self._branch(field("consequence") or field("body"), ends, None if negated else proven)
        leaves = not ends
        other = self._branch(field("alternative"), ends, proven if negated else None)
        self.join(ends)
        if negated and leaves:
            self.locals.update(proven)
        return self.union((chosen, other))

    on_unless = on_elsif = on_conditional = on_if_modifier = on_unless_modifier = on_if

    def on_case(self, node: Node) -> int:
        subject = node.child_by_field_name("value")
        self.visit(subject)
        ends: list[Locals] = []
        values = []
        for clause in self.parts(node):
            if clause.type == "when":
                patterns = [part for found in clause.children_by_field_name("pattern") for part in self.parts(found)]
                for pattern in patterns:
                    self.visit(pattern)
                proven = self._of_classes(subject, patterns)
                values.append(self._branch(clause.child_by_field_name("body"), ends, proven))
            elif clause.type in ("else", "in_clause"):
                values.append(self._branch(clause, ends))
        self.join([*ends, self.locals])
        return self.union(values)

    on_case_match = on_case

    def on_in_clause(self, node: Node) -> int:
        field = node.child_by_field_name
        self.visit(field("value"))
        self._pattern(field("pattern"))
        self.visit(field("guard"))
        return self.visit(field("body"))

    on_match_pattern = on_test_pattern = on_in_clause

    def _pattern(self, node: Node | None) -> None:
        if node is None:
            return
        parts = self.parts(node)
        if node.type == "identifier" or (node.type == "keyword_pattern" and len(parts) == 1):
            self.locals[self.text(parts[0] if parts else node)] = UNKNOWN
        elif node.type == "as_pattern" and len(parts) == 2:
            self._pattern(parts[0])
            self.assign(parts[1], self._instance_of_any(parts[:1]))
        elif node.type.endswith(("_pattern", "_parameter")) and "reference" not in node.type:
            for part in parts:
                self._pattern(part)
        else:
            self.visit(node)

    def on_rescue(self, node: Node) -> int:
        field = node.child_by_field_name
        self.visit(field("exceptions"))
        caught = self.parts(field("exceptions"))
        error = self._instance_of_any(caught) if caught else self.instance(self.constant_named("::StandardError"))
        self.assign(next(iter(self.parts(field("variable"))), None), error)
        return self.visit(field("body"))

    def on_rescue_modifier(self, node: Node) -> int:
        return self.union(self._items(node))

    def on_for(self, node: Node) -> int:
        field = node.child_by_field_name
        self.assign(field("pattern"), self.method_result(self.visit(field("value")), "first"))
        return self.on_while(node)

    def on_while(self, node: Node) -> int:
        self.visit(node.child_by_field_name("condition"))
        ends = [self.locals]
        self._branch(node.child_by_field_name("body"), ends)
        self.join(ends)
        return UNKNOWN

    on_until = on_while

    def on_binary(self, node: Node) -> int:
        left_node, right_node = node.child_by_field_name("left"), node.child_by_field_name("right")
        left, operator = self.visit(left_node), self.text(node.child_by_field_name("operator"))
        if operator in ("&&", "and"):
            hidden = self._narrow(left_node)
            right = self.visit(right_node)
            self.locals.update(hidden)
            return right
        right = self.visit(right_node)
        if operator in ("||", "or"):
            return self.union((left, right))
        return self.add(ex.Template((left, right))) if operator == "+" else self.method_result(left, operator, right)
