"""Adds methods, aliases and attributes to the current Ruby class or module."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Parameter, Role
from extractors.languages.ruby.walker import RubyWalker

VISIBILITIES = ("public", "protected", "private")
_MAGIC_COMMENT = re.compile(r"^(frozen_string_literal|encoding|typed|rubocop):.*\n?", re.MULTILINE)


def define_member(walker: RubyWalker, name: str, kind: str, node: Node, *, static: bool, flags: int = 0) -> int:
    index = walker.define(name, kind, node, flags | (Flag.STATIC if static else 0), walker.owner)
    walker.definitions[index].variant = "self." if static else ""
    walker.definitions[index].signature = name
    walker.definitions[index].visibility = "private" if kind == "field" else walker.visibility
    walker.declared[walker.owner, name, static] = index
    return index


def on_alias(walker: RubyWalker, node: Node) -> int:
    new, old = (walker.field_text(node, field).lstrip(":") for field in ("name", "alias"))
    if not new.startswith("$"):
        define_alias(walker, new, old, node)
    return UNKNOWN


def define_alias(walker: RubyWalker, new: str, old: str, node: Node) -> None:
    original = walker.declared.get((walker.owner, old, walker.in_singleton))
    index = define_member(walker, new, "method" if walker.owner else "function", node, static=walker.in_singleton)
    alias, receiver = walker.definitions[index], walker.this(on_class=walker.in_singleton)
    named = walker.member(receiver, old, Space.CALLED) if original is None else walker.add(ex.Defined(original))
    with walker.overriding(enclosing=index if new else walker.enclosing):
        walker.refer(Role.READ, named, node, old)
    if original is None:
        alias.values.append(walker.method_result(receiver, old))
    else:
        source = walker.definitions[original]
        alias.type, alias.values, alias.type_parameters = source.type, source.values, source.type_parameters
        alias.parameters = [replace(parameter) for parameter in source.parameters]
        alias.flags |= source.flags & Flag.BOTH_SIDES


def define_attribute(
    walker: RubyWalker, name: str, node: Node, *, reads: bool, writes: bool, flags: int = 0
) -> list[int]:
    static, defined = walker.in_singleton, []
    for spelled in (name,) * reads + (f"{name}=",) * writes:
        defined.append(index := define_member(walker, spelled, "method", node, static=static, flags=flags))
        field = walker.member(walker.this(on_class=static), f"@{name}")
        if spelled == name:
            walker.definitions[index].values.append(field)
        else:
            walker.definitions[index].parameters.append(Parameter(name))
        with walker.overriding(enclosing=index):
            walker.refer(Role.READ, field, node, f"@{name}")
    return defined


def doc_comment(walker: RubyWalker, node: Node) -> str:
    """The comments above a node. Those before a body's first statement are outside the body in the syntax tree."""
    while (parent := node.parent) is not None and node.prev_sibling is None:
        node = parent
    if parent is not None and parent.type == "call" and node.type == "argument_list":  # `private def`
        return doc_comment(walker, parent)
    return _MAGIC_COMMENT.sub("", walker.comment_above(node)).strip()
