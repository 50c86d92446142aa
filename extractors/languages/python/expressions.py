"""Reads Python's names, attributes, literals and operators."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.lookups import note_lookup
from extractors.languages.python.assignments import assign
from extractors.languages.python.narrowing import narrow, widen
from extractors.languages.python.registrations import MAY_BE_NAME, refer_by_name, refer_to_template
from extractors.languages.python.walker import PythonWalker
from extractors.writer import MAX_ITEMS, MAX_LITERAL

_COMPREHENSIONS = {"list_comprehension": "list", "set_comprehension": "set", "generator_expression": "list"}


# Names and members


def on_identifier(walker: PythonWalker, node: Node) -> int:
    name = walker.text(node)
    value = walker.locals.get(name)
    if value is None:
        return walker.refer(Role.READ, walker.lookup(name), node, name)
    held = walker.expressions[value]
    if type(held) is ex.Defined or (type(held) is ex.Member and type(walker.expressions[held.owner]) is ex.Module):
        walker.refer(Role.READ, value, node, name)  # defined or imported in this function
    return value


def on_attribute(walker: PythonWalker, node: Node) -> int:
    owner, name_node = walker.visit(node.child(0)), node.child_by_field_name("attribute")
    if not owner or name_node is None:
        return UNKNOWN
    name = walker.text(name_node)
    if name == "__class__":
        return walker.add(ex.ClassOf(owner))
    value = walker.refer(Role.READ, walker.add(ex.Member(owner, name, Space.VALUE)), name_node, name)
    return walker.locals.get(f"{owner}.{name}", value)


def on_subscript(walker: PythonWalker, node: Node) -> int:
    owner, *keys = node.named_children
    value, key_values = walker.visit(owner), [walker.visit(key) for key in keys]
    if not value or not keys or keys[0].type == "slice":
        return value
    note_lookup(walker, node, value, key_values[0])
    return walker.add(ex.Index(value, key_values[0]))


def on_comparison_operator(walker: PythonWalker, node: Node) -> int:
    values = _visit_items(walker, node)
    if len(values) == 2 and node.children[1].type in ("in", "not in"):
        note_lookup(walker, node, values[1], values[0])
    return UNKNOWN


# Literals


def on_string(walker: PythonWalker, node: Node) -> int:
    text = walker.text(node)
    if text[:1] in "'\"" and text[1:2] != text[:1]:  # no prefix and single quotes: most strings
        if len(text) < MAX_LITERAL and MAY_BE_NAME.fullmatch(text, 1, len(text) - 1):
            refer_by_name(walker, node, text[1:-1])
        return walker.add(ex.Literal("str", text[1:-1] if len(text) < MAX_LITERAL else None))
    children = node.named_children
    if len(children) == 3 and children[1].type == "string_content":
        return walker.literal("str", walker.text(children[1]))
    empty = walker.literal("str", "")
    parts = [
        walker.literal("str", walker.text(child)) if child.type == "string_content" else _interpolated(walker, child)
        for child in children[1:-1]
    ]
    return refer_to_template(walker, node, (empty, *parts)) if parts else empty


def _interpolated(walker: PythonWalker, node: Node) -> int:
    values = [walker.visit(child) for child in node.named_children]
    return values[0] if values else UNKNOWN


def on_concatenated_string(walker: PythonWalker, node: Node) -> int:
    return walker.add(ex.Template(_visit_items(walker, node)))


def on_integer(walker: PythonWalker, node: Node) -> int:
    return walker.add(ex.Literal("int", walker.text(node)[:20]))


def on_float(walker: PythonWalker, node: Node) -> int:
    return walker.literal("float")


def on_boolean(walker: PythonWalker, node: Node) -> int:
    return walker.literal("bool", node.type)


def on_none(walker: PythonWalker, node: Node) -> int:
    return walker.literal("None")


def _visit_items(walker: PythonWalker, node: Node) -> tuple[int, ...]:
    return walker.visit_parts(node)[:MAX_ITEMS]


def on_list_or_set(walker: PythonWalker, node: Node) -> int:
    return walker.add(ex.Sequence(node.type, _visit_items(walker, node)))


def on_tuple(walker: PythonWalker, node: Node) -> int:
    return walker.add(ex.Tuple(_visit_items(walker, node)))


def on_dictionary(walker: PythonWalker, node: Node) -> int:
    keys, values = [], []
    for child in node.named_children:
        if child.type == "pair":
            keys.append(walker.visit(child.child(0)))
            values.append(walker.visit_field(child, "value"))
        else:
            walker.visit(child)
    return walker.add(ex.Mapping("dict", tuple(keys[:MAX_ITEMS]), tuple(values[:MAX_ITEMS])))


def on_comprehension(walker: PythonWalker, node: Node) -> int:
    body = node.child_by_field_name("body")
    with walker.block():
        for clause in node.named_children:
            if clause.type == "for_in_clause":
                items = element_of(walker, walker.visit_field(clause, "right"))
                assign(walker, clause.child_by_field_name("left"), items, local=True)
            elif clause.type == "if_clause":
                walker.descend(clause)
                narrow(walker, clause.named_child(0), holds=True)
        if body is not None and body.type == "pair":
            key, value = walker.visit(body.child(0)), walker.visit_field(body, "value")
            return walker.add(ex.Mapping("dict", (key,), (value,)))
        return walker.add(ex.Sequence(_COMPREHENSIONS.get(node.type, "list"), (walker.visit(body),)))


# Operators


def first_value(walker: PythonWalker, node: Node) -> int:
    """Visit all parts and return the first's value. This handles `await` too: a coroutine has its result's type."""
    items = _visit_items(walker, node)
    return items[0] if items else UNKNOWN


def on_list_splat(walker: PythonWalker, node: Node) -> int:
    return walker.add(ex.Spread(first_value(walker, node)))


def on_binary_operator(walker: PythonWalker, node: Node) -> int:
    left, right = walker.visit(node.child(0)), walker.visit_field(node, "right")
    operator = walker.field_text(node, "operator")
    if operator == "+":
        return refer_to_template(walker, node, (left, right))
    if operator == "/":
        return walker.method_result(left, "__truediv__", right)
    if operator == "%" and isinstance(walker.expressions[left], (ex.Literal, ex.Name, ex.Member)):
        return walker.method_result(left, "__mod__", right)
    return walker.literal("str") if ex.is_literal(walker.expressions[left], "str") else UNKNOWN


def on_boolean_operator(walker: PythonWalker, node: Node) -> int:
    left = walker.visit(node.child(0))
    conjunction = walker.field_text(node, "operator") == "and"
    restore = narrow(walker, node.child(0), holds=conjunction)
    right = walker.visit_field(node, "right")
    widen(walker, restore)
    return right if conjunction else walker.union((left, right))


def on_conditional_expression(walker: PythonWalker, node: Node) -> int:
    parts = walker.parts(node)
    if len(parts) != 3:
        return walker.descend(node)
    walker.visit(parts[1])
    restore = narrow(walker, parts[1], holds=True)
    chosen = walker.visit(parts[0])
    widen(walker, restore)
    restore = narrow(walker, parts[1], holds=False)
    otherwise = walker.visit(parts[2])
    widen(walker, restore)
    return walker.union((chosen, otherwise))


def element_of(walker: PythonWalker, iterable: int) -> int:
    return walker.method_result(walker.method_result(iterable, "__iter__"), "__next__")
