"""Reads Go's types and function signatures. A pointer is treated as the type that it points to."""

from collections.abc import Iterator

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Parameter, Passing, Role
from extractors.languages.go.walker import GoWalker

# Starts a specifier that gives an imported package's name instead of its path. Only the layout knows those names.
BY_PACKAGE_NAME = "="
# Types and members of stubs/builtin.go.stub, and hidden members that the walker adds.
SLICE, MAP, CHANNEL = "_slice", "_map", "_chan"
ITEM, KEYS, CALL, UNDERLYING = "_item", "_keys", "$call", "$underlying"
PREDECLARED_TYPES = frozenset(
    {"any", "bool", "byte", "comparable", "complex64", "complex128", "error", "float32", "float64", "rune", "string"}
    | {f"{sign}int{size}" for sign in ("", "u") for size in ("", 8, 16, 32, 64)}
    | {"uintptr"}
)
_SYNONYMS = {"byte": "uint8", "rune": "int32"}


# Names of types


def _container_of(walker: GoWalker, name: str, *arguments: int) -> int:
    """An instance of one of the stubs' containers: a slice, a map or a channel."""
    return walker.instance(walker.add(ex.Name(FILE, name, Space.TYPE)), arguments)


def qualifier(walker: GoWalker, name: str) -> int:
    """The expression for a name that stands before a dot: a variable, a type or an imported package."""
    if name in walker.locals:
        return walker.locals[name]
    own = walker.add(ex.Name(FILE, name, Space.VALUE))
    if name in walker.import_aliases:
        return own
    return walker.add(ex.First((walker.add(ex.Module(BY_PACKAGE_NAME + name)), own)))


def type_name(walker: GoWalker, node: Node | None) -> tuple[int, Node] | None:
    """The class that a name denotes, and the node of its last word. The parser may have taken it for a value."""
    if node is None:
        return None
    if node.type in ("type_identifier", "identifier"):
        name = walker.text(node)
        return walker.locals.get(name) or walker.add(ex.Name(FILE, name, Space.TYPE)), node
    if node.type in ("qualified_type", "selector_expression") and len(parts := walker.parts(node)) == 2:
        return walker.member(qualifier(walker, walker.text(parts[0])), walker.text(parts[1]), Space.TYPE), parts[1]
    return None


def base_name(walker: GoWalker, node: Node | None) -> Node | None:
    """The last word of a type's name, without pointer, package or type arguments."""
    while node is not None and node.type in ("pointer_type", "generic_type", "parenthesized_type"):
        node = walker.first_part(node)
    named = type_name(walker, node)
    return named[1] if named else None


def type_of(walker: GoWalker, node: Node | None, role: int | None = Role.TYPE_HINT) -> int:
    """An instance of the written type. It also records a reference to the type, unless `role` is None."""
    arguments: list[int] = []
    if node is not None and node.type in ("unary_expression", "parenthesized_expression", "pointer_type"):
        return type_of(walker, walker.first_part(node), role)
    if node is not None and node.type == "generic_type":
        arguments = [walker.visit(item) for item in walker.parts(node.child_by_field_name("type_arguments"))]
        node = node.child_by_field_name("type")
    named = type_name(walker, node)
    if named is None:
        return walker.visit(node)
    instance = walker.instance(named[0], arguments)
    if role is not None and (role != Role.TYPE_HINT or walker.text(node) not in PREDECLARED_TYPES):
        walker.refer(role, named[0] if role == Role.READ else instance, named[1])
    return instance


def on_named_type(walker: GoWalker, node: Node) -> int:
    return type_of(walker, node)


# Types made of types


def on_type_elem(walker: GoWalker, node: Node) -> int:
    return walker.union([walker.visit(part) for part in walker.parts(node)])


def on_slice_type(walker: GoWalker, node: Node) -> int:
    walker.visit_field(node, "length")
    return _container_of(walker, SLICE, walker.visit_field(node, "element"))


def on_map_type(walker: GoWalker, node: Node) -> int:
    return _container_of(walker, MAP, *(walker.visit_field(node, side) for side in ("key", "value")))


def on_channel_type(walker: GoWalker, node: Node) -> int:
    return _container_of(walker, CHANNEL, walker.visit_field(node, "value"))


def container_name(walker: GoWalker, value: int) -> str | None:
    """`SLICE` or `MAP`, if the value is known to be one."""
    expression = walker.expressions[value]
    named = walker.expressions[expression.cls if type(expression) is ex.Instance else UNKNOWN]
    return named.name if type(named) is ex.Name and named.name in (SLICE, MAP) else None


