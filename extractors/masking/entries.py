"""Reads the values in a block, each with its key: between brackets, indented below a key, or in a section."""

import re
from typing import NamedTuple

from extractors.masking.values import Span, read_string


class Entry(NamedTuple):
    keys: tuple[str, ...]  # its outermost and innermost key within the block; empty for a direct list item
    span: Span
    is_literal: bool  # it is quoted, or is a line of a YAML block scalar


class Block(NamedTuple):
    entries: list[Entry]
    end: int


_TOKEN = re.compile(
    r"(?P<open>[\[{(])|(?P<close>[\]})])|(?P<next>[,;\n])(?P<paragraph>\n[^\s\]})]|```)?|(?<!\S)(?:#|//)[^\n]*"
    r"|(?P<word>\$\{[^{}\n]*+\}|[\"'`]|[^\s,;:=\[\]{}()\"'`]++)"
)
_IS_KEY = re.compile(r"[ \t]*(?::(?![\w/])|(?<=[\"']):|=>|=(?![=,}\]]| *\}))")
_LINE = re.compile(r"\n([ \t]*)([^\n]*)")
_KEY = re.compile(r"(?>- +)*+(?:[\"']?(?P<key>[\w./$-]++)[\"']?(?::(?: +|$)|(?P<equals>[ \t]*=(?!=*$)[ \t]*)))?")
_COMMENTED_ENTRY = re.compile(r"#[# \t]*+(?P<key>[\w./-]++): +(?=\S+$)")
_TEXT_FOLLOWS = re.compile(r"[|>][-+\d]*\s*(?:#.*)?")
_END_OF_SECTION = re.compile(r"\[\[?[\w.\"' -]+\]\]?\s*(?:#.*)?$|```|~~~")


def between_brackets(text: str, at: int) -> Block:
    """Read the block that starts at an opening bracket. If it is never closed, it ends with its paragraph."""
    entries: list[Entry] = []
    outer: list[tuple[str, ...]] = []  # for each open bracket, the keys that lead to it
    keys: tuple[str, ...] = ()
    has_value = awaits_value = False
    while token := _TOKEN.search(text, at):
        at = token.end()
        if token["open"]:
            outer.append(keys)
        elif token["close"] or token["paragraph"]:
            keys, has_value = outer.pop(), True
            if not outer or token["paragraph"]:
                break
        elif token["next"] and (has_value or token["next"] != "\n"):
            keys = outer[-1]
        elif token["word"]:
            string = read_string(text, token.start())
            span, at = (string.spans[0], string.end) if string else (token.span(), at)
            has_value = awaits_value or not _IS_KEY.match(text, at)
            if has_value:
                entries.append(Entry(keys, span, bool(string)))
            else:
                keys = (*outer[-1][:1], text[span[0] : span[1]][-100:])
        awaits_value = bool(token["word"]) and not has_value
    return Block(entries, at if token else len(text))


def indented(text: str, at: int, column: int, *, is_text: bool = False) -> Block:
    """Read the lines after `at` that are indented below a key in `column`. With -1, read a TOML or INI section."""
    entries: list[Entry] = []
    parents: list[tuple[int, tuple[str, ...]]] = [(-1, ())]  # the indent and keys of each key whose value goes on
    text_below, at = column if is_text else None, text.find("\n", at)
    while at >= 0 and (line := _LINE.match(text, at)):
        indent, content = len(line[1]), line[2].rstrip()
        start, end = line.start(2), line.start(2) + len(content)
        if not content or content.startswith("{{"):  # Helm's actions may have any indentation
            pass
        elif text_below is not None and indent > text_below:
            entries.append(Entry(parents[-1][1], (start, end), True))
        elif content.startswith("#"):
            if old := _COMMENTED_ENTRY.match(content):
                entries.append(Entry((old["key"],), (start + old.end(), end), False))
        elif _is_outside(content, indent, column):
            break
        elif not (named := _KEY.match(content)) or (named["equals"] and column >= 0 and content[0] != "-"):
            entries.append(_entry(parents[-1][1], text, start, end))
        else:
            depth = indent + 2 * content.startswith("- ")
            while parents[-1][0] >= depth:
                parents.pop()
            keys = (*parents[-1][1][:1], named["key"][-100:]) if named["key"] else parents[-1][1]
            if named["key"]:
                parents.append((depth, keys))
            text_below = indent if _TEXT_FOLLOWS.fullmatch(content, named.end()) else None
            if text_below is None:
                entries.append(_entry(keys, text, start + named.end(), end))
        at = line.end()
    return Block(entries, at if at >= 0 else len(text))


def _is_outside(content: str, indent: int, column: int) -> bool:
    if column < 0:
        return bool(_END_OF_SECTION.match(content))
    return indent < column or (indent == column and not content.startswith("- "))


def _entry(keys: tuple[str, ...], text: str, start: int, end: int) -> Entry:
    written = text[start:end].removesuffix(",")
    if len(written) > 1 and written[0] == written[-1] and written[0] in "\"'":
        return Entry(keys, (start + 1, start + len(written) - 1), True)
    return Entry(keys, (start, end), written.startswith(('"', "'", '["', "['")))
