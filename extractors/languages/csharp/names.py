"""Reads C#'s names, member accesses and indexers."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.csharp.literals import any_value_like
from extractors.languages.csharp.syntax import operands_of, simple_name
from extractors.languages.csharp.types import item_of, system_type, type_of
from extractors.languages.csharp.walker import CSharpWalker
from extractors.languages.lookups import note_lookup


def on_this(walker: CSharpWalker, node: Node) -> int:
    cls = walker.enclosing_type()
    return walker.add(ex.This(cls)) if cls else UNKNOWN


def on_base(walker: CSharpWalker, node: Node) -> int:
    cls = walker.enclosing_type()
    return walker.add(ex.Super(walker.add(ex.This(cls)), cls)) if cls else UNKNOWN


def on_identifier(walker: CSharpWalker, node: Node) -> int:
    name = walker.identifier(node)
    if name in walker.locals:
        return walker.locals[name]
    return walker.locals.get(f"<{name}>") or walker.refer(Role.READ, walker.name(name), node)


def on_generic_name(walker: CSharpWalker, node: Node) -> int:
    at, arguments = simple_name(walker, node)
    return _generic_type(walker, walker.name(walker.identifier(at)), at, arguments)


def _generic_type(walker: CSharpWalker, named: int, at: Node, arguments: list[Node]) -> int:
    walker.refer(Role.READ, named, at)
    return walker.add(ex.ClassOf(walker.instance(named, [type_of(walker, argument) for argument in arguments])))


def owner_of(walker: CSharpWalker, node: Node) -> int:
    if node.type == "member_binding_expression":
        return walker.conditional_owner
    return walker.visit(node.child_by_field_name("expression") or node.child_by_field_name("qualifier"))


def on_member_access_expression(walker: CSharpWalker, node: Node) -> int:
    owner = owner_of(walker, node)
    at, arguments = simple_name(walker, node)
    name = walker.identifier(at)
    member = walker.member(owner, name)
    if arguments:
        return _generic_type(walker, member, at, arguments)
    walker.refer(Role.READ, member, at)
    if name == "Value":  # `T?` is treated as `T`, so its `Value` may be the owner itself
        return walker.add(ex.First((member, owner)))
    if len(name) == 5 and name.startswith("Item") and name[4] in "1234567":
        return walker.add(ex.First((member, item_of(walker, owner, int(name[4]) - 1))))
    return member


def on_conditional_access_expression(walker: CSharpWalker, node: Node) -> int:
    parts = operands_of(node)
    tested = walker.visit(parts[0])
    outer, walker.conditional_owner = walker.conditional_owner, tested
    value = walker.visit(parts[-1]) if len(parts) > 1 else UNKNOWN
    walker.conditional_owner = outer
    return value


def on_element_access_expression(walker: CSharpWalker, node: Node) -> int:
    return index_of(walker, walker.visit_field(node, "expression"), node.child_by_field_name("subscript"))


def on_element_binding_expression(walker: CSharpWalker, node: Node) -> int:
    return index_of(walker, walker.conditional_owner, node)


def index_of(walker: CSharpWalker, owner: int, subscript: Node | None) -> int:
    keys = [walker.visit(key) for key in walker.parts(subscript)] or [UNKNOWN]
    if subscript is not None:
        note_lookup(walker, subscript.parent or subscript, owner, keys[0])
    if keys[0] == system_type(walker, "Range"):
        return any_value_like(walker, owner)
    return walker.add(ex.Index(owner, keys[0]))
