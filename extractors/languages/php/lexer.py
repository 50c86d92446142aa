"""Blanks text that the grammar would read as code: data after `__halt_compiler`, and strings that lack their end.

Its words may be secrets, and would become the names of nodes. All byte offsets and lines are kept.
"""

import re

_OPENING_TAG = re.compile(rb"<\?(?!xml)")
# A string with a word directly after it has most likely taken the next string's opening quote for its end.
_NO_WORD = rb"(?!(?!(?:and|or|xor|as|instanceof)\b)\w)"
_INTERPOLATION = rb"(?:\{\$|\$\{)(?>[^{}]++|\{[^{}]*+\})*+\}"
# Matches up to the next place where something other than well-formed code starts.
_CODE = re.compile(
    rb"(?>[^'\"`/#?<_]++"
    rb"|'(?>[^'\\]++|\\.)*+'" + _NO_WORD + rb'|"(?>[^"\\{$]++|\\.|' + _INTERPOLATION + rb'|[{$])*+"' + _NO_WORD + rb"|"
    rb"`(?>[^`\\]++|\\.)*+`"
    rb"|/\*.*?\*/|(?://|#(?!\[))(?>[^\r\n?]++|\?(?!>))*+"
    rb"|/(?!\*)|#|\?(?!>)|<(?!<<)|(?<=[\w$>:])_|_(?!_halt_compiler\s*+\())*+",
    re.DOTALL | re.IGNORECASE,
)
_HEREDOC = re.compile(rb"""<<<[ \t]*+["']?([\w\x80-\xff]++)["']?""")
_FIRST_WORD = re.compile(rb"[\r\n][ \t]*+([\w\x80-\xff]++)")
_REST_OF_LINE = re.compile(rb"[^\r\n]*+")
_BLANKS = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))
_MAX_BROKEN = 20  # strings, after which the rest of the file is left out


def without_data(source: bytes) -> bytes:
    """An unclosed string ends with its line. An unclosed heredoc or comment takes the rest of the file."""
    kept, at, broken = bytearray(source), _after_markup(source, 0), 0
    while (at := _end_of(_CODE, source, at)) < len(source):
        if source.startswith(b"?>", at):
            at = _after_markup(source, at)
        elif source.startswith(b"<<<", at) and (end := _after_heredoc(source, at)):
            at = end
        elif source[at] in b"'\"`" and (broken := broken + 1) <= _MAX_BROKEN:
            end = _end_of(_REST_OF_LINE, source, at)
            kept[at:end] = b"'".ljust(end - at - 1) + b"'" if end - at > 1 else b" "
            at = end
        else:
            at += not source.startswith(b"_", at)  # what lacks its end keeps a byte, and so stays a syntax error
            kept[at:] = source[at:].translate(_BLANKS)
            break
    return bytes(kept)


def _end_of(pattern: re.Pattern[bytes], source: bytes, start: int) -> int:
    found = pattern.match(source, start)
    assert found
    return found.end()


def _after_markup(source: bytes, start: int) -> int:
    tag = _OPENING_TAG.search(source, start)
    return tag.end() if tag else len(source)


def _after_heredoc(source: bytes, start: int) -> int | None:
    """None if the heredoc has no end."""
    if (opening := _HEREDOC.match(source, start)) is None:
        return start + len(b"<<<")  # as in the marks of a merge conflict
    return next((word.end() for word in _FIRST_WORD.finditer(source, opening.end()) if word[1] == opening[1]), None)
