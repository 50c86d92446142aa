"""Writes Swift's calls, with their argument labels and trailing closures.

The call `move(cart, to: shelf, 2) { ... }` has the keywords `to`, `_` and `{}`: every argument from the first label on
has one. `pipeline/resolve/labels.py` pairs them with parameters.
"""

from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import NO_LABEL, TRAILING, UNKNOWN
from extractors.facts import Role
from extractors.languages.swift.syntax import child_of
from extractors.languages.swift.walker import SwiftWalker
from extractors.writer import MAX_NAME

Argument = tuple[str, Node]  # its label and its value

POSTFIX = frozenset({"call_expression", "navigation_expression", "postfix_expression"})
_GROUPS = frozenset({"array_literal", "dictionary_literal", "ternary_expression", "tuple_expression"})
_MAX_DEPTH = 3


def is_implicit_member(node: Node) -> bool:
    return node.type == "prefix_expression" and node.children[0].type == "."


def _needs_type(node: Node, depth: int = 0) -> bool:
    """Whether an argument starts with `.name`, or lists such values, and so takes its type from the parameter."""
    while node.type in POSTFIX and node.child_count:
        node = node.children[0]
    if node.type in _GROUPS and depth < _MAX_DEPTH:
        return any(_needs_type(part, depth + 1) for part in node.named_children)
    return is_implicit_member(node)


def _placeholder(walker: SwiftWalker, node: Node) -> int:
    """What is known of such an argument before the overload is chosen: `.name` is a member of an unknown type."""
    named = node.children[0] if node.type == "call_expression" else node
    if is_implicit_member(named):
        return walker.member(UNKNOWN, walker.identifier(named.children[-1]))
    return UNKNOWN


def _argument(walker: SwiftWalker, node: Node) -> int:
    """A property wrapper's projection, `$name`, is read as the property, but has another type as an argument."""
    value, start = walker.visit(node), walker.source[node.start_byte : node.start_byte + 2]
    return UNKNOWN if start[:1] == b"$" and not start[1:].isdigit() else value


def _arguments_of(walker: SwiftWalker, suffixes: Sequence[Node]) -> list[Argument]:
    """The label and value of each argument in the parentheses and closures after a callee."""
    found, label = [], TRAILING
    for part in (part for suffix in suffixes for part in walker.parts(suffix)):
        if part.type == "value_arguments":
            found += [
                (walker.identifier(argument.child_by_field_name("name")) or NO_LABEL, value)
                for argument in part.named_children
                if (value := argument.child_by_field_name("value")) is not None
            ]
        elif part.type == "simple_identifier":
            label = walker.identifier(part)
        elif part.type == "lambda_literal":
            found.append((label, part))
    return found


def invoke(
    walker: SwiftWalker,
    callee: int,
    at: Node,
    suffixes: Sequence[Node],
    role: int | None = Role.CALL,
) -> int:
    return write_call(walker, callee, at, _arguments_of(walker, suffixes), role)


def write_call(walker: SwiftWalker, callee: int, at: Node, written: Sequence[Argument], role: int | None) -> int:
    """The arguments that need their parameter's type are walked after the call is written."""
    later = {position for position, (_, node) in enumerate(written) if _needs_type(node)}
    values = [
        _placeholder(walker, node) if position in later else _argument(walker, node)
        for position, (_, node) in enumerate(written)
    ]
    first = next((position for position, (label, _) in enumerate(written) if label != NO_LABEL), len(written))
    call = walker.call(callee, at, values, [label for label, _ in written[first:]], role=None)
    if walker.awaiting == walker.scope:
        walker.expressions[call] = replace(walker.expressions[call], is_awaited=True)
    if role is not None:
        walker.refer(role, call, at, walker.identifier(at)[:MAX_NAME])
    for position in sorted(later):
        walker.visit_as(written[position][1], walker.add(ex.Expected(call, position)))
    return call


def is_subscript(suffix: Node) -> bool:
    listed = child_of(suffix, "value_arguments")
    return listed is not None and listed.children[0].type == "["


def labels_only(suffix: Node) -> int:
    """The number of labels in a function's full name, such as `move(_:to:)`. It is 0 for a call."""
    listed = child_of(suffix, "value_arguments")
    only = listed.named_children[0] if listed is not None and listed.named_child_count == 1 else None
    return len(only.children_by_field_name("reference_specifier")) if only else 0
