"""Says where PHP code branches, for `extractors.complexity`. The handler of `if` notes the rest of its chain."""

from extractors.complexity import Decisions, clauses, infix, keyword, operators

_ARMS = clauses("match_conditional_expression")

DECISIONS: Decisions = {
    "if_statement": keyword,
    **dict.fromkeys(("for_statement", "foreach_statement", "while_statement", "do_statement"), keyword),
    "case_statement": keyword,
    "match_expression": lambda node: _ARMS(node.child_by_field_name("body") or node),
    "catch_clause": keyword,
    "conditional_expression": infix,
    "binary_expression": operators("&&", "||", "and", "or", "??"),
}
