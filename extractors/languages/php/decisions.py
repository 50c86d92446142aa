"""Says where PHP code branches, for `extractors.complexity`. The handler of `if` notes the rest of its chain."""

from extractors.complexity import Decisions, clauses, infix, keyword, operators

DECISIONS: Decisions = {
    "if_statement": keyword,
    **dict.fromkeys(("for_statement", "foreach_statement", "while_statement", "do_statement"), keyword),
    "case_statement": keyword,
    "match_expression": lambda node: [offset for body in node.children_by_field_name("body") for offset in _ARMS(body)],
    "catch_clause": keyword,
    "conditional_expression": infix,
    "binary_expression": operators("&&", "||", "and", "or", "??"),
}
_ARMS = clauses("match_conditional_expression")
