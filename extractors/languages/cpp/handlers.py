"""Maps each type of syntax node to its handler. The grammar of C has a part of the node types of C++."""

from extractors.languages.cpp import definitions, expressions, functions, statements, types
from extractors.languages.cpp.walker import CppWalker
from extractors.writer import Handlers

HANDLERS: Handlers[CppWalker] = {
    # Definitions
    "translation_unit": definitions.on_translation_unit,
    **dict.fromkeys(("declaration_list", "field_declaration_list"), definitions.on_declaration_list),
    "namespace_definition": definitions.on_namespace_definition,
    "namespace_alias_definition": definitions.on_namespace_alias_definition,
    "using_declaration": definitions.on_using_declaration,
    "template_declaration": definitions.on_template_declaration,
    **dict.fromkeys(
        ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier"), definitions.on_class_specifier
    ),
    "access_specifier": definitions.on_access_specifier,
    "type_definition": definitions.on_type_definition,
    "alias_declaration": definitions.on_alias_declaration,
    "concept_definition": definitions.on_concept_definition,
    **dict.fromkeys(("declaration", "field_declaration"), definitions.on_declaration),
    "function_definition": functions.on_function_definition,
    "friend_declaration": functions.on_friend_declaration,
    "field_initializer": functions.on_field_initializer,
    "lambda_expression": functions.on_lambda_expression,
    # Types
    "type_descriptor": types.on_type_descriptor,
    "dependent_type": types.on_dependent_type,
    # Statements
    "compound_statement": statements.on_compound_statement,
    "case_statement": statements.on_case_statement,
    **dict.fromkeys(
        ("if_statement", "for_statement", "while_statement", "switch_statement"), statements.on_if_statement
    ),
    "for_range_loop": statements.on_for_range_loop,
    "catch_clause": statements.on_catch_clause,
    "return_statement": statements.on_return_statement,
    "throw_statement": statements.on_throw_statement,
    # Expressions
    "identifier": expressions.on_identifier,
    **dict.fromkeys(("qualified_identifier", "template_function"), expressions.on_qualified_identifier),
    "this": expressions.on_this,
    "field_expression": expressions.on_field_expression,
    "call_expression": expressions.on_call_expression,
    "new_expression": expressions.on_new_expression,
    "compound_literal_expression": expressions.on_compound_literal_expression,
    "initializer_list": expressions.on_initializer_list,
    "cast_expression": expressions.on_cast_expression,
    "pointer_expression": expressions.on_pointer_expression,
    "subscript_expression": expressions.on_subscript_expression,
    "binary_expression": expressions.on_binary_expression,
    "unary_expression": expressions.on_unary_expression,
    "assignment_expression": expressions.on_assignment_expression,
    "conditional_expression": expressions.on_conditional_expression,
    "comma_expression": expressions.on_comma_expression,
    "parameter_pack_expansion": expressions.on_parameter_pack_expansion,
    "sizeof_expression": expressions.on_sizeof_expression,
    **dict.fromkeys(("parenthesized_expression", "update_expression"), CppWalker.visit_first),
    # Literals
    **dict.fromkeys(("string_literal", "raw_string_literal", "concatenated_string"), expressions.on_string_literal),
    "number_literal": expressions.on_number_literal,
    "char_literal": expressions.on_char_literal,
    **dict.fromkeys(("true", "false"), expressions.on_true),
    "null": expressions.on_null,
    "comment": CppWalker.skip,
}
