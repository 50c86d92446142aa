"""Walks Swift's operators and literals. An operator gets no edge, even one that the repository defines."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.languages.swift.calls import is_implicit_member
from extractors.languages.swift.postfix import TESTS, operand
from extractors.languages.swift.syntax import split, tokens
from extractors.languages.swift.types import type_of
from extractors.languages.swift.walker import SwiftWalker
from extractors.writer import MAX_ITEMS

_LITERALS = {"real_literal": "Double", "boolean_literal": "Bool", "regex_literal": "Regex", "nil": "nil"}
_TEXTS = frozenset({"line_str_text", "multi_line_str_text", "str_escaped_char"})


def on_unary(walker: SwiftWalker, node: Node) -> int:
    """`try`, `await`, `-` and the like, which keep their operand's type."""
    _, expected, suffixes = walker.context(node)
    if is_implicit_member(node):
        return operand(walker, node, expected)
    value = operand(walker, node.children[-1], expected, suffixes)
    return walker.literal("Bool") if node.children[0].type == "bang" else value


def on_binary(walker: SwiftWalker, node: Node) -> int:
    """The right operand is expected to have the type of the operand before it, as in `state == .done`."""
    _, expected, suffixes = walker.context(node)
    parts, kind = tokens(node), node.type
    left = operand(walker, parts[0], expected)
    before = walker.last_operand if parts[0].type in TESTS else left
    right = operand(walker, parts[-1], before or expected, suffixes) if len(parts) > 1 else UNKNOWN
    if parts[-1].type not in TESTS:
        walker.last_operand = right
    if kind in TESTS:
        return walker.literal("Bool")
    if kind == "range_expression":
        return walker.builtin("Range", left)
    if kind == "nil_coalescing_expression":
        return walker.first(left, right)
    if kind == "additive_expression" and parts[1:2] and parts[1].type == "+":
        return walker.add(ex.Template((left, right)))
    return UNKNOWN if kind == "infix_expression" else left


def on_ternary_expression(walker: SwiftWalker, node: Node) -> int:
    _, expected, suffixes = walker.context(node)
    walker.visit_field(node, "condition")
    chosen = operand(walker, node.child_by_field_name("if_true"), expected)
    return walker.union((chosen, operand(walker, node.child_by_field_name("if_false"), expected or chosen, suffixes)))


def on_as_expression(walker: SwiftWalker, node: Node) -> int:
    """Also `is`."""
    parts = walker.parts(node)
    declared = type_of(walker, parts[-1]) if parts else UNKNOWN
    walker.visit_as(node.children[0], declared)
    return declared if node.type == "as_expression" else walker.literal("Bool")


def on_tuple_expression(walker: SwiftWalker, node: Node) -> int:
    expected, items = walker.context(node).expected, split(tokens(node)[1:-1])
    values = [next((part for part in reversed(item) if part.type != "?"), item[-1]) for item in items]
    if len(items) == 1:
        return walker.visit_as(values[0], expected)
    names = tuple(walker.identifier(item[0]) if item[1:2] and item[1].type == ":" else "" for item in items)
    held = tuple(walker.visit_as(value, walker.item(expected, position)) for position, value in enumerate(values))
    return walker.add(ex.Tuple(held[:MAX_ITEMS], names[:MAX_ITEMS] if any(names) else ()))


def on_array_literal(walker: SwiftWalker, node: Node) -> int:
    """The items of an option set have the type of the set."""
    expected = walker.context(node).expected
    element = walker.first(walker.method_result(walker.method_result(expected, "makeIterator"), "next"), expected)
    items = [walker.visit_as(part, element) for part in walker.parts(node)]
    return walker.add(ex.Sequence("Array", tuple(items[:MAX_ITEMS])))


def on_dictionary_literal(walker: SwiftWalker, node: Node) -> int:
    expected = walker.context(node).expected
    pair = walker.method_result(walker.method_result(expected, "makeIterator"), "next")
    keys, values = (
        [walker.visit_as(part, walker.item(pair, position)) for part in node.children_by_field_name(field)]
        for position, field in enumerate(("key", "value"))
    )
    count = min(len(keys), len(values), MAX_ITEMS)
    return walker.add(ex.Mapping("Dictionary", tuple(keys[:count]), tuple(values[:count])))


def on_string_literal(walker: SwiftWalker, node: Node) -> int:
    parts = walker.parts(node)
    if all(part.type in _TEXTS for part in parts):
        return walker.literal("String", "".join(map(walker.text, parts)))
    pieces = [walker.literal("String", "")]
    for part in parts:
        if part.type in _TEXTS:
            pieces.append(walker.literal("String", walker.text(part)))
        else:
            pieces.append(walker.visit(part))
    return walker.add(ex.Template(tuple(pieces[:MAX_ITEMS])))


def on_interpolated_expression(walker: SwiftWalker, node: Node) -> int:
    return walker.visit_field(node, "value")


def on_integer_literal(walker: SwiftWalker, node: Node) -> int:
    """`spelling` writes the empty tuple as a number."""
    text = walker.text(node)
    return UNKNOWN if text == "()" else walker.literal("Int", text)


def on_literal(walker: SwiftWalker, node: Node) -> int:
    return walker.literal(_LITERALS[node.type])


def on_self_expression(walker: SwiftWalker, node: Node) -> int:
    return walker.locals.get("self", UNKNOWN)


def on_super_expression(walker: SwiftWalker, node: Node) -> int:
    this = walker.expressions[walker.locals.get("<Self>", UNKNOWN)]
    return walker.add(ex.Super(walker.locals.get("self", UNKNOWN), this.cls)) if type(this) is ex.This else UNKNOWN
