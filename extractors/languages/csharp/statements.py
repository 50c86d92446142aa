"""Reads C#'s statements and query expressions, and the local variables that they declare."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Role
from extractors.languages.csharp.expressions import visit_as
from extractors.languages.csharp.literals import any_value_like, is_text
from extractors.languages.csharp.patterns import assign_target, declare_local, match_pattern
from extractors.languages.csharp.syntax import initial_value, operands_of, simple_name
from extractors.languages.csharp.types import element_of, system_type, type_of
from extractors.languages.csharp.walker import CSharpWalker


def on_block(walker: CSharpWalker, node: Node) -> int:
    with walker.block():
        return walker.descend(node)


def on_variable_declaration(walker: CSharpWalker, node: Node) -> int:
    declared = type_of(walker, node.child_by_field_name("type"))
    for declarator in node.named_children:
        if declarator.type == "variable_declarator":
            value = visit_as(walker, initial_value(declarator), declared)
            keeps_text = is_text(walker, value) and declared == system_type(walker, "String")
            held = value if keeps_text else walker.with_initializer(declared, value) or value
            declare_local(walker, declarator.children[0], held)
    return UNKNOWN


def on_assignment_expression(walker: CSharpWalker, node: Node) -> int:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is not None and left.type in ("declaration_expression", "tuple_expression"):
        assign_target(walker, left, walker.visit(right))
        return UNKNOWN
    target = walker.visit(left)
    value = visit_as(walker, right, target)
    if left is not None and left.type == "identifier" and (name := walker.identifier(left)) in walker.locals:
        walker.locals[name] = any_value_like(walker, target)
    return any_value_like(walker, target) or value


def on_foreach_statement(walker: CSharpWalker, node: Node) -> int:
    method = "GetAsyncEnumerator" if node.children[0].type == "await" else "GetEnumerator"
    item = element_of(walker, walker.visit_field(node, "right"), method)
    with walker.block():
        left = node.child_by_field_name("left")
        if left is not None and left.type == "declaration_expression":
            assign_target(walker, left, item)
        else:
            declare_local(walker, left, type_of(walker, node.child_by_field_name("type")) or item)
        walker.visit_field(node, "body")
    return UNKNOWN


def on_switch_statement(walker: CSharpWalker, node: Node) -> int:
    subject = walker.visit_field(node, "value")
    with walker.block():
        for section in walker.parts(node.child_by_field_name("body")):
            for part in walker.parts(section):
                match_pattern(walker, part, subject)
    return UNKNOWN


def on_labeled_statement(walker: CSharpWalker, node: Node) -> int:
    return walker.visit(node.children[-1])


def on_query_expression(walker: CSharpWalker, node: Node) -> int:
    result = UNKNOWN
    with walker.block():
        for clause in walker.parts(node):
            name, parts = clause.child_by_field_name("name"), operands_of(clause)
            if clause.type == "identifier":  # after `into`
                declare_local(walker, clause, result)
            elif name is not None and name in parts[:-1]:
                source, *rest = parts[parts.index(name) + 1 :]
                value = walker.visit(source)
                item = value if clause.type == "let_clause" else element_of(walker, value)
                declare_local(walker, name, type_of(walker, clause.child_by_field_name("type")) or item)
                for part in rest:
                    walker.visit(part)
            else:
                values = [walker.visit(part) for part in parts]
                result = values[0] if clause.type == "select_clause" and values else UNKNOWN
    sequence = walker.member(walker.add(ex.Module("System.Collections.Generic")), "IEnumerable", Space.TYPE)
    return walker.instance(sequence, (result,))


# Leaving a function


def on_return_statement(walker: CSharpWalker, node: Node) -> int:
    for part in operands_of(node):
        add_result(walker, part, returned=True)
    return UNKNOWN


def add_result(walker: CSharpWalker, node: Node, *, returned: bool = False) -> None:
    function = walker.definitions[walker.scope]
    wanted = walker.add(ex.Through(function.type, "Result")) if function.flags & Flag.ASYNC else function.type
    value = visit_as(walker, node, wanted)
    if function.kind in ("lambda", "property"):
        # `() => F()` may also fit a delegate that returns nothing. `First` marks a real `return`, which cannot.
        function.values.append(walker.add(ex.First((value,))) if returned and function.kind == "lambda" else value)


def on_yield_statement(walker: CSharpWalker, node: Node) -> int:
    for part in operands_of(node):
        visit_as(walker, part, element_of(walker, walker.definitions[walker.scope].type))
    return UNKNOWN


def on_throw_statement(walker: CSharpWalker, node: Node) -> int:
    for part in walker.parts(node):
        at = simple_name(walker, part.child_by_field_name("type") or part)[0]
        walker.refer(Role.THROWS, walker.visit(part), at)
    return UNKNOWN
