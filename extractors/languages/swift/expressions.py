"""Walks Swift's operators and literals. An operator gets no edge, even one that the repository defines."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from extractors import expressions as ex
from extractors.complexity import infix
from extractors.expressions import UNKNOWN
from extractors.languages.swift.calls import is_implicit_member
from extractors.languages.swift.decisions import DECISIONS
from extractors.languages.swift.postfix import ARITHMETIC, BINARY, TESTS, operand, take_apart
from extractors.languages.swift.syntax import child_of, split, tokens
from extractors.languages.swift.types import type_of
from extractors.languages.swift.walker import SwiftWalker
from extractors.writer import MAX_ITEMS

_LITERALS = {"real_literal": "Double", "boolean_literal": "Bool", "regex_literal": "Regex", "nil": "nil"}
_TEXTS = frozenset({"line_str_text", "multi_line_str_text", "str_escaped_char"})


def on_unary(walker: SwiftWalker, node: Node) -> int:
    """`try`, `await`, `-` and the like, which keep their operand's type."""
    _, expected, suffixes = walker.context(node)
    if is_implicit_member(node):
        return operand(walker, node, expected)
    value = operand(walker, node.children[-1], expected, suffixes)
    return walker.literal("Bool") if node.children[0].type == "bang" else value


def on_binary(walker: SwiftWalker, node: Node) -> int:
    """A run of binary operators. An operand is expected to have the type of the one before, as in `state == .done`."""
    _, expected, suffixes = walker.context(node)
    terms: list[list[int]] = [[]]  # the operands of each stretch of arithmetic
    operators: list[set[str]] = [set()]  # those within each stretch
    joints: list[str] = []  # the kinds of expression that join the stretches
    before, is_negated = expected, False
    for part, kind, following in _flattened(node, suffixes):
        if not kind:
            terms[-1].append(value := operand(walker, part, before, following))
            before = before if _is_number(walker, value) else value or expected
        elif kind == "prefix_expression":
            is_negated |= part.type == "bang"
        elif kind in ARITHMETIC:
            operators[-1].add("custom" if kind == "infix_expression" else walker.text(part))
        else:
            terms.append([])
            operators.append(set())
            joints.append(kind)
            if kind in DECISIONS:
                walker.decisions.add(part.start_byte)
    if is_negated or not set(joints).isdisjoint(TESTS):
        return walker.literal("Bool")
    values = [_computed(walker, *both) for both in zip(terms[:MAX_ITEMS], operators, strict=False)]
    return walker.builtin("Range", values[0]) if "range_expression" in joints else walker.first_of(*values)


def _flattened(node: Node, suffixes: Sequence[Node]) -> Iterator[tuple[Node, str, Sequence[Node]]]:
    """In the order of the source, each operator with its kind of expression, and each operand with its suffixes.

    It does not recurse, since a run may be long.
    """
    pending: list[tuple[Node, str, Sequence[Node]]] = [(node, "", suffixes)]
    while pending:
        part, kind, following = entry = pending.pop()
        start, following = (part, following) if kind else take_apart(part, following)
        is_prefixed = start.type == "prefix_expression" and not is_implicit_member(start)
        if kind or not (is_prefixed or start.type in BINARY) or len(parts := tokens(start)) < 2:
            yield entry
            continue
        pending += [(parts[-1], "", following), (parts[-2], start.type, ())]
        if not is_prefixed:
            pending.append((parts[0], "", ()))


def _is_number(walker: SwiftWalker, value: int) -> bool:
    return ex.is_literal(walker.expressions[value], "Int", "Double")


def _computed(walker: SwiftWalker, operands: list[int], operators: set[str]) -> int:
    """Arithmetic has the type of its first operand that is not a literal number, as those adapt to the others."""
    if not operands or "custom" in operators:
        return UNKNOWN
    if len(operands) == 1 or not operators.isdisjoint(("<<", ">>")):
        return operands[0]
    typed = [value for value in operands if not _is_number(walker, value)]
    if not typed:
        return next((value for value in operands if ex.is_literal(walker.expressions[value], "Double")), operands[0])
    is_sum = operators == {"+"} and len(typed) == len(operands)  # it may join strings
    return walker.add(ex.Template(tuple(typed[:MAX_ITEMS]))) if is_sum else typed[0]