def item_of(walker: GoWalker, container: int) -> int:
    if type(held := walker.expressions[container]) is ex.Instance and container_name(walker, container):
        return held.type_arguments[-1]
    return walker.add(ex.Index(container, UNKNOWN)) if container else UNKNOWN


def key_of(walker: GoWalker, container: int) -> int:
    """The first variable of a `range` over the container."""
    return item_of(walker, walker.member(container, KEYS)) if container else UNKNOWN


# Signatures


def on_function_type(walker: GoWalker, node: Node) -> int:
    parameters = _read_parameters(walker, node.child_by_field_name("parameters"))
    result = _result_type(walker, _read_results(walker, node))
    return walker.add(ex.Signature(tuple(found.type for found in parameters), result))


def _read_parameters(walker: GoWalker, node: Node | None) -> list[Parameter]:
    found = []
    for declaration in walker.parts(node):
        declared = walker.visit_field(declaration, "type")
        passing = Passing.VARIADIC if declaration.type.startswith("variadic") else Passing.REQUIRED
        found += [Parameter(name, declared, passing) for name in _parameter_names(walker, declaration)]
    return found


def _parameter_names(walker: GoWalker, declaration: Node) -> list[str]:
    return [walker.text(name) for name in declaration.children_by_field_name("name") if name.is_named] or ["_"]


def _read_results(walker: GoWalker, function: Node) -> list[Parameter]:
    node = function.child_by_field_name("result")
    if node is None or node.type == "parameter_list":
        return _read_parameters(walker, node)
    return [Parameter("_", walker.visit(node))]


def _result_type(walker: GoWalker, results: list[Parameter]) -> int:
    if len(results) > 1:
        return walker.add(ex.Tuple(tuple(found.type for found in results)))
    return results[0].type if results else walker.add(ex.Tuple(()))


def read_signature(walker: GoWalker, index: int, node: Node) -> None:
    """Give a function its parameters and result, and make them local variables. It must be the current scope."""
    definition = walker.definitions[index]
    declare_type_parameters(walker, index, node)
    definition.parameters = _read_parameters(walker, node.child_by_field_name("parameters"))
    results = _read_results(walker, node)
    definition.type = _result_type(walker, results)
    if definition.kind == "method":
        definition.variant = _variant_of(walker, node)
    for position, parameter in enumerate(definition.parameters):
        value = walker.add(ex.Parameter(index, position))
        variadic = parameter.passing == Passing.VARIADIC
        walker.locals[parameter.name] = _container_of(walker, SLICE, value) if variadic else value
    walker.locals.update({found.name: found.type for found in results})


def declare_type_parameter(walker: GoWalker, owner: int, name: Node) -> int:
    index = walker.define(walker.text(name), "type_parameter", name)
    walker.locals[walker.text(name)] = walker.add(ex.Defined(index))
    walker.definitions[owner].type_parameters.append(index)
    return index


def declare_type_parameters(walker: GoWalker, owner: int, node: Node) -> None:
    """Declare all type parameters, and only then read their constraints, since one may name a later one."""
    groups = [
        (group, [declare_type_parameter(walker, owner, n) for n in group.children_by_field_name("name") if n.is_named])
        for group in walker.parts(node.child_by_field_name("type_parameters"))
    ]
    for group, indexes in groups:
        constraint = walker.visit_field(group, "type")
        for index in indexes:
            walker.definitions[index].type = constraint


def _variant_of(walker: GoWalker, node: Node) -> str:
    """A signature's types without parameter names or packages, so that it equals that of the interface's method."""
    taken, result = node.child_by_field_name("parameters"), node.child_by_field_name("result")
    given = list(_type_texts(walker, result))
    results = "".join(given) if len(given) < 2 else f"({','.join(given)})"
    return f"({','.join(_type_texts(walker, taken))}){results}"


def _type_texts(walker: GoWalker, node: Node | None) -> Iterator[str]:
    if node is not None and node.type != "parameter_list":
        yield _type_text(walker, node)
        return
    for declaration in walker.parts(node):
        dots = "..." if declaration.type.startswith("variadic") else ""
        text = dots + _type_text(walker, declaration.child_by_field_name("type"))
        yield from [text] * len(_parameter_names(walker, declaration))


def _type_text(walker: GoWalker, node: Node | None) -> str:
    if node is None or node.is_extra:
        return ""
    if node.type == "qualified_type":
        return walker.field_text(node, "name")
    if node.type == "function_type":
        return "func" + _variant_of(walker, node)
    if node.type == "interface_type" and not walker.parts(node):
        return "any"
    if node.child_count:
        return "".join([_type_text(walker, child) for child in node.children])
    text = walker.text(node).strip()
    return "?" if text in walker.locals else _SYNONYMS.get(text, text)
