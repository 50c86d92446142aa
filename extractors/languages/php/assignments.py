"""Follows what variables and properties are given."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag
from extractors.languages.php.calls import read_property
from extractors.languages.php.docblocks import TypeReader, tags_of
from extractors.languages.php.narrowing import operator_of
from extractors.languages.php.walker import LIST, SUPERGLOBALS, PhpWalker
from extractors.writer import MAX_ALTERNATIVES

_PROPERTIES = ("member_access_expression", "scoped_property_access_expression")


def on_comment(walker: PhpWalker, node: Node) -> int:
    """An inline `@var` types its variable, and overrides what the next statement assigns to it."""
    if walker.source.find(b"var ", node.start_byte, node.end_byte) >= 0:
        for tag in tags_of(walker, node):
            if tag.name == "var":
                name, declared = TypeReader(walker, tag).typed_variable()
                if declared:
                    walker.annotated[name] = declared, node.end_point[0]
                    walker.set_local(name, declared)
    return UNKNOWN


def on_assignment_expression(walker: PhpWalker, node: Node) -> int:
    value = walker.visit_field(node, "right")
    assign(walker, node.child_by_field_name("left"), value)
    return value


def on_augmented_assignment_expression(walker: PhpWalker, node: Node) -> int:
    left = node.child_by_field_name("left")
    former, given = walker.visit(left), walker.visit_field(node, "right")
    if operator_of(node) == "??=":
        assign(walker, left, value := walker.union((former, given)))
        return value
    if operator_of(node) == ".=" and left is not None and left.type == "variable_name":
        walker.set_local(walker.text(left), walker.add(ex.Template((former, given))))
    return UNKNOWN


def on_static_variable_declaration(walker: PhpWalker, node: Node) -> int:
    assign(walker, node.child_by_field_name("name"), walker.visit_field(node, "value"))
    return UNKNOWN


def assign(walker: PhpWalker, target: Node | None, value: int) -> None:
    if target is None:
        return
    if target.type == "variable_name":
        name = walker.text(target)
        declared, row = walker.annotated.get(name) or walker.annotated.get("") or (UNKNOWN, 0)
        is_annotated = declared and 0 <= target.start_point[0] - row <= 1
        walker.set_local(name, walker.with_initializer(declared, value) if is_annotated else value)
    elif target.type == "by_ref":
        assign(walker, walker.first_part(target), value)
    elif target.type == "list_literal":
        _destructure(walker, target, value)
    elif target.type in _PROPERTIES:
        _assign_property(walker, target, value)
    elif target.type == "subscript_expression":
        _assign_item(walker, target, value)
    else:
        walker.visit(target)


def _destructure(walker: PhpWalker, pattern: Node, value: int) -> None:
    position, key = 0, UNKNOWN
    for child in pattern.children:
        if child.type == ",":
            position, key = position + 1, UNKNOWN
        elif child.is_named and not child.is_extra:
            if (following := child.next_sibling) is not None and following.type == "=>":
                key = walker.visit(child)
            else:
                assign(walker, child, walker.add(ex.Index(value, key or walker.literal("int", str(position)))))


def _assign_item(walker: PhpWalker, target: Node, value: int) -> None:
    """After `$items[] = $item`, the array holds such items too."""
    owner, *keys = walker.parts(target) or [target]
    if owner.type == "variable_name" and walker.text(owner) in SUPERGLOBALS:
        walker.visit(target)
        return
    walker.set_local(walker.text(target), None)
    for key in keys:
        walker.visit(key)
    items = walker.built_in(LIST, value) if value else UNKNOWN
    if owner.type == "variable_name":
        former = walker.locals.get(name := walker.text(owner), UNKNOWN)
        if items and type(walker.expressions[former]) is not ex.Mapping:
            walker.set_local(name, walker.union((former, items)))
    elif owner is not target:
        assign(walker, owner, items)


def _assign_property(walker: PhpWalker, target: Node, value: int) -> None:
    member = walker.expressions[read_property(walker, target)]
    walker.set_local(walker.text(target), None)
    if type(member) is not ex.Member or not walker.cls.index or member.owner != walker.this():
        return
    if type(made := walker.expressions[value]) is ex.Call and type(walker.expressions[made.callee]) is ex.ClassOf:
        walker.set_local(walker.text(target), value)  # after `new`, it is known to have exactly that class
    if member.name not in walker.cls.fields:  # it is inherited, or made by this assignment
        walker.cls.fields[member.name] = walker.define(member.name, "field", target, Flag.IMPLICIT, walker.cls.index)
    values = walker.definitions[walker.cls.fields[member.name]].values
    if value and value not in values and len(values) < MAX_ALTERNATIVES:
        values.append(value)
