"""Reads Java's names, operators, arrays and literals."""

import re
import textwrap

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.java.types import ARRAY, built_in, fully_qualified, type_of, with_dimensions
from extractors.languages.java.walker import JavaWalker

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_SHIFTS = frozenset({"<<", ">>", ">>>"})
_NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")  # narrowest first
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "s": " ", "\n": "", '"': '"', "'": "'", "\\": "\\"}
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_QUALIFIED_CLASS = re.compile(r"[a-z]\w*(\.[a-z]\w*)+\.[A-Z]\w*[a-z]\w*")
_MAX_QUALIFIED_NAME = 300


# Names


def on_identifier(walker: JavaWalker, node: Node) -> int:
    name = walker.text(node)
    local = walker.locals.get(name)
    return walker.refer(Role.READ, walker.name(name), node, name) if local is None else local


def on_this(walker: JavaWalker, node: Node) -> int:
    return walker.add(ex.This(walker.enclosing_class)) if walker.enclosing_class else UNKNOWN


def on_super(walker: JavaWalker, node: Node) -> int:
    return walker.add(ex.Super(on_this(walker, node), walker.enclosing_class)) if walker.enclosing_class else UNKNOWN


def on_field_access(walker: JavaWalker, node: Node) -> int:
    owner, field = node.child_by_field_name("object"), node.child_by_field_name("field")
    if owner is None or field is None:
        return walker.descend(node)
    if field.type == "this":
        outer = _class_around(walker, owner)
        return walker.add(ex.This(outer)) if outer else UNKNOWN
    if owner.type == "field_access" and node.end_byte - node.start_byte < _MAX_QUALIFIED_NAME:
        names = walker.text(node).split(".")
        if names[0] not in walker.locals and _QUALIFIED_CLASS.fullmatch(".".join(names)):
            return walker.refer(Role.READ, fully_qualified(walker, names), field)
    return walker.refer(Role.READ, walker.member(receiver_of(walker, node, owner), walker.text(field)), field)


def _class_around(walker: JavaWalker, name: Node) -> int:
    wanted, scope = walker.text(name).rpartition(".")[2], walker.enclosing_class
    while scope and (walker.definitions[scope].name != wanted or walker.definitions[scope].kind == "constructor"):
        scope = walker.definitions[scope].parent
    return scope


def receiver_of(walker: JavaWalker, node: Node, owner: Node) -> int:
    """Visit a member's receiver.

    `Outer.super` is an enclosing class's superclass, and `Face.super` is that interface.
    """
    if owner.type == "super" or node.named_child_count < 3 or node.named_children[1].type != "super":
        return walker.visit(owner)
    if outer := _class_around(walker, owner):
        return walker.add(ex.Super(walker.add(ex.This(outer)), outer))
    return walker.instance(walker.visit(owner))


# Operators


def last_value(walker: JavaWalker, node: Node) -> int:
    values = [walker.visit(part) for part in walker.parts(node)]
    return values[-1] if values else UNKNOWN


def on_cast_expression(walker: JavaWalker, node: Node) -> int:
    declared = walker.union([type_of(walker, part, Role.READ) for part in node.children_by_field_name("type")])
    walker.expect(walker.visit_field(node, "value"), declared)
    return declared


def on_ternary_expression(walker: JavaWalker, node: Node) -> int:
    walker.visit_field(node, "condition")
    return walker.union([walker.visit_field(node, branch) for branch in ("consequence", "alternative")])


def on_unary_expression(walker: JavaWalker, node: Node) -> int:
    operand = walker.visit_field(node, "operand")
    return walker.literal("boolean") if node.children[0].type == "!" else _promoted(walker, operand, operand)


def on_binary_expression(walker: JavaWalker, node: Node) -> int:
    steps = []
    left: Node | None = node
    while left is not None and left.type == "binary_expression":  # a loop, since a long chain would overflow the stack
        steps.append((walker.field_text(left, "operator"), left.child_by_field_name("right")))
        left = left.child_by_field_name("left")
    terms = [walker.visit(left)]
    for operator, right in reversed(steps):
        value = walker.visit(right)
        if operator == "+":
            terms.append(value)
        elif operator in _COMPARISONS:
            terms = [walker.literal("boolean")]
        else:
            first = _sum(walker, terms)
            terms = [_promoted(walker, first, first if operator in _SHIFTS else value)]
    return _sum(walker, terms)


def _sum(walker: JavaWalker, terms: list[int]) -> int:
    if len(terms) == 1:
        return terms[0]
    widths = [_width(walker, term) for term in terms]
    if min(widths) >= 0:
        return walker.literal(_NUMBERS[max(*widths, _NUMBERS.index("int"))])
    return walker.add(ex.Template(tuple(terms)))


def _promoted(walker: JavaWalker, left: int, right: int) -> int:
    """The type of an arithmetic result: the wider operand's and at least `int`, as far as this file shows them."""
    least, widths = _NUMBERS.index("int"), (_width(walker, left), _width(walker, right))
    if min(widths) >= 0 or max(widths) > least:
        return walker.literal(_NUMBERS[max(*widths, least)])
    return left if widths[0] < 0 else right


def _width(walker: JavaWalker, value: int) -> int:
    """The position in `_NUMBERS` of a value's type, or -1 if it is not known to be a number."""
    expression = walker.expressions[value]
    if type(expression) is ex.Parameter:
        expression = walker.expressions[walker.definitions[expression.function].parameters[expression.position].type]
    if type(expression) is ex.Literal and expression.type_name in _NUMBERS:
        return _NUMBERS.index(expression.type_name)
    return -1


# Arrays and literals


def on_array_access(walker: JavaWalker, node: Node) -> int:
    owner = walker.visit_field(node, "array")
    return walker.add(ex.Index(owner, walker.visit_field(node, "index")))


def on_array_creation_expression(walker: JavaWalker, node: Node) -> int:
    made = with_dimensions(walker, type_of(walker, node.child_by_field_name("type"), Role.READ), node)
    for dimensions in node.children_by_field_name("dimensions"):
        walker.descend(dimensions)
    walker.expect(walker.visit_field(node, "value"), made)
    return made


def on_array_initializer(walker: JavaWalker, node: Node) -> int:
    return walker.add(ex.Sequence(ARRAY, tuple([walker.visit(item) for item in walker.parts(node)])))


def on_class_literal(walker: JavaWalker, node: Node) -> int:
    return walker.instance(built_in(walker, "Class"), [type_of(walker, part, Role.READ) for part in walker.parts(node)])


def on_string_literal(walker: JavaWalker, node: Node) -> int:
    text = walker.text(node)
    text = textwrap.dedent(text[3:-3].partition("\n")[2]) if text.startswith('"""') else text[1:-1]
    if "\\" in text:
        text = _ESCAPE.sub(lambda escape: _ESCAPES.get(escape[1], escape[0]), text)
    return walker.literal("String", text)


def on_character_literal(walker: JavaWalker, node: Node) -> int:
    return walker.literal("char", walker.text(node)[1:-1])


def on_integer_literal(walker: JavaWalker, node: Node) -> int:
    text = walker.text(node)
    return walker.literal("long" if text.endswith(("l", "L")) else "int", text.rstrip("lL"))


def on_floating_point_literal(walker: JavaWalker, node: Node) -> int:
    return walker.literal("float" if walker.text(node).endswith(("f", "F")) else "double")


def on_boolean(walker: JavaWalker, node: Node) -> int:
    return walker.literal("boolean", node.type)


def on_null_literal(walker: JavaWalker, node: Node) -> int:
    return walker.literal("null")
