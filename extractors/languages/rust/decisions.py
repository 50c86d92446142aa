"""Says where Rust code branches, for `extractors.complexity`."""

from collections.abc import Iterator

from tree_sitter import Node

from extractors.complexity import Decisions, keyword, operators


def _arms(node: Node) -> Iterator[int]:
    """A `match` covers every value, so its last arm is like another language's `default`."""
    body = node.child_by_field_name("body")
    arms = [arm for arm in body.named_children if arm.type == "match_arm"] if body else []
    for arm in arms:
        pattern = arm.child_by_field_name("pattern")
        if guard := pattern and pattern.child_by_field_name("condition"):
            yield guard.start_byte - 1  # the guard itself may start with a decision
    yield from (arm.start_byte for arm in arms[:-1])


def _conditions(node: Node) -> Iterator[int]:
    yield node.start_byte
    condition = node.child_by_field_name("condition")
    if condition is not None and condition.type == "let_chain":
        yield from (part.start_byte for part in condition.children if part.type == "&&")


def _let_else(node: Node) -> Iterator[int]:
    if node.child_by_field_name("alternative"):
        yield node.start_byte


DECISIONS: Decisions = {
    "if_expression": _conditions,
    "while_expression": _conditions,
    "for_expression": keyword,
    "loop_expression": keyword,
    "match_expression": _arms,
    "let_declaration": _let_else,
    "try_expression": lambda node: (node.end_byte - 1,),
    "binary_expression": operators("&&", "||"),
}
