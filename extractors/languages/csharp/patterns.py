"""Sets the local variables that C#'s patterns and deconstructions declare."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.csharp.types import element_of, item_of, type_of
from extractors.languages.csharp.walker import CSharpWalker

_DESIGNATIONS = frozenset({"parenthesized_variable_designation", "tuple_expression"})


def on_is_pattern_expression(walker: CSharpWalker, node: Node) -> int:
    match_pattern(walker, node.child_by_field_name("pattern"), walker.visit_field(node, "expression"))
    return walker.literal("Boolean")


def match_pattern(walker: CSharpWalker, node: Node | None, subject: int) -> None:
    if node is None:
        return
    kind = node.type
    if kind in ("constant_pattern", "relational_pattern") or not kind.endswith(("pattern", "pattern_clause")):
        walker.visit(node)
    elif kind == "subpattern":
        *path, inner = walker.parts(node)
        for name in walker.text(path[0]).split(".") if path else ():
            subject = walker.refer(Role.READ, walker.member(subject, name), path[0], name)
        match_pattern(walker, inner, subject if path else UNKNOWN)
    else:
        written = node.child_by_field_name("type")
        subject = type_of(walker, written) or subject
        for part in walker.parts(node):
            if part == written:
                continue
            if part.type == "identifier" or part.type in _DESIGNATIONS:
                declare_local(walker, part, subject)
            else:
                match_pattern(walker, part, element_of(walker, subject) if kind == "list_pattern" else subject)


def on_declaration_expression(walker: CSharpWalker, node: Node) -> int:
    declared = type_of(walker, node.child_by_field_name("type"))
    declare_local(walker, node.child_by_field_name("name"), declared)
    return declared


def declare_local(walker: CSharpWalker, target: Node | None, value: int) -> None:
    if target is None:
        return
    if target.type == "identifier":
        walker.locals[walker.identifier(target)] = value
    elif target.type in _DESIGNATIONS:
        for position, part in enumerate(walker.parts(target)):
            item = walker.add(ex.First((item_of(walker, value, position), walker.member(value, f"Item{position + 1}"))))
            if part.type == "argument" and part.child_count:
                assign_target(walker, part.children[-1], item)
            else:
                declare_local(walker, part, item)


def assign_target(walker: CSharpWalker, target: Node, value: int) -> None:
    if target.type == "tuple_expression":
        declare_local(walker, target, value)
    elif target.type == "declaration_expression":
        declare_local(walker, target.children[-1], type_of(walker, target.child_by_field_name("type")) or value)
    else:
        walker.visit(target)
