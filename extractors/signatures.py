"""Spells the head of a declaration without its string values, which may be secrets."""

import re
from collections.abc import Iterator

from tree_sitter import Node

_MAY_HOLD_STRING = re.compile(rb"[\"'`%]|<<")
_STRINGS = frozenset(
    {"string", "concatenated_string", "template_string", "string_literal", "raw_string_literal", "string_array"}
    | {"verbatim_string_literal", "interpolated_string_expression", "interpreted_string_literal", "heredoc_body"}
)
# In these a string is a type, as in `cart: "Cart"` or `mode: "r" | "w"`, until a call's arguments begin.
_TYPES = frozenset({"type", "literal_type", "extern_modifier"})
_ARGUMENTS = frozenset({"argument_list", "arguments"})
_EMPTY_BYTES = 2


def spell_signature(source: bytes, node: Node, start: int, end: int) -> str:
    """The source between two offsets on one line, with `"..."` for each string. `node` is at or around `start`."""
    pieces, at = [], start
    if _MAY_HOLD_STRING.search(source, start, end):
        while node.parent and not node.start_byte <= start <= end <= node.end_byte:
            node = node.parent
        for string in _string_values(node, start, end, is_type=False):
            pieces += [source[at : string.start_byte], b'"..."']
            at = string.end_byte
    return " ".join(b"".join([*pieces, source[at:end]]).decode(errors="replace").split())


def _string_values(node: Node, start: int, end: int, *, is_type: bool) -> Iterator[Node]:
    name = node.child_by_field_name("name")
    for child in node.named_children:
        if child.start_byte >= end:
            return
        if child.end_byte <= start:
            continue
        if child.type not in _STRINGS:
            inside = child.type in _TYPES or (is_type and child.type not in _ARGUMENTS)
            yield from _string_values(child, start, end, is_type=inside)
        elif not is_type and child != name and child.end_byte - child.start_byte > _EMPTY_BYTES:
            yield child
