"""Python annotations in, type expressions out."""

import ast

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Role
from extractors.writer import FactWriter

_TRANSPARENT = frozenset(
    {"Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar", "Mapped"}
    | {"Awaitable", "Unpack"}
)
_BUILTIN_ALIASES = {"List": "list", "Dict": "dict", "Set": "set", "FrozenSet": "frozenset", "Tuple": "tuple"}
_OPAQUE = frozenset({"Any", "Literal", "TypeAlias", "Never", "NoReturn", "Concatenate", "object"})
_MAX_ANNOTATION = 5000
TYPE_CONSTRUCTORS = frozenset({"Union", "Optional", "Callable", "Annotated", "Type", "Tuple", "List", "Dict"})

Point = tuple[int, int]  # row and byte column, from 0


def _moved(origin: Point, line: int, offset: int) -> Point:
    """A position that `ast` gives within an annotation, as one in the file."""
    return origin[0] + line - 1, offset + (origin[1] if line == 1 else 0)


class AnnotationWriter(FactWriter):
    """Annotations go through `ast`: it reads quoted ones too, and the grammar has two forms of each."""

    enclosing_class = FILE
    bound: set[tuple[int, str]]  # by scope, the names whose statements have been walked

    def lookup(self, name: str) -> int:
        """A name's expression. Only a class's own body sees its names: those above, and types that may follow."""
        found = self.locals.get(name)
        if found is not None:
            return found
        scope = self.scope
        sees_class = scope and scope == self.enclosing_class and ((scope, name) in self.bound or name[:1].isupper())
        return self.add(ex.Name(scope if sees_class else FILE, name, Space.VALUE))

    def type_of(self, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
        return UNKNOWN if node is None else self._quoted(self.text(node), node.start_point, role)

    def _quoted(self, text: str, site: Point, role: int | None) -> int:
        """`site` is where the text starts."""
        if text.isidentifier() and text != "None":
            return self._type(ast.Name(text, end_lineno=1, end_col_offset=len(text.encode())), site, role)
        bare = text.lstrip("*")
        site = site[0], site[1] + len(text) - len(bare) - 1  # where the parenthesis would stand
        try:
            tree = ast.parse(f"({bare[:_MAX_ANNOTATION]}\n)", mode="eval")
        except (SyntaxError, ValueError, MemoryError):
            return UNKNOWN
        return self._type(tree.body, site, role)

    def _type(self, tree: ast.expr, site: Point, role: int | None) -> int:
        match tree:
            case ast.Constant(value=str(text)):
                row, column = _moved(site, tree.lineno, tree.col_offset)
                if tree.lineno == tree.end_lineno:
                    return self._quoted(text.replace("\n", " "), (row, column + 1), role)
                return self._quoted(text, (row, column + len("'''")), role)
            case ast.Constant(value=None):
                return self.literal("None")
            case ast.BinOp(left=left, right=right):
                return self.union((self._type(left, site, role), self._type(right, site, role)))
            case ast.Subscript(value=head, slice=inner):
                return self._applied(head, inner.elts if isinstance(inner, ast.Tuple) else [inner], site, role)
            case ast.Name() | ast.Attribute():
                return self._applied(tree, [], site, role)
        return UNKNOWN

    def _applied(self, head: ast.expr, inner: list[ast.expr], site: Point, role: int | None) -> int:
        name = head.id if isinstance(head, ast.Name) else head.attr if isinstance(head, ast.Attribute) else ""
        inner_role = role if role in (None, Role.TYPE_HINT) else Role.TYPE_HINT

        def each(trees: list[ast.expr]) -> tuple[int, ...]:
            return tuple(self._type(tree, site, inner_role) for tree in trees)

        if name in _OPAQUE:
            return UNKNOWN
        if name == "Self" and self.enclosing_class:
            return self.add(ex.This(self.enclosing_class))
        if name in _TRANSPARENT and (inner or name in ("Final", "ClassVar")):
            return each(inner[:1])[0] if inner else UNKNOWN
        if inner:
            if name in ("Union", "Optional"):
                return self.union(each(inner))
            if name == "Coroutine":
                return each(inner[-1:])[0]
            if name in ("type", "Type"):
                return self.add(ex.ClassOf(each(inner[:1])[0]))
            if name == "Callable":
                taken = inner[0].elts if isinstance(inner[0], ast.List) else []
                return self.add(ex.Signature(each(taken), each(inner[-1:])[0]))
            if name in ("tuple", "Tuple") and getattr(inner[-1], "value", None) is not Ellipsis:
                return self.add(ex.Tuple(each(inner)))
        named = self._path(head)
        if role is not None and name:
            start = max(0, (head.end_col_offset or 0) - len(name.encode()))
            self.refer_at(role, named, name, *_moved(site, head.end_lineno or 1, start))
        if name in _BUILTIN_ALIASES and inner:
            named = self.member(self.add(ex.Module("builtins")), _BUILTIN_ALIASES[name])
        return self.instance(named, each(inner))

    def _path(self, tree: ast.expr) -> int:
        if isinstance(tree, ast.Attribute):
            return self.member(self._path(tree.value), tree.attr)
        return self.lookup(tree.id) if isinstance(tree, ast.Name) else UNKNOWN

    def last_name(self, node: Node | None) -> Node | None:
        """The name that a call, decorator or base is known by: `c` in `a.b.c[T]`."""
        while node is not None and node.type != "identifier":
            field = {"attribute": "attribute", "subscript": "value", "call": "function"}.get(node.type)
            node = node.child_by_field_name(field) if field else None
        return node
