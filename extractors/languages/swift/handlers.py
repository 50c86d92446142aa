"""The table from each type of Swift syntax node to its handler."""

from extractors.languages.swift import definitions, expressions, functions, postfix, properties, statements, types
from extractors.languages.swift.calls import POSTFIX
from extractors.languages.swift.walker import SwiftWalker
from extractors.writer import Handlers

_SKIPPED = (
    "attribute", "availability_condition", "comment", "diagnostic", "directive", "modifiers", "multiline_comment",
    "operator_declaration", "precedence_group_declaration", "statement_label", "value_argument_label",
)  # fmt: skip

HANDLERS: Handlers[SwiftWalker] = {
    **dict.fromkeys(_SKIPPED, SwiftWalker.skip),
    # Definitions
    "associatedtype_declaration": definitions.on_associatedtype_declaration,
    "class_declaration": definitions.on_class_declaration,
    "enum_entry": definitions.on_enum_entry,
    "import_declaration": definitions.on_import_declaration,
    "protocol_declaration": definitions.on_class_declaration,
    "typealias_declaration": definitions.on_typealias_declaration,
    "deinit_declaration": functions.on_deinit_declaration,
    "function_body": functions.on_function_body,
    "function_declaration": functions.on_function_declaration,
    "init_declaration": functions.on_init_declaration,
    "lambda_literal": functions.on_lambda_literal,
    "macro_declaration": functions.on_macro_declaration,
    "protocol_function_declaration": functions.on_function_declaration,
    "subscript_declaration": functions.on_subscript_declaration,
    "computed_property": properties.on_computed_property,
    "property_declaration": properties.on_property_declaration,
    "protocol_property_declaration": properties.on_property_declaration,
    "willset_didset_block": properties.on_computed_property,
    # Statements
    "assignment": statements.on_assignment,
    "catch_block": statements.on_catch_block,
    "control_transfer_statement": statements.on_control_transfer_statement,
    "for_statement": statements.on_for_statement,
    "guard_statement": statements.on_guard_statement,
    "if_statement": statements.on_if_statement,
    "statements": statements.on_statements,
    "switch_statement": statements.on_switch_statement,
    "while_statement": statements.on_if_statement,
    # Names and calls
    **dict.fromkeys((*POSTFIX, "key_path_expression", "simple_identifier"), postfix.on_chain),
    "constructor_expression": postfix.on_constructor_expression,
    "macro_invocation": postfix.on_macro_invocation,
    "self_expression": expressions.on_self_expression,
    "super_expression": expressions.on_super_expression,
    "user_type": types.on_user_type,
    # Operators
    **dict.fromkeys(postfix.UNARY, expressions.on_unary),
    **dict.fromkeys(postfix.BINARY, expressions.on_binary),
    "as_expression": expressions.on_as_expression,
    "check_expression": expressions.on_as_expression,
    "ternary_expression": expressions.on_ternary_expression,
    # Literals
    **dict.fromkeys(("boolean_literal", "nil", "real_literal", "regex_literal"), expressions.on_literal),
    **dict.fromkeys(
        ("line_string_literal", "multi_line_string_literal", "raw_string_literal"), expressions.on_string_literal
    ),
    "array_literal": expressions.on_array_literal,
    "dictionary_literal": expressions.on_dictionary_literal,
    "integer_literal": expressions.on_integer_literal,
    "interpolated_expression": expressions.on_interpolated_expression,
    "tuple_expression": expressions.on_tuple_expression,
}
