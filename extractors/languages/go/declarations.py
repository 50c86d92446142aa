"""Adds a Go declaration's visibility and doc comment to its definition."""

import re

from tree_sitter import Node

from extractors.languages.go.walker import GoWalker

_DIRECTIVE = re.compile(r"^(?:go:\w|nolint\b|\+build ).*\n?", re.MULTILINE)


def declare(walker: GoWalker, name: str, kind: str, node: Node, flags: int = 0) -> int:
    """Add a definition, which is public if its name is capitalised."""
    index = walker.define(name, kind, node, flags)
    walker.definitions[index].visibility = "public" if name[:1].isupper() else "package"
    return index


def doc_comment(walker: GoWalker, node: Node) -> str:
    return _DIRECTIVE.sub("", walker.comment_above(node)).strip()


def comment_beside(walker: GoWalker, node: Node) -> str:
    after = node.next_named_sibling
    beside = after is not None and after.type == "comment" and after.start_point[0] == node.end_point[0]
    return walker.text(after).removesuffix("*/").lstrip("/*").strip() if beside else ""


def declaration_doc(walker: GoWalker, node: Node) -> str:
    """The comment above or beside a declaration. In `type T int`, it is above the keyword."""
    group = node.parent
    alone = group is not None and group.type != "source_file" and group.start_point[0] == node.start_point[0]
    commented = group if group and alone else node
    return doc_comment(walker, commented) or comment_beside(walker, commented)
