"""Turns C++'s names, which may be qualified and have template arguments, into expressions."""

from typing import NamedTuple

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Role
from extractors.languages.cpp.walker import CppWalker

_TEMPLATES = frozenset({"template_type", "template_function", "template_method"})


class Named(NamedTuple):
    expression: int
    at: Node  # the last name
    type_arguments: tuple[int, ...] = ()
    is_local: bool = False  # a variable or a template parameter, which is no target for an edge


def split(node: Node) -> tuple[list[Node | None], Node]:
    """The qualifiers of a name, and the name. The qualifier in `::name` is None."""
    qualifiers: list[Node | None] = []
    while node.type in ("qualified_identifier", "dependent_name") and node.named_child_count:
        if node.type == "qualified_identifier":
            qualifiers.append(node.child_by_field_name("scope"))
        node = node.named_children[-1]
    return qualifiers, node


def plain(node: Node) -> Node:
    """A name without its template arguments."""
    if node.type == "dependent_name" and node.named_child_count:
        node = node.named_children[-1]
    return (node.child_by_field_name("name") or node) if node.type in _TEMPLATES else node


def spelling(walker: CppWalker, node: Node) -> str:
    """A plain name's text. Operators and destructors are spelled without spaces."""
    text = walker.text(node)
    if node.type == "operator_cast":
        return f"operator {walker.field_text(node, 'type')}"
    if node.type in ("operator_name", "destructor_name"):
        text = "".join(text.split())
        return f"operator {text[8:]}" if text[8:9].isalpha() and node.type == "operator_name" else text
    return text


def named(walker: CppWalker, node: Node, space: int, owner: int | None = None) -> Named:
    """The expression for a name, which is a member of `owner` if that is given."""
    qualifiers, last = split(node)
    if qualifiers:
        owner = qualifier(walker, qualifiers)
    at = plain(last)
    name, arguments = spelling(walker, at), template_arguments(walker, last)
    if owner is not None:
        return Named(walker.member(owner, name, space), at, arguments)
    local = None if space == Space.TYPE else walker.locals.get(name)
    if local is None and not arguments and (itself := walker.locals.get(f"class {name}")):
        return Named(itself, at)
    if local is None:
        local = walker.locals.get(f"<{name}>")
    return Named(walker.name(name, space) if local is None else local, at, arguments, local is not None)


def qualifier(walker: CppWalker, qualifiers: list[Node | None]) -> int:
    """The class or namespace that `a::b<c>::` names."""
    owner = None
    for part in qualifiers:
        if part is None:
            owner = walker.add(ex.Name(FILE, "", Space.TYPE))  # the global namespace
        elif part.type == "decltype":
            owner = walker.add(ex.ClassOf(walker.visit_first(part)))
        else:
            found = named(walker, part, Space.TYPE, owner)
            owner = found.expression
            if found.type_arguments:
                owner = walker.add(ex.ClassOf(walker.instance(owner, found.type_arguments)))
                walker.refer(Role.READ, found.expression, found.at)
    return owner or UNKNOWN


def template_arguments(walker: CppWalker, node: Node) -> tuple[int, ...]:
    """The types among them. An argument that is a value is unknown."""
    if node.type not in _TEMPLATES:
        return ()
    parts = walker.parts(node.child_by_field_name("arguments"))
    values = [walker.visit(part) for part in parts]
    return tuple(
        [value if part.type == "type_descriptor" else UNKNOWN for part, value in zip(parts, values, strict=True)]
    )
