"""Reads C#'s literals and operators."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.languages.csharp.syntax import operands_of
from extractors.languages.csharp.types import system_type, type_of
from extractors.languages.csharp.walker import CSharpWalker

_TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_INTEGERS = {"": "Int32", "u": "UInt32", "l": "Int64"}
_REALS = {"f": "Single", "m": "Decimal"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "'": "'"}
_ESCAPE = re.compile(r"\\(.)")


# Literals


def on_null_literal(walker: CSharpWalker, node: Node) -> int:
    return walker.literal("null")


def on_boolean_literal(walker: CSharpWalker, node: Node) -> int:
    return walker.literal("Boolean", walker.text(node))


def on_character_literal(walker: CSharpWalker, node: Node) -> int:
    return walker.literal("Char")


def on_integer_literal(walker: CSharpWalker, node: Node) -> int:
    text = walker.text(node).lower()
    digits = text.rstrip("ul")
    return walker.literal(_INTEGERS.get(text[len(digits) :], "UInt64"), digits)


def on_real_literal(walker: CSharpWalker, node: Node) -> int:
    return walker.literal(_REALS.get(walker.text(node)[-1:].lower(), "Double"))


def on_string_literal(walker: CSharpWalker, node: Node) -> int:
    text = walker.text(node)
    if not text.endswith('"'):
        return system_type(walker, "ReadOnlySpan", system_type(walker, "Byte"))
    return walker.literal("String", _unescape(text[1:-1]))


def on_verbatim_string_literal(walker: CSharpWalker, node: Node) -> int:
    return walker.literal("String", walker.text(node)[2:-1].replace('""', '"'))


def on_raw_string_literal(walker: CSharpWalker, node: Node) -> int:
    return walker.literal("String", walker.text(node).strip('"').strip())


def on_interpolated_string_expression(walker: CSharpWalker, node: Node) -> int:
    parts = []
    for part in node.named_children:
        if part.type == "interpolation":
            inner = (child for child in operands_of(part) if not child.type.startswith("interpolation_"))
            parts.append(walker.visit(next(inner, None)))
        elif part.type == "string_content":
            parts.append(walker.literal("String", walker.text(part).replace("{{", "{").replace("}}", "}")))
        elif part.type == "escape_sequence":
            parts.append(walker.literal("String", _unescape(walker.text(part))))
    return walker.add(ex.Template((*parts, walker.literal("String", ""))))  # the empty part marks it as a string


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPES.get(found[1], found[0]), text) if "\\" in text else text


# Operators


def on_binary_expression(walker: CSharpWalker, node: Node) -> int:
    operator = walker.field_text(node, "operator")
    operands, left = [], node
    while left.type == "binary_expression" and walker.field_text(left, "operator") == operator:
        operands.append(left.child_by_field_name("right"))  # a loop, since a long chain would overflow the stack
        left = left.child_by_field_name("left") or left.children[0]
    values = [walker.visit(operand) for operand in (left, *reversed(operands))]
    if operator in _TESTS:
        return walker.literal("Boolean")
    if operator == "+":
        return walker.add(ex.Template(tuple(values)))
    if operator == "??":
        return one_of(walker, values)
    widest = next((value for value in values if not ex.is_literal(walker.expressions[value], "Int32")), values[0])
    return any_value_like(walker, widest)


def one_of(walker: CSharpWalker, values: list[int]) -> int:
    """The value of several alternatives. They have one static type, so the first that resolves gives it.

    If any is a string, all are kept, so that dataflow sees each text.
    """
    known = [value for value in values if value and value != walker.literal("null")]
    if len(known) < 2 or any(is_text(walker, value) for value in known):
        return walker.union(known) or (any_value_like(walker, known[0]) if known else UNKNOWN)
    return walker.add(ex.First(tuple([any_value_like(walker, value) for value in known])))


def is_text(walker: CSharpWalker, value: int) -> bool:
    expression = walker.expressions[value]
    return type(expression) is ex.Template or ex.is_literal(expression, "String")


def any_value_like(walker: CSharpWalker, value: int) -> int:
    """A value of the same type, without the text of its literals."""
    expression = walker.expressions[value]
    if type(expression) is ex.Template:
        return walker.add(ex.Template(tuple([any_value_like(walker, part) for part in expression.parts])))
    return walker.literal(expression.type_name) if type(expression) is ex.Literal else value


def on_parenthesized_expression(walker: CSharpWalker, node: Node) -> int:
    parts = operands_of(node)
    return walker.visit(parts[0]) if parts else UNKNOWN


def on_prefix_unary_expression(walker: CSharpWalker, node: Node) -> int:
    value = on_parenthesized_expression(walker, node)
    operator = node.children[0].type
    if operator == "^":
        return system_type(walker, "Index")
    return walker.literal("Boolean") if operator == "!" else any_value_like(walker, value)


def on_await_expression(walker: CSharpWalker, node: Node) -> int:
    return walker.add(ex.Through(on_parenthesized_expression(walker, node), "Result"))


def on_range_expression(walker: CSharpWalker, node: Node) -> int:
    walker.descend(node)
    return system_type(walker, "Range")


def on_predefined_type(walker: CSharpWalker, node: Node) -> int:
    return walker.add(ex.ClassOf(type_of(walker, node)))


def on_typeof_expression(walker: CSharpWalker, node: Node) -> int:
    type_of(walker, node.child_by_field_name("type"))
    return system_type(walker, "Type")


def on_sizeof_expression(walker: CSharpWalker, node: Node) -> int:
    return walker.literal("Int32")


def on_default_expression(walker: CSharpWalker, node: Node) -> int:
    return type_of(walker, node.child_by_field_name("type"))


def on_as_expression(walker: CSharpWalker, node: Node) -> int:
    walker.visit_field(node, "left")
    return type_of(walker, node.child_by_field_name("right"))


def on_is_expression(walker: CSharpWalker, node: Node) -> int:
    walker.visit_field(node, "left")
    tested = node.child_by_field_name("right")
    if tested is not None and tested.type == "qualified_name":  # it may be a constant as well as a type
        walker.visit(tested)
    else:
        type_of(walker, tested)
    return walker.literal("Boolean")
