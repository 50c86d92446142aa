"""Reads Rust's `let`, assignments, branches and loops."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.languages.rust.calls import with_inferred_items
from extractors.languages.rust.expressions import last_value
from extractors.languages.rust.patterns import element_of, match_pattern
from extractors.languages.rust.types import type_of
from extractors.languages.rust.walker import RustWalker
from extractors.writer import MAX_ALTERNATIVES


def on_expression_statement(walker: RustWalker, node: Node) -> int:
    value = last_value(walker, node)
    return UNKNOWN if walker.source.startswith(b";", node.end_byte - 1) else value


def on_let_declaration(walker: RustWalker, node: Node) -> int:
    written, initial = node.child_by_field_name("type"), node.child_by_field_name("value")
    declared, value = type_of(walker, written), walker.visit(initial)
    walker.visit_field(node, "alternative")
    walker.expect(value, declared)
    if initial is None:  # assigned later
        value = len(walker.expressions)
        walker.expressions.append(ex.Unknown())
        walker.incomplete[value] = ""
    elif ex.is_literal(walker.expressions[value], "str"):
        declared = UNKNOWN  # the text says more than its type
    declared = walker.with_initializer(with_inferred_items(walker, declared, written, value), value)
    match_pattern(walker, node.child_by_field_name("pattern"), declared or value)
    return UNKNOWN


def on_assignment_expression(walker: RustWalker, node: Node) -> int:
    target, value = node.child_by_field_name("left"), walker.visit_field(node, "right")
    held = walker.visit(target)
    if held in walker.incomplete and value and value not in walker.incomplete:
        walker.completed[held] = value
    elif type(field := walker.expressions[held]) is ex.Member and field.space == Space.VALUE:
        walker.expect(value, held)
    return UNKNOWN


def on_let_condition(walker: RustWalker, node: Node) -> int:
    match_pattern(walker, node.child_by_field_name("pattern"), walker.visit_field(node, "value"))
    return UNKNOWN


def on_if_expression(walker: RustWalker, node: Node) -> int:
    with walker.block():
        walker.visit_field(node, "condition")
        value = walker.visit_field(node, "consequence")
    return _one_of(walker, [value, walker.visit_field(node, "alternative")])


def on_match_expression(walker: RustWalker, node: Node) -> int:
    subject, values = walker.visit_field(node, "value"), []
    for arm in walker.parts(node.child_by_field_name("body")):
        with walker.block():
            pattern = arm.child_by_field_name("pattern")
            if pattern is not None and pattern.child_count:
                match_pattern(walker, pattern.child(0), subject)
                walker.visit_field(pattern, "condition")
            values.append(walker.visit_field(arm, "value"))
    return _one_of(walker, values)


def _one_of(walker: RustWalker, values: list[int]) -> int:
    """The value of several branches. They have one type, so the first that resolves gives it.

    `None` and `Err(..)` say the least about the type, so they come last.
    """
    known = sorted(filter(None, values), key=lambda value: value in walker.incomplete)[:MAX_ALTERNATIVES]
    if all(type(walker.expressions[value]) is ex.Literal for value in known):
        return walker.union(known)  # each text is a possible value
    return walker.first_of(*known)


def on_while_expression(walker: RustWalker, node: Node) -> int:
    with walker.block():
        return walker.descend(node)


def on_for_expression(walker: RustWalker, node: Node) -> int:
    item = element_of(walker, walker.visit_field(node, "value"))
    with walker.block():
        match_pattern(walker, node.child_by_field_name("pattern"), item)
        walker.visit_field(node, "body")
    return UNKNOWN
