"""Finds where a bracket of JavaScript closes, without being misled by strings, comments and regular expressions."""

import re
from collections.abc import Callable

STRING = r"""'(?>\\.|[^'\\\n])*+'?|"(?>\\.|[^"\\\n])*+"?"""
_OPERAND_FOLLOWS = r"(?:(?<=[(,=:!&|?{\[>])|(?<=\breturn))\s*+"
_TOKEN = re.compile(
    rf"{STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<template>`)"
    rf"|{_OPERAND_FOLLOWS}(?:(?P<element><)(?=[A-Za-z>])|/(?![/*])(?>\\.|\[[^\]\n]*+\]?|[^/\\\n])*+/?)",
    re.DOTALL,
)
_IN_TEMPLATE = re.compile(r"\\.|(`)|(\$\{)", re.DOTALL)


def closing(text: str, start: int, end: int, read_element: Callable[[int], int] | None = None) -> int:
    """The offset of the first bracket from `start` on that closes an earlier one, or else `end`.

    Where markup may stand for a value, `read_element` takes the offset of its `<` and returns that of its end.
    """
    at, depth = start, 0
    while token := _TOKEN.search(text, at, end):
        at, kind = token.end(), token.lastgroup
        depth += (kind == "open") - (kind == "close")
        if depth < 0:
            return token.start()
        if kind == "template":
            at = template_end(text, at, end)
        elif kind == "element" and read_element:
            at = read_element(at - 1)
    return end


def template_end(text: str, at: int, end: int) -> int:
    """The offset after the backtick that ends a template string."""
    while token := _IN_TEMPLATE.search(text, at, end):
        if token[1]:
            return token.end()
        at = closing(text, token.end(), end) if token[2] else token.end()
    return end
