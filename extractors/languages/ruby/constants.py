"""Turns Ruby's constants into expressions. Each leads to the repository's definition, or else to an external name."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import FILE, Role
from extractors.languages.ruby.layout import CONSTANT
from extractors.languages.ruby.walker import RubyWalker

CONSTANT_NODES = ("constant", "scope_resolution")


def on_constant(walker: RubyWalker, node: Node) -> int:
    return read_constant(walker, node)


def read_constant(walker: RubyWalker, node: Node, role: int | None = Role.READ, space: int = Space.VALUE) -> int:
    name = node.child_by_field_name("name") or node
    if is_constant(node):
        value = constant_named(walker, "".join(walker.text(node).split()), space)
    else:
        value = walker.member(walker.visit_field(node, "scope"), walker.text(name))
    return value if role is None else walker.refer(role, value, name)


def constant_named(walker: RubyWalker, path: str, space: int = Space.VALUE) -> int:
    """The expression for a name such as `A::B`: the repository's definition, or else the external one."""
    names = path.removeprefix("::").split("::")
    scope = FILE if path.startswith("::") else walker.scope
    while scope and walker.definitions[scope].kind not in ("class", "mixin"):
        scope = walker.definitions[scope].parent
    value = walker.add(ex.Name(scope, names[0], space))
    for name in names[1:]:
        value = walker.member(value, name, space)
    return walker.add(ex.First((value, external_name(walker, ".".join(names)))))


def external_name(walker: RubyWalker, dotted: str) -> int:
    return walker.add(ex.Module(CONSTANT + dotted))


def is_constant(node: Node | None) -> bool:
    while node is not None and node.type == "scope_resolution":
        if (node := node.child_by_field_name("scope")) is None:
            return True
    return node is not None and node.type == "constant"
