"""Reads Kotlin's names, operators and literals."""

import re
from itertools import groupby

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import CLASS_KINDS, Flag, Role
from extractors.languages.java.types import ARRAY
from extractors.languages.kotlin.types import PRIMITIVES, built_in, declared_type, fully_qualified
from extractors.languages.kotlin.walker import NARROWED, THIS, KotlinWalker

OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem", "..": "rangeTo"}
_UNARY = {"-": "unaryMinus", "+": "unaryPlus", "++": "inc", "--": "dec"}
_NUMBERS = ("int", "long", "float", "double")  # narrowest first
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "'": "'", "\\": "\\", "$": "$"}
_ESCAPE = re.compile(r"\\(.)")
_QUALIFIED_CLASS = re.compile(r"(?:(?:com|org|net|io|javax?|kotlinx?|androidx?)(?:\.[a-z]\w*)*)\.[A-Z]\w*[a-z]\w*")
_MAX_INT = str(2**31 - 1)
_MAX_PATH = 200

# Names


def on_identifier(walker: KotlinWalker, node: Node) -> int:
    name = walker.word(node)
    if (local := walker.locals.get(name)) is not None:
        return local
    read = walker.refer(Role.READ, walker.name(name), node, name)
    return walker.locals.get(NARROWED + name, read)


def on_this_expression(walker: KotlinWalker, node: Node) -> int:
    label = walker.word(walker.first_part(node))
    if not label and THIS in walker.locals:
        return walker.locals[THIS]
    scope = walker.scope
    while scope:
        definition = walker.definitions[scope]
        if not label or label == walker.labels.get(scope, definition.name):
            if definition.kind in CLASS_KINDS or definition.kind == "lambda":
                return walker.add(ex.This(scope))
            if definition.flags & Flag.EXTENSION:
                return walker.add(ex.Parameter(scope, 0))
        scope = definition.parent
    return UNKNOWN


def on_super_expression(walker: KotlinWalker, node: Node) -> int:
    cls = walker.enclosing_class
    named = declared_type(walker, node, Role.READ)  # `super<Base>`
    return named or (walker.add(ex.Super(walker.add(ex.This(cls)), cls)) if cls else UNKNOWN)


def path_of(walker: KotlinWalker, node: Node) -> str:
    """The text of a short expression, by which a smart cast finds it again."""
    return walker.text(node).replace("?.", ".") if node.end_byte - node.start_byte < _MAX_PATH else ""


def on_navigation_expression(walker: KotlinWalker, node: Node) -> int:
    suffix, path = node.children[-1], path_of(walker, node)
    if not suffix.child_count:
        return walker.descend(node)
    if _QUALIFIED_CLASS.fullmatch(path) and path.partition(".")[0] not in walker.locals:
        return walker.refer(Role.READ, fully_qualified(walker, path.split(".")), suffix.children[-1])
    owner = walker.visit(node.children[0])
    if walker.child(suffix, "::"):
        return reference(walker, owner, suffix.children[-1])
    read = select(walker, owner, suffix)
    return walker.locals.get(NARROWED + path, read)


def select(walker: KotlinWalker, owner: int, suffix: Node, space: int = Space.VALUE) -> int:
    name = suffix.children[-1] if suffix.child_count else suffix
    return walker.refer(Role.READ, walker.member(owner, walker.word(name), space), name, walker.word(name))


def on_callable_reference(walker: KotlinWalker, node: Node) -> int:
    name, written = node.children[-1], walker.child(node, "type_identifier")
    if written is None:
        return walker.refer(Role.READ, walker.name(walker.word(name), Space.CALLED), name)
    if primitive := PRIMITIVES.get(walker.text(written)):
        return reference(walker, walker.add(ex.ClassOf(walker.literal(primitive))), name)
    owner = on_identifier(walker, written)
    member = reference(walker, owner, name)
    if name.type == "class" or not walker.text(written)[:1].isupper():
        return member
    instance = walker.instance(owner)  # if it is a property, the reference is a function that reads it
    return walker.union([member, walker.add(ex.Signature((instance,), walker.member(instance, walker.word(name))))])


def reference(walker: KotlinWalker, owner: int, name: Node) -> int:
    """`owner::name`, or `owner::class`."""
    if name.type == "class":
        return walker.instance(built_in(walker, "KClass", "kotlin.reflect"), [walker.instance(owner)])
    return walker.refer(Role.READ, walker.member(owner, walker.word(name), Space.CALLED), name)


# Operators


def operate(walker: KotlinWalker, owner: int, function: str, at: Node, *arguments: int) -> int:
    """Call the function that an operator stands for."""
    if not owner:
        return UNKNOWN
    return walker.call(walker.member(owner, function, Space.CALLED), at, arguments, role=Role.IMPLIED)


def operands(walker: KotlinWalker, node: Node) -> tuple[Node, list[tuple[Node, Node]]]:
    """The first operand of a chain such as `a + b - c`, and each operator with its right operand.

    This is a loop, since a long chain would overflow the stack.
    """
    steps, kind = [], node.type
    while node.type == kind and len(parts := [one for one in node.children if not one.is_extra]) == 3:
        steps.append((parts[1], parts[2]))
        node = parts[0]
    return node, steps[::-1]


