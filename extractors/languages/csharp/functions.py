"""Defines C#'s methods, constructors, operators and lambdas."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag, Parameter, Passing
from extractors.languages.csharp.declarations import (
    declare,
    declare_type_parameters,
    decorate,
    hide_if_explicit,
    parent_scope,
)
from extractors.languages.csharp.expressions import invoke, visit_as
from extractors.languages.csharp.names import on_base, on_this
from extractors.languages.csharp.statements import add_result
from extractors.languages.csharp.syntax import child_of, initial_value, modifiers_of
from extractors.languages.csharp.types import type_of
from extractors.languages.csharp.walker import CSharpWalker


def _define_function(walker: CSharpWalker, name: str, kind: str, node: Node) -> int:
    body = node.child_by_field_name("body")
    initializer = child_of(node, "constructor_initializer")
    index = declare(walker, name, kind, node, initializer or body, parent_scope(walker, node))
    if body is None and walker.definitions[walker.scope].kind == "interface":
        walker.definitions[index].flags |= Flag.ABSTRACT
    with walker.inside(index) as definition:
        decorate(walker, node)
        definition.variant = declare_type_parameters(walker, node)
        definition.type = type_of(walker, node.child_by_field_name("returns") or node.child_by_field_name("type"))
        if walker.extension_receiver is not None and not definition.flags & Flag.STATIC and kind == "method":
            definition.flags |= Flag.EXTENSION
            _add_parameter(walker, walker.extension_receiver)
        definition.variant += declare_parameters(walker, node.child_by_field_name("parameters"))
        if kind == "constructor" and definition.flags & Flag.STATIC:
            definition.variant = "(static)"
        hide_if_explicit(walker, node)
        walker.visit(initializer)
        walker.visit(body)
    return index


def declare_parameters(walker: CSharpWalker, listed: Node | None) -> str:
    """Declare the parameters of the current scope's function, and return their types as written."""
    function, written = walker.definitions[walker.scope], []
    if listed is not None and listed.type == "implicit_parameter":
        _add_parameter(walker, Parameter(walker.identifier(listed)))
    for node in walker.parts(listed):
        if node.type != "parameter":
            continue
        walker.visit(child_of(node, "attribute_list"))
        modifiers, type_node = modifiers_of(walker, node), node.child_by_field_name("type")
        declared = type_of(walker, type_node)
        parameter = Parameter(walker.identifier(node.child_by_field_name("name")), declared)
        if default := initial_value(node):
            parameter.passing, parameter.default = Passing.OPTIONAL, visit_as(walker, default, declared)
        if "this" in modifiers:
            function.flags |= Flag.EXTENSION
        _add_parameter(walker, parameter)
        written.append(" ".join([*sorted(modifiers & {"ref", "out", "in"}), "".join(walker.text(type_node).split())]))
    if listed is not None and (rest := listed.child_by_field_name("type")):  # `params`
        name, whole = walker.identifier(listed.child_by_field_name("name")), type_of(walker, rest)
        items = array.type_arguments if type(array := walker.expressions[whole]) is ex.Instance else ()
        function.parameters.append(Parameter(name, items[0] if items else UNKNOWN, Passing.VARIADIC))
        walker.locals[name] = whole
        written.append("".join(walker.text(rest).split()))
    return f"({','.join(written)})"


def _add_parameter(walker: CSharpWalker, parameter: Parameter) -> None:
    parameters = walker.definitions[walker.scope].parameters
    walker.locals[parameter.name] = walker.add(ex.Parameter(walker.scope, len(parameters)))
    parameters.append(parameter)


def on_extension_declaration(walker: CSharpWalker, node: Node) -> int:
    written = child_of(node, "receiver_parameter")
    if written is None:
        return UNKNOWN
    with walker.inside(walker.define("", "block", node)):
        declare_type_parameters(walker, node)
        name = walker.identifier(written.child_by_field_name("name"))
        walker.locals[name] = type_of(walker, written.child_by_field_name("type"), None)
        walker.extension_receiver = Parameter(name, walker.locals[name])
        walker.visit(child_of(node, "extension_body"))
        walker.extension_receiver = None
    return UNKNOWN


def _define_named(walker: CSharpWalker, node: Node, kind: str, prefix: str = "") -> int:
    _define_function(walker, prefix + walker.identifier(node.child_by_field_name("name")), kind, node)
    return UNKNOWN


def on_method_declaration(walker: CSharpWalker, node: Node) -> int:
    return _define_named(walker, node, "method")


def on_local_function_statement(walker: CSharpWalker, node: Node) -> int:
    return _define_named(walker, node, "function")


def on_constructor_declaration(walker: CSharpWalker, node: Node) -> int:
    return _define_named(walker, node, "constructor")


def on_destructor_declaration(walker: CSharpWalker, node: Node) -> int:
    return _define_named(walker, node, "method", "~")


def on_operator_declaration(walker: CSharpWalker, node: Node) -> int:
    _define_function(walker, f"operator {walker.field_text(node, 'operator')}", "method", node)
    return UNKNOWN


def on_conversion_operator_declaration(walker: CSharpWalker, node: Node) -> int:
    _define_function(walker, f"operator {''.join(walker.field_text(node, 'type').split())}", "method", node)
    return UNKNOWN


def on_constructor_initializer(walker: CSharpWalker, node: Node) -> int:
    if at := child_of(node, "base"):
        return invoke(walker, on_base(walker, at), at, child_of(node, "argument_list"))
    at = child_of(node, "this") or node
    return invoke(walker, walker.add(ex.ClassOf(on_this(walker, at))), at, child_of(node, "argument_list"))


def on_lambda_expression(walker: CSharpWalker, node: Node) -> int:
    index = walker.define("", "lambda", node, Flag.ASYNC if "async" in modifiers_of(walker, node) else 0)
    with walker.inside(index) as definition:
        definition.type = type_of(walker, node.child_by_field_name("type"))
        declare_parameters(walker, node.child_by_field_name("parameters"))
        body = node.child_by_field_name("body") or child_of(node, "block")
        if body is None or body.type == "block":
            walker.visit(body)
        else:
            add_result(walker, body)
    return walker.add(ex.Defined(index))