def on_ternary_expression(walker: SwiftWalker, node: Node) -> int:
    """The grammar reads `a ? b : c ? d : e` as `(a ? b : c) ? d : e`, so only the last `if_false` is a value."""
    _, expected, suffixes = walker.context(node)
    links = [node]
    while (inner := links[-1].child_by_field_name("condition")) is not None and inner.type == node.type:
        walker.note_decisions(infix(inner))
        links.append(inner)
    walker.visit(inner)
    values: list[int] = []
    for link in reversed(links):
        values.append(operand(walker, link.child_by_field_name("if_true"), expected or next(iter(values), UNKNOWN)))
        if link is not node:
            walker.visit_field(link, "if_false")
    return walker.union(
        (*values, operand(walker, node.child_by_field_name("if_false"), expected or values[0], suffixes))
    )


def on_as_expression(walker: SwiftWalker, node: Node) -> int:
    """Also `is`."""
    parts = walker.parts(node)
    declared = type_of(walker, parts[-1]) if parts else UNKNOWN
    walker.visit_as(node.children[0], declared)
    if node.type != "as_expression":
        return walker.literal("Bool")
    return walker.optional(declared) if walker.text(child_of(node, "as_operator")) == "as?" else declared


def on_tuple_expression(walker: SwiftWalker, node: Node) -> int:
    expected, items = walker.context(node).expected, split(tokens(node)[1:-1])
    values = [next((part for part in reversed(item) if part.type != "?"), item[-1]) for item in items]
    if len(items) == 1:
        return walker.visit_as(values[0], expected)
    names = tuple(walker.identifier(item[0]) if item[1:2] and item[1].type == ":" else "" for item in items)
    held = tuple(walker.visit_as(value, walker.item(expected, position)) for position, value in enumerate(values))
    return walker.add(ex.Tuple(held[:MAX_ITEMS], names[:MAX_ITEMS] if any(names) else ()))


def on_array_literal(walker: SwiftWalker, node: Node) -> int:
    """The items of an option set have the type of the set."""
    expected = walker.context(node).expected
    element = walker.first_of(walker.method_result(walker.method_result(expected, "makeIterator"), "next"), expected)
    items = [walker.visit_as(part, element) for part in walker.parts(node)]
    return walker.add(ex.Sequence("Array", tuple(items[:MAX_ITEMS])))


def on_dictionary_literal(walker: SwiftWalker, node: Node) -> int:
    expected = walker.context(node).expected
    pair = walker.method_result(walker.method_result(expected, "makeIterator"), "next")
    keys, values = (
        [walker.visit_as(part, walker.item(pair, position)) for part in node.children_by_field_name(field)]
        for position, field in enumerate(("key", "value"))
    )
    count = min(len(keys), len(values), MAX_ITEMS)
    return walker.add(ex.Mapping("Dictionary", tuple(keys[:count]), tuple(values[:count])))


def on_string_literal(walker: SwiftWalker, node: Node) -> int:
    parts = walker.parts(node)
    if all(part.type in _TEXTS for part in parts):
        return walker.literal("String", "".join(map(walker.text, parts)))
    pieces = [walker.literal("String", "")]
    for part in parts:
        if part.type in _TEXTS:
            pieces.append(walker.literal("String", walker.text(part)))
        else:
            pieces.append(walker.visit(part))
    return walker.add(ex.Template(tuple(pieces[:MAX_ITEMS])))


def on_interpolated_expression(walker: SwiftWalker, node: Node) -> int:
    return walker.visit_field(node, "value")


def on_integer_literal(walker: SwiftWalker, node: Node) -> int:
    """`spelling` writes the empty tuple as a number."""
    text = walker.text(node)
    return UNKNOWN if text == "()" else walker.literal("Int", text)


def on_literal(walker: SwiftWalker, node: Node) -> int:
    return walker.literal(_LITERALS[node.type])


def on_self_expression(walker: SwiftWalker, node: Node) -> int:
    return walker.locals.get("self", UNKNOWN)


def on_super_expression(walker: SwiftWalker, node: Node) -> int:
    this = walker.expressions[walker.locals.get("<Self>", UNKNOWN)]
    return walker.add(ex.Super(walker.locals.get("self", UNKNOWN), this.cls)) if type(this) is ex.This else UNKNOWN