def on_arithmetic_expression(walker: KotlinWalker, node: Node) -> int:
    first, steps = operands(walker, node)
    if not steps:
        return walker.descend(node)
    value = walker.visit(first)
    for operator, right in steps:
        value = _calculate(walker, value, operator, walker.visit(right))
    return value


def _calculate(walker: KotlinWalker, left: int, operator: Node, right: int) -> int:
    written = walker.expressions[left], walker.expressions[right]
    if operator.type == "+" and walker.is_text(left):
        earlier = written[0].parts if type(written[0]) is ex.Template and len(written[0].parts) < 20 else (left,)
        return walker.add(ex.Template((*earlier, right)))
    widths = [one.type_name for one in written if type(one) is ex.Literal and one.type_name in _NUMBERS]
    if len(widths) == 2 and operator.type != "..":
        return walker.literal(max(widths, key=_NUMBERS.index))
    called = operate(walker, left, OPERATORS.get(operator.type, ""), operator, right)
    if operator.type == "+" and walker.is_text(right):  # a string or a collection, which both keep their type
        return walker.add(ex.Template((left, right)))
    return called if operator.type == ".." else walker.add(ex.First((called, left)))


def on_comparison_expression(walker: KotlinWalker, node: Node) -> int:
    walker.descend(node)
    return walker.literal("boolean")


def on_elvis_expression(walker: KotlinWalker, node: Node) -> int:
    first, steps = operands(walker, node)
    if not steps:
        return walker.descend(node)
    return walker.union([walker.visit(one) for one in (first, *(right for _, right in steps))])


def on_unary_expression(walker: KotlinWalker, node: Node) -> int:
    """An operator before or after its operand. The grammar also puts annotations and labels here."""
    is_prefix = node.type == "prefix_expression"
    operator = node.children[0 if is_prefix else -1]
    value = (walker.visit_parts(node) or (UNKNOWN,))[-1]
    if operator.type == "!" and (parts := walker.parts(node)):
        if casts := walker.casts.pop(parts[-1].id, None):
            walker.casts[node.id] = casts[1], casts[0]
        return walker.literal("boolean")
    if operator.type in _UNARY and type(walker.expressions[value]) is not ex.Literal:
        return walker.add(ex.First((operate(walker, value, _UNARY[operator.type], operator), value)))
    return value


def on_parenthesized_expression(walker: KotlinWalker, node: Node) -> int:
    value, inner = walker.visit_first(node), walker.first_part(node)
    if inner is not None and inner.id in walker.casts:
        walker.casts[node.id] = walker.casts.pop(inner.id)
    return value


def on_indexing_expression(walker: KotlinWalker, node: Node) -> int:
    return item(walker, walker.visit(node.children[0]), node.children[-1])


def item(walker: KotlinWalker, owner: int, suffix: Node) -> int:
    return operate(
        walker, owner, "get", suffix.children[0] if suffix.child_count else suffix, *walker.visit_parts(suffix)
    )


# Literals


def on_collection_literal(walker: KotlinWalker, node: Node) -> int:
    return walker.add(ex.Sequence(ARRAY, walker.visit_parts(node)))


def on_string_literal(walker: KotlinWalker, node: Node) -> int:
    """A template starts with a literal, even an empty one, which gives it the type of a string."""
    is_raw = walker.source.startswith(b'"""', node.start_byte)
    values: list[int] = []
    for is_text, run in groupby(walker.parts(node), lambda part: part.type == "string_content"):
        if is_text:
            text = "".join(map(walker.text, run))
            values.append(walker.literal("String", text if is_raw else _ESCAPE.sub(_unescaped, text)))
        else:
            values += [] if values else [walker.literal("String", "")]
            values += [_interpolated(walker, part) for part in run]
    if len(values) > 1:
        return walker.add(ex.Template(tuple(values)))
    return values[0] if values else walker.literal("String", "")


def _unescaped(escape: re.Match[str]) -> str:
    return _ESCAPES.get(escape[1], escape[0])


def _interpolated(walker: KotlinWalker, part: Node) -> int:
    if part.type != "interpolated_identifier":
        return walker.visit_first(part)
    return UNKNOWN if walker.text(part) == THIS else on_identifier(walker, part)


def on_character_literal(walker: KotlinWalker, node: Node) -> int:
    return walker.literal("char", walker.text(node)[1:-1])


def on_number(walker: KotlinWalker, node: Node) -> int:
    text = walker.text(node)
    if node.type == "real_literal":
        return walker.literal("float" if text.endswith(("f", "F")) else "double")
    if node.type == "unsigned_literal":
        return UNKNOWN
    digits = text.replace("_", "")
    is_wide = node.type == "integer_literal" and (len(digits), digits) > (len(_MAX_INT), _MAX_INT)
    return walker.literal("long" if is_wide or node.type == "long_literal" else "int", text.rstrip("L"))


def on_boolean_literal(walker: KotlinWalker, node: Node) -> int:
    return walker.literal("boolean", walker.text(node))


def on_null_literal(walker: KotlinWalker, node: Node) -> int:
    return walker.literal("null")
