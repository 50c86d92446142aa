"""Says where Ruby code branches, for `extractors.complexity`."""

from collections.abc import Iterator

from tree_sitter import Node

from extractors.complexity import Decisions, clauses, infix, keyword, operators

_MODIFIERS = ("if_modifier", "unless_modifier", "while_modifier", "until_modifier", "rescue_modifier")


def _patterns(node: Node) -> Iterator[int]:
    for clause in node.children_by_field_name("clauses"):
        yield clause.start_byte
        if guard := clause.child_by_field_name("guard"):
            yield guard.start_byte


DECISIONS: Decisions = {
    **dict.fromkeys(("if", "elsif", "unless", "while", "until", "for", "rescue"), keyword),
    **dict.fromkeys((*_MODIFIERS, "conditional"), infix),
    "case": clauses("when"),
    "case_match": _patterns,
    "binary": operators("&&", "||", "and", "or"),
    "operator_assignment": operators("&&=", "||="),
}
