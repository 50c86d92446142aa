"""Turns Kotlin's types, type parameters and qualified names into expressions."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.java.types import ARRAY
from extractors.languages.kotlin.walker import KotlinWalker

TYPES = ("user_type", "nullable_type", "parenthesized_type", "function_type", "not_nullable_type")
PRIMITIVES = {name: name.lower() for name in ("Int", "Long", "Short", "Byte", "Double", "Float", "Boolean", "Char")}
PRIMITIVES |= {"Unit": "void", "Nothing": "null"}
_BOXES = {"Int": "Integer", "Char": "Character"}
_TYPE_VARIABLE = "<"  # keeps a type parameter apart from a variable of its name in `locals`
_NOISE = re.compile(r"@[\w.:]+(?:\([^()]*\))?|\b(?:suspend|in|out)\s|\b\w+\s*:|\s")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>")
_QUALIFIER = re.compile(r"\b\w+\.(?=\w)")
_MAX_TYPE = 300


def type_of(walker: KotlinWalker, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
    """An instance of the written type. It also records references to the classes in it, unless `role` is None."""
    if node is None:
        return UNKNOWN
    if node.type == "user_type":
        return _named_type(walker, node, role)
    if node.type == "function_type":
        return _function_type(walker, node, role)
    inner = walker.child(node, *TYPES, "parenthesized_user_type")
    if node.type == "nullable_type" and (name := walker.text(inner)) in PRIMITIVES and name not in ("Unit", "Nothing"):
        return walker.instance(built_in(walker, _BOXES.get(name, name)))
    return type_of(walker, inner, role)


def declared_type(walker: KotlinWalker, holder: Node | None, role: int | None = Role.TYPE_HINT) -> int:
    """The type that a parameter, variable or function declares, or `UNKNOWN`."""
    return type_of(walker, walker.child(holder, *TYPES), role)


def _named_type(walker: KotlinWalker, node: Node, role: int | None) -> int:
    names = walker.children(node, "type_identifier")
    if len(names) == 1 and (primitive := PRIMITIVES.get(walker.text(names[0]))):
        return walker.literal(primitive)
    written = walker.children(node, "type_arguments")[-1:]
    arguments = type_arguments(walker, written[0], role and Role.TYPE_HINT) if written else []
    named = class_named(walker, [walker.word(name) for name in names])
    if named and role is not None and type(walker.expressions[named]) is not ex.Defined:
        walker.refer(role, named, names[-1])
    return walker.instance(named, arguments) if named else UNKNOWN


def type_arguments(walker: KotlinWalker, node: Node | None, role: int | None) -> list[int]:
    return [type_of(walker, one, role) for one in walker.children(node, "type_projection")]


def _function_type(walker: KotlinWalker, node: Node, role: int | None) -> int:
    receiver = walker.children(node, "receiver_type")
    listed = walker.children(walker.child(node, "function_type_parameters"), "parameter", *TYPES)
    parameters = tuple([type_of(walker, one, role) for one in (*receiver, *listed)])
    return walker.add(ex.Signature(parameters, declared_type(walker, node, role), bool(receiver)))


def class_named(walker: KotlinWalker, names: list[str]) -> int:
    if not names or not names[0]:
        return UNKNOWN
    if len(names) > 1 and names[0][0].islower():
        return fully_qualified(walker, names)
    owner = walker.locals.get(_TYPE_VARIABLE + names[0]) or walker.name(names[0], Space.TYPE)
    for name in names[1:]:
        owner = walker.member(owner, name, Space.TYPE)
    return owner


def fully_qualified(walker: KotlinWalker, names: list[str]) -> int:
    """A package or class by its full name. Only resolution can tell where the package ends."""
    owner = walker.add(ex.Module(names[0]))
    for name in names[1:]:
        owner = walker.member(owner, name, Space.TYPE)
    return owner


def built_in(walker: KotlinWalker, name: str, package: str = "java.lang") -> int:
    return walker.member(walker.add(ex.Module(package)), name, Space.TYPE)


def array_of(walker: KotlinWalker, element: int) -> int:
    return walker.instance(built_in(walker, ARRAY), (element,))


def declare_type_parameters(walker: KotlinWalker, index: int, node: Node) -> None:
    """Declare all type parameters, and only then read their bounds, since a bound may name any of them."""
    written = walker.children(walker.child(node, "type_parameters"), "type_parameter")
    variables = {}
    for parameter in written:
        name = walker.word(walker.child(parameter, "type_identifier"))
        variables[name] = walker.define(name, "type_parameter", parameter, parent=index)
        walker.locals[_TYPE_VARIABLE + name] = walker.add(ex.Defined(variables[name]))
    walker.definitions[index].type_parameters = list(variables.values())
    for bounded in written + walker.children(walker.child(node, "type_constraints"), "type_constraint"):
        if variable := variables.get(walker.word(walker.child(bounded, "type_identifier"))):
            definition = walker.definitions[variable]
            definition.type = walker.union([definition.type, declared_type(walker, bounded)])


def spelling(walker: KotlinWalker, node: Node | None, *, in_full: bool) -> str:
    """A type as an overload's suffix has it: without its arguments, package and `?`, unless it is wanted in full."""
    text = _NOISE.sub("", walker.text(node)[:_MAX_TYPE])
    if in_full:
        return text
    if text.startswith("Array<"):
        text = text.removeprefix("Array<").rstrip("?").removesuffix(">") + "[]"
    while (shorter := _TYPE_ARGUMENTS.sub("", text)) != text:
        text = shorter
    return _QUALIFIER.sub("", text).replace("?", "")
