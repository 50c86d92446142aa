"""Looks through TypeScript syntax that does not change a value, and finds the names in it."""

from tree_sitter import Node

from extractors.languages.typescript.walker import TypeScriptWalker

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_WRAPPERS = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
    | {"instantiation_expression"}
)


def unwrapped(walker: TypeScriptWalker, node: Node | None) -> Node | None:
    """The expression inside any parentheses, casts and non-null assertions."""
    while node is not None and node.type in _WRAPPERS:
        node = walker.first_part(node)
    return node


def last_name(walker: TypeScriptWalker, node: Node) -> Node:
    """The name that a call, decorator or base is known by: `c` in `a.b.c()`."""
    while True:
        node = unwrapped(walker, node) or node
        inner = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        if inner is None:
            return node.child_by_field_name("property") or node
        node = inner


def member_name(walker: TypeScriptWalker, node: Node | None) -> str:
    """A member's name: bare, quoted, or computed as in `[Symbol.iterator]`."""
    text = walker.text(node)
    if node is not None and node.type == "computed_property_name":
        walker.descend(node)
        return "[Symbol.iterator]" if text == "[Symbol.asyncIterator]" else "".join(text.split())[:100]
    return text[1:-1] if node is not None and node.type == "string" else text
