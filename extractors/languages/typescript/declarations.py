"""Adds the definition for a TypeScript declaration, with its signature, doc comment and decorators."""

from collections.abc import Sequence

from tree_sitter import Node

from extractors.facts import Flag, Role
from extractors.languages.typescript.syntax import last_name
from extractors.languages.typescript.walker import TypeScriptWalker

_STATEMENT_WRAPPERS = ("export_statement", "ambient_declaration", "expression_statement")


def declare(
    walker: TypeScriptWalker, name: str, kind: str, node: Node, flags: int = 0, parent: int | None = None
) -> int:
    """Add a definition that `find_definition` can find by name."""
    index = walker.define(name, kind, node, flags, parent)
    walker.declared[walker.definitions[index].parent, name] = index
    return index


def declare_named(walker: TypeScriptWalker, node: Node, kind: str, flags: int = 0) -> int:
    """Define what a declaration names. The name is looked up through the scope, so it is hoisted."""
    name = walker.field_text(node, "name")
    index = declare(walker, name, kind, node, flags)
    describe_declaration(walker, index, node, node.child_by_field_name("body"))
    if kind not in ("interface", "type"):
        walker.locals.pop(name, None)
    return index


def describe_declaration(
    walker: TypeScriptWalker, index: int, node: Node, end: Node | None, doc_at: Node | None = None
) -> None:
    """Set the doc, and a signature that runs from after the decorators up to `end`."""
    definition = walker.definitions[index]
    if not definition.flags & Flag.HIDDEN:
        walker.describe(index, node, end, _doc_comment(walker, doc_at or node))
        if definition.signature.startswith("@"):
            walker.describe(index, _first_token(node), end or node.children[-1], definition.doc)
        definition.signature = definition.signature.removesuffix(" =>")


def _doc_comment(walker: TypeScriptWalker, node: Node) -> str:
    while node.parent is not None and node.parent.type in _STATEMENT_WRAPPERS:
        node = node.parent
    return walker.comment_above(node)


def _first_token(node: Node) -> Node:
    """A declaration's first token after its decorators."""
    return next((child for child in node.children if child.type != "decorator" and not child.is_extra), node)


def decorate(walker: TypeScriptWalker, index: int, decorators: Sequence[Node]) -> None:
    with walker.enclosed_by(index):
        for decorator in decorators:
            if (applied := walker.first_part(decorator)) is not None:
                value = walker.refer(Role.DECORATOR, walker.visit(applied), last_name(walker, applied))
                walker.definitions[index].decorators.append(value)
