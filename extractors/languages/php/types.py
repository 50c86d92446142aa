"""Reads the types that declarations write in code."""

from tree_sitter import Node

from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.php.walker import PhpWalker

NAMES = frozenset({"name", "qualified_name", "relative_name"})
_SAYS_NOTHING = frozenset({"closure", "\\closure", "mixed", "object", "never", "callable", "iterable"})


def class_named(walker: PhpWalker, node: Node, role: int | None) -> int:
    """An instance of the class that a name stands for, with a reference to it unless it is `self` or the like."""
    written = walker.text(node)
    if (relative := walker.relative_class(written)) is not None:
        return relative
    cls = walker.global_name(walker.full_name(written))
    return walker.instance(cls if role is None else walker.refer(role, cls, node))


def type_of(walker: PhpWalker, node: Node | None) -> int:
    """A type that has no members, or a bare `array`, is unknown. A docblock or the assigned values may say more."""
    if node is None or node.type in ("primitive_type", "bottom_type"):
        return UNKNOWN
    if node.type not in NAMES:  # a union, an intersection, or a wrapper around one type
        return walker.union([type_of(walker, part) for part in walker.parts(node)])
    return UNKNOWN if walker.text(node).lower() in _SAYS_NOTHING else class_named(walker, node, Role.TYPE_HINT)


def may_hold_objects(walker: PhpWalker, node: Node | None) -> bool:
    """Whether a type is missing, or so wide that an inherited docblock may narrow it."""
    return node is None or walker.text(node).lstrip("?") in ("array", "iterable", "mixed", "object", "callable")
