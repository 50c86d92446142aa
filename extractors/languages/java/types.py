"""Turns Java's types, qualified names and parameter lists into expressions."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Parameter, Passing, Role
from extractors.languages.java.walker import JavaWalker

ARRAY = "array"  # a class of the stubs
ANNOTATIONS = ("annotation", "marker_annotation")
_PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type", "void_type")
_QUALIFIED = ("scoped_type_identifier", "scoped_identifier")
_TYPE_VARIABLE = "<"  # keeps a type parameter apart from a variable of its name in `locals`


def bare_parts(walker: JavaWalker, node: Node | None) -> list[Node]:
    """Named children without comments, modifiers and annotations."""
    return [part for part in walker.parts(node) if part.type not in ANNOTATIONS and part.type != "modifiers"]


def type_of(walker: JavaWalker, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
    """An instance of the written type. It also records references to the classes in it, unless `role` is None.

    The type arguments of a base class are type hints, not bases.
    """
    if node is None:
        return UNKNOWN
    kind = node.type
    if kind in _PRIMITIVES:
        return walker.literal(walker.text(node))
    if kind == "array_type":
        return with_dimensions(walker, type_of(walker, node.child_by_field_name("element"), role), node)
    if kind in ("annotated_type", "wildcard"):  # a wildcard stands for its bound
        bound = [part for part in bare_parts(walker, node) if part.type != "super"]
        return type_of(walker, bound[-1], role) if bound else UNKNOWN
    arguments = []
    if kind == "generic_type":
        inner = role if role in (None, Role.READ) else Role.TYPE_HINT
        arguments = [type_of(walker, part, inner) for part in walker.parts(walker.parts(node)[-1])]
    named = class_named(walker, node)
    if named and role is not None and type(walker.expressions[named]) is not ex.Defined:
        walker.refer(role, named, simple_name(walker, node))
    return walker.instance(named, arguments) if named else UNKNOWN


def with_dimensions(walker: JavaWalker, element: int, holder: Node) -> int:
    """Wrap a type in as many arrays as `holder` has dimensions."""
    for dimensions in holder.children_by_field_name("dimensions"):
        for _ in range(sum(child.type == "[" for child in dimensions.children)):
            element = array_of(walker, element)
    return element


def array_of(walker: JavaWalker, element: int) -> int:
    return walker.instance(built_in(walker, ARRAY), (element,))


def built_in(walker: JavaWalker, name: str) -> int:
    return walker.member(walker.add(ex.Module("java.lang")), name, Space.TYPE)


# Qualified names


def name_segments(walker: JavaWalker, node: Node) -> list[Node]:
    """The identifiers of a qualified name, without type arguments."""
    found = []
    while (node.type in _QUALIFIED or node.type == "generic_type") and (parts := bare_parts(walker, node)):
        if node.type != "generic_type":
            found.append(parts[-1])
        node = parts[0]
    return [node, *reversed(found)]


def simple_name(walker: JavaWalker, node: Node) -> Node:
    return name_segments(walker, node)[-1]


def class_named(walker: JavaWalker, node: Node) -> int:
    names = [walker.text(segment) for segment in name_segments(walker, node)]
    if len(names) == 1:
        if names[0] in ("var", ""):
            return UNKNOWN
        return walker.locals.get(_TYPE_VARIABLE + names[0]) or walker.name(names[0], Space.TYPE)
    if names[0][:1].islower():
        return fully_qualified(walker, names)
    return _nested_type(walker, walker.name(names[0], Space.TYPE), names[1:])


def fully_qualified(walker: JavaWalker, names: list[str]) -> int:
    """A package or class by its full name. Only resolution can tell where the package ends."""
    return _nested_type(walker, walker.add(ex.Module(names[0])), names[1:])


def _nested_type(walker: JavaWalker, owner: int, names: list[str]) -> int:
    for name in names:
        owner = walker.member(owner, name, Space.TYPE)
    return owner


# Parameters


def declare_type_parameters(walker: JavaWalker, index: int, node: Node) -> None:
    """Declare all type parameters, and only then read their bounds, since a bound may name any of them."""
    bounds = []
    for parameter in walker.parts(node.child_by_field_name("type_parameters")):
        if parts := bare_parts(walker, parameter):
            name = walker.text(parts[0])
            variable = walker.define(name, "type_parameter", parameter, parent=index)
            walker.definitions[index].type_parameters.append(variable)
            walker.locals[_TYPE_VARIABLE + name] = walker.add(ex.Defined(variable))
            bounds += [(variable, walker.parts(bound)) for bound in parts[1:]]
    for variable, limits in bounds:
        walker.definitions[variable].type = walker.union([type_of(walker, limit) for limit in limits])


def type_and_declarator(walker: JavaWalker, parameter: Node) -> tuple[Node | None, Node]:
    """A formal parameter's type, and the node that has its name and dimensions."""
    if parameter.type == "spread_parameter" and (parts := bare_parts(walker, parameter)):
        return parts[0], parts[-1]
    return parameter.child_by_field_name("type"), parameter


def formal_parameters(walker: JavaWalker, node: Node | None) -> list[Node]:
    return [part for part in walker.parts(node) if part.type in ("formal_parameter", "spread_parameter")]


def declare_parameters(walker: JavaWalker, index: int, node: Node | None, role: int | None = Role.TYPE_HINT) -> None:
    """Give a function its parameters, and make each a local variable."""
    parameters = walker.definitions[index].parameters
    for parameter in formal_parameters(walker, node):
        written, holder = type_and_declarator(walker, parameter)
        name = walker.field_text(holder, "name")
        declared = with_dimensions(walker, type_of(walker, written, role), holder)
        variadic = parameter.type == "spread_parameter"
        value = array_of(walker, declared) if variadic else walker.add(ex.Parameter(index, len(parameters)))
        walker.locals[name] = value
        parameters.append(Parameter(name, declared, Passing.VARIADIC if variadic else Passing.REQUIRED))
        if role is not None and parameter.children[0].type == "modifiers":
            walker.visit(parameter.children[0])


def variant_of(walker: JavaWalker, node: Node | None, *, qualified: bool = False) -> str:
    """The parameter types that tell overloads apart, without their type arguments: `(String,int[])`."""
    names = []
    for parameter in formal_parameters(walker, node):
        written, holder = type_and_declarator(walker, parameter)
        suffix = "[]" * walker.field_text(holder, "dimensions").count("[")
        while written is not None and written.type in ("array_type", "annotated_type"):
            suffix += "[]" * walker.field_text(written, "dimensions").count("[")
            written = next(iter(bare_parts(walker, written)), None)
        segments = [] if written is None else name_segments(walker, written)
        name = ".".join(map(walker.text, segments if qualified else segments[-1:]))
        names.append(name + suffix + "..." * (parameter.type == "spread_parameter"))
    return f"({','.join(names)})"
