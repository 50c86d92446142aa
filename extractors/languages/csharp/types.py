"""Turns C#'s types and `using` directives into expressions."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.csharp.syntax import simple_name
from extractors.languages.csharp.walker import CSharpWalker

_KEYWORD_TYPES = {
    "bool": "Boolean", "byte": "Byte", "sbyte": "SByte", "char": "Char", "decimal": "Decimal", "double": "Double",
    "float": "Single", "int": "Int32", "uint": "UInt32", "long": "Int64", "ulong": "UInt64", "short": "Int16",
    "ushort": "UInt16", "nint": "IntPtr", "nuint": "UIntPtr", "object": "Object", "string": "String", "void": "Void",
}  # fmt: skip
_WRAPPED = frozenset({"nullable_type", "ref_type", "scoped_type", "pointer_type", "type_pattern", "constant_pattern"})
_NAMES = frozenset({"identifier", "generic_name", "qualified_name", "alias_qualified_name", "member_access_expression"})


def system_type(walker: CSharpWalker, name: str, *arguments: int) -> int:
    """An instance of a type in the `System` namespace."""
    return walker.instance(walker.member(walker.add(ex.Module("System")), name, Space.TYPE), arguments)


def type_of(walker: CSharpWalker, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
    """An instance of the written type. Unless `role` is None, its outermost name gets a reference in that role.

    Its type arguments are recorded as type hints.
    """
    if node is None:
        return UNKNOWN
    kind = node.type
    if kind == "predefined_type":
        return system_type(walker, _KEYWORD_TYPES.get(walker.text(node), "Object"))
    if kind in _WRAPPED:
        return type_of(walker, walker.first_part(node), role)
    if kind == "array_type":
        rank = node.child_by_field_name("rank")
        walker.visit(rank)
        name = "RectangularArray" if rank and any(part.type == "," for part in rank.children) else "Array"
        return system_type(walker, name, type_of(walker, node.child_by_field_name("type"), role))
    if kind == "tuple_type":
        return _tuple_type(walker, node, role)
    if kind not in _NAMES:
        return UNKNOWN
    at, written = simple_name(walker, node)
    name = walker.identifier(at)
    if parameter := walker.locals.get(f"<{name}>"):
        return walker.instance(parameter)
    if name in ("dynamic", "var"):
        return UNKNOWN
    inner = None if role is None else Role.TYPE_HINT
    arguments = [type_of(walker, argument, inner) for argument in written]
    if len(arguments) == 1 and name in ("Expression", "Nullable"):  # a `T` converts to these implicitly
        return arguments[0]
    instance = walker.instance(type_name(walker, node, name), arguments)
    return instance if role is None else walker.refer(role, instance, at)


def _tuple_type(walker: CSharpWalker, node: Node, role: int | None) -> int:
    items = walker.parts(node)
    types = [type_of(walker, item.child_by_field_name("type"), role) for item in items]
    return tuple_of(walker, items, types)


def tuple_of(walker: CSharpWalker, items: list[Node], values: list[int]) -> int:
    names = tuple([walker.identifier(item.child_by_field_name("name")) for item in items])
    return walker.add(ex.Tuple(tuple(values), names if any(names) else ()))


def type_name(walker: CSharpWalker, node: Node, name: str) -> int:
    """The expression for the type `name`, qualified as `node` is."""
    if node.type == "alias_qualified_name":
        return _name_from_root(walker, name)
    outer = node.child_by_field_name("qualifier") or node.child_by_field_name("expression")
    if outer is None:
        return walker.name(name, Space.TYPE)
    at, arguments = simple_name(walker, outer)
    if arguments:
        return walker.member(walker.add(ex.ClassOf(type_of(walker, outer, None))), name, Space.TYPE)
    return walker.member(type_name(walker, outer, walker.identifier(at)), name, Space.TYPE)


def _name_from_root(walker: CSharpWalker, name: str, *nearer: int) -> int:
    root = walker.member(walker.add(ex.Module("")), name, Space.TYPE)
    return walker.add(ex.First((root, walker.add(ex.Module(name)), *nearer)))


def on_alias_qualified_name(walker: CSharpWalker, node: Node) -> int:
    return _name_from_root(walker, walker.identifier(simple_name(walker, node)[0]))


def element_of(walker: CSharpWalker, collection: int, method: str = "GetEnumerator") -> int:
    return walker.member(walker.method_result(collection, method), "Current") if collection else UNKNOWN


def item_of(walker: CSharpWalker, owner: int, position: int) -> int:
    return walker.add(ex.Index(owner, walker.literal("Int32", str(position))))


# Using directives


def on_using_directive(walker: CSharpWalker, node: Node) -> int:
    parts = walker.parts(node)
    if not parts:
        return UNKNOWN
    target, alias = parts[-1], node.child_by_field_name("name") if len(parts) > 1 else None
    if target.type in _NAMES:
        at, arguments = simple_name(walker, target)
        value = _using_target(walker, target, walker.identifier(at))
        walker.refer(Role.IMPORT, value, target)
        if arguments:
            value = walker.add(ex.ClassOf(walker.instance(value, [type_of(walker, item, None) for item in arguments])))
    else:
        value = walker.add(ex.ClassOf(type_of(walker, target, None)))
    is_global = node.children[0].type == "global"
    walker.bind(walker.identifier(alias) or "*", value, exported=is_global)
    return UNKNOWN


def _using_target(walker: CSharpWalker, node: Node, name: str) -> int:
    """The target of a `using`. Usings do not see each other, so it starts at the root or an enclosing namespace."""
    if outer := node.child_by_field_name("qualifier"):
        owner = _using_target(walker, outer, walker.identifier(simple_name(walker, outer)[0]))
        return walker.member(owner, name, Space.TYPE)
    around: list[str] = []
    scope = walker.scope
    while scope:
        around[:0] = filter(None, walker.definitions[scope].name.split("."))
        scope = walker.definitions[scope].parent
    prefixes = [".".join(around[:length]) for length in range(len(around), 0, -1)]
    return _name_from_root(
        walker, name, *[walker.member(walker.add(ex.Module(key)), name, Space.TYPE) for key in prefixes]
    )
