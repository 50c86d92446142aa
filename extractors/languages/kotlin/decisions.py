"""Says where Kotlin code branches, for `extractors.complexity`."""

from collections.abc import Iterator

from tree_sitter import Node

from extractors.complexity import Decisions, keyword


def _chain(node: Node) -> Iterator[int]:
    """Each operator of a chain such as `a && b && c`. The grammar gives the operator no field."""
    kind = node.kind_id
    while node.kind_id == kind and node.child_count > 1:
        yield from (child.start_byte for child in node.children if not child.is_named)
        node = node.children[0]


def _entries(node: Node) -> Iterator[int]:
    entries = (child for child in node.named_children if child.type == "when_entry")
    return (entry.start_byte for entry in entries if entry.children[0].type != "else")


DECISIONS: Decisions = {
    "if_expression": keyword,
    **dict.fromkeys(("for_statement", "while_statement", "do_while_statement", "catch_block"), keyword),
    "when_expression": _entries,
    **dict.fromkeys(("conjunction_expression", "disjunction_expression", "elvis_expression"), _chain),
}
