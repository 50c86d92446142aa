"""Says where C# code branches, for `extractors.complexity`."""

from collections.abc import Iterator

from tree_sitter import Node

from extractors.complexity import Decisions, infix, keyword, operators


def _cases(switch: Node) -> Iterator[int]:
    body = switch.child_by_field_name("body")
    for section in body.named_children if body else ():
        yield from (part.start_byte for part in section.children if part.type in ("case", "when_clause"))


def _arms(switch: Node) -> Iterator[int]:
    for arm in switch.named_children:
        if arm.type == "switch_expression_arm":
            if arm.children[0].type != "discard":
                yield arm.start_byte
            yield from (part.start_byte for part in arm.named_children if part.type == "when_clause")


DECISIONS: Decisions = {
    "if_statement": keyword,
    **dict.fromkeys(("for_statement", "foreach_statement", "while_statement", "do_statement"), keyword),
    "switch_statement": _cases,
    "switch_expression": _arms,
    "catch_clause": keyword,
    "catch_filter_clause": keyword,
    "conditional_expression": infix,
    "binary_expression": operators("&&", "||", "??"),
    "assignment_expression": operators("??="),
}
