"""Reads strings, numbers and arrays."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.php.callables import (
    refer_to_function,
    refer_to_joined,
    refer_to_named,
    refer_to_pair,
)
from extractors.languages.php.walker import LIST, MAP, PhpWalker
from extractors.writer import MAX_ITEMS

TWIG = ".twig"  # ends the name of a template, and is the name of the reference to such a string
_TEXT = frozenset({"string_content", "escape_sequence", "nowdoc_string"})
_ESCAPE = re.compile(r"""\\([\\'"$])""")


def on_scalar(walker: PhpWalker, node: Node) -> int:
    type_name = {"integer": "int", "boolean": "bool"}.get(node.type, node.type)
    return walker.literal(type_name, walker.text(node) if type_name == "int" else None)


def on_string(walker: PhpWalker, node: Node) -> int:
    body = node.child_by_field_name("value") if node.type in ("heredoc", "nowdoc") else node
    parts = walker.parts(body)
    if all(part.type in _TEXT for part in parts):
        text = _unescaped(walker.text(node).lstrip("bB")[1:-1] if body is node else walker.text(body).strip())
        refer_to_named(walker, text, node)
        value = walker.literal("string", text)
        return walker.refer(Role.NAMED, value, node, TWIG) if text.endswith(TWIG) else value
    values = [
        walker.literal("string", _unescaped(walker.text(part))) if part.type in _TEXT else walker.visit(part)
        for part in parts
    ]
    return joined_string(walker, values, node)


def joined_string(walker: PhpWalker, parts: list[int], node: Node) -> int:
    if len(parts) > MAX_ITEMS:
        return walker.literal("string")
    refer_to_joined(walker, parts, node)
    value = walker.add(ex.Template(tuple(parts)))
    return walker.refer(Role.NAMED, value, node, TWIG) if walker.string_text(parts[-1]).endswith(TWIG) else value


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def on_shell_command_expression(walker: PhpWalker, node: Node) -> int:
    """Backticks are a call of `shell_exec`."""
    call = walker.call(walker.global_name(["shell_exec"], Space.CALLED), node, [on_string(walker, node)], role=None)
    return walker.refer(Role.CALL, call, node, "shell_exec")


def on_array_creation_expression(walker: PhpWalker, node: Node) -> int:
    entries = [entry for element in walker.parts(node) if (entry := walker.visit_parts(element))][:MAX_ITEMS]
    values = tuple([entry[-1] for entry in entries])
    if any(len(entry) > 1 for entry in entries):
        for entry in entries:  # as in the options of WordPress and Drupal
            if entry[1:] and walker.string_text(entry[0]).endswith("callback"):
                refer_to_function(walker, entry[-1], node)
        return walker.add(ex.Mapping(MAP, tuple([entry[0] if entry[1:] else UNKNOWN for entry in entries]), values))
    if len(values) == 2:
        refer_to_pair(walker, values, walker.parts(node)[-1])
    return walker.add(ex.Sequence(LIST, values))
