"""Matches a Rust pattern against a value, and sets the local variables that the pattern binds."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.rust.types import last_name, path_of, path_owner
from extractors.languages.rust.walker import RustWalker

PRELUDE_VARIANTS = ("Some", "None", "Ok", "Err")
_TRANSPARENT = ("ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern", "or_pattern")


def match_pattern(walker: RustWalker, pattern: Node | None, value: int) -> None:
    if pattern is None:
        return
    kind = pattern.type
    if kind in ("identifier", "self") and not (name := walker.text(pattern))[:1].isupper():
        walker.locals[name] = value
    elif kind in ("identifier", "scoped_identifier"):
        _refer_to_path(walker, pattern)
    elif kind in _TRANSPARENT:
        for part in reversed(walker.parts(pattern)):
            match_pattern(walker, part, value)
    elif kind == "tuple_pattern":
        for position, item in _positions(pattern):
            alone = position == 0 and all(child.type != "," for child in pattern.children)
            if alone:  # only parentheses
                match_pattern(walker, item, value)
            else:
                match_pattern(walker, item, UNKNOWN if position is None else item_of(walker, value, position))
    elif kind == "slice_pattern":
        for item in walker.parts(pattern):
            match_pattern(walker, item, value if walker.text(item).endswith("..") else element_of(walker, value))
    elif kind in ("tuple_struct_pattern", "struct_pattern"):
        _destructure(walker, pattern, value)


def _refer_to_path(walker: RustWalker, path: Node) -> None:
    name = last_name(path)
    if walker.text(path) not in PRELUDE_VARIANTS:
        walker.refer(Role.READ, path_of(walker, path, Space.VALUE), name)


def _positions(pattern: Node) -> list[tuple[int | None, Node]]:
    """The items of a tuple pattern, with their positions. After `..`, the positions are not known."""
    items: list[tuple[int | None, Node]] = []
    position: int | None = None
    for child in pattern.children:
        if child.type in ("(", "remaining_field_pattern"):
            position = 0 if child.type == "(" else None
        elif child.type == ",":
            position = None if position is None else position + 1
        elif child.is_named and not child.is_extra and child != pattern.child_by_field_name("type"):
            items.append((position, child))
    return items


def _destructure(walker: RustWalker, pattern: Node, value: int) -> None:
    path = pattern.child_by_field_name("type")
    if path is None:
        return
    _refer_to_path(walker, path)
    if pattern.type == "tuple_struct_pattern":
        for position, item in _positions(pattern):
            match_pattern(
                walker, item, UNKNOWN if position is None else _field_value(walker, path, value, str(position))
            )
        return
    for field in walker.parts(pattern):
        name = field.child_by_field_name("name") if field.type == "field_pattern" else None
        if name is not None:
            held = walker.refer(Role.READ, _field_value(walker, path, value, walker.text(name)), name)
            inner = field.child_by_field_name("pattern")
            if inner is None:
                walker.locals[walker.text(name)] = held
            match_pattern(walker, inner, held)


def _field_value(walker: RustWalker, path: Node, value: int, field: str) -> int:
    """The value of a field in a pattern. The path names a variant or a struct, and gives the type if `value` cannot."""
    name, owner = walker.text(last_name(path)), path.child_by_field_name("path")
    in_variant = walker.member(value, payload(name, field)) if value else UNKNOWN
    if owner is None and name in PRELUDE_VARIANTS:
        return in_variant
    in_struct = walker.member(walker.instance(path_of(walker, path, Space.TYPE)), field)
    in_enum = UNKNOWN
    if owner is not None:
        in_enum = walker.member(walker.instance(path_owner(walker, owner)), payload(name, field))
    return walker.first_of(in_variant, in_enum, walker.member(value, field) if value else UNKNOWN, in_struct)


def payload(variant: str, field: object) -> str:
    """The name of the hidden enum field that holds one field of a variant. `[]` keeps it out of external names."""
    return f"{variant}[]{field}"


def element_of(walker: RustWalker, value: int) -> int:
    item = walker.method_result(walker.method_result(value, "into_iter"), "next")
    return walker.member(item, payload("Some", 0)) if item else UNKNOWN


def item_of(walker: RustWalker, value: int, position: int) -> int:
    expression = walker.expressions[value]
    if type(expression) is ex.Tuple and position < len(expression.items):
        return expression.items[position]
    return walker.add(ex.Index(value, walker.literal("usize", str(position)))) if value else UNKNOWN
