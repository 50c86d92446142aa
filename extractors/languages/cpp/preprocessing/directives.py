"""Reads a file's directives and blanks them. All branches of an `#if` stay, unless they cannot follow each other."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from extractors.languages.cpp.preprocessing.conditions import holds, is_likely
from extractors.languages.cpp.preprocessing.tokens import FILE_TOKEN, Span, Tokens, is_macro

_NAME = re.compile(r"\s*#\s*(\w*)")
_INCLUDED = re.compile(r'\s*(<[^>\n]+>|"[^"\n]+")')
_DEFINED = re.compile(r"\s*([A-Za-z_]\w*)(\([^()]*\))?", re.ASCII)
_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_ENDS = (";", "}", ",", ":")
_CONTINUATIONS = ("else", "{", ":", ".", "=", "&&", "|", "<", "?", "+")
_MAX_NESTING = 30
_MAX_GAP = 200  # characters of white space


class Include(NamedTuple):
    written: str  # with its quotes or angle brackets
    start: int


class Macro(NamedTuple):
    name: str
    parameters: str | None  # with their parentheses
    start: int
    body: Span
    comment: Span  # the comments directly above it


@dataclass
class Directives:
    includes: list[Include] = field(default_factory=list)
    macros: list[Macro] = field(default_factory=list)
    inactive: list[Span] = field(default_factory=list)  # the outermost branches that the default view leaves out
    unlikely: list[Span] = field(default_factory=list)  # likewise for a build without options


class _Branch(NamedTuple):
    condition: str
    start: int  # the offset after its directive
    first: int  # its first token
    is_inactive: bool = False
    is_likely: bool = False


class _Reader:
    def __init__(self, source: bytes, is_c: bool) -> None:
        self.tokens, self.found = Tokens(source), Directives()
        self._text, self._is_c = source.decode("latin-1"), is_c
        self._blocks: list[list[_Branch]] = []  # the open ones, each with its branches so far
        self._defined: dict[str, bool] = {}
        self._comment = (0, 0)  # the latest run of comments that have their lines to themselves

    def read(self) -> None:
        text, words, starts = self._text, self.tokens.words, self.tokens.starts
        for token in FILE_TOKEN.finditer(text):
            kind = token.lastgroup
            if kind == "comment":
                start, end = token.span()
                if not text[max(start - _MAX_GAP, 0) : start].rpartition("\n")[2].strip():
                    self._comment = (self._comment[0] if _adjoins(text, self._comment[1], start) else start, end)
            elif kind == "directive":
                self._directive(*token.span())
            else:
                words.append(token[0])
                starts.append(token.start())

    def _directive(self, start: int, end: int) -> None:
        text, blocks = self._text, self._blocks
        self.tokens.blank_span(start, end)
        name, after = (named[1], named.end()) if (named := _NAME.match(text, start, end)) else ("", end)
        if name in ("include", "include_next", "import") and (path := _INCLUDED.match(text, after, end)):
            written = self.tokens.source[slice(*path.span(1))].decode(errors="replace")
            self.found.includes.append(Include(written, path.start(1)))
        elif name == "define" and (macro := _DEFINED.match(text, after, end)):
            self._define(macro, start, end)
        elif name.startswith("if"):
            blocks.append([self._branch(name, text[after:end], end, [])])
        elif name.startswith("el") and blocks:
            blocks[-1].append(self._branch(name, text[after:end], end, blocks[-1][-_MAX_NESTING:]))
        elif name == "endif" and blocks:
            branches = [*blocks.pop(), _Branch("", start, len(self.tokens.words))]
            spans = [(one, (one.start, following.start)) for one, following in pairwise(branches)]
            _add_outermost([span for one, span in spans if one.is_inactive], self.found.inactive)
            _add_outermost([span for one, span in spans if not one.is_likely], self.found.unlikely)
            if len(blocks) < _MAX_NESTING:
                _keep_what_parses(self.tokens, branches)

    def _define(self, macro: re.Match[str], start: int, end: int) -> None:
        name, body, blocks = macro[1], self._text[macro.end() : end].strip(), self._blocks
        if all(block[-1].is_likely for block in blocks[-_MAX_NESTING:]):
            self._defined[name] = body.split()[:1] != ["0"]
        is_guard = blocks and not self.tokens.words and body in ("", "1") and name in blocks[-1][0].condition.split()
        if not is_guard:
            above = self._comment if _adjoins(self._text, self._comment[1], start) else (0, 0)
            self.found.macros.append(Macro(name, macro[2], macro.start(1), (macro.end(), end), above))

    def _branch(self, directive: str, rest: str, start: int, earlier: list[_Branch]) -> _Branch:
        condition = rest.replace("__cplusplus", "0") if self._is_c else rest
        if directive == "else" or directive.endswith("def"):
            condition = "1" if directive == "else" else f"{'!' * directive.endswith('ndef')}defined {condition}"
        is_inactive = holds(condition) is False or any(holds(one.condition) for one in earlier)
        likely = not is_inactive and not any(one.is_likely for one in earlier) and is_likely(condition, self._defined)
        return _Branch(condition, start, len(self.tokens.words), is_inactive, likely)


def read_directives(source: bytes, *, is_c: bool) -> tuple[Tokens, Directives]:
    reader = _Reader(source, is_c)
    reader.read()
    return reader.tokens, reader.found


def _adjoins(text: str, end: int, start: int) -> bool:
    return 0 < end <= start < end + _MAX_GAP and not text[end:start].strip() and text.count("\n", end, start) < 2


def _add_outermost(spans: list[Span], known: list[Span]) -> None:
    """Add a block's branches to a sorted list, in place of those that are nested in them."""
    inner = []
    while spans and known and known[-1][0] >= spans[0][0]:
        inner.append(known.pop())
    known += sorted(spans + [one for one in inner if not any(start <= one[0] < end for start, end in spans)])


