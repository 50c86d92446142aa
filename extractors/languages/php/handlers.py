"""The handler for each type of PHP syntax node."""

from extractors.languages.php import (
    assignments,
    calls,
    classes,
    expressions,
    fields,
    functions,
    literals,
    namespaces,
    statements,
)
from extractors.languages.php.walker import PhpWalker
from extractors.writer import Handlers

HANDLERS: Handlers[PhpWalker] = {
    # The file
    "namespace_definition": namespaces.on_namespace_definition,
    "namespace_use_declaration": namespaces.on_namespace_use_declaration,
    **dict.fromkeys(
        ("include_expression", "include_once_expression", "require_expression", "require_once_expression"),
        namespaces.on_include_expression,
    ),
    "comment": assignments.on_comment,
    **dict.fromkeys(("declare_directive", "goto_statement", "named_label_statement"), PhpWalker.skip),
    # Definitions
    **dict.fromkeys(
        ("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration"),
        classes.on_class_declaration,
    ),
    "use_declaration": classes.on_use_declaration,
    "property_declaration": fields.on_property_declaration,
    "const_declaration": fields.on_const_declaration,
    "enum_case": fields.on_enum_case,
    "function_definition": functions.on_function_definition,
    "method_declaration": functions.on_method_declaration,
    "anonymous_function": functions.on_anonymous_function,
    "arrow_function": functions.on_anonymous_function,
    "property_hook": functions.on_property_hook,
    # Statements
    "if_statement": statements.on_if_statement,
    "switch_statement": statements.on_switch_statement,
    "foreach_statement": statements.on_foreach_statement,
    "while_statement": statements.on_while_statement,
    "catch_clause": statements.on_catch_clause,
    "return_statement": functions.on_return_statement,
    "yield_expression": functions.on_yield_expression,
    "throw_expression": expressions.on_throw_expression,
    # Assignments
    "assignment_expression": assignments.on_assignment_expression,
    "reference_assignment_expression": assignments.on_assignment_expression,
    "augmented_assignment_expression": assignments.on_augmented_assignment_expression,
    "static_variable_declaration": assignments.on_static_variable_declaration,
    # Calls and members
    "function_call_expression": calls.on_function_call_expression,
    **dict.fromkeys(
        ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression"),
        calls.on_member_call_expression,
    ),
    **dict.fromkeys(
        ("member_access_expression", "nullsafe_member_access_expression", "scoped_property_access_expression"),
        calls.on_member_access_expression,
    ),
    "class_constant_access_expression": calls.on_class_constant_access_expression,
    "object_creation_expression": classes.on_object_creation_expression,
    # Other expressions
    "variable_name": expressions.on_variable_name,
    **dict.fromkeys(("name", "qualified_name", "relative_name"), expressions.on_name),
    "subscript_expression": expressions.on_subscript_expression,
    "binary_expression": expressions.on_binary_expression,
    "conditional_expression": expressions.on_conditional_expression,
    "match_expression": expressions.on_match_expression,
    "cast_expression": expressions.on_cast_expression,
    "variadic_unpacking": expressions.on_variadic_unpacking,
    **dict.fromkeys(
        ("parenthesized_expression", "clone_expression", "error_suppression_expression", "by_ref"),
        PhpWalker.visit_first,
    ),
    # Literals
    **dict.fromkeys(("integer", "float", "boolean", "null"), literals.on_scalar),
    **dict.fromkeys(("string", "encapsed_string", "heredoc", "nowdoc"), literals.on_string),
    "shell_command_expression": literals.on_shell_command_expression,
    "array_creation_expression": literals.on_array_creation_expression,
}
