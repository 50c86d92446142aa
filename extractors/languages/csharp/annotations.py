"""Type syntax and `using` directives in, the expressions that they stand for out."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.writer import FactWriter

KEYWORD_TYPES = {
    "bool": "Boolean", "byte": "Byte", "sbyte": "SByte", "char": "Char", "decimal": "Decimal", "double": "Double",
    "float": "Single", "int": "Int32", "uint": "UInt32", "long": "Int64", "ulong": "UInt64", "short": "Int16",
    "ushort": "UInt16", "nint": "IntPtr", "nuint": "UIntPtr", "object": "Object", "string": "String", "void": "Void",
}  # fmt: skip
_WRAPPED = frozenset({"nullable_type", "ref_type", "scoped_type", "pointer_type", "type_pattern", "constant_pattern"})
_NAMES = frozenset({"identifier", "generic_name", "qualified_name", "alias_qualified_name", "member_access_expression"})


class TypeWriter(FactWriter):
    def system(self, name: str, *arguments: int) -> int:
        return self.instance(self.member(self.add(ex.Module("System")), name, Space.TYPE), arguments)

    def type_of(self, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
        """An instance of a written type. Its outermost name is mentioned in `role`, and the rest as hints."""
        if node is None:
            return UNKNOWN
        kind = node.type
        if kind == "predefined_type":
            return self.system(KEYWORD_TYPES.get(self.text(node), "Object"))
        if kind in _WRAPPED:
            return self.type_of(next(iter(self.parts(node)), None), role)
        if kind == "array_type":
            rank = node.child_by_field_name("rank")
            self.visit(rank)
            name = "RectangularArray" if rank and any(part.type == "," for part in rank.children) else "Array"
            return self.system(name, self.type_of(node.child_by_field_name("type"), role))
        if kind == "tuple_type":
            return self._tuple_type(node, role)
        if kind not in _NAMES:
            return UNKNOWN
        at, written = self.simple_name(node)
        name = self.identifier(at)
        if parameter := self.locals.get(f"<{name}>"):
            return self.instance(parameter)
        if name in ("dynamic", "var"):
            return UNKNOWN
        inner = None if role is None else Role.TYPE_HINT
        arguments = [self.type_of(argument, inner) for argument in written]
        if len(arguments) == 1 and name in ("Expression", "Nullable"):  # a value converts to these unasked
            return arguments[0]
        instance = self.instance(self.type_name(node, name), arguments)
        return instance if role is None else self.refer(role, instance, at)

    def _tuple_type(self, node: Node, role: int | None) -> int:
        items = self.parts(node)
        types = [self.type_of(item.child_by_field_name("type"), role) for item in items]
        return self.tuple_of(items, types)

    def tuple_of(self, items: list[Node], values: list[int]) -> int:
        names = tuple([self.identifier(item.child_by_field_name("name")) for item in items])
        return self.add(ex.Tuple(tuple(values), names if any(names) else ()))

    def identifier(self, node: Node | None) -> str:
        return self.text(node).removeprefix("@")

    def simple_name(self, node: Node) -> tuple[Node, list[Node]]:
        """The last identifier of a name, and its type arguments."""
        node = node.child_by_field_name("name") or node
        if node.type != "generic_name":
            return node, []
        name, *rest = self.parts(node)
        return name, self.parts(rest[0]) if rest else []

    def type_name(self, node: Node, name: str) -> int:
        """`name`, looked up where the last part of a written name would be."""
        if node.type == "alias_qualified_name":
            return self._from_root(name)
        outer = node.child_by_field_name("qualifier") or node.child_by_field_name("expression")
        if outer is None:
            return self.name(name, Space.TYPE)
        at, arguments = self.simple_name(outer)
        if arguments:
            return self.member(self.add(ex.ClassOf(self.type_of(outer, None))), name, Space.TYPE)
        return self.member(self.type_name(outer, self.identifier(at)), name, Space.TYPE)

    def _from_root(self, name: str, *nearer: int) -> int:
        root = self.member(self.add(ex.Module("")), name, Space.TYPE)
        return self.add(ex.First((root, self.add(ex.Module(name)), *nearer)))

    def on_alias_qualified_name(self, node: Node) -> int:
        return self._from_root(self.identifier(self.simple_name(node)[0]))

    def on_using_directive(self, node: Node) -> int:
        parts = self.parts(node)
        if not parts:
            return UNKNOWN
        target, alias = parts[-1], node.child_by_field_name("name") if len(parts) > 1 else None
        if target.type in _NAMES:
            at, arguments = self.simple_name(target)
            value = self._imported(target, self.identifier(at))
            self.refer(Role.IMPORT, value, target)
            if arguments:
                value = self.add(ex.ClassOf(self.instance(value, [self.type_of(item, None) for item in arguments])))
        else:
            value = self.add(ex.ClassOf(self.type_of(target, None)))
        is_global = node.children[0].type == "global"
        self.bind(self.identifier(alias) or "*", value, exported=is_global)
        return UNKNOWN

    def _imported(self, node: Node, name: str) -> int:
        """Usings do not see each other: a name starts at the root, or at a namespace around the directive."""
        if outer := node.child_by_field_name("qualifier"):
            return self.member(self._imported(outer, self.identifier(self.simple_name(outer)[0])), name, Space.TYPE)
        around: list[str] = []
        scope = self.scope
        while scope:
            around[:0] = filter(None, self.definitions[scope].name.split("."))
            scope = self.definitions[scope].parent
        prefixes = [".".join(around[:length]) for length in range(len(around), 0, -1)]
        return self._from_root(name, *[self.member(self.add(ex.Module(key)), name, Space.TYPE) for key in prefixes])
