"""Says where Java code branches, for `extractors.complexity`."""

from collections.abc import Iterator

from tree_sitter import Node

from extractors.complexity import Decisions, infix, keyword, operators


def _case(label: Node) -> Iterator[int]:
    if label.child_count > 1:  # `default` is one word
        yield label.start_byte
        yield from (part.start_byte for part in label.named_children if part.type == "guard")


DECISIONS: Decisions = {
    "if_statement": keyword,
    **dict.fromkeys(("for_statement", "enhanced_for_statement", "while_statement", "do_statement"), keyword),
    "switch_label": _case,
    "catch_clause": keyword,
    "ternary_expression": infix,
    "binary_expression": operators("&&", "||"),
}
