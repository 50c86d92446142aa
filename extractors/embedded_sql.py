"""Finds SQL in the strings of a program in any language, and notes the tables that it reads and writes.

Each use is a `Link` with an `access`. It is `optional` if the string could also be prose, and its name is empty if the
table's name is not written in the string. `pipeline/frameworks/raw_sql.py` turns the links into edges.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from extractors.facts import FILE, Facts, Link
from extractors.infra.sql_shapes import HOLE, Shape, shape_of

MAX_QUERY_BYTES = 100_000
_MAX_OPERANDS = 200  # of one concatenation

# One pattern for each word, since a search for a fixed start is several times faster than one for alternatives.
_CUES = [
    re.compile(word + rb"(?:\s|\\n)" + unless)
    for word, unless in {
        b"from": rb"(?![\w.]+ import\b|the\b|['\"][\w@./-]+['\"];?\r?\n)",
        b"join": b"",
        b"into": rb"(?!the\b)",
        b"update": rb"(?!the\b)",
        b"truncate": b"",
    }.items()
]
_STRING = re.compile(
    r"(?:\w+_)?string_literal|string|template_string|interpolated_string_expression|heredoc(?:_body)?|encapsed_string"
)
_CONTENT = re.compile(r"\w+_(?:content|fragment)|escape_sequence")
_INTERPOLATIONS = frozenset(
    {
        "interpolation",
        "template_substitution",
        "string_interpolation",
        "interpolated_expression",
        "interpolated_identifier",
    }
)
_JOINED = frozenset({"concatenated_string", "chained_string"})
_SUMS = frozenset({"binary_expression", "binary_operator", "binary"})
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_DEFINED = re.compile(r"\b(\w++)\s++as\s*+(?:materialized\s*+)?\(", re.IGNORECASE)
_TAKES_SQL = re.compile(
    rb"(?:query|exec|prepare|sql|fetch|raw|stmt|statement|\btext)\w*!?(?:<[^()]*>)?\s*(?:\(|:?=)?\s*(?:[\w&]+,\s*){0,2}$"
)


def note_table_uses(root: Node, data: bytes, facts: Facts, deadline: float) -> None:
    lowered, seen = data.lower(), set[int]()
    found: list[tuple[Node, str, bool]] = []
    for offset in sorted(match.start() for cue in _CUES for match in cue.finditer(lowered)):
        string = _string_around(root.descendant_for_byte_range(offset, offset + 1))
        if string is None or string.id in seen:
            continue
        whole = _concatenation(string)
        operands = list(_operands(whole))
        seen.update(operand.id for operand in operands)
        if whole.end_byte - whole.start_byte > MAX_QUERY_BYTES or _is_docstring(whole):
            continue
        text = _joined(operands, data, whole.start_point[0])
        if shape := shape_of(text):
            before = lowered[max(0, whole.start_byte - 80) : whole.start_byte]
            is_sure = shape == Shape.SQL or (shape == Shape.STATEMENT and bool(_TAKES_SQL.search(before)))
            found.append((whole, text, is_sure))
    if found:
        from extractors.infra.sql_uses import accesses_in  # it imports sqlglot, which is slow to load

        # One string may use what another defines by WITH, so such a name counts only if it is a known table.
        defined = {name.lower() for _, text, _ in found for name in _DEFINED.findall(text)}
        for (node, _, is_sure), uses in zip(found, accesses_in([one[1] for one in found], deadline), strict=True):
            for name, access, line in uses:
                line += node.start_point[0]
                is_doubtful = not is_sure or (access == "read" and name.lower() in defined)
                facts.links.append(Link(FILE, "depends_on", line, name, optional=is_doubtful, access=access))


def _string_around(node: Node | None) -> Node | None:
    while node and _CONTENT.fullmatch(node.type):
        node = node.parent
    return node if node and node.is_named and _STRING.fullmatch(node.type) else None


def _is_sum(node: Node) -> bool:
    if node.type in _SUMS:
        operator = node.child_by_field_name("operator")
        return operator is not None and operator.type in ("+", ".", "<<")
    return node.type in _JOINED or (node.type == "additive_expression" and node.children[1].type == "+")


def _concatenation(node: Node) -> Node:
    for _ in range(_MAX_OPERANDS):
        if (parent := node.parent) is None or not _is_sum(parent):
            break
        node = parent
    return node


def _operands(whole: Node) -> Iterator[Node]:
    pending = [whole]
    while pending:
        if _is_sum(node := pending.pop()):
            pending += [child for child in reversed(node.named_children) if not child.is_extra]
        else:
            yield node


def _is_docstring(node: Node) -> bool:
    parent = node.parent
    return node.type == "string" and parent is not None and parent.type in ("expression_statement", "block", "module")


def _joined(operands: list[Node], data: bytes, row: int) -> str:
    """The text of a concatenation. It has a line break wherever the source has one, so that lines stay true."""
    parts = []
    for operand in operands:
        for node, text in _pieces(operand, data):
            parts.append("\n" * (node.start_point[0] - row) + text)
            row = max(row, node.start_point[0]) + text.count("\n")
    return "".join(parts)


def _pieces(operand: Node, data: bytes) -> Iterator[tuple[Node, str]]:
    def text(node: Node) -> str:
        written = data[node.start_byte : node.end_byte].decode(errors="replace")
        return _ESCAPE.sub(lambda found: " " if found[1] in "nrt" else found[1], written)

    if not _STRING.fullmatch(operand.type):
        yield operand, HOLE
    elif operand.type == "verbatim_string_literal":
        yield operand, text(operand)[2:-1].replace('""', '"')
    else:
        for child in operand.named_children:
            if child.type in _INTERPOLATIONS:
                yield child, HOLE
            elif _CONTENT.fullmatch(child.type):
                yield child, text(child)
