"""Reads a file's directives and blanks them. All branches of an `#if` stay, unless they cannot follow each other."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from extractors.languages.cpp.preprocessing.conditions import Truth, holds
from extractors.languages.cpp.preprocessing.tokens import FILE_TOKEN, Span, Tokens, is_macro

_NAME = re.compile(r"\s*#\s*(\w*)")
_INCLUDED = re.compile(r'\s*(<[^>\n]+>|"[^"\n]+")')
_DEFINED = re.compile(r"\s*([A-Za-z_]\w*)(\([^()]*\))?", re.ASCII)
_LACKS = re.compile(r"![\s(]*(?:defined[\s(]*)?\w*HA(?:VE|S)_|VERSION\w*\s*<")
_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_ENDS = (";", "}", ",", ":")
_CONTINUATIONS = ("else", "{", ":", ".", "=", "&&", "|", "<", "?", "+")
_MAX_NESTING = 30


class Include(NamedTuple):
    written: str  # with its quotes or angle brackets
    start: int


class Macro(NamedTuple):
    name: str
    parameters: str | None  # with their parentheses
    start: int
    body: Span
    comment: Span  # the comments directly above it
    is_fallback: bool  # it stands in for what a system or an older library lacks


@dataclass
class Directives:
    includes: list[Include] = field(default_factory=list)
    macros: list[Macro] = field(default_factory=list)
    inactive: list[Span] = field(default_factory=list)  # the outermost branches that the default view leaves out


class _Branch(NamedTuple):
    condition: str
    start: int  # the offset after its directive
    first: int  # its first token


def read_directives(source: bytes, *, is_c: bool) -> tuple[Tokens, Directives]:
    tokens, found, text = Tokens(source), Directives(), source.decode("latin-1")
    words, starts = tokens.words, tokens.starts
    blocks: list[list[_Branch]] = []
    comment = (0, 0)
    for token in FILE_TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "comment":
            start, end = token.span()
            if not text[max(start - 200, 0) : start].rpartition("\n")[2].strip():
                comment = (comment[0] if _adjoins(text, comment[1], start) else start, end)
        elif kind != "directive":
            words.append(token[0])
            starts.append(token.start())
        else:
            start, end = token.span()
            tokens.blank_span(start, end)
            name, after = (named[1], named.end()) if (named := _NAME.match(text, start, end)) else ("", end)
            if name in ("include", "include_next", "import") and (path := _INCLUDED.match(text, after, end)):
                found.includes.append(Include(source[slice(*path.span(1))].decode(errors="replace"), path.start(1)))
            elif name == "define" and (macro := _DEFINED.match(text, after, end)):
                if not (blocks and _is_guard(blocks[-1][0], macro[1], len(words), text[macro.end() : end])):
                    above = comment if _adjoins(text, comment[1], start) else (0, 0)
                    is_fallback = any(len(one) == 1 and _LACKS.search(one[0].condition) for one in blocks[-2:])
                    body = macro.end(), end
                    found.macros.append(Macro(macro[1], macro[2], macro.start(1), body, above, is_fallback))
            elif name.startswith("if"):
                blocks.append([_Branch(_condition(name, text[after:end], is_c), end, len(words))])
            elif name.startswith("el") and blocks:
                blocks[-1].append(_Branch(_condition(name, text[after:end], is_c), end, len(words)))
            elif name == "endif" and blocks:
                branches = [*blocks.pop(), _Branch("", start, len(words))]
                _note_inactive(branches, found.inactive)
                if len(blocks) < _MAX_NESTING:
                    _keep_what_parses(tokens, branches)
    return tokens, found


def _adjoins(text: str, end: int, start: int) -> bool:
    return 0 < end <= start < end + 200 and not text[end:start].strip() and text.count("\n", end, start) < 2


def _condition(directive: str, rest: str, is_c: bool) -> str:
    rest = rest.replace("__cplusplus", "0") if is_c else rest
    return "1" if directive == "else" else f"!{rest}" if directive.endswith("ndef") else rest


def _is_guard(branch: _Branch, name: str, tokens_before: int, body: str) -> bool:
    return tokens_before == 0 and body.strip() in ("", "1") and name in re.findall(r"\w+", branch.condition)


def _note_inactive(branches: list[_Branch], inactive: list[Span]) -> None:
    taken, spans = False, []
    for branch, following in pairwise(branches):
        truth: Truth = False if taken else holds(branch.condition)
        taken = taken or bool(truth)
        if truth is False:
            spans.append((branch.start, following.start))
    inner = []
    while spans and inactive and inactive[-1][0] >= spans[0][0]:
        inner.append(inactive.pop())
    inactive += sorted(spans + [one for one in inner if not any(start <= one[0] < end for start, end in spans)])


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
    likely = (span for branch, span in zip(branches, ranges, strict=False) if holds(branch.condition, unknown=False))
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
