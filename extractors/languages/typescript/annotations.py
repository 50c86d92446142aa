"""Turns TypeScript's types into expressions. Object types are in `classes`, and function types in `functions`."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.typescript.walker import TypeScriptWalker

CALL_SIGNATURE = "()"
INDEX_SIGNATURE = "[]"
PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean", "undefined": "null", "void": "null"}
_MAX_UNION = 100


# Type parameters


def type_key(name: str) -> str:
    """The key of a type parameter in `locals`, which differs from that of a variable of the same name."""
    return f"type {name}"


def declare_type_parameters(walker: TypeScriptWalker, owner: int, node: Node) -> list[int]:
    """Define a declaration's type parameters, and put them in `locals`."""
    if not (written := walker.parts(node.child_by_field_name("type_parameters"))):
        return []
    variables = [walker.define("", "type_parameter", parameter, parent=owner) for parameter in written]
    for parameter, variable in zip(written, variables, strict=True):
        walker.locals[type_key(walker.field_text(parameter, "name"))] = walker.add(ex.Defined(variable))
    for parameter, variable in zip(written, variables, strict=True):
        walker.definitions[variable].type = walker.visit_field(parameter, "constraint")
        if default := walker.visit_field(parameter, "value"):
            walker.definitions[variable].values.append(default)
    return variables


def type_parameter_locals(walker: TypeScriptWalker, node: Node) -> dict[str, int]:
    """The entries of `locals` for a declaration's own type parameters."""
    written = walker.parts(node.child_by_field_name("type_parameters"))
    keys = [type_key(walker.field_text(parameter, "name")) for parameter in written]
    return {key: walker.locals[key] for key in keys}


# Named types


def named_type(walker: TypeScriptWalker, node: Node, role: int = Role.TYPE_HINT) -> int:
    """An instance of a type that is written by name, such as `ns.Cart<T>`. It also records a reference to it."""
    head = node
    arguments: tuple[int, ...] = ()
    if node.type == "generic_type":
        head = node.child_by_field_name("name") or node
        arguments = walker.visit_parts(node.child_by_field_name("type_arguments"))
    last = head.child_by_field_name("name") or head
    name = walker.text(last)
    if last != head:
        named = walker.member(walker.dotted(walker.field_text(head, "module")), name, Space.TYPE)
    elif (variable := walker.locals.get(type_key(name))) is not None:
        if type(held := walker.expressions[variable]) is ex.Defined:
            walker.type_parameters_used.append(held.definition)
        return variable and walker.instance(variable)
    elif arguments and name in ("ReturnType", "InstanceType"):
        return walker.result_of(arguments[0])
    elif arguments and name == "Awaited":
        return walker.awaited(arguments[0])
    else:
        named = walker.name(name, Space.TYPE)
    return walker.instance(walker.refer(role, named, last, name), arguments)


def on_predefined_type(walker: TypeScriptWalker, node: Node) -> int:
    name = PRIMITIVES.get(walker.text(node))
    return walker.literal(name) if name else UNKNOWN


def on_template_literal_type(walker: TypeScriptWalker, node: Node) -> int:
    return walker.literal("String")


def on_this_type(walker: TypeScriptWalker, node: Node) -> int:
    return walker.locals.get("this", UNKNOWN)


# Types made of types


def on_array_type(walker: TypeScriptWalker, node: Node) -> int:
    return walker.add(ex.Sequence("Array", (walker.visit_first(node),)))


def on_tuple_type(walker: TypeScriptWalker, node: Node) -> int:
    return walker.add(ex.Tuple(tuple([_tuple_item(walker, part) for part in walker.parts(node)])))


def _tuple_item(walker: TypeScriptWalker, node: Node) -> int:
    return walker.visit_field(node, "type") if node.type.endswith("_parameter") else walker.visit(node)


def _operands(walker: TypeScriptWalker, node: Node) -> list[Node]:
    """The items of `A | B | C` or `A & B & C`. It does not recurse, since a union may have thousands."""
    found, waiting = [], [node]
    while waiting:
        part = waiting.pop()
        if part.kind_id == node.kind_id:
            waiting += reversed(walker.parts(part))
        else:
            found.append(part)
    return found


def on_union_type(walker: TypeScriptWalker, node: Node) -> int:
    """A union of classes may be longer than other unions, since the classes may have a common ancestor."""
    items = tuple(dict.fromkeys(filter(None, [walker.visit(part) for part in _operands(walker, node)])))
    if 1 < len(items) <= _MAX_UNION and type(walker.expressions[items[0]]) is ex.Instance:
        return walker.add(ex.Union(items))
    return walker.union(items)


def on_conditional_type(walker: TypeScriptWalker, node: Node) -> int:
    with walker.block():
        holder, walker.holder = walker.holder, 0
        walker.visit_field(node, "left")
        _declare_inferred(walker, node.child_by_field_name("right"))
        walker.visit_field(node, "right")
        walker.holder = holder
        return walker.union((walker.visit_field(node, "consequence"), walker.visit_field(node, "alternative")))


def _declare_inferred(walker: TypeScriptWalker, pattern: Node | None) -> None:
    """Declare each `infer R`. Its scope is the whole conditional type, even from within a function or object type."""
    waiting = [pattern] if pattern else []
    while waiting:
        node = waiting.pop()
        if node.type == "infer_type":
            on_infer_type(walker, node)
        elif node.type != "conditional_type":
            waiting += node.named_children


def on_infer_type(walker: TypeScriptWalker, node: Node) -> int:
    walker.locals[type_key(walker.text(walker.first_part(node)))] = UNKNOWN
    return UNKNOWN


def on_lookup_type(walker: TypeScriptWalker, node: Node) -> int:
    parts = walker.visit_parts(node)
    if len(parts) == 2 and walker.parts(node)[1].type == "index_type_query":
        return walker.any_member(parts[0])
    return walker.item(*parts) if len(parts) == 2 else UNKNOWN


def on_intersection_type(walker: TypeScriptWalker, node: Node) -> int:
    """`A & B` is an object that inherits from both.

    A function or type parameter cannot be a base, so with one of those it is a union.
    """
    mark, start = len(walker.type_parameters_used), len(walker.definitions)
    sides = [value for part in _operands(walker, node) if (value := walker.visit(part))]
    heads = [walker.expressions[side] for side in sides]
    if len(sides) < 2 or any(type(head) is ex.Signature or _is_type_parameter(walker, head) for head in heads):
        return walker.union(sides)
    index = walker.define("", "object", node)
    walker.definitions[index].bases = sides
    return unnamed_type(walker, index, mark, start)


def _is_type_parameter(walker: TypeScriptWalker, expression: ex.Expression) -> bool:
    named = walker.expressions[expression.cls] if type(expression) is ex.Instance else expression
    return type(named) is ex.Defined and walker.definitions[named.definition].kind == "type_parameter"


def unnamed_type(walker: TypeScriptWalker, index: int, mark: int, start: int) -> int:
    """An instance of an unnamed type, which is generic in the outer type parameters that it mentions.

    `mark` and `start` are the lengths that `type_parameters_used` and `definitions` had before the type was read.
    """
    outer = sorted({variable for variable in walker.type_parameters_used[mark:] if variable < start})
    walker.definitions[index].type_parameters = outer
    arguments = [walker.instance(walker.add(ex.Defined(variable))) for variable in outer]
    return walker.instance(walker.add(ex.Defined(index)), arguments)
