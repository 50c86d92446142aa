"""Reads Go's names, operators and literals."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import FILE, Role
from extractors.languages.go.types import (
    MAP,
    SLICE,
    base_name,
    container_name,
    item_of,
    key_of,
    qualifier,
    read_signature,
    type_of,
)
from extractors.languages.go.walker import GoWalker

_ESCAPE = re.compile(r"""\\([\\"nrt])""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})


# Names


def on_identifier(walker: GoWalker, node: Node) -> int:
    name = walker.text(node)
    if name in walker.locals:
        return walker.locals[name]
    return walker.refer(Role.READ, walker.add(ex.Name(FILE, name, Space.VALUE)), node, name)


def _visit_owner(walker: GoWalker, node: Node | None) -> int:
    if node is None or node.type not in ("identifier", "package_identifier"):
        return walker.visit(node)
    name = walker.text(node)
    owner = qualifier(walker, name)
    if name in walker.locals or name in walker.import_aliases:
        return owner
    return walker.refer(Role.READ, owner, node, name)


def selection(walker: GoWalker, node: Node, space: int) -> tuple[int, Node]:
    """The member that `a.b` selects, and the node of `b`."""
    parts = walker.parts(node)
    return walker.member(_visit_owner(walker, parts[0]), walker.text(parts[-1]), space), parts[-1]


def on_selector_expression(walker: GoWalker, node: Node) -> int:
    return walker.refer(Role.READ, *selection(walker, node, Space.VALUE))


# Operators


def on_parenthesized_expression(walker: GoWalker, node: Node) -> int:
    return walker.union([walker.visit(part) for part in walker.parts(node)])


def on_unary_expression(walker: GoWalker, node: Node) -> int:
    operand = node.child_by_field_name("operand")
    value = walker.visit(operand)
    if walker.field_text(node, "operator") != "<-":
        return value
    use_channel(walker, Role.RECEIVES, value, operand)
    return item_of(walker, value)


def use_channel(walker: GoWalker, role: int, value: int, node: Node | None) -> None:
    """Record a send or a receive. Only fields and package variables count, since local variables are not nodes."""
    if node is not None and isinstance(walker.expressions[value], (ex.Name, ex.Member, ex.First)):
        walker.refer(role, value, node.child_by_field_name("field") or node)


def on_binary_expression(walker: GoWalker, node: Node) -> int:
    steps: list[Node] = []
    left: Node | None = node
    while left is not None and left.type == "binary_expression":  # a loop, since a long chain would overflow the stack
        steps.append(left)
        left = left.child_by_field_name("left")
    terms = [walker.visit(left)]
    for step in reversed(steps):
        operator = walker.field_text(step, "operator")
        right = walker.visit_field(step, "right")
        if operator in _COMPARISONS:
            terms = [walker.literal("bool")]
        elif _is_number(walker, terms[0]) and operator not in ("<<", ">>"):  # a number takes the other side's type
            terms = [right]
        elif operator == "+" and not _is_number(walker, right):
            terms.append(right)
    return terms[0] if len(terms) == 1 else walker.add(ex.Template(tuple(terms)))


def _is_number(walker: GoWalker, value: int) -> bool:
    return ex.is_literal(walker.expressions[value], "int")


def on_index_expression(walker: GoWalker, node: Node) -> int:
    container = walker.visit_field(node, "operand")
    walker.visit_field(node, "index")
    return item_of(walker, container)


def on_slice_expression(walker: GoWalker, node: Node) -> int:
    values = [walker.visit(part) for part in walker.parts(node)]
    return values[0]


def on_type_assertion_expression(walker: GoWalker, node: Node) -> int:
    walker.visit_field(node, "operand")
    return walker.visit_field(node, "type")


def on_variadic_argument(walker: GoWalker, node: Node) -> int:
    return walker.add(ex.Spread(on_parenthesized_expression(walker, node)))


# Literals


def on_interpreted_string_literal(walker: GoWalker, node: Node) -> int:
    return walker.literal("string", _ESCAPE.sub(lambda m: _ESCAPED.get(m[1], m[1]), walker.text(node)[1:-1]))


def on_raw_string_literal(walker: GoWalker, node: Node) -> int:
    return walker.literal("string", walker.text(node)[1:-1].replace("\r", ""))


def on_number(walker: GoWalker, node: Node) -> int:
    return walker.literal("int")


def on_boolean(walker: GoWalker, node: Node) -> int:
    return walker.literal("bool", node.type)


def is_text(walker: GoWalker, value: int) -> bool:
    expression = walker.expressions[value]
    return type(expression) is ex.Template or ex.is_literal(expression, "string")


def on_composite_literal(walker: GoWalker, node: Node) -> int:
    written, body = node.child_by_field_name("type"), node.child_by_field_name("body")
    made = type_of(walker, written, None)
    return _read_composite(walker, made, body, base_name(walker, written)) if body else made


def _read_composite(walker: GoWalker, made: int, body: Node, name: Node | None) -> int:
    """A struct literal is treated as a call of its type, with the fields as keyword arguments."""
    container = container_name(walker, made)
    keys, fields, values = [], [], []
    for element in walker.parts(body):
        *key, value = (walker.parts(element) if element.type == "keyed_element" else None) or [element]
        if key and not container and (field := walker.text(key[0])).isidentifier():
            walker.refer(Role.READ, walker.member(made, field), key[0], field)
            fields.append(field)
        elif key:
            keys.append(_visit_element(walker, key[0], made, is_key=True))
        values.append(_visit_element(walker, value, made))
    if container == SLICE:
        return walker.add(ex.First((made, walker.add(ex.Sequence(SLICE, tuple(values))))))
    if container == MAP:
        return walker.add(ex.First((made, walker.add(ex.Mapping(MAP, tuple(keys), tuple(values))))))
    keywords = fields if len(fields) == len(values) else ()
    return walker.call(walker.add(ex.ClassOf(made)), name or body, values, keywords, role=Role.CALL if name else None)


def _visit_element(walker: GoWalker, node: Node, container: int, *, is_key: bool = False) -> int:
    """Visit an element of a composite literal. If it leaves out its type, the container's element type applies."""
    inner = walker.first_part(node) if node.type == "literal_element" else node
    if inner is None or inner.type != "literal_value":
        return walker.visit(inner)
    return _read_composite(walker, key_of(walker, container) if is_key else item_of(walker, container), inner, None)


def on_func_literal(walker: GoWalker, node: Node) -> int:
    index = walker.define("", "lambda", node)
    walk_function(walker, index, node)
    return walker.add(ex.Defined(index))


def walk_function(walker: GoWalker, index: int, node: Node) -> None:
    with walker.inside(index):
        read_signature(walker, index, node)
        walker.visit_field(node, "body")
