"""Rust types, bounds and generic parameters in, type expressions out. References and pointers are transparent."""

from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.rust.paths import GENERIC, SCOPED, PathWriter

POINTERS = ("Box", "Arc", "Rc")
_MARKERS = frozenset({"Send", "Sync", "Sized", "Unpin", "Copy", "Eq", "UnwindSafe", "RefUnwindSafe"})
_WRAPPED = {"reference_type": "type", "pointer_type": "type", "higher_ranked_trait_bound": "type"}
_BOUNDED = ("bounded_type", "dynamic_type", "abstract_type", "trait_bounds")
_NO_TYPES = ("lifetime", "removed_trait_bound", "use_bounds", "type_binding", "trait_bounds", "attribute_item")
# A trait's associated types follow its type parameters. These come first, so that a bound may give them alone.
_MAIN_ASSOCIATED = ("Item", "Output", "Target")


def associated_order(name: str) -> tuple[bool, str]:
    return name not in _MAIN_ASSOCIATED, name


class TypeWriter(PathWriter):
    def type_of(self, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
        if node is None:
            return UNKNOWN
        kind = node.type
        if kind in _WRAPPED:
            return self.type_of(node.child_by_field_name(_WRAPPED[kind]), role)
        if kind == "primitive_type":
            return self.literal(self.text(node))
        if kind in ("type_identifier", "identifier") or kind in SCOPED or kind in GENERIC:
            return self.named_type(node, role)
        if kind in _BOUNDED:
            return self.all_of(list(self.bounds_in(node)), role)
        if kind == "array_type":
            return self.add(ex.Sequence("slice", (self.type_of(node.child_by_field_name("element"), role),)))
        if kind == "tuple_type":
            items = tuple(self.type_of(item, role) for item in self.parts(node))
            in_parentheses = len(items) == 1 and all(child.type != "," for child in node.children)
            return items[0] if in_parentheses else self.add(ex.Tuple(items))
        if kind == "function_type":
            taken = [p.child_by_field_name("type") or p for p in self.parts(node.child_by_field_name("parameters"))]
            result = self.type_of(node.child_by_field_name("return_type"), role)
            return self.add(ex.Signature(tuple(self.type_of(item, role) for item in taken), result))
        return UNKNOWN

    def named_type(self, node: Node, role: int | None, associated: tuple[int, ...] = ()) -> int:
        name_node = self.last_name(node)
        name = self.text(name_node)
        if name == "_":
            return UNKNOWN
        named = self.path(node, Space.TYPE)
        inner_role = None if role is None else Role.TYPE_HINT
        arguments = (*self.type_arguments(node.child_by_field_name("type_arguments"), inner_role), *associated)
        made = self.instance(named, arguments)
        if role is not None and self.text(node) not in self.locals:
            self.refer(role, named, name_node, name)
        if name in POINTERS and arguments and type(self.expressions[arguments[0]]) is ex.Signature:
            return arguments[0]
        if name == "Result" and arguments:  # by convention, another crate's `Result<T>` is an alias of the standard one
            return self.first(made, self.instance(self.standard("result", "Result"), arguments))
        return made

    def type_arguments(self, node: Node | None, role: int | None) -> list[int]:
        parts = self.parts(node)
        arguments = [self.type_of(part, role) for part in parts if part.type not in _NO_TYPES]
        for binding in parts:
            if binding.type == "type_binding":
                given = self.type_of(binding.child_by_field_name("type"), role)
                if self.text(binding.child_by_field_name("name")) in _MAIN_ASSOCIATED:
                    arguments.append(given)
        return arguments

    def bounds_in(self, node: Node | None) -> Iterator[Node]:
        for part in self.parts(node):
            if part.type in _BOUNDED:
                yield from self.bounds_in(part)
            elif part.type not in _NO_TYPES and part.type != "type_parameters":
                yield part

    def all_of(self, bounds: list[Node], role: int | None) -> int:
        """A type with several bounds is a nameless trait that extends them all."""
        types = [self.type_of(bound, role) for bound in bounds if self.text(bound) not in _MARKERS]
        types = [found for found in types if type(self.expressions[found]) is ex.Signature] or types
        if len(types) < 2 or type(self.expressions[types[0]]) is ex.Signature:
            return types[0] if types else UNKNOWN
        index = self.define("", "trait", bounds[0])
        self.definitions[index].bases = types
        return self.instance(self.add(ex.Defined(index)))

    def type_parameter(self, owner: int, name: str, node: Node) -> int:
        index = self.define("", "type_parameter", node, parent=owner)
        self.definitions[owner].type_parameters.append(index)
        self.locals[name] = self.add(ex.Defined(index))
        return index

    def generics(self, owner: int, node: Node) -> None:
        """Declare an item's type parameters, with the bounds of its `where` clause too."""
        declared = [
            (self.text(part.child_by_field_name("name")), part)
            for part in self.parts(node.child_by_field_name("type_parameters"))
            if part.type in ("type_parameter", "const_parameter")
        ]
        indexes = [self.type_parameter(owner, name, part) for name, part in declared]
        where: dict[str, list[Node]] = defaultdict(list)
        for clause in node.named_children:
            for predicate in self.parts(clause) if clause.type == "where_clause" else ():
                left = self.text(predicate.child_by_field_name("left")).rpartition("> ")[2]
                where[left] += self.bounds_in(predicate.child_by_field_name("bounds"))
        for index, (name, part) in zip(indexes, declared, strict=True):
            bounds = [*self.bounds_in(part.child_by_field_name("bounds")), *where.pop(name, ())]
            self.definitions[index].type = self.all_of(bounds, Role.TYPE_HINT)
            if default := self.type_of(part.child_by_field_name("default_type")):
                self.definitions[index].values.append(default)
        for left, bounds in where.items():
            bound = self.all_of(bounds, Role.TYPE_HINT)
            if bound and "::" in left and left not in self.locals:
                self.locals[left] = self.add(ex.ClassOf(bound))
