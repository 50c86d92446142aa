"""Turns Python's type annotations into expressions.

They are parsed with `ast`, which also reads quoted annotations. The tree-sitter grammar has two forms for each type.
"""

import ast

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.python.walker import PythonWalker

# Wrappers that stand for their first argument.
_TRANSPARENT = frozenset(
    {"Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar", "Mapped"}
    | {"Awaitable", "Unpack"}
)
_BUILTIN_ALIASES = {"List": "list", "Dict": "dict", "Set": "set", "FrozenSet": "frozenset", "Tuple": "tuple"}
# Types that say nothing about which members a value has.
_OPAQUE = frozenset({"Any", "Literal", "TypeAlias", "Never", "NoReturn", "Concatenate", "object"})
_MAX_ANNOTATION = 5000
TYPE_CONSTRUCTORS = frozenset({"Union", "Optional", "Callable", "Annotated", "Type", "Tuple", "List", "Dict"})
Point = tuple[int, int]  # row and byte column, from 0


def type_of(walker: PythonWalker, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
    """An instance of the annotated type. It also records references to the names in it, unless `role` is None."""
    if node is None:
        return UNKNOWN
    text = walker.text(node)
    if role is not None and "(" in text:
        _visit_metadata(walker, node)
    return type_of_text(walker, text, node.start_point, role)


def _visit_metadata(walker: PythonWalker, node: Node) -> None:
    """Visit the calls in an annotation, such as `Depends(user)` in `Annotated[User, Depends(user)]`."""
    for child in node.named_children:
        if child.type == "call":
            walker.visit(child)
        else:
            _visit_metadata(walker, child)


def type_of_text(walker: PythonWalker, text: str, site: Point, role: int | None) -> int:
    """Like `type_of`, for an annotation given as text. `site` is where the text starts in the file."""
    if text.isidentifier() and text != "None":
        return _type_of_tree(walker, ast.Name(text, end_lineno=1, end_col_offset=len(text.encode())), site, role)
    bare = text.lstrip("*")
    site = site[0], site[1] + len(text) - len(bare) - 1  # where the parenthesis would stand
    try:
        tree = ast.parse(f"({bare[:_MAX_ANNOTATION]}\n)", mode="eval")
    except (SyntaxError, ValueError, MemoryError):
        return UNKNOWN
    return _type_of_tree(walker, tree.body, site, role)


def _type_of_tree(walker: PythonWalker, tree: ast.expr, site: Point, role: int | None) -> int:
    match tree:
        case ast.Constant(value=str(text)):
            row, column = _position_in_file(site, tree.lineno, tree.col_offset)
            if tree.lineno == tree.end_lineno:
                return type_of_text(walker, text.replace("\n", " "), (row, column + 1), role)
            return type_of_text(walker, text, (row, column + len("'''")), role)
        case ast.Constant(value=None):
            return walker.literal("None")
        case ast.BinOp(left=left, right=right):
            return walker.union((_type_of_tree(walker, left, site, role), _type_of_tree(walker, right, site, role)))
        case ast.Subscript(value=head, slice=inner):
            return _generic_type(walker, head, inner.elts if isinstance(inner, ast.Tuple) else [inner], site, role)
        case ast.Name() | ast.Attribute():
            return _generic_type(walker, tree, [], site, role)
    return UNKNOWN


def _generic_type(walker: PythonWalker, head: ast.expr, inner: list[ast.expr], site: Point, role: int | None) -> int:
    """The type `head[inner]`, or just `head` if `inner` is empty."""
    name = head.id if isinstance(head, ast.Name) else head.attr if isinstance(head, ast.Attribute) else ""
    inner_role = role if role in (None, Role.TYPE_HINT) else Role.TYPE_HINT

    def each(trees: list[ast.expr]) -> tuple[int, ...]:
        return tuple(_type_of_tree(walker, tree, site, inner_role) for tree in trees)

    if name in _OPAQUE:
        return UNKNOWN
    if name == "Self" and walker.enclosing_class:
        return walker.add(ex.This(walker.enclosing_class))
    if name in _TRANSPARENT and (inner or name in ("Final", "ClassVar")):
        return each(inner[:1])[0] if inner else UNKNOWN
    if inner:
        if name in ("Union", "Optional"):
            return walker.union(each(inner))
        if name == "Coroutine":
            return each(inner[-1:])[0]
        if name in ("type", "Type"):
            return walker.add(ex.ClassOf(each(inner[:1])[0]))
        if name == "Callable":
            taken = inner[0].elts if isinstance(inner[0], ast.List) else []
            return walker.add(ex.Signature(each(taken), each(inner[-1:])[0]))
        if name in ("tuple", "Tuple") and getattr(inner[-1], "value", None) is not Ellipsis:
            return walker.add(ex.Tuple(each(inner)))
    named = _dotted_name(walker, head)
    if role is not None and name:
        start = max(0, (head.end_col_offset or 0) - len(name.encode()))
        walker.refer_at(role, named, name, *_position_in_file(site, head.end_lineno or 1, start))
    if name in _BUILTIN_ALIASES and inner:
        named = walker.member(walker.add(ex.Module("builtins")), _BUILTIN_ALIASES[name])
    return walker.instance(named, each(inner))


def _dotted_name(walker: PythonWalker, tree: ast.expr) -> int:
    if isinstance(tree, ast.Attribute):
        return walker.member(_dotted_name(walker, tree.value), tree.attr)
    return walker.lookup(tree.id) if isinstance(tree, ast.Name) else UNKNOWN


def last_name(node: Node | None) -> Node | None:
    """The name that a call, decorator or base is known by: `c` in `a.b.c[T]`."""
    while node is not None and node.type != "identifier":
        field = {"attribute": "attribute", "subscript": "value", "call": "function"}.get(node.type)
        node = node.child_by_field_name(field) if field else None
    return node


def _position_in_file(origin: Point, line: int, offset: int) -> Point:
    """Convert a position that `ast` gives within an annotation to a position in the file."""
    return origin[0] + line - 1, offset + (origin[1] if line == 1 else 0)
