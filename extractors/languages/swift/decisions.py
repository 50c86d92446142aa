"""Says where Swift code branches, for `extractors.complexity`."""

from collections.abc import Iterator

from tree_sitter import Node

from extractors.complexity import Decisions, clauses, infix, keyword


def conditions(statement: Node) -> Iterator[int]:
    """A comma between conditions is an `&&`. One between the parentheses of a pattern is not."""
    yield statement.start_byte
    depth = 0
    for part in statement.children:
        depth += (part.type == "(") - (part.type == ")")
        if part.type == "," and not depth:
            yield part.start_byte


def _loop(statement: Node) -> Iterator[int]:
    yield statement.start_byte
    yield from clauses("where_clause")(statement)


def _cases(switch: Node) -> Iterator[int]:
    for entry in switch.named_children:
        if entry.type == "switch_entry":
            yield from (part.start_byte for part in entry.children if part.type in ("case", "where_keyword"))


DECISIONS: Decisions = {
    **dict.fromkeys(("if_statement", "guard_statement", "while_statement"), conditions),
    "repeat_while_statement": keyword,
    "for_statement": _loop,
    "switch_statement": _cases,
    "catch_block": keyword,
    **dict.fromkeys(("ternary_expression", "nil_coalescing_expression"), infix),
    **dict.fromkeys(("conjunction_expression", "disjunction_expression"), infix),
}
