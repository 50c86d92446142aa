"""What all definitions of C and C++ share: their scope, linkage, docs, attributes and template parameters."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import CLASS_KINDS, Flag, Role
from extractors.languages.cpp.names import plain, qualifier
from extractors.languages.cpp.types import declarator, type_of
from extractors.languages.cpp.walker import CppWalker

_SPECIFIERS = frozenset({"storage_class_specifier", "type_qualifier", "virtual", "explicit_function_specifier"})
_WRAPPERS = ("template_declaration", "friend_declaration", "type_definition", "declaration", "field_declaration")
_REGISTERS = re.compile(rb"(?:__attribute__\s*\(\([\w\s,]{0,80}?|\[\[gnu::)\b_*(constructor|destructor|used)_*\b")
_ATTRIBUTE_BYTES = 200


def specifiers_of(walker: CppWalker, node: Node) -> set[str]:
    return {walker.text(child) for child in node.children if child.type in _SPECIFIERS}


def in_class(walker: CppWalker) -> bool:
    return walker.definitions[walker.scope].kind in CLASS_KINDS


def declare(walker: CppWalker, name: str, kind: str, node: Node, body: Node | None, flags: int = 0) -> int:
    """Define something in the current scope, with its doc, signature and visibility."""
    outer = node
    while (parent := outer.parent) is not None and parent.type in _WRAPPERS:
        outer = parent
    index = walker.define(name, kind, node, flags)
    definition = walker.definitions[index]
    if not definition.flags & Flag.HIDDEN:
        walker.describe(index, node, body, walker.comment_above(outer))
        if outer.type == "template_declaration":
            definition.start_line = outer.start_point[0] + 1
            definition.signature = f"{_template_head(walker, outer)} {definition.signature}"
    if in_class(walker):
        definition.visibility = walker.access
    elif walker.is_internal or "static" in specifiers_of(walker, node):
        definition.visibility = "private"
    return index


def _template_head(walker: CppWalker, node: Node) -> str:
    listed = node.child_by_field_name("parameters") or node
    return walker.signature_text(node, node.start_byte, listed.end_byte)[:_ATTRIBUTE_BYTES]


def note_registration(walker: CppWalker, node: Node, end: int) -> None:
    """Record an attribute that makes the loader run or keep a function. Attributes are blanked, so this reads text."""
    previous = node.prev_sibling
    start = max(previous.end_byte if previous else 0, node.start_byte - _ATTRIBUTE_BYTES)
    if found := _REGISTERS.search(walker.source, start, end):
        name = found[1].decode()
        attribute = walker.member(walker.name("gnu", Space.TYPE), name)
        walker.definitions[walker.scope].decorators.append(attribute)
        walker.refer_at(Role.DECORATOR, attribute, name, *walker.point_at(found.start(1)))


def declare_template_parameters(walker: CppWalker, listed: Node | None) -> None:
    """Give template parameters to the current scope's definition."""
    owner = walker.definitions[walker.scope]
    for node in walker.parts(listed):
        if node.type == "template_template_parameter_declaration":
            node = node.named_children[-1]
        is_type = "type_parameter" in node.type
        if is_type:
            default = node.child_by_field_name("default_type")
            name = next((one for one in node.named_children if one.type == "type_identifier" and one != default), None)
        else:
            name, default = declarator(node.child_by_field_name("declarator")).name, None
        index = walker.define(walker.text(name), "type_parameter", node)
        owner.type_parameters.append(index)
        walker.locals[f"<{walker.text(name)}>"] = walker.add(ex.Defined(index))
        if default is not None:
            walker.definitions[index].values = [type_of(walker, default)]
        elif "optional" in node.type or "variadic" in node.type:
            walker.definitions[index].values = [UNKNOWN]
        if not is_type:  # a value, or a type that a concept constrains
            type_of(walker, node.child_by_field_name("type"))
            walker.visit_field(node, "default_value")
        if name is None and (default is not None or not is_type):
            owner.flags |= Flag.CONSTRAINED


@contextmanager
def qualified_scope(walker: CppWalker, qualifiers: list[Node | None], node: Node) -> Iterator[None]:
    """Enter the class or namespace of a definition such as `void Cart::add() {}`, if it names one."""
    if not qualifiers:
        yield
        return
    name = ".".join(walker.text(plain(part)) for part in qualifiers if part is not None)
    outer, index = walker.scope, walker.define(name, "impl", node)
    with walker.inside(index) as impl:
        for part in qualifiers:
            if part is not None and part.type == "template_type" and walker.templates:
                declare_template_parameters(walker, walker.templates.pop(0))
        walker.scope = outer
        owner = qualifier(walker, qualifiers)
        walker.scope = index
        named = walker.expressions[owner]
        impl.type = named.instance if type(named) is ex.ClassOf else walker.instance(owner) if owner else UNKNOWN
        walker.locals["this"] = walker.add(ex.This(index))
        yield


def take_template(walker: CppWalker) -> Node | None:
    """The template parameters of what is being defined. Nothing inside it gets them too."""
    templates, walker.templates = walker.templates, []
    return templates[-1] if templates else None
