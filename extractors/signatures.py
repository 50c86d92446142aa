"""Builds a declaration's signature without its comments and literal values, which may hold secrets."""

import re
from collections.abc import Iterator

from tree_sitter import Node

_MAY_HOLD_LITERAL = re.compile(rb"[\"'`%#/]|<<|~\w|(?<!:):\w|\d\w{5}")
_STRINGS = frozenset(
    {"string", "concatenated_string", "template_string", "string_literal", "raw_string_literal", "string_array"}
    | {"verbatim_string_literal", "interpolated_string_expression", "interpreted_string_literal", "heredoc_body"}
    | {"chained_string", "encapsed_string", "heredoc", "nowdoc"}
    | {"line_string_literal", "multi_line_string_literal"}
)
_OTHER_TEXT = frozenset(
    {
        "simple_symbol",
        "delimited_symbol",
        "symbol_array",
        "subshell",
        "atom",
        "quoted_atom",
        "charlist",
        "sigil",
        "regex",
        "regex_literal",
        "jsx_element",
        "jsx_self_closing_element",
    }
)
_LONG_NUMBER = re.compile(rb"(?:0[xX](?:_?[\da-fA-F]){6}|\d(?:_?\d){5})[\w.]*")
# Inside these nodes a string is a type, as in `cart: "Cart"` or `mode: "r" | "w"`, unless it is a call's argument.
_TYPES = frozenset({"type", "literal_type", "extern_modifier"})
_ARGUMENTS = frozenset({"argument_list", "arguments"})
_ANNOTATED = re.compile(rb"(?:\w+\.)?Annotated\[\s*")
_EMPTY_BYTES = 2


def signature_text(source: bytes, node: Node, start: int, end: int) -> str:
    """The source between two offsets, on one line. `node` is at or around `start`.

    A string becomes `"..."`. A symbol, a regular expression, markup or a number of six digits or more becomes `...`.
    """
    pieces, at = [], start
    if _MAY_HOLD_LITERAL.search(source, start, end):
        while node.parent and not node.start_byte <= start <= end <= node.end_byte:
            node = node.parent
        for hidden, replacement in _hidden(source, node, start, end, is_type=False):
            pieces += [source[at : hidden.start_byte], replacement]
            at = hidden.end_byte
    return " ".join(b"".join([*pieces, source[at:end]]).decode(errors="replace").split())


def _hidden(
    source: bytes, node: Node, start: int, end: int, *, is_type: bool, values_from: int | None = None
) -> Iterator[tuple[Node, bytes]]:
    """Each node to leave out, with its replacement. After the offset `values_from`, nothing counts as a type."""
    name = node.child_by_field_name("name")
    if node.type in ("generic_type", "subscript") and (annotated := _ANNOTATED.match(source, node.start_byte)):
        # Only the first argument of Python's `Annotated[str, "x"]` is a type.
        arguments = (node.named_children[-1] if node.type == "generic_type" else node).named_children
        first = next((one for one in arguments if one.start_byte >= annotated.end() and not one.is_extra), node)
        values_from = min(first.end_byte, values_from or first.end_byte)
    for child in node.named_children:
        if child.start_byte >= end:
            return
        if child.end_byte <= start or (child == name and not child.named_child_count):
            continue
        is_value = not is_type or (values_from is not None and child.start_byte >= values_from)
        if child.type.endswith("comment"):
            yield child, b" "
        elif child.type in _STRINGS:
            if is_value and child != name and child.end_byte - child.start_byte > _EMPTY_BYTES:
                yield child, b'"..."'
        elif child.type in _OTHER_TEXT or (is_value and _LONG_NUMBER.fullmatch(source, *child.byte_range)):
            yield child, b"..."
        else:
            inside = child.type in _TYPES or (is_type and child.type not in _ARGUMENTS)
            yield from _hidden(source, child, start, end, is_type=inside, values_from=values_from)
