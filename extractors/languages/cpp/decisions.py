"""Says where C and C++ code branches, for `extractors.complexity`."""

from tree_sitter import Node

from extractors.complexity import Decisions, infix, keyword, operators

SHORT_CIRCUITS = operators("&&", "||", "and", "or")


def _case(node: Node) -> list[int]:
    return [node.start_byte] if node.child_by_field_name("value") else []


DECISIONS: Decisions = {
    **dict.fromkeys(("if_statement", "for_statement", "for_range_loop", "while_statement", "do_statement"), keyword),
    "case_statement": _case,
    "catch_clause": keyword,
    "conditional_expression": infix,
    "binary_expression": SHORT_CIRCUITS,
}
