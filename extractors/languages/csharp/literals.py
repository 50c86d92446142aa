"""Literals and operators in, their values out."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.languages.csharp.annotations import TypeWriter

_TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_INTEGERS = {"": "Int32", "u": "UInt32", "l": "Int64"}
_REALS = {"f": "Single", "m": "Decimal"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "'": "'"}
_ESCAPE = re.compile(r"\\(.)")


class LiteralWriter(TypeWriter):
    @staticmethod
    def operands(node: Node) -> list[Node]:
        """Like `parts`, with `this` and `base`, which the grammar leaves unnamed."""
        return [c for c in node.children if (c.is_named and not c.is_extra) or c.type in ("this", "base")]

    def on_null_literal(self, node: Node) -> int:
        return self.literal("null")

    def on_boolean_literal(self, node: Node) -> int:
        return self.literal("Boolean", self.text(node))

    def on_character_literal(self, node: Node) -> int:
        return self.literal("Char")

    def on_integer_literal(self, node: Node) -> int:
        text = self.text(node).lower()
        digits = text.rstrip("ul")
        return self.literal(_INTEGERS.get(text[len(digits) :], "UInt64"), digits)

    def on_real_literal(self, node: Node) -> int:
        return self.literal(_REALS.get(self.text(node)[-1:].lower(), "Double"))

    def on_string_literal(self, node: Node) -> int:
        text = self.text(node)
        if not text.endswith('"'):
            return self.system("ReadOnlySpan", self.system("Byte"))
        return self.literal("String", _unescape(text[1:-1]))

    def on_verbatim_string_literal(self, node: Node) -> int:
        return self.literal("String", self.text(node)[2:-1].replace('""', '"'))

    def on_raw_string_literal(self, node: Node) -> int:
        return self.literal("String", self.text(node).strip('"').strip())

    def on_interpolated_string_expression(self, node: Node) -> int:
        parts = []
        for part in node.named_children:
            if part.type == "interpolation":
                inner = (child for child in self.operands(part) if not child.type.startswith("interpolation_"))
                parts.append(self.visit(next(inner, None)))
            elif part.type == "string_content":
                parts.append(self.literal("String", self.text(part).replace("{{", "{").replace("}}", "}")))
            elif part.type == "escape_sequence":
                parts.append(self.literal("String", _unescape(self.text(part))))
        return self.add(ex.Template((*parts, self.literal("String", ""))))  # the last makes it a string

    def on_binary_expression(self, node: Node) -> int:
        operator = self.text(node.child_by_field_name("operator"))
        operands, left = [], node
        while left.type == "binary_expression" and self.text(left.child_by_field_name("operator")) == operator:
            operands.append(left.child_by_field_name("right"))  # in a loop, as such chains grow long
            left = left.child_by_field_name("left") or left.children[0]
        values = [self.visit(operand) for operand in (left, *reversed(operands))]
        if operator in _TESTS:
            return self.literal("Boolean")
        if operator == "+":
            return self.add(ex.Template(tuple(values)))
        if operator == "??":
            return self.one_of(values)
        widest = next((value for value in values if not ex.is_literal(self.expressions[value], "Int32")), values[0])
        return self.any_like(widest)

    def one_of(self, values: list[int]) -> int:
        """Alternatives have one static type, so the first that is known stands for all. Texts are all kept."""
        known = [value for value in values if value and value != self.literal("null")]
        if len(known) < 2 or any(self.is_text(value) for value in known):
            return self.union(known) or (self.any_like(known[0]) if known else UNKNOWN)
        return self.add(ex.First(tuple([self.any_like(value) for value in known])))

    def is_text(self, value: int) -> bool:
        expression = self.expressions[value]
        return type(expression) is ex.Template or ex.is_literal(expression, "String")

    def any_like(self, value: int) -> int:
        """A value of the same type that is no longer known to be that constant."""
        expression = self.expressions[value]
        if type(expression) is ex.Template:
            return self.add(ex.Template(tuple([self.any_like(part) for part in expression.parts])))
        return self.literal(expression.type_name) if type(expression) is ex.Literal else value

    def on_parenthesized_expression(self, node: Node) -> int:
        parts = self.operands(node)
        return self.visit(parts[0]) if parts else UNKNOWN

    on_postfix_unary_expression = on_checked_expression = on_ref_expression = on_parenthesized_expression

    def on_prefix_unary_expression(self, node: Node) -> int:
        value = self.on_parenthesized_expression(node)
        operator = node.children[0].type
        if operator == "^":
            return self.system("Index")
        return self.literal("Boolean") if operator == "!" else self.any_like(value)

    def on_await_expression(self, node: Node) -> int:
        return self.add(ex.Through(self.on_parenthesized_expression(node), "Result"))

    def on_range_expression(self, node: Node) -> int:
        self.descend(node)
        return self.system("Range")

    def on_predefined_type(self, node: Node) -> int:
        return self.add(ex.ClassOf(self.type_of(node)))

    def on_typeof_expression(self, node: Node) -> int:
        self.type_of(node.child_by_field_name("type"))
        return self.system("Type")

    def on_sizeof_expression(self, node: Node) -> int:
        return self.literal("Int32")

    def on_default_expression(self, node: Node) -> int:
        return self.type_of(node.child_by_field_name("type"))

    def on_as_expression(self, node: Node) -> int:
        self.visit(node.child_by_field_name("left"))
        return self.type_of(node.child_by_field_name("right"))

    def on_is_expression(self, node: Node) -> int:
        self.visit(node.child_by_field_name("left"))
        tested = node.child_by_field_name("right")
        if tested is not None and tested.type == "qualified_name":  # as likely a constant as a type
            self.visit(tested)
        else:
            self.type_of(tested)
        return self.literal("Boolean")


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPES.get(found[1], found[0]), text) if "\\" in text else text
