"""Narrows the type of a variable or attribute where an `isinstance` test holds or fails."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.facts import FILE
from extractors.languages.python.annotations import type_of
from extractors.languages.python.walker import PythonWalker


def narrow(walker: PythonWalker, condition: Node | None, *, holds: bool) -> dict[str, int | None]:
    """Apply the `isinstance` tests of a condition that holds or fails. Return the old values, for `widen`."""
    if condition is None:
        return {}
    kind = condition.type
    if kind in ("not_operator", "parenthesized_expression"):
        return narrow(walker, condition.named_child(0), holds=holds != (kind == "not_operator"))
    if kind == "boolean_operator":
        if (walker.field_text(condition, "operator") == "and") != holds:
            return {}
        first = narrow(walker, condition.child(0), holds=holds)
        return narrow(walker, condition.child_by_field_name("right"), holds=holds) | first
    if kind != "call" or walker.text(condition.child(0)) != "isinstance":
        return {}
    arguments = walker.parts(condition.child_by_field_name("arguments"))
    key = local_key(walker, arguments[0]) if len(arguments) == 2 else None
    if key is None:
        return {}
    classes = walker.parts(arguments[1]) if arguments[1].type == "tuple" else arguments[1:]
    hidden, tested = {key: walker.locals.get(key)}, walker.union(type_of(walker, found, None) for found in classes)
    walker.locals[key] = tested if holds else walker.add(ex.Without(_held_by(walker, arguments[0], key), tested))
    return hidden


def _held_by(walker: PythonWalker, place: Node, key: str) -> int:
    if place.type == "identifier" or key in walker.locals:
        return walker.lookup(key)
    owner, _, name = key.partition(".")
    return walker.member(int(owner), name)


def widen(walker: PythonWalker, hidden: dict[str, int | None]) -> None:
    """Undo `narrow`."""
    for key, value in hidden.items():
        if value is None:
            walker.locals.pop(key, None)
        else:
            walker.locals[key] = value


def local_key(walker: PythonWalker, node: Node) -> str | None:
    """The key in `locals` of a variable, or of an attribute of one."""
    if node.type == "identifier":
        return walker.text(node) if walker.scope != FILE else None
    owner = walker.locals.get(walker.text(node.child(0))) if node.type == "attribute" else None
    return f"{owner}.{walker.field_text(node, 'attribute')}" if owner else None
