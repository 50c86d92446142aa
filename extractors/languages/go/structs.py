"""Defines the fields of structs and the methods of interfaces."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag, Role
from extractors.languages.go.declarations import comment_beside, declare, doc_comment
from extractors.languages.go.types import base_name, read_signature, type_of
from extractors.languages.go.walker import GoWalker


def on_unnamed_type(walker: GoWalker, node: Node) -> int:
    """An unnamed struct or interface. Its members are nodes only if a field or function around it can name them."""
    around = walker.definitions[walker.scope]
    flags = around.flags & Flag.HIDDEN if around.kind == "field" else Flag.HIDDEN
    if node.type == "interface_type" and walker.definitions[walker.enclosing].kind in ("function", "method"):
        flags = 0
    index = walker.define("", node.type.removesuffix("_type"), node)
    with walker.inside(index):
        define_members(walker, index, node, flags)
    return walker.instance(walker.add(ex.Defined(index)))


def define_members(walker: GoWalker, owner: int, node: Node, flags: int = 0) -> None:
    role = Role.TYPE_HINT if walker.definitions[owner].flags & Flag.HIDDEN else Role.BASE
    parts = walker.parts(node)
    for part in walker.parts(parts[0]) if parts and node.type == "struct_type" else parts:
        if part.type == "field_declaration":
            _define_field(walker, owner, part, flags, role)
        elif part.type == "method_elem":
            index = declare(walker, walker.field_text(part, "name"), "method", part, flags | Flag.ABSTRACT)
            walker.describe(index, part, None, doc_comment(walker, part))
            with walker.inside(index):
                read_signature(walker, index, part)
        elif len(terms := walker.parts(part)) == 1 and base_name(walker, terms[0]):
            walker.definitions[owner].bases.append(type_of(walker, terms[0], role))
        elif len(terms) == 1:
            walker.definitions[owner].bases.append(walker.visit(part))
        else:
            walker.visit(part)


def _define_field(walker: GoWalker, owner: int, node: Node, flags: int, role: int) -> None:
    written, declared = node.child_by_field_name("type"), UNKNOWN
    names = [name for name in node.children_by_field_name("name") if name.is_named]
    if not names and (embedded := base_name(walker, written)):
        names, declared = [embedded], type_of(walker, written, role)
        walker.definitions[owner].bases.append(declared)
    for name in map(walker.text, names):
        index = declare(walker, name, "field", node, flags | Flag.HIDDEN if name == "_" else flags)
        doc = doc_comment(walker, node) or comment_beside(walker, node)
        walker.describe(index, node, node.child_by_field_name("tag"), doc)
        if not declared:
            with walker.inside(index):
                declared = walker.visit(written)
        walker.definitions[index].type = declared
