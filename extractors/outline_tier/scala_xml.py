"""Replaces Scala's XML literals with empty strings. The grammar lacks them, and would read their text as names."""

import re

from extractors.outline_tier.quotes import C_COMMENTS, CHARACTER, lexer

STRINGS = lexer(f"{C_COMMENTS}|{CHARACTER}", '"{3}', '"{3,}', '"')

_NAME = r"[^\W\d][\w.:-]*+"
_OPENING = rf"<(?:!--|!\[CDATA|\?\w|{_NAME}(?=\s*+/?>|\s++{_NAME}\s*+=))"
_START = re.compile(rf"{STRINGS}|(?<![^\s({{=,>])(?P<xml>{_OPENING})")
# Each of these runs to the end if it is never closed, which keeps the time linear.
_UNTAGGED = r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?\w.*?(?:\?>|\Z)"
_ATTRIBUTES = r"""(?>"[^"<]*+"|'[^'<]*+'|\{[^{}<]*+\}|[^<>])*+"""
_MARKUP = re.compile(rf"{_UNTAGGED}|<(?P<closes>/)?(?P<name>{_NAME}){_ATTRIBUTES}>?", re.DOTALL)


def without_xml(text: str) -> str:
    pieces, at, position = [], 0, 0
    while found := _START.search(text, position):
        position = found.end()
        if found["xml"]:
            position = _end_of_element(text, found.start())
            before, lines = text[at : found.start()], "\n" * text.count("\n", found.start(), position)
            is_adjacent = at and not before.strip()  # such elements are one value
            pieces += [before, lines if is_adjacent else f'"""{lines}"""']
            at = position
    return "".join([*pieces, text[at:]])


def _end_of_element(text: str, start: int) -> int:
    depth, name = 0, None
    for tag in _MARKUP.finditer(text, start):
        name = name or tag["name"]
        if name and tag["name"] == name and not tag[0].endswith("/>"):
            depth += -1 if tag["closes"] else 1
        if depth <= 0:
            return tag.end()
    return len(text)