def _keep_what_parses(tokens: Tokens, branches: list[_Branch]) -> None:
    """Where the branches are alternatives for a part of one statement, hide all but the likeliest one."""
    words = tokens.words
    ranges = [(one.first, following.first) for one, following in pairwise(branches)]
    filled = [(first, end) for first, end in ranges if first < end]
    if not filled:
        return
    start = filled[0][0]
    is_between = start == 0 or words[start - 1] in (*_ENDS, "{", ")", "else") or is_macro(words[start - 1])
    wholes = {first: _whole_part(tokens, first, end) if is_between else first for first, end in filled}
    if all(wholes[first] == end for first, end in filled):
        return
    if len(filled) == 1 and not sum(_DEPTHS.get(word, 0) for word in words[start:]):
        own = next(branch for branch, (first, end) in zip(branches, ranges, strict=False) if first < end)
        if own.condition.split()[:1] != ["0"]:  # which may hold prose
            return
    likely = (span for branch, span in zip(branches, ranges, strict=False) if branch.is_likely)
    chosen = next(likely, (len(words), len(words)))
    is_open = wholes.get(chosen[0], chosen[1]) < chosen[1] and chosen[0] < chosen[1]
    for first, end in reversed(filled):
        kept = first if is_open and first > chosen[0] else wholes[first]
        if (first, end) != chosen and kept < end:
            tokens.hide(kept, end - 1)
            del words[kept:end], tokens.starts[kept:end]


def _whole_part(tokens: Tokens, first: int, end: int) -> int:
    """The token after the complete statements, declarations or list items that a branch starts with."""
    words, depth, whole, lead = tokens.words, 0, first, first
    if words[first] in _CONTINUATIONS and words[first - 1] not in (";", ",", "{"):
        return first
    for at in range(first, end):
        depth += _DEPTHS.get(words[at], 0)
        if depth < 0:
            return whole
        if depth == 0 and words[at] in _ENDS:
            lead = at + 1
            whole = lead if words[at] in (";", "}") or lead == end else whole
    rest = words[lead:end]  # a macro may stand for a whole declaration
    is_use = rest and depth == 0 and is_macro(rest[0]) and (len(rest) == 1 or (rest[1], rest[-1]) == ("(", ")"))
    return end if is_use else whole
