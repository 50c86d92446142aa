"""Defines functions, methods and lambdas, and the bodies that follow a macro, as in `TEST(suite, name) { ... }`."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import CLASS_KINDS, Flag, Parameter, Passing, Role
from extractors.languages.cpp.declarations import (
    declare,
    declare_template_parameters,
    in_class,
    note_registration,
    qualified_scope,
    specifiers_of,
    take_template,
)
from extractors.languages.cpp.expressions import construct
from extractors.languages.cpp.macros import expansion_of, read_hidden, read_names
from extractors.languages.cpp.names import named, plain, spelling, split, template_arguments
from extractors.languages.cpp.types import (
    Declarator,
    declarator,
    declared_type,
    parameter_spelling,
    parameters_of,
    type_of,
    type_spelling,
)
from extractors.languages.cpp.walker import CppWalker
from extractors.writer import MAX_NAME

_TEST_MACRO = re.compile(r"\w*(?:TEST|SCENARIO)\w*")
_FIXTURE_FIRST = re.compile(r"\w*(?:_[FP]|TYPED_TEST|_METHOD|FIXTURE\w*)")
_ARGUMENT = re.compile(r'"((?:\\.|[^"\\])*)"|([A-Za-z_\d][\w:]*)')
_WORD = re.compile(r"\w+")
_IS_DELETED = re.compile(rb"=\s*delete\s*;\Z")
_CONSTRAINT = re.compile(r"\b(?:enable_if\w*|disable_if|EnableIf\w*|requires)\b|-> ?decltype")


def on_function_definition(walker: CppWalker, node: Node) -> int:
    found = declarator(node.child_by_field_name("declarator"))
    if span := walker.preprocessed.macro_bodies.get(node.start_byte):
        _define_macro_body(walker, node, *span)
    elif found.name is None or found.function is None:
        walker.descend(node)
    else:
        define_function(walker, node, found)
    return UNKNOWN


def define_function(walker: CppWalker, node: Node, found: Declarator) -> None:
    """Define a function, or declare it if it has no body."""
    assert found.name
    if _IS_DELETED.search(walker.source, max(node.start_byte, node.end_byte - 20), node.end_byte):
        return
    qualifiers, last = split(found.name)
    name, outer = spelling(walker, plain(last)), walker.scope
    body = node.child_by_field_name("body") or _child(node, "try_statement")
    initializers = _child(node, "field_initializer_list")
    with qualified_scope(walker, qualifiers, node):
        scope = walker.definitions[walker.scope]
        is_member = bool(qualifiers) or in_class(walker)
        is_constructor = is_member and name == scope.name.rpartition(".")[2]
        kind = "constructor" if is_constructor else "method" if is_member else "function"
        index = declare(walker, name, kind, node, initializers or body, _flags(walker, node, found, kind))
        with walker.inside(index) as definition:
            declare_template_parameters(walker, take_template(walker))
            _note_undeducible(walker, found.function)
            for argument in template_arguments(walker, last):  # a specialisation has each as a parameter's bound
                definition.type_parameters.append(walker.define("", "type_parameter", last))
                walker.definitions[-1].type = argument
            if _CONSTRAINT.search(definition.signature):
                definition.flags |= Flag.CONSTRAINED
            walker.scope = outer  # a result that is written before the name does not see the class
            result = type_of(walker, node.child_by_field_name("type") or last.child_by_field_name("type"))
            walker.scope = index
            written = declare_parameters(walker, found.function)
            definition.type = _trailing_type(walker, found.function) or (
                result and declared_type(walker, result, found, whole=False)
            )
            if not walker.is_c:
                definition.variant = type_spelling(walker, last.child_by_field_name("arguments")) + written
            note_registration(walker, node, body.start_byte if body else node.end_byte)
            _old_style_parameters(walker, node)
            _walk_body(walker, initializers, body)


def _child(node: Node | None, kind: str) -> Node | None:
    return next((child for child in node.named_children if child.type == kind), None) if node else None


def _flags(walker: CppWalker, node: Node, found: Declarator, kind: str) -> int:
    specifiers = specifiers_of(walker, node)
    is_pure = walker.field_text(node, "default_value") == "0" or _child(node, "pure_virtual_clause") is not None
    is_virtual = is_pure or "virtual" in specifiers or _child(found.function, "virtual_specifier") is not None
    return (
        Flag.DECLARATION * (node.type != "function_definition" or is_pure)
        | Flag.ABSTRACT * is_pure
        | Flag.VIRTUAL * is_virtual
        | Flag.EXPLICIT * ("explicit" in specifiers)
        | Flag.STATIC * (kind == "method" and "static" in specifiers)
    )


def _note_undeducible(walker: CppWalker, function: Node | None) -> None:
    """Flag the template parameters that a call must write, since no parameter mentions them."""
    listed = walker.definitions[walker.scope].type_parameters
    mentioned = set(_WORD.findall(walker.field_text(function, "parameters"))) if listed and function else set()
    for parameter in (walker.definitions[index] for index in listed):
        if parameter.name and parameter.name not in mentioned and not parameter.values:
            parameter.flags |= Flag.EXPLICIT


def _trailing_type(walker: CppWalker, function: Node | None) -> int:
    trailing = _child(function, "trailing_return_type")
    return walker.visit_first(trailing) if trailing else UNKNOWN


def declare_parameters(walker: CppWalker, function: Node | None) -> str:
    """Declare the parameters of the current scope's function, and return their types as its variant has them."""
    parameters, written = walker.definitions[walker.scope].parameters, []
    for node in parameters_of(walker, function):
        found = declarator(node.child_by_field_name("declarator"))
        declared = declared_type(walker, type_of(walker, node.child_by_field_name("type")), found)
        parameter = Parameter(walker.text(found.name), declared)
        if default := node.child_by_field_name("default_value"):
            parameter.passing, parameter.default = Passing.OPTIONAL, walker.visit(default)
        elif node.type == "variadic_parameter_declaration":
            parameter.passing = Passing.VARIADIC
        walker.locals[parameter.name] = walker.add(ex.Parameter(walker.scope, len(parameters)))
        parameters.append(parameter)
        if not walker.is_c:
            written.append(parameter_spelling(walker, node, found))
    listed = function.child_by_field_name("parameters") if function else None
    if listed is not None and listed.child_count > 2 and listed.children[-2].type in ("...", "variadic_parameter"):
        parameters.append(Parameter("...", passing=Passing.VARIADIC))
        written.append("...")
    return f"({','.join(written)})"


