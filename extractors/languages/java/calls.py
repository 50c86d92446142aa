"""Reads Java's calls, method references, lambdas and annotations."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Parameter, Role
from extractors.languages.java.expressions import receiver_of
from extractors.languages.java.types import class_named, declare_parameters, simple_name, type_of
from extractors.languages.java.walker import JavaWalker


def on_method_invocation(walker: JavaWalker, node: Node) -> int:
    name, owner = node.child_by_field_name("name"), node.child_by_field_name("object")
    if name is None:
        return walker.descend(node)
    if owner is None:
        callee = walker.name(walker.text(name), Space.CALLED)
    else:
        callee = walker.member(receiver_of(walker, node, owner), walker.text(name), Space.CALLED)
    given = [type_of(walker, part, Role.READ) for part in walker.parts(node.child_by_field_name("type_arguments"))]
    arguments = read_arguments(walker, node)
    return _refer_to_methods(walker, node, walker.call(callee, name, arguments, type_arguments=given), arguments)


def read_arguments(walker: JavaWalker, node: Node) -> list[int]:
    return [walker.visit(argument) for argument in walker.parts(node.child_by_field_name("arguments"))]


def _refer_to_methods(walker: JavaWalker, node: Node, call: int, arguments: list[int]) -> int:
    """Record the method references among a call's arguments. Only the call can tell which overload each means."""
    for position, argument in enumerate(walker.parts(node.child_by_field_name("arguments"))):
        if argument.type == "method_reference" and (name := argument.children[-1]).type != "new":
            fitting = walker.add(ex.Only(arguments[position], walker.add(ex.Expected(call, position))))
            walker.refer(Role.READ, fitting, name)
    return call


def construct(walker: JavaWalker, made: int, at: Node, arguments: list[int]) -> int:
    return walker.call(walker.add(ex.ClassOf(made)), at, arguments)


def on_method_reference(walker: JavaWalker, node: Node) -> int:
    owner, name = node.children[0], node.children[-1]
    if owner.type in ("generic_type", "array_type", "scoped_type_identifier", "type_identifier"):
        receiver = walker.add(ex.ClassOf(type_of(walker, owner, Role.READ)))
    else:
        receiver = walker.visit(owner)
    if name.type == "new":
        return receiver
    method, around = walker.member(receiver, walker.text(name), Space.CALLED), node.parent
    call = around and around.type == "argument_list" and around.parent
    return method if call and call.type == "method_invocation" else walker.refer(Role.READ, method, name)


def on_lambda_expression(walker: JavaWalker, node: Node) -> int:
    index = walker.define("", "lambda", node)
    written, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
    with walker.inside(index) as definition:
        if written is not None and written.type != "formal_parameters":
            for name in map(walker.text, walker.parts(written) if written.type == "inferred_parameters" else [written]):
                walker.locals[name] = walker.add(ex.Parameter(index, len(definition.parameters)))
                definition.parameters.append(Parameter(name))
        else:
            declare_parameters(walker, index, written, Role.READ)
        value = walker.visit(body)
        if body is not None and body.type != "block":
            add_result(walker, value)
        elif not definition.values and [part.type for part in walker.parts(body)[-1:]] == ["throw_statement"]:
            # A lambda that only throws fits any result, and Java prefers the overload that has one.
            add_result(walker, UNKNOWN)
    return walker.add(ex.Defined(index))


def add_result(walker: JavaWalker, value: int) -> None:
    function = walker.definitions[walker.scope]
    if function.kind == "lambda":
        function.values.append(value)
    else:
        walker.expect(value, function.type)


def read_annotation(walker: JavaWalker, node: Node, role: int) -> int:
    """An annotation is treated as a call of its type, with its elements as keyword arguments."""
    name = node.child_by_field_name("name")
    if name is None:
        return UNKNOWN
    arguments, keywords = [], []
    for element in walker.parts(node.child_by_field_name("arguments")):
        if element.type == "element_value_pair":
            keywords.append(walker.field_text(element, "key"))
            arguments.append(walker.visit_field(element, "value"))
        elif not keywords:
            arguments.append(walker.visit(element))
    at = simple_name(walker, name)
    return walker.call(walker.refer(role, class_named(walker, name), at), at, arguments, keywords, role=None)


def on_annotation(walker: JavaWalker, node: Node) -> int:
    return read_annotation(walker, node, Role.READ)
