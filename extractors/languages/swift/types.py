"""Turns Swift's types into expressions. `T?` is a union with `nil`, whose value is only the `T`."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Role
from extractors.languages.swift.syntax import after, child_of, children_of
from extractors.languages.swift.walker import SwiftWalker

_IMPLICIT_PROTOCOLS = ("Sendable", "AnyObject")  # a type need not name these to conform, so they tell nothing
_WRAPPERS = frozenset(
    {"opaque_type", "existential_type", "type_annotation", "tuple_type_item", "inheritance_specifier"}
    | {"type_parameter_pack", "type_pack_expansion"}
)


def type_of(walker: SwiftWalker, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
    """An instance of a written type. Its name gets a reference in `role`, and its arguments get type hints."""
    if node is None:
        return UNKNOWN
    kind, parts = node.type, walker.parts(node)
    inner = None if role is None else Role.TYPE_HINT
    if kind == "user_type":
        if role != Role.BASE and walker.text(node) in _IMPLICIT_PROTOCOLS:
            return UNKNOWN
        return _named(walker, parts, role, inner)
    if kind == "optional_type" and parts:
        return walker.optional(type_of(walker, parts[-1], role))
    if kind in _WRAPPERS:
        return type_of(walker, parts[-1], role) if parts else UNKNOWN
    if kind in ("array_type", "dictionary_type"):
        name = "Array" if kind == "array_type" else "Dictionary"
        return walker.builtin(name, *_types(walker, parts, inner))
    if kind == "tuple_type":
        items = _types(walker, parts, inner)
        if not items:
            return walker.builtin("Void")
        names = tuple(walker.identifier(child_of(part, "simple_identifier")) for part in parts)
        return items[0] if len(items) == 1 else walker.add(ex.Tuple(items, names if any(names) else ()))
    if kind == "function_type":
        taken = node.child_by_field_name("params")
        listed = [] if taken is None else walker.parts(taken) if taken.type == "tuple_type" else [taken]
        return walker.add(ex.Signature(_types(walker, listed, inner), type_of(walker, after(node, "->"), inner)))
    if kind == "protocol_composition_type":
        return all_of(walker, list(_types(walker, parts, role)), node)
    if kind == "metatype":
        return walker.class_of(type_of(walker, walker.first_part(node), role))
    return UNKNOWN


def _types(walker: SwiftWalker, nodes: list[Node], role: int | None) -> tuple[int, ...]:
    return tuple(type_of(walker, node, role) for node in nodes if node.type != "type_modifiers")


def _named(walker: SwiftWalker, parts: list[Node], role: int | None, inner: int | None) -> int:
    """A type such as `Outer<Int>.Inner`."""
    value, named, at = UNKNOWN, UNKNOWN, None
    for part in parts:
        name = walker.identifier(part) if part.type == "type_identifier" else ""
        if not name:
            arguments = _types(walker, walker.parts(part), inner)
            if ex.name_of(walker.expressions[named]) == "Optional" and arguments:
                value, at = walker.optional(arguments[0]), None
            elif named:
                value = walker.instance(named, arguments)
        elif name in ("Type", "Protocol") and value:
            value = walker.class_of(value)
        elif not value and f"<{name}>" in walker.locals:
            value = walker.locals[f"<{name}>"]
        else:
            owner = named or walker.class_of(value)
            named = walker.member(owner, name, Space.TYPE) if value else walker.name(name, Space.TYPE)
            value, at = walker.instance(named), part
    if at is not None and role is not None:
        walker.refer(role, named, at)
    return value


def all_of(walker: SwiftWalker, types: list[int], node: Node) -> int:
    """A value that has several types, as `A & B` does: an instance of a hidden class that extends them."""
    types = [one for one in types if one]
    if len(types) <= 1:
        return next(iter(types), UNKNOWN)
    index = walker.define("", "class", node)
    walker.definitions[index].bases = types
    return walker.instance(walker.add(ex.Defined(index)))


def declare_type_parameters(walker: SwiftWalker, node: Node) -> None:
    """Declare the type parameters of the current scope, with their bounds from the list and from `where`."""
    declared = children_of(child_of(node, "type_parameters"), "type_parameter")
    indexes = {}
    for parameter in declared:
        name = walker.identifier(walker.first_part(parameter)).removeprefix("each ")
        indexes[name] = index = walker.define(name, "type_parameter", parameter, Flag.BOTH_SIDES)
        walker.definitions[walker.scope].type_parameters.append(index)
        walker.locals[f"<{name}>"] = walker.instance(walker.add(ex.Defined(index)))
    bounds: dict[str, list[int]] = {}
    for name, parameter in zip(indexes, declared, strict=False):
        if bound := type_of(walker, after(parameter, ":")):
            bounds[name] = [bound]
    for name, _, bound in constraints(walker, node):
        bounds.setdefault(name, []).append(bound)
    for name, types in bounds.items():
        if name in indexes:
            walker.definitions[indexes[name]].type = all_of(walker, types, node)
        elif name.isidentifier():  # a parameter of the type around it, which is narrower here
            walker.locals["<where Self>" if name == "Self" else f"<{name}>"] = all_of(walker, types, node)


def constraints(walker: SwiftWalker, node: Node, role: int | None = Role.TYPE_HINT) -> list[tuple[str, bool, int]]:
    """Each constraint of a `where` clause: the name, whether it must equal the type, and the type."""
    found = []
    for constraint in children_of(child_of(node, "type_constraints"), "type_constraint"):
        if (rule := walker.first_part(constraint)) and (parts := walker.parts(rule)):
            name = walker.field_text(rule, "constrained_type")
            found.append((name, rule.type == "equality_constraint", type_of(walker, parts[-1], role)))
    return found


def on_user_type(walker: SwiftWalker, node: Node) -> int:
    """A type where an expression may stand, as in `Box<Int>.self`."""
    return walker.class_of(type_of(walker, node, Role.READ))
