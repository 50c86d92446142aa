"""Says where Go code branches, for `extractors.complexity`."""

from extractors.complexity import Decisions, clauses, keyword, operators

DECISIONS: Decisions = {
    **dict.fromkeys(("if_statement", "for_statement", "expression_case", "communication_case"), keyword),
    "type_switch_statement": clauses("type_case"),
    "binary_expression": operators("&&", "||"),
}
