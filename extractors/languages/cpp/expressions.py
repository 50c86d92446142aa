"""Handles the expressions of C and C++."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.cpp.decisions import SHORT_CIRCUITS
from extractors.languages.cpp.macros import refer_to_pasted
from extractors.languages.cpp.names import named
from extractors.languages.cpp.preprocessing.tokens import CASTS
from extractors.languages.cpp.standard import arithmetic_type
from extractors.languages.cpp.types import type_of
from extractors.languages.cpp.walker import ARROW, CppWalker
from extractors.writer import MAX_ITEMS

BRACES = "__braces"  # the type of `{a, b}`
_NAMES = frozenset({"identifier", "qualified_identifier", "template_function"})
_MAKERS = frozenset({"make_unique", "make_shared"})
_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||", "and", "or"})
_INTEGER = re.compile(r"[-+]?(?:0x[\da-f']+|0b[01']+|[\d']+)([ul]*)")


def on_identifier(walker: CppWalker, node: Node) -> int:
    name = walker.text(node)
    held = walker.locals.get(name)
    if held is not None:
        return held
    return UNKNOWN if f"<{name}>" in walker.locals else walker.refer(Role.READ, walker.name(name), node, name)


def on_qualified_identifier(walker: CppWalker, node: Node) -> int:
    found = named(walker, node, Space.VALUE)
    return found.expression if found.is_local else walker.refer(Role.READ, found.expression, found.at)


def on_this(walker: CppWalker, node: Node) -> int:
    return walker.pointer(walker.locals.get("this", UNKNOWN))


def _owner(walker: CppWalker, node: Node) -> int:
    """The object whose member `a.b` or `a->b` names."""
    owner, operator = walker.visit_field(node, "argument"), node.child_by_field_name("operator")
    return walker.behind(owner, ARROW) if operator is not None and operator.type == "->" else owner


def on_field_expression(walker: CppWalker, node: Node) -> int:
    owner, field = _owner(walker, node), node.child_by_field_name("field")
    if field is None:
        return UNKNOWN
    found = named(walker, field, Space.VALUE, owner)
    return walker.refer(Role.READ, found.expression, found.at)


def on_call_expression(walker: CppWalker, node: Node) -> int:
    function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if function is None:
        return walker.descend(node)
    if function.type == "field_expression" and (field := function.child_by_field_name("field")):
        found = named(walker, field, Space.CALLED, _owner(walker, function))
    elif function.type in _NAMES or function.type == "primitive_type":
        found = named(walker, function, Space.CALLED)
    else:  # `(T)(x)` looks the same as `(f)(x)`
        role = Role.IMPLIED if function.type == "parenthesized_expression" else Role.CALL
        return walker.call(walker.visit(function), function, walker.visit_parts(listed), role=role)
    name, arguments, types = walker.text(found.at), walker.visit_parts(listed), found.type_arguments
    if name in CASTS:
        return types[0] if types else UNKNOWN
    if number := arithmetic_type(name):
        return walker.literal(number)
    if name in _MAKERS and types:
        construct(walker, types[0], found.at, arguments)
    if name in walker.pasted:
        refer_to_pasted(walker, name, [walker.text(part) for part in walker.parts(listed)], *found.at.start_point)
    is_implicit = found.at.type == "destructor_name" or (found.is_local and name not in walker.locals)
    return walker.call(found.expression, found.at, arguments, (), types, None if is_implicit else Role.CALL)


def construct(walker: CppWalker, made: int, at: Node, arguments: Sequence[int], role: int = Role.IMPLIED) -> None:
    """Record a call of the constructor of a type, which may turn out to have none."""
    if type(walker.expressions[made]) in (ex.Instance, ex.Name, ex.This) and walker.pointee(made) is None:
        walker.call(walker.add(ex.ClassOf(made)), at, arguments, role=role)


def type_name_node(node: Node) -> Node:
    """The last name in a type: `Map` in `util::Map<int>`."""
    while inner := node.child_by_field_name("name"):
        node = inner
    return node


def on_new_expression(walker: CppWalker, node: Node) -> int:
    written = node.child_by_field_name("type")
    walker.visit_field(node, "placement")
    made, arguments = type_of(walker, written), walker.visit_parts(node.child_by_field_name("arguments"))
    if sizes := node.child_by_field_name("declarator"):
        walker.visit(sizes)
        if b"*" in walker.source[(written or sizes).end_byte : sizes.start_byte]:  # which was blanked
            return walker.pointer(walker.pointer(made))
    if written is not None:
        construct(walker, made, type_name_node(written), arguments, Role.IMPLIED if sizes else Role.CALL)
    return walker.pointer(made)


def on_compound_literal_expression(walker: CppWalker, node: Node) -> int:
    written, listed = node.child_by_field_name("type"), node.child_by_field_name("value")
    made = type_of(walker, written)
    if written is not None and listed is not None:
        initialize(walker, made, listed, type_name_node(written))
    return made


def initialize(walker: CppWalker, made: int, listed: Node, at: Node) -> None:
    """Read the list in `T name(a, b)`, `T{a, b}` or `T name = {.field = a}`."""
    arguments = _items(walker, listed, made)
    if not walker.is_c and len(arguments) < MAX_ITEMS:
        construct(walker, made, at, arguments)


def _items(walker: CppWalker, listed: Node, made: int) -> list[int]:
    items = []
    for part in walker.parts(listed):
        if part.type == "initializer_list":
            inner = _items(walker, part, walker.pointee(made) or UNKNOWN)
            items.append(walker.add(ex.Sequence(BRACES, tuple(inner[:MAX_ITEMS]))))
        elif part.type == "initializer_pair":
            held = made
            for designator in part.children_by_field_name("designator"):
                if designator.type == "field_designator" and (field := walker.first_part(designator)):
                    held = walker.refer(Role.READ, walker.member(held, walker.text(field)), field) if held else held
                else:
                    walker.descend(designator)
                    held = walker.pointee(held) or UNKNOWN
            value = part.child_by_field_name("value")
            if value is not None and value.type == "initializer_list":
                _items(walker, value, held)
            else:
                walker.visit(value)
        else:
            items.append(walker.visit(part))
    return items


def on_initializer_list(walker: CppWalker, node: Node) -> int:
    return walker.add(ex.Sequence(BRACES, tuple(_items(walker, node, UNKNOWN)[:MAX_ITEMS])))


def on_cast_expression(walker: CppWalker, node: Node) -> int:
    walker.visit_field(node, "value")
    return walker.visit_field(node, "type")


def on_pointer_expression(walker: CppWalker, node: Node) -> int:
    value = walker.visit_field(node, "argument")
    return walker.behind(value, "operator*") if node.children[0].type == "*" else walker.pointer(value)


def on_subscript_expression(walker: CppWalker, node: Node) -> int:
    owner = walker.visit_field(node, "argument")
    walker.visit(node.child_by_field_name("indices") or node.child_by_field_name("index"))
    item = walker.pointee(owner)
    return item if item is not None else walker.add(ex.Index(owner, UNKNOWN)) if owner else UNKNOWN


def on_binary_expression(walker: CppWalker, node: Node) -> int:
    """A long chain such as `a << b << c` nests to the left, so it is read in a loop."""
    chain = [node]
    while (left := chain[-1].child_by_field_name("left")) is not None and left.kind_id == node.kind_id:
        walker.note_decisions(SHORT_CIRCUITS(left))
        chain.append(left)
    value = walker.visit(left)
    for link in reversed(chain):
        operator, right = walker.field_text(link, "operator"), walker.visit_field(link, "right")
        if operator in _COMPARISONS:
            value = walker.literal("bool")
        elif operator == "+" or (operator == "-" and ex.is_literal(walker.expressions[right], "int")):
            value = walker.add(ex.Template((value, right)))
        elif operator in ("-", "*", "/", "%", "|", "&", "^", "<<", ">>"):
            value = walker.method_result(value, f"operator{operator}", right)
        else:
            value = UNKNOWN
    return value


def on_unary_expression(walker: CppWalker, node: Node) -> int:
    value = walker.visit_field(node, "argument")
    return walker.literal("bool") if node.children[0].type in ("!", "not") else value


def on_assignment_expression(walker: CppWalker, node: Node) -> int:
    target = walker.visit_field(node, "left")
    walker.visit_field(node, "right")
    return target


def on_conditional_expression(walker: CppWalker, node: Node) -> int:
    walker.visit_field(node, "condition")
    return walker.union([walker.visit_field(node, "consequence"), walker.visit_field(node, "alternative")])


def on_comma_expression(walker: CppWalker, node: Node) -> int:
    walker.visit_field(node, "left")
    return walker.visit_field(node, "right")


def on_parameter_pack_expansion(walker: CppWalker, node: Node) -> int:
    return walker.add(ex.Spread(walker.visit_first(node)))


def on_sizeof_expression(walker: CppWalker, node: Node) -> int:
    walker.descend(node)
    return walker.literal("unsigned long")


def on_string_literal(walker: CppWalker, node: Node) -> int:
    parts = walker.parts(node) if node.type == "concatenated_string" else [node]
    if walker.text(parts[0])[:1] in ("L", "U") or any("string" not in part.type for part in parts):
        return walker.pointer(UNKNOWN)
    pieces = (one for part in parts for one in part.named_children if one.type != "raw_string_delimiter")
    return walker.literal("string", "".join(map(walker.text, pieces)))


def on_number_literal(walker: CppWalker, node: Node) -> int:
    text = walker.text(node).lower()
    if integer := _INTEGER.fullmatch(text):
        words = ["unsigned"] * ("u" in integer[1]) + ["long"] * integer[1].count("l")
        return walker.literal(" ".join(words) or "int", text if len(text) < 6 else None)
    return walker.literal("float" if text.endswith("f") else "double") if text[-1:].isalnum() else UNKNOWN


def on_char_literal(walker: CppWalker, node: Node) -> int:
    return walker.literal("char" if walker.text(node).startswith("'") else "__number")


def on_true(walker: CppWalker, node: Node) -> int:
    return walker.literal("bool", node.type)


def on_null(walker: CppWalker, node: Node) -> int:
    return walker.literal("nullptr")
