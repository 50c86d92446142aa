"""Reads Java's statements: the local variables that they declare, and what they return and throw."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.java.calls import add_result
from extractors.languages.java.expressions import last_value
from extractors.languages.java.types import bare_parts, simple_name, type_of, with_dimensions
from extractors.languages.java.walker import JavaWalker


def on_block(walker: JavaWalker, node: Node) -> int:
    with walker.block():
        return walker.descend(node)


def on_labeled_statement(walker: JavaWalker, node: Node) -> int:
    for part in walker.parts(node)[1:]:
        walker.visit(part)
    return UNKNOWN


# Variables


def on_local_variable_declaration(walker: JavaWalker, node: Node) -> int:
    declared = type_of(walker, node.child_by_field_name("type"), Role.READ)
    for declarator in node.children_by_field_name("declarator"):
        _declare_local(walker, declarator, declared)
    return UNKNOWN


def _declare_local(walker: JavaWalker, declarator: Node, declared: int) -> None:
    name, declared = walker.field_text(declarator, "name"), with_dimensions(walker, declared, declarator)
    walker.locals[name] = declared
    value = walker.visit_field(declarator, "value")
    walker.expect(value, declared)
    # Dataflow may need the text, as for a URL.
    if not declared or (_is_string(walker, declared) and _is_text(walker, value)):
        walker.locals[name] = value


def _is_string(walker: JavaWalker, declared: int) -> bool:
    expression = walker.expressions[declared]
    return type(expression) is ex.Instance and ex.name_of(walker.expressions[expression.cls]) == "String"


def _is_text(walker: JavaWalker, value: int) -> bool:
    expression = walker.expressions[value]
    parts = expression.parts if type(expression) is ex.Template else (value,)
    return any(ex.is_literal(walker.expressions[part], "String") for part in parts)


def on_assignment_expression(walker: JavaWalker, node: Node) -> int:
    left = node.child_by_field_name("left")
    target = walker.visit(left)
    walker.expect(walker.visit_field(node, "right"), target)
    if _is_text(walker, target):
        target = walker.locals[walker.text(left)] = walker.literal("String")
    return target


def on_enhanced_for_statement(walker: JavaWalker, node: Node) -> int:
    items = walker.visit_field(node, "value")
    declared = with_dimensions(walker, type_of(walker, node.child_by_field_name("type"), Role.READ), node)
    with walker.block():
        item = declared or walker.method_result(walker.method_result(items, "iterator"), "next")
        walker.locals[walker.field_text(node, "name")] = item
        walker.visit_field(node, "body")
    return UNKNOWN


def on_try_with_resources_statement(walker: JavaWalker, node: Node) -> int:
    parts = walker.parts(node)
    with walker.block():  # the resources end before the handlers
        for part in parts[:2]:
            walker.visit(part)
    for part in parts[2:]:
        walker.visit(part)
    return UNKNOWN


def on_resource(walker: JavaWalker, node: Node) -> int:
    written = node.child_by_field_name("type")
    if written is None:
        return walker.descend(node)
    _declare_local(walker, node, type_of(walker, written, Role.READ))
    return UNKNOWN


def on_catch_formal_parameter(walker: JavaWalker, node: Node) -> int:
    caught = [kind for part in walker.parts(node) if part.type == "catch_type" for kind in walker.parts(part)]
    _declare_local(walker, node, walker.union([type_of(walker, kind, Role.READ) for kind in caught]))
    return UNKNOWN


# Patterns and switches


def on_instanceof_expression(walker: JavaWalker, node: Node) -> int:
    walker.visit_field(node, "left")
    walker.visit_field(node, "pattern")
    declared = type_of(walker, node.child_by_field_name("right"), Role.READ)
    if name := node.child_by_field_name("name"):
        walker.locals[walker.text(name)] = declared
    return walker.literal("boolean")


def on_type_pattern(walker: JavaWalker, node: Node) -> int:
    if len(parts := bare_parts(walker, node)) == 2:
        walker.locals[walker.text(parts[1])] = type_of(walker, parts[0], Role.READ)
    return UNKNOWN


def on_record_pattern(walker: JavaWalker, node: Node) -> int:
    if len(parts := walker.parts(node)) == 2:
        type_of(walker, parts[0], Role.READ)
        walker.descend(parts[1])
    return UNKNOWN


def on_switch_expression(walker: JavaWalker, node: Node) -> int:
    outer = walker.switch_subject, walker.switch_results
    walker.switch_subject, walker.switch_results = walker.visit_field(node, "condition"), []
    with walker.block():
        walker.visit_field(node, "body")
    result = walker.union(walker.switch_results)
    walker.switch_subject, walker.switch_results = outer
    statement = node.parent is not None and node.parent.type in ("block", "switch_block_statement_group")
    if statement:  # a `yield` in it belongs to the switch around it
        walker.switch_results.append(result)
    return result


def on_switch_rule(walker: JavaWalker, node: Node) -> int:
    with walker.block():
        walker.switch_results.append(last_value(walker, node))
    return UNKNOWN


def on_switch_label(walker: JavaWalker, node: Node) -> int:
    for label in walker.parts(node):
        name = walker.text(label) if label.type == "identifier" else ""
        if name and name not in walker.locals:  # an enum's constant needs no qualifier here
            constant = walker.member(walker.switch_subject, name)
            walker.refer(Role.READ, walker.add(ex.First((constant, walker.name(name)))), label)
        else:
            walker.visit(label)
    return UNKNOWN


def on_yield_statement(walker: JavaWalker, node: Node) -> int:
    walker.switch_results.append(last_value(walker, node))
    return UNKNOWN


# Leaving a function


def on_return_statement(walker: JavaWalker, node: Node) -> int:
    for part in walker.parts(node):
        add_result(walker, walker.visit(part))
    return UNKNOWN


def on_throw_statement(walker: JavaWalker, node: Node) -> int:
    for part in walker.parts(node):
        thrown = walker.visit(part)
        named = part.child_by_field_name("type") or part.child_by_field_name("name") or part
        expression = walker.expressions[thrown]
        for alternative in expression.alternatives if type(expression) is ex.Union else (thrown,):
            walker.refer(Role.THROWS, alternative, simple_name(walker, named))
    return UNKNOWN
