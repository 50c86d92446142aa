"""Java's types and qualified names in, the expressions of their instances out."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Parameter, Passing, Role
from extractors.writer import FactWriter

ARRAY = "array"  # a class of the stubs
ANNOTATIONS = ("annotation", "marker_annotation")
_PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type", "void_type")
_QUALIFIED = ("scoped_type_identifier", "scoped_identifier")
_TYPE_VARIABLE = "<"  # keeps a type parameter apart from a variable of its name in `locals`


class TypeWriter(FactWriter):
    def bare_parts(self, node: Node | None) -> list[Node]:
        """Named children without comments, modifiers and annotations."""
        return [part for part in self.parts(node) if part.type not in ANNOTATIONS and part.type != "modifiers"]

    def type_of(self, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
        """Each class that the type names is mentioned in `role`; type arguments of a base are hints."""
        if node is None:
            return UNKNOWN
        kind = node.type
        if kind in _PRIMITIVES:
            return self.literal(self.text(node))
        if kind == "array_type":
            return self.array_of(self.type_of(node.child_by_field_name("element"), role), node)
        if kind in ("annotated_type", "wildcard"):  # a wildcard stands for its bound
            bound = [part for part in self.bare_parts(node) if part.type != "super"]
            return self.type_of(bound[-1], role) if bound else UNKNOWN
        arguments = []
        if kind == "generic_type":
            inner = role if role in (None, Role.READ) else Role.TYPE_HINT
            arguments = [self.type_of(part, inner) for part in self.parts(self.parts(node)[-1])]
        named = self.class_named(node)
        if named and role is not None and type(self.expressions[named]) is not ex.Defined:
            self.refer(role, named, self.simple_name(node))
        return self.instance(named, arguments) if named else UNKNOWN

    def array_of(self, element: int, holder: Node) -> int:
        """Wrap a type in as many arrays as `holder` has dimensions."""
        for dimensions in holder.children_by_field_name("dimensions"):
            for _ in range(sum(child.type == "[" for child in dimensions.children)):
                element = self.array(element)
        return element

    def array(self, element: int) -> int:
        return self.instance(self.built_in(ARRAY), (element,))

    def built_in(self, name: str) -> int:
        return self.member(self.add(ex.Module("java.lang")), name, Space.TYPE)

    def segments(self, node: Node) -> list[Node]:
        """The identifiers of a qualified name, without type arguments."""
        found = []
        while (node.type in _QUALIFIED or node.type == "generic_type") and (parts := self.bare_parts(node)):
            if node.type != "generic_type":
                found.append(parts[-1])
            node = parts[0]
        return [node, *reversed(found)]

    def simple_name(self, node: Node) -> Node:
        return self.segments(node)[-1]

    def class_named(self, node: Node) -> int:
        names = [self.text(segment) for segment in self.segments(node)]
        if len(names) == 1:
            if names[0] in ("var", ""):
                return UNKNOWN
            return self.locals.get(_TYPE_VARIABLE + names[0]) or self.name(names[0], Space.TYPE)
        if names[0][:1].islower():
            return self.qualified(names)
        return self._nested(self.name(names[0], Space.TYPE), names[1:])

    def qualified(self, names: list[str]) -> int:
        """A package or class by its full name. Only resolution can tell where the package ends."""
        return self._nested(self.add(ex.Module(names[0])), names[1:])

    def _nested(self, owner: int, names: list[str]) -> int:
        for name in names:
            owner = self.member(owner, name, Space.TYPE)
        return owner

    def type_parameters(self, index: int, node: Node) -> None:
        """All are declared before any bound is read, since a bound may name any of them."""
        bounds = []
        for parameter in self.parts(node.child_by_field_name("type_parameters")):
            if parts := self.bare_parts(parameter):
                name = self.text(parts[0])
                variable = self.define(name, "type_parameter", parameter, parent=index)
                self.definitions[index].type_parameters.append(variable)
                self.locals[_TYPE_VARIABLE + name] = self.add(ex.Defined(variable))
                bounds += [(variable, self.parts(bound)) for bound in parts[1:]]
        for variable, limits in bounds:
            self.definitions[variable].type = self.union([self.type_of(limit) for limit in limits])

    def declared(self, parameter: Node) -> tuple[Node | None, Node]:
        """A formal parameter's type, and the node that has its name and dimensions."""
        if parameter.type == "spread_parameter" and (parts := self.bare_parts(parameter)):
            return parts[0], parts[-1]
        return parameter.child_by_field_name("type"), parameter

    def formal_parameters(self, node: Node | None) -> list[Node]:
        return [part for part in self.parts(node) if part.type in ("formal_parameter", "spread_parameter")]

    def parameters(self, index: int, node: Node | None, role: int | None = Role.TYPE_HINT) -> None:
        """Give a function its parameters, and make each a local variable."""
        parameters = self.definitions[index].parameters
        for parameter in self.formal_parameters(node):
            written, holder = self.declared(parameter)
            name = self.text(holder.child_by_field_name("name"))
            declared = self.array_of(self.type_of(written, role), holder)
            variadic = parameter.type == "spread_parameter"
            self.locals[name] = self.array(declared) if variadic else self.add(ex.Parameter(index, len(parameters)))
            parameters.append(Parameter(name, declared, Passing.VARIADIC if variadic else Passing.REQUIRED))
            if role is not None and parameter.children[0].type == "modifiers":
                self.visit(parameter.children[0])

    def variant(self, node: Node | None, *, qualified: bool = False) -> str:
        """The parameters' types without their arguments, as in `(String,int[])`."""
        names = []
        for parameter in self.formal_parameters(node):
            written, holder = self.declared(parameter)
            suffix = "[]" * self.text(holder.child_by_field_name("dimensions")).count("[")
            while written is not None and written.type in ("array_type", "annotated_type"):
                suffix += "[]" * self.text(written.child_by_field_name("dimensions")).count("[")
                written = next(iter(self.bare_parts(written)), None)
            segments = [] if written is None else self.segments(written)
            name = ".".join(map(self.text, segments if qualified else segments[-1:]))
            names.append(name + suffix + "..." * (parameter.type == "spread_parameter"))
        return f"({','.join(names)})"
