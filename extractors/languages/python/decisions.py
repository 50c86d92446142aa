"""Says where Python code branches, for `extractors.complexity`."""

from collections.abc import Iterator

from tree_sitter import Node

from extractors.complexity import Decisions, clauses, infix, keyword, operators

_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")


def _if_and_elifs(node: Node) -> Iterator[int]:
    yield node.start_byte
    for clause in node.children_by_field_name("alternative"):
        if clause.type == "elif_clause":
            yield clause.start_byte


def _cases(node: Node) -> Iterator[int]:
    body = node.child_by_field_name("body")
    for case in body.named_children if body else ():
        if case.type == "case_clause":
            if [part.text for part in case.named_children if part.type == "case_pattern"] != [b"_"]:
                yield case.start_byte
            if guard := case.child_by_field_name("guard"):
                yield guard.start_byte


DECISIONS: Decisions = {
    "if_statement": _if_and_elifs,
    "for_statement": keyword,
    "while_statement": keyword,
    "try_statement": clauses("except_clause", "except_group_clause"),
    "match_statement": _cases,
    "conditional_expression": infix,
    "boolean_operator": operators("and", "or"),
    **dict.fromkeys(_COMPREHENSIONS, clauses("for_in_clause", "if_clause")),
}
