"""Reads the parts of Swift's syntax nodes that have no field of their own."""

from tree_sitter import Node


def child_of(node: Node | None, kind: str) -> Node | None:
    return None if node is None else next((child for child in node.children if child.type == kind), None)


def children_of(node: Node | None, kind: str) -> list[Node]:
    return [] if node is None else [child for child in node.children if child.type == kind]


def tokens(node: Node) -> list[Node]:
    """All children but comments. Keywords count, and so does `nil`, which the grammar gives no named node."""
    return [child for child in node.children if not child.is_extra]


def after(node: Node | None, token: str) -> Node | None:
    """The child that follows a token, such as the type after `->`. Modifiers and attributes are passed over."""
    seen = False
    for child in () if node is None else tokens(node):
        if seen and child.type not in ("parameter_modifiers", "type_modifiers"):
            return child
        seen = seen or child.type == token
    return None


def split(parts: list[Node], separator: str = ",") -> list[list[Node]]:
    """Splits siblings at the separators that are outside parentheses."""
    groups: list[list[Node]] = [[]]
    depth = 0
    for part in parts:
        kind = part.type
        depth += (kind == "(") - (kind == ")")
        if kind == separator and not depth:
            groups.append([])
        else:
            groups[-1].append(part)
    return [group for group in groups if group]