def _old_style_parameters(walker: CppWalker, node: Node) -> None:
    for child in node.named_children if walker.is_c else ():
        if child.type == "declaration":
            base = type_of(walker, child.child_by_field_name("type"))
            for found in map(declarator, child.children_by_field_name("declarator")):
                walker.locals[walker.text(found.name)] = declared_type(walker, base, found)


def _walk_body(walker: CppWalker, initializers: Node | None, body: Node | None) -> None:
    outer, walker.function = walker.function, walker.scope
    walker.visit(initializers)
    walker.visit(body)
    walker.function = outer


def on_field_initializer(walker: CppWalker, node: Node) -> int:
    """`name(a, b)` after a constructor's colon, where the name is that of a field, a base or the class itself."""
    parts = walker.parts(node)
    listed = next((part for part in parts if part.type in ("argument_list", "initializer_list")), None)
    if listed is None or listed == parts[0]:
        return walker.descend(node)
    arguments = walker.visit_parts(listed)
    if parts[0].type == "field_identifier":
        name = walker.name(walker.text(parts[0]))  # a parameter of that name does not hide it
        construct(walker, walker.refer(Role.READ, name, parts[0]), parts[0], arguments)
    else:
        found = named(walker, parts[0], Space.TYPE)
        construct(walker, walker.instance(found.expression, found.type_arguments), found.at, arguments)
    return UNKNOWN


def on_lambda_expression(walker: CppWalker, node: Node) -> int:
    index, function = walker.define("", "lambda", node), node.child_by_field_name("declarator")
    with walker.inside(index) as definition:
        for capture in walker.parts(node.child_by_field_name("captures")):
            if capture.type == "lambda_capture_initializer":
                walker.locals[walker.field_text(capture, "left")] = walker.visit_field(capture, "right")
        declare_template_parameters(walker, node.child_by_field_name("template_parameters"))
        declare_parameters(walker, function)
        definition.type = _trailing_type(walker, function)
        _walk_body(walker, None, node.child_by_field_name("body"))
    return walker.add(ex.Defined(index))


def _define_macro_body(walker: CppWalker, node: Node, start: int, end: int) -> None:
    """The function is named after the macro's arguments. No code can name it, so it gets a scope of its own."""
    macro, _, listed = walker.source[start:end].decode(errors="replace").partition("(")
    macro, arguments = macro.strip(), _ARGUMENT.findall(listed)
    titles, words = [title for title, _ in arguments if title], [word for _, word in arguments if word]
    is_test, fixture = bool(_TEST_MACRO.fullmatch(macro)), None
    if macro.startswith("BOOST_FIXTURE") and len(words) > 1:
        fixture, words = words[1], words[:1]
    elif _FIXTURE_FIRST.fullmatch(macro) and words:
        fixture = words[0]
    name = (titles[0] if titles else ".".join(words[:2])) if is_test else f"{macro}({','.join(words[:2])})"
    outer = walker.define("", "impl" if fixture else "block", node)
    walker.definitions[outer].expected = expansion_of(walker, walker.source[start:end].decode("latin-1"))
    if fixture:
        walker.definitions[outer].type = walker.instance(walker.name(fixture, Space.TYPE))
    read_hidden(walker, start)
    with walker.inside(outer):
        if fixture:
            walker.locals["this"] = walker.add(ex.This(outer))
        index = walker.define(name[: 2 * MAX_NAME] or macro, "function", node, Flag.TEST * is_test)
        with walker.inside(index) as definition:
            shown = ", ".join('"..."' if title else "..." if word[:1].isdigit() else word for title, word in arguments)
            walker.describe(index, node, node, walker.comment_above(node))
            definition.signature = f"{macro}({shown[: 3 * MAX_NAME]})"
            definition.decorators.append(walker.name(macro, Space.CALLED))
            walker.refer_at(Role.DECORATOR, definition.decorators[0], macro[:MAX_NAME], *node.start_point)
            if not is_test:
                read_names(walker, start + len(macro), end)
            _walk_body(walker, None, node.child_by_field_name("body"))


def on_friend_declaration(walker: CppWalker, node: Node) -> int:
    """A function that is defined here belongs to the namespace. A mere declaration only grants access."""
    definition = _child(node, "function_definition")
    if definition is not None and definition.child_by_field_name("body"):
        cls = walker.scope
        with walker.inside(walker.define("", "block", node)):
            before = len(walker.definitions)
            walker.visit(definition)
        while walker.definitions[cls].kind in CLASS_KINDS or walker.definitions[cls].kind == "impl":
            cls = walker.definitions[cls].parent
        if before < len(walker.definitions) and walker.definitions[before].kind == "function":
            outer, walker.scope = walker.scope, cls
            walker.bind(walker.definitions[before].name, walker.add(ex.Defined(before)), exported=True)
            walker.scope = outer
    return UNKNOWN
