"""Parses JSON that may have comments and trailing commas, and reports errors with their line."""

import re
from typing import Any

import pyjson5

_OFFSET = re.compile(r"near (\d+)")
_UNCLOSED = re.compile(r"Unclosed b'(array|object|string|comment)'")


def json_value(text: str, max_depth: int) -> Any:
    """The parsed value. Raises `ValueError` with a message for the user."""
    try:
        return pyjson5.decode(text, max_depth)
    except pyjson5.Json5Exception as error:
        if not text.strip():
            raise ValueError("it is empty") from error
        message = error.message or ""
        near = _OFFSET.search(message)  # pyjson5 counts characters, from 1
        offset = max(int(near[1]) - 1, 0) if near else 0
        line = text.count("\n", 0, offset) + 1
        if isinstance(error, pyjson5.Json5NestingTooDeep):
            raise ValueError(f"nested more than {max_depth} deep at line {line}") from error
        if isinstance(error, pyjson5.Json5ExtraData):
            raise ValueError(f"more follows the value that ends at line {line}") from error
        if unclosed := _UNCLOSED.match(message):
            raise ValueError(f"the {unclosed[1]} that starts at line {line} is never closed") from error
        raise ValueError(f"unexpected {text[offset : offset + 1]!r} at line {line}") from error
