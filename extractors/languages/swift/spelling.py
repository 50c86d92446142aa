"""Rewrites valid Swift that the grammar cannot parse. The result has the same length, so positions stay.

The walker reads its text from the original source, so only the shape of the tree changes.
"""

import re

# The grammar takes `#if` in few places, so the parser gets the code of all branches without the directives.
_DIRECTIVE = r"^[ \t]*+#(?:if|elseif|else|endif)\b[ -.0-~\t]*+"
_NEWER_WORDS = (
    r"\bnonisolated\((?:unsafe|nonsending)\)"
    r"|(?<=\bthrows)\([\w. ]{1,80}+\)"
    r"|(?<=[:>] )(?:sending|isolated|__owned|__shared)(?= [\w@(\[])"
    r"|(?<=[=(] )consume(?= \w)|(?<=\()consume(?= \w)|\bisolated(?= deinit\b)"
    r"|~(?=Copyable\b|Escapable\b)|#(?=_sourceLocation\b|isolation\b)"
    r"|(?<=\t\t\t)@MainActor(?= func )|(?<= {12})@MainActor(?= func )"  # of a local function
    r"|^[ \t]*+#(?:error|warning)\([ -~]*\)(?=\r?$)"
)
# It takes the `{` after `if let x = await f()` for a closure.
_AWAIT = (
    r"(?<== )await(?= )|(?<=\bif )await(?= )|(?<=\bswitch )await(?= )|(?<=\btry[?!] )await(?= )|(?<=\btry )await(?= )"
)
_BLANKED = re.compile(f"{_DIRECTIVE}|{_NEWER_WORDS}|{_AWAIT}", re.MULTILINE | re.ASCII)
_UNNAMED = re.compile(r"(\bcase \w++\(|= \()_:")
_LEADING_AND = re.compile(r"(?<=\w)(\r?\n[ \t]*+)&(?= [A-Z])")  # of a type `A & B` that is wrapped
_EMPTY_ARGUMENTS = re.compile(r"(@\w++)\(\)")
_VOID_VALUE = re.compile(r"(\(|\w: |\breturn |= )\(\)(?=[),]|[ \t]*+\r?$)", re.MULTILINE)
# `f(g())` after `->` or in a declaration is a type, and only a value may become a number.
_DECLARATION = re.compile(r"\b(?:func|typealias|case)\b|->|\b(?:var|let) \w++:[^=]*+$")
_MAX_LINE = 200


def misread(text: str) -> bool:
    """A directive inside a chain of calls parses without an error, but cuts the chain."""
    return "#if" in text


def respell(text: str) -> str:
    text = _LEADING_AND.sub(r"&\1", text)
    text = _UNNAMED.sub(r"\1  ", text)
    text = _BLANKED.sub(lambda found: " " * len(found[0]), text)
    return _VOID_VALUE.sub(_as_number, _EMPTY_ARGUMENTS.sub(r"\1  ", text))


def _as_number(found: re.Match[str]) -> str:
    line = found.string[max(found.start() - _MAX_LINE, 0) : found.end(1)].rpartition("\n")[2]
    return found[0] if _DECLARATION.search(line) else f"{found[1]}00"
