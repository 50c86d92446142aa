"""Matches a SCIP document's occurrences with the names in the file's text, and notices when the index is stale."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from pipeline.enrich.scip_format import DEFINITION, IMPORT, span

# By `position_encoding`: a codec, and its bytes to the unit.
_UNITS = {1: ("utf-8", 1), 2: ("utf-16-le", 2), 3: ("utf-32-le", 4)}
_UNSTATED = (2, 1, 3)  # older indexers do not say, and most of them count as JavaScript does
_WORD = re.compile(r"[\w$]+")
_IDENTIFIER = r"(?:`((?:[^`]|``)+)`|([\w+$-]+))"
_LAST_DESCRIPTOR = re.compile(rf"(?:^|(?<=[ /#.:!)\]])){_IDENTIFIER}(?:[#.!]|\([\w+$-]*\)\.)$")
_KEYWORD_NAMES = frozenset(
    {"self", "Self", "this", "super", "base", "cls", "crate", "default", "constructor", "new", "var"}
)
_BEFORE_ALIAS = re.compile(r"\b(?:as|import|import\s+type|using)\s+$")
_AFTER_ALIAS = re.compile(r"\s*=\s*require\b")
_ARGUMENTS = re.compile(r"(?:(?:::)?<[^()]{0,200}>|\?\.|!)?\(")
_IMPORTS = re.compile(
    r"^[ \t]*(?:import|export(?=(?: type)? *[{*])|(?:pub(?:\(\w+\))? )?use|using|from [\w.]+ import) "
    r"(?:[^{(\n=]*(?:\{[^{}();]*\}|\([\w\s,]*\))|[^(\n]*$)",
    re.MULTILINE,
)
_MEMBER = re.compile(r"[#:][^#:/]*\.$")
_ALONE = re.compile(r"(?:^|[{,])\s*\0\s*(?:[,}]|$)")


class StaleError(Exception):
    """The document was made from a different version of the file. The message says where they differ."""


class Mention(NamedTuple):
    line: int
    col: int
    word: str
    symbol: str
    roles: int
    edge_type: str | None  # SCIP marks no calls, and few indexers mark imports, so the text decides
    renamed: bool  # the word is not the symbol's name, so some mention must declare it as an alias
    declares_alias: bool


@lru_cache(maxsize=2**16)
def name_of(symbol: str) -> str | None:
    """How a type, term, method or macro is spelled. Modules, locals and constructors have no sure spelling."""
    found = None if symbol.startswith("local ") else _LAST_DESCRIPTOR.search(symbol[-500:])
    name = (found[1] or found[2]).removeprefix("r#").removeprefix("#") if found else ""
    return name if _WORD.fullmatch(name) else None


def mentions(document: Any, text: str, *, marked: bool) -> list[Mention]:
    """The document's occurrences as names in the text.

    `marked` says that the file starts with a byte order mark, which only some indexers count.
    """
    lines = text.split("\n")
    if document.text and document.text.decode("utf-8-sig", "replace").splitlines() != text.splitlines():
        raise StaleError("the SCIP index was made from a different version of this file")
    importing = _import_lines(text)
    stated = document.position_encoding
    faults = []
    for encoding in (stated,) if stated in _UNITS else _UNSTATED:
        for mark in ("", "\ufeff") if marked else ("",):
            try:
                return list(_mentions(document, lines, importing, mark, *_UNITS[encoding]))
            except StaleError as fault:
                faults.append(fault)
    raise faults[0]


def _import_lines(text: str) -> set[int]:
    rows: set[int] = set()
    row = position = 0
    for found in _IMPORTS.finditer(text):
        row, position = row + text.count("\n", position, found.start()), found.start()
        rows.update(range(row, row + found.group().count("\n") + 1))
    return rows


def _mentions(
    document: Any, lines: list[str], importing: set[int], mark: str, codec: str, width: int
) -> Iterator[Mention]:
    for occurrence in document.occurrences:
        symbol, roles = occurrence.symbol, occurrence.symbol_roles
        defines = roles & DEFINITION
        if (where := span(occurrence)) is None or min(where) < 0:
            raise StaleError("an occurrence has a malformed range")
        row, start, last_row, end = where
        if not symbol or (row, start) == (last_row, end):
            continue
        if row >= len(lines):
            raise StaleError(f"it has no line {row + 1}")
        if row != last_row:
            continue
        parts = _split(lines[row] if row else mark + lines[row], start, end, codec, width)
        if parts is None or not _is_whole(*parts):
            raise StaleError(f"line {row + 1} has no name at column {start + 1}")
        before, word, after = parts
        name, bare = name_of(symbol), word.removeprefix("r#").lstrip("#@")
        if not _WORD.fullmatch(bare):  # a quoted key, a module's path or an operator
            continue
        if _MEMBER.search(symbol[-200:]) and _ALONE.search(f"{before[-200:]}\0{after[:40]}") and not defines:
            continue  # in `{ run }`, an indexer may name the field and leave out the variable that fills it
        renamed = name is not None and bare != name and bare not in _KEYWORD_NAMES
        alias = renamed and bool(_BEFORE_ALIAS.search(before[-40:]) or _AFTER_ALIAS.match(after))
        if renamed and not alias and defines:
            raise StaleError(f"line {row + 1} defines {word}, not {name}")
        column = len(before.removeprefix("\ufeff").encode()) + 1
        edge_type = None if roles & IMPORT or row in importing else "calls" if _ARGUMENTS.match(after) else "references"
        yield Mention(row + 1, column, word, symbol, roles, edge_type, renamed, alias)


def _split(line: str, start: int, end: int, codec: str, width: int) -> tuple[str, str, str] | None:
    """The text before a range, in it and after it; None unless the range lies on characters of the line."""
    if line.isascii():
        return (line[:start], line[start:end], line[end:]) if start < end <= len(line) else None
    data, start, end = line.encode(codec), start * width, end * width
    if not start < end <= len(data):
        return None
    try:
        return data[:start].decode(codec), data[start:end].decode(codec), data[end:].decode(codec)
    except UnicodeDecodeError:
        return None


def _is_whole(before: str, word: str, after: str) -> bool:
    """Whether a range neither cuts a name nor ends on a blank."""
    edges = (before[-1:] + word[0], word[-1] + after[:1])
    return word == word.strip() and not any(len(edge) == 2 and f"_{edge}".isidentifier() for edge in edges)
