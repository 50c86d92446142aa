"""Says where TypeScript and JavaScript code branches, for `extractors.complexity`."""

from collections.abc import Iterator

from tree_sitter import Node

from extractors.complexity import Decisions, infix, keyword, operators


def _if_chain(node: Node) -> Iterator[int]:
    clause: Node | None = node
    while clause is not None and clause.type == "if_statement":
        yield clause.start_byte
        otherwise = clause.child_by_field_name("alternative")
        clause = otherwise and next((part for part in otherwise.named_children if not part.is_extra), None)


DECISIONS: Decisions = {
    "if_statement": _if_chain,
    **dict.fromkeys(("for_statement", "for_in_statement", "while_statement", "do_statement"), keyword),
    "switch_case": keyword,
    "catch_clause": keyword,
    "ternary_expression": infix,
    "binary_expression": operators("&&", "||", "??"),
    "augmented_assignment_expression": operators("&&=", "||=", "??="),
}
