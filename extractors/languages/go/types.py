"""Go's type syntax in, the expression of an instance of each type out. A pointer is the type that it points to."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Flag, Parameter, Passing, Role
from extractors.writer import FactWriter

PACKAGE_CALLED = "="  # starts a specifier that holds the name of an imported package, which only the layout knows
# Types and members of stubs/builtin.go.stub, and hidden members that the walker adds.
SLICE, MAP, CHANNEL = "_slice", "_map", "_chan"
ITEM, KEYS, CALL, UNDERLYING = "_item", "_keys", "$call", "$underlying"
PREDECLARED_TYPES = frozenset(
    {"any", "bool", "byte", "comparable", "complex64", "complex128", "error", "float32", "float64", "rune", "string"}
    | {f"{sign}int{size}" for sign in ("", "u") for size in ("", 8, 16, 32, 64)}
    | {"uintptr"}
)
_SYNONYMS = {"byte": "uint8", "rune": "int32"}
_DIRECTIVE = re.compile(r"^(?:go:\w|nolint\b|\+build ).*\n?", re.MULTILINE)


class TypeWriter(FactWriter):
    aliases: set[str]  # of imports

    def doc(self, node: Node) -> str:
        return _DIRECTIVE.sub("", self.comment_above(node)).strip()

    def declare(self, name: str, kind: str, node: Node, flags: int = 0) -> int:
        index = self.define(name, kind, node, flags)
        self.definitions[index].visibility = "public" if name[:1].isupper() else "package"
        return index

    def container(self, name: str, *arguments: int) -> int:
        return self.instance(self.add(ex.Name(FILE, name, Space.TYPE)), arguments)

    def qualifier(self, name: str) -> int:
        """What stands before a dot: a variable, a type or an imported package."""
        if name in self.locals:
            return self.locals[name]
        own = self.add(ex.Name(FILE, name, Space.VALUE))
        return own if name in self.aliases else self.add(ex.First((self.add(ex.Module(PACKAGE_CALLED + name)), own)))

    # Names of types

    def type_name(self, node: Node | None) -> tuple[int, Node] | None:
        """The class that a name denotes and the node of its last word, also where the parser took it for a value."""
        if node is None:
            return None
        if node.type in ("type_identifier", "identifier"):
            name = self.text(node)
            return self.locals.get(name) or self.add(ex.Name(FILE, name, Space.TYPE)), node
        if node.type in ("qualified_type", "selector_expression") and len(parts := self.parts(node)) == 2:
            return self.member(self.qualifier(self.text(parts[0])), self.text(parts[1]), Space.TYPE), parts[1]
        return None

    def type_of(self, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
        arguments: list[int] = []
        if node is not None and node.type in ("unary_expression", "parenthesized_expression", "pointer_type"):
            return self.type_of(next(iter(self.parts(node)), None), role)
        if node is not None and node.type == "generic_type":
            arguments = [self.visit(item) for item in self.parts(node.child_by_field_name("type_arguments"))]
            node = node.child_by_field_name("type")
        named = self.type_name(node)
        if named is None:
            return self.visit(node)
        instance = self.instance(named[0], arguments)
        if role is not None and (role != Role.TYPE_HINT or self.text(node) not in PREDECLARED_TYPES):
            self.refer(role, named[0] if role == Role.READ else instance, named[1])
        return instance

    def on_type_identifier(self, node: Node) -> int:
        return self.type_of(node)

    on_qualified_type = on_generic_type = on_pointer_type = on_type_identifier

    def on_type_elem(self, node: Node) -> int:
        return self.union([self.visit(part) for part in self.parts(node)])

    on_type_constraint = on_negated_type = on_parenthesized_type = on_type_elem

    def on_slice_type(self, node: Node) -> int:
        self.visit(node.child_by_field_name("length"))
        return self.container(SLICE, self.visit(node.child_by_field_name("element")))

    on_array_type = on_implicit_length_array_type = on_slice_type

    def on_map_type(self, node: Node) -> int:
        return self.container(MAP, *(self.visit(node.child_by_field_name(side)) for side in ("key", "value")))

    def on_channel_type(self, node: Node) -> int:
        return self.container(CHANNEL, self.visit(node.child_by_field_name("value")))

    # Signatures

    def on_function_type(self, node: Node) -> int:
        parameters = self.parameters(node.child_by_field_name("parameters"))
        return self.add(ex.Signature(tuple(found.type for found in parameters), self.result(self.results(node))))

    def parameters(self, node: Node | None) -> list[Parameter]:
        found = []
        for declaration in self.parts(node):
            declared = self.visit(declaration.child_by_field_name("type"))
            passing = Passing.VARIADIC if declaration.type.startswith("variadic") else Passing.REQUIRED
            found += [Parameter(name, declared, passing) for name in self._names(declaration)]
        return found

    def _names(self, declaration: Node) -> list[str]:
        return [self.text(name) for name in declaration.children_by_field_name("name") if name.is_named] or ["_"]

    def results(self, function: Node) -> list[Parameter]:
        node = function.child_by_field_name("result")
        if node is None or node.type == "parameter_list":
            return self.parameters(node)
        return [Parameter("_", self.visit(node))]

    def result(self, results: list[Parameter]) -> int:
        if len(results) > 1:
            return self.add(ex.Tuple(tuple(found.type for found in results)))
        return results[0].type if results else self.add(ex.Tuple(()))

    def sign(self, index: int, node: Node) -> None:
        """Give the function that is the current scope its parameters and result, and make them its locals."""
        definition = self.definitions[index]
        self.type_parameters(index, node)
        definition.parameters = self.parameters(node.child_by_field_name("parameters"))
        results = self.results(node)
        definition.type = self.result(results)
        if definition.kind == "method":
            definition.variant = self._spell_signature(node)
        for position, parameter in enumerate(definition.parameters):
            value = self.add(ex.Parameter(index, position))
            variadic = parameter.passing == Passing.VARIADIC
            self.locals[parameter.name] = self.container(SLICE, value) if variadic else value
        self.locals.update({found.name: found.type for found in results})

    def type_parameter(self, owner: int, name: Node) -> int:
        index = self.define(self.text(name), "type_parameter", name)
        self.locals[self.text(name)] = self.add(ex.Defined(index))
        self.definitions[owner].type_parameters.append(index)
        return index

    def type_parameters(self, owner: int, node: Node) -> None:
        """Declare them all before any constraint is read, since one may mention a later one."""
        groups = [
            (group, [self.type_parameter(owner, n) for n in group.children_by_field_name("name") if n.is_named])
            for group in self.parts(node.child_by_field_name("type_parameters"))
        ]
        for group, indexes in groups:
            constraint = self.visit(group.child_by_field_name("type"))
            for index in indexes:
                self.definitions[index].type = constraint

    def _spell_signature(self, node: Node) -> str:
        """The types without parameters' names or packages, so that a method reads as its interface's does."""
        taken, result = node.child_by_field_name("parameters"), node.child_by_field_name("result")
        given = list(self._spell_each(result))
        results = "".join(given) if len(given) < 2 else f"({','.join(given)})"
        return f"({','.join(self._spell_each(taken))}){results}"

    def _spell_each(self, node: Node | None) -> Iterator[str]:
        if node is not None and node.type != "parameter_list":
            yield self._spell(node)
            return
        for declaration in self.parts(node):
            dots = "..." if declaration.type.startswith("variadic") else ""
            yield from [dots + self._spell(declaration.child_by_field_name("type"))] * len(self._names(declaration))

    def _spell(self, node: Node | None) -> str:
        if node is None or node.is_extra:
            return ""
        if node.type == "qualified_type":
            return self.text(node.child_by_field_name("name"))
        if node.type == "function_type":
            return "func" + self._spell_signature(node)
        if node.type == "interface_type" and not self.parts(node):
            return "any"
        if node.child_count:
            return "".join(map(self._spell, node.children))
        text = self.text(node).strip()
        return "?" if text in self.locals else _SYNONYMS.get(text, text)

    # Structs and interfaces

    def on_struct_type(self, node: Node) -> int:
        """An unnamed type's members are nodes only where a field, or for methods a function, gives them a symbol."""
        around = self.definitions[self.scope]
        flags = around.flags & Flag.HIDDEN if around.kind == "field" else Flag.HIDDEN
        if node.type == "interface_type" and self.definitions[self.enclosing].kind in ("function", "method"):
            flags = 0
        index = self.define("", node.type.removesuffix("_type"), node)
        with self.inside(index):
            self.members(index, node, flags)
        return self.instance(self.add(ex.Defined(index)))

    on_interface_type = on_struct_type

    def members(self, owner: int, node: Node, flags: int = 0) -> None:
        role = Role.TYPE_HINT if self.definitions[owner].flags & Flag.HIDDEN else Role.BASE
        parts = self.parts(node)
        for part in self.parts(parts[0]) if parts and node.type == "struct_type" else parts:
            if part.type == "field_declaration":
                self._field(owner, part, flags, role)
            elif part.type == "method_elem":
                index = self.declare(self.text(part.child_by_field_name("name")), "method", part, flags | Flag.ABSTRACT)
                self.describe(index, part, None, self.doc(part))
                with self.inside(index):
                    self.sign(index, part)
            elif len(terms := self.parts(part)) == 1 and self.base_name(terms[0]):
                self.definitions[owner].bases.append(self.type_of(terms[0], role))
            elif len(terms) == 1:
                self.definitions[owner].bases.append(self.visit(part))
            else:
                self.visit(part)

    def base_name(self, node: Node | None) -> Node | None:
        """The last word of a type's name, without pointer, package or type arguments."""
        while node is not None and node.type in ("pointer_type", "generic_type", "parenthesized_type"):
            node = next(iter(self.parts(node)), None)
        named = self.type_name(node)
        return named[1] if named else None

    def _field(self, owner: int, node: Node, flags: int, role: int) -> None:
        written, declared = node.child_by_field_name("type"), UNKNOWN
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        if not names and (embedded := self.base_name(written)):
            names, declared = [embedded], self.type_of(written, role)
            self.definitions[owner].bases.append(declared)
        for name in map(self.text, names):
            index = self.declare(name, "field", node, flags | Flag.HIDDEN if name == "_" else flags)
            self.describe(index, node, node.child_by_field_name("tag"), self.doc(node) or self.comment_beside(node))
            if not declared:
                with self.inside(index):
                    declared = self.visit(written)
            self.definitions[index].type = declared

    def comment_beside(self, node: Node) -> str:
        after = node.next_named_sibling
        beside = after is not None and after.type == "comment" and after.start_point[0] == node.end_point[0]
        return self.text(after).removesuffix("*/").lstrip("/*").strip() if beside else ""
