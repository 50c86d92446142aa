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
_INTERPOLATION = r"""\\\((?>"(?>[^"\\\n]|\\.)*+"|[^()"\n]|\((?>"(?>[^"\\\n]|\\.)*+"|[^()"\n])*+\)){0,400}+\)"""
# Comments, strings and regular expressions. An empty group at the end of each says that it is never closed.
_QUOTED = re.compile(
    r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
    r'|(?P<long>(?<!#)(?P<hashes>#*+)"""(?=\s))(?s:(?>\\(?P=hashes).|.))*?(?:"""(?P=hashes)|(?P<unclosed>\Z))'
    r"|(?<!#)(?P<slashes>#++)/(?=\r?\n)(?s:.*?)(?:/(?P=slashes)|(?P<endless>\Z))"
    r'|(?<!#)(?P<marks>#++)(?P<quote>["/])[^\n]*?(?:(?P=quote)(?P=marks)|(?P<raw>$))'
    rf'|"(?>{_INTERPOLATION}|\\.|[^"\n])*+(?:"|(?P<plain>$))',
    re.MULTILINE,
)


def misread(text: str) -> bool:
    """A directive inside a chain of calls parses without an error, but cuts the chain."""
    return "#if" in text


def respell(text: str) -> str:
    text = _LEADING_AND.sub(r"&\1", _without_unclosed_strings(text))
    text = _UNNAMED.sub(r"\1  ", text)
    text = _BLANKED.sub(lambda found: " " * len(found[0]), text)
    return _VOID_VALUE.sub(_as_number, _EMPTY_ARGUMENTS.sub(r"\1  ", text))


def _without_unclosed_strings(text: str) -> str:
    """The grammar may read their words as code. If a long one is unclosed, any earlier one may be at fault."""
    found = list(_QUOTED.finditer(text))
    if found and found[-1]["unclosed"] is not None:
        start = next(one for one in found if one["long"]).start()
        text = text[:start] + _as_error(text[start:])
    return _QUOTED.sub(lambda one: _as_error(one[0]) if one.lastgroup in ("endless", "raw", "plain") else one[0], text)


def _as_error(text: str) -> str:
    """Blanks after one character that Swift does not have, so that the file still counts as `partial`."""
    return "'" + "\n".join(" " * len(line.encode()) for line in text[1:].split("\n"))


def _as_number(found: re.Match[str]) -> str:
    line = found.string[max(found.start() - _MAX_LINE, 0) : found.end(1)].rpartition("\n")[2]
    return found[0] if _DECLARATION.search(line) else f"{found[1]}00"
