"""Finds the parts of C# syntax nodes that the grammar gives no field name."""

from tree_sitter import Node

from extractors.languages.csharp.walker import CSharpWalker


def child_of(node: Node, kind: str) -> Node | None:
    return next((child for child in node.children if child.type == kind), None)


def modifiers_of(walker: CSharpWalker, node: Node) -> set[str]:
    return {walker.text(child) for child in node.named_children if child.type == "modifier"}


def operands_of(node: Node) -> list[Node]:
    """A node's parts, including `this` and `base`, which the grammar leaves unnamed."""
    return [c for c in node.children if (c.is_named and not c.is_extra) or c.type in ("this", "base")]


def initial_value(node: Node) -> Node | None:
    """What stands after the `=` of a declarator or parameter."""
    children = node.children
    return children[-1] if any(child.type == "=" for child in children[:-1]) else None


def simple_name(walker: CSharpWalker, node: Node) -> tuple[Node, list[Node]]:
    """The last identifier of a name, and its type arguments."""
    node = node.child_by_field_name("name") or node
    if node.type != "generic_name":
        return node, []
    name, *rest = walker.parts(node)
    return name, walker.parts(rest[0]) if rest else []
