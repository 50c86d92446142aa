"""Parses HTML that has code in it into a tree of spans.

An HTML parser does not serve: it folds the case of `<Link>`, and takes the `<` of `{{ a < b }}` for a tag.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from extractors.templates.brackets import closing, template_end

VOID = frozenset({"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"})

_TAG = r"(?P<comment><!--)|</(?P<end>[^\s<>]*+)\s*+>|<(?P<start>[A-Za-z][^\s/<>{]*+|(?=>))"
_ATTRIBUTE = re.compile(r"""[\s/]*+(?:(>)|((?>\[[^\[\]\s>]*+\]|[^\s=>/{])++)(\s*+=\s*+)?|(\{)|=)""")
_UNQUOTED = re.compile(r"(?>[^\s>/]|/(?!>))*+")
_QUOTE_OR_BRACE = {quote: re.compile(f"[{quote}{{]") for quote in "\"'"}


class Dialect(NamedTuple):
    code: str  # a pattern for what starts code in text; see `_Parser._code` for where it ends
    braces: bool = False  # an attribute's value may be `{code}`
    braces_in_quotes: bool = False
    markup_in_code: bool = False
    has_blocks: bool = False  # the content of each outermost element but `<template>` is not markup


class Code(NamedTuple):
    """Code in text or in an attribute. The span leaves out the braces around an expression."""

    span: slice
    opening: str
    elements: "tuple[Element, ...]" = ()  # the markup in it


class Attribute(NamedTuple):
    name: str  # empty for `{...rest}`
    start: int
    value: slice | None = None  # without its quotes
    code: tuple[Code, ...] = ()


@dataclass
class Element:
    tag: str
    start: int  # of its `<`
    end: int = 0
    attributes: list[Attribute] = field(default_factory=list)
    children: "list[Element | Code]" = field(default_factory=list)
    raw: slice | None = None  # the content of a script or a style

    def value(self, *names: str) -> slice | None:
        return next((one.value for one in self.attributes if one.name in names), None)

    def has(self, name: str) -> bool:
        return any(one.name == name for one in self.attributes)


def parse(text: str, span: slice, dialect: Dialect) -> list[Element | Code]:
    return _Parser(text, span.stop, dialect).content(span.start).children


class _Parser:
    def __init__(self, text: str, end: int, dialect: Dialect) -> None:
        self._text, self._end, self._dialect = text, end, dialect
        self._token = re.compile(f"{_TAG}|(?P<code>{dialect.code})")

    def content(self, at: int, *, one_element: bool = False) -> Element:
        """A nameless element around the markup from `at` on. An end tag also closes what was left open inside it."""
        stack, open_tags = [root := Element("", at, self._end)], Counter[str]()
        while token := self._token.search(self._text, at, self._end):
            at = token.end()
            if token["comment"]:
                at = self._after("-->", at)
            elif token["code"]:
                code, at = self._code(token.start(), token["code"])
                stack[-1].children.append(code)
            elif token["start"] is not None:
                element = Element(token["start"], token.start())
                stack[-1].children.append(element)
                is_block = self._dialect.has_blocks and len(stack) == 1 and element.tag != "template"
                at, is_open = self._start_tag(element, at, is_raw=is_block or element.tag in ("script", "style"))
                if is_open:
                    stack.append(element)
                    open_tags[element.tag] += 1
            elif open_tags[token["end"]]:
                while (closed := stack.pop().tag) != token["end"]:
                    open_tags[closed] -= 1
                open_tags[closed] -= 1
            if one_element and len(stack) == 1:
                root.end = at
                break
        return root

    def _start_tag(self, element: Element, at: int, *, is_raw: bool) -> tuple[int, bool]:
        """Reads the attributes, and returns the next offset and whether markup follows as the element's content."""
        while (found := _ATTRIBUTE.match(self._text, at, self._end)) and not found[1]:
            at = found.end()
            if found[3] or (found[4] and self._dialect.braces):
                value, code, at = self._value(found.start(4) if found[4] else at)
                element.attributes.append(Attribute(found[2] or "", max(found.start(2), found.start(4)), value, code))
            elif found[2]:
                element.attributes.append(Attribute(found[2], found.start(2)))
        at = found.end() if found else self._end
        if self._text[at - 2 : at] == "/>" or element.tag in VOID:
            return at, False
        if is_raw:
            element.raw = slice(at, self._find(f"</{element.tag}", at))
            return self._after(">", element.raw.stop), False
        return at, True

    def _value(self, start: int) -> tuple[slice, tuple[Code, ...], int]:
        text, first = self._text, self._text[start : start + 1]
        if first == "{" and self._dialect.braces:
            code, end = self._code(start, "{")
            return slice(start, end), (code,), end
        if first == "`" and self._dialect.markup_in_code:
            span = slice(start, template_end(text, start + 1, self._end))
            return span, (Code(span, ""),), span.stop
        if first not in _QUOTE_OR_BRACE:
            bare = _UNQUOTED.match(text, start, self._end)
            end = bare.end() if bare else start
            return slice(start, end), (), end
        at, inside = start + 1, []
        while self._dialect.braces_in_quotes and (mark := _QUOTE_OR_BRACE[first].search(text, at, self._end)):
            if mark[0] == first:
                break
            code, at = self._code(mark.start(), "{")
            inside.append(code)
        end = self._find(first, at)
        return slice(start + 1, end), tuple(inside), end + 1

    def _code(self, start: int, opening: str) -> tuple[Code, int]:
        """Code ends at the match of its opening bracket, at the `;` of `@let`, or else with its opening."""
        at, elements = start + len(opening), list[Element]()

        def read_element(offset: int) -> int:
            elements.append(self.content(offset, one_element=True))
            return elements[-1].end

        if opening == "{{":
            end = closing(self._text, at, self._end)
            return Code(slice(at, end), opening), end + 2
        if opening[-1] in "{(" and (self._dialect.braces or opening[0] == "@"):
            begin = at + self._text.startswith("/", at) * (not self._text.startswith(("/*", "//"), at))  # `{/if}`
            end = closing(self._text, begin, self._end, read_element if self._dialect.markup_in_code else None)
            return Code(slice(at, end), opening, tuple(elements)), end + 1
        end = self._find(";", at) if opening.startswith("@let") else at
        return Code(slice(at, end), opening), end

    def _find(self, wanted: str, at: int) -> int:
        found = self._text.find(wanted, at, self._end)
        return self._end if found < 0 else found

    def _after(self, wanted: str, at: int) -> int:
        return min(self._find(wanted, at) + len(wanted), self._end)
