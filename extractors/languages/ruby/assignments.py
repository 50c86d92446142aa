"""Reads Ruby's assignments. An assignment to a constant defines it."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag
from extractors.languages.ruby.constants import CONSTANT_NODES
from extractors.languages.ruby.definitions import class_maker, define_constant, fill_class
from extractors.languages.ruby.members import doc_comment
from extractors.languages.ruby.variables import assign
from extractors.languages.ruby.walker import RubyWalker
from extractors.writer import MAX_DOC


def on_assignment(walker: RubyWalker, node: Node) -> int:
    target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if target is not None and target.type in CONSTANT_NODES:
        return _assign_constant(walker, node, target, right)
    if target is not None and target.type == "identifier":
        walker.locals.setdefault(walker.text(target), UNKNOWN)
    value = walker.visit(right)
    assign(walker, target, value)
    return value


def on_operator_assignment(walker: RubyWalker, node: Node) -> int:
    target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if target is None or target.type in CONSTANT_NODES:
        return on_assignment(walker, node)
    before = (
        walker.locals.setdefault(walker.text(target), UNKNOWN) if target.type == "identifier" else walker.visit(target)
    )
    value, operator = walker.visit(right), walker.field_text(node, "operator")
    if target.type == "identifier":
        assign(walker, target, walker.union((before, value)) if operator == "||=" else before)
    elif target.type != "element_reference" and target.child_by_field_name("receiver") is None:
        assign(walker, target, value if operator == "||=" else UNKNOWN)
    return walker.union((value, before)) if operator == "||=" else before


def _assign_constant(walker: RubyWalker, node: Node, target: Node, right: Node | None) -> int:
    maker = class_maker(walker, right)
    kind = "constant" if not maker else "mixin" if maker == "Module.new" else "class"
    index = define_constant(walker, target, kind, node, Flag.PARTIAL if maker else 0)
    definition = walker.definitions[index]
    definition.signature, definition.doc = definition.name, doc_comment(walker, node)[:MAX_DOC]
    if maker and right is not None:
        fill_class(walker, index, right)
        return walker.add(ex.Defined(index))
    with walker.overriding(enclosing=index if definition.name else walker.enclosing):
        frozen = right is not None and right.type == "call" and walker.field_text(right, "method")
        value = walker.visit(right.child_by_field_name("receiver") if right and frozen == "freeze" else right)
    definition.values.append(value)
    return value
