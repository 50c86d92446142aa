"""Reads types and declarators. A pointer or array is an instance of a stub, and `const` and references are ignored."""

import re
from typing import NamedTuple

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.cpp.names import named
from extractors.languages.cpp.standard import arithmetic_type
from extractors.languages.cpp.walker import CppWalker

PARAMETERS = frozenset({"parameter_declaration", "optional_parameter_declaration", "variadic_parameter_declaration"})
_NAMES = frozenset({"type_identifier", "qualified_identifier", "template_type", "identifier", "template_function"})
_POINTERS = frozenset(
    {"pointer_declarator", "abstract_pointer_declarator", "array_declarator", "abstract_array_declarator"}
    | {"pointer_type_declarator"}
)
_FUNCTIONS = frozenset({"function_declarator", "abstract_function_declarator"})
_WRAPPERS = frozenset(
    {"reference_declarator", "abstract_reference_declarator", "parenthesized_declarator", "attributed_declarator"}
    | {"abstract_parenthesized_declarator", "variadic_declarator", "init_declarator"}
)
_NOT_IN_VARIANT = re.compile(r"\b(?:const|volatile|struct|class|union|enum|typename)\b|\b\w+\s*::|(?<![>\w])::|&")
_SPACE_BESIDE_SYMBOL = re.compile(r"(?<=\W) | (?=\W)")


class Declarator(NamedTuple):
    """What `*names[3]` or `f(int)` says. For a function, `layers` are those around its result."""

    name: Node | None
    layers: list[Node]  # the pointers, arrays and function types, from the innermost type outwards
    function: Node | None  # the declarator with the parameters, if a function is declared


def declarator(node: Node | None) -> Declarator:
    layers: list[Node] = []
    while node is not None and ((kind := node.type) in _POINTERS or kind in _FUNCTIONS or kind in _WRAPPERS):
        if kind in _WRAPPERS:
            parts = (one for one in node.named_children if not one.is_extra and one.type != "ms_call_modifier")
            node = next(parts, None)
        else:
            layers.append(node)
            node = node.child_by_field_name("declarator")
    if node is not None and (cast := _conversion(node)):
        return Declarator(node, [], declarator(cast.child_by_field_name("declarator")).function)
    is_function = bool(layers) and layers[-1].type in _FUNCTIONS
    return Declarator(node, layers[:-1], layers[-1]) if is_function else Declarator(node, layers, None)


def _conversion(node: Node) -> Node | None:
    while node.type == "qualified_identifier" and node.named_child_count:
        node = node.named_children[-1]
    return node if node.type == "operator_cast" else None


def declared_type(walker: CppWalker, base: int, found: Declarator, *, whole: bool = True) -> int:
    """The type of what is declared. Without `whole`, a function gives its result. A pointer to a function is one."""
    is_function = False
    for layer in [*found.layers, found.function] if whole and found.function else found.layers:
        if layer.type in _FUNCTIONS:
            base, is_function = walker.add(ex.Signature(_parameter_types(walker, layer), base)), True
        elif is_function and "pointer" in layer.type:
            is_function = False
        else:
            walker.visit_field(layer, "size")
            base = walker.pointer(base)
    return base


def parameters_of(walker: CppWalker, function: Node | None) -> list[Node]:
    listed = function.child_by_field_name("parameters") if function else None
    found = [part for part in listed.named_children if part.type in PARAMETERS] if listed else []
    return [] if len(found) == 1 and walker.text(found[0]) == "void" else found


def _parameter_types(walker: CppWalker, function: Node) -> tuple[int, ...]:
    return tuple([on_type_descriptor(walker, parameter) for parameter in parameters_of(walker, function)])


def type_of(walker: CppWalker, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
    """The type that a specifier names. `auto` is unknown."""
    if node is None:
        return UNKNOWN
    kind = node.type
    if kind in ("primitive_type", "sized_type_specifier"):
        return walker.literal(arithmetic_type(walker.text(node)) or "__number")
    if kind not in _NAMES:
        return walker.visit_first(node) if kind == "decltype" else walker.visit(node)
    if number := arithmetic_type(walker.text(node).removeprefix("std::")):
        return walker.literal(number)
    found = named(walker, node, Space.TYPE)
    arguments = found.type_arguments
    if arguments and type(walker.expressions[arguments[0]]) is ex.Signature and walker.text(found.at) == "function":
        return arguments[0]
    instance = walker.instance(found.expression, arguments)
    return instance if role is None or found.is_local else walker.refer(role, instance, found.at)


def on_type_descriptor(walker: CppWalker, node: Node) -> int:
    base = type_of(walker, node.child_by_field_name("type"))
    written = node.child_by_field_name("declarator")
    is_owned_array = node.type == "type_descriptor" and walker.text(written) == "[]"  # as in `unique_ptr<T[]>`
    return base if is_owned_array else declared_type(walker, base, declarator(written))


def on_dependent_type(walker: CppWalker, node: Node) -> int:
    return type_of(walker, walker.first_part(node))


def type_spelling(walker: CppWalker, node: Node | None) -> str:
    """A type as it is written in a variant: without namespaces, `const` and references."""
    text = walker.signature_text(node, *node.byte_range) if node else ""
    return (
        text if text.isidentifier() else _SPACE_BESIDE_SYMBOL.sub("", " ".join(_NOT_IN_VARIANT.sub(" ", text).split()))
    )


def parameter_spelling(walker: CppWalker, parameter: Node, found: Declarator) -> str:
    layers = ["()" if layer.type in _FUNCTIONS else "*" for layer in (*found.layers, found.function) if layer]
    is_pack = parameter.type == "variadic_parameter_declaration"
    return type_spelling(walker, parameter.child_by_field_name("type")) + "".join(layers) + "..." * is_pack
