"""Reduces Python source to what decides its behaviour: no comments, docstrings, blank lines or line wrapping.

Two sources with one normal form behave alike. The reverse holds for the way in which a formatter wraps lines, with its
trailing commas and parentheses, but not for every change of style. Parsing codelake's source with `ast` would take
about a second, so this works on bytes, and looks at single lines only where a statement is wrapped.
"""

import re
from itertools import compress

_DOUBLE_QUOTED = rb'"""[^"\\]*+(?:(?:\\[\s\S]|"(?!""))[^"\\]*+)*"""|"[^"\\]*+(?:\\[\s\S][^"\\]*+)*"'
_COMMENT_OR_STRING = re.compile(b"(#.*|%s|%s)" % (_DOUBLE_QUOTED, _DOUBLE_QUOTED.replace(b'"', b"'")))
# While the code is worked on, one byte stands for each string. Neither byte is valid in code.
_STRING, _DOCSTRING = b"\1", b"\0"
_STRING_STATEMENT = re.compile(rb"\n *+r?\x01(?=\n)")
_BACKSLASH = re.compile(rb" *\\\n\s*")
_OPENING, _CLOSING = b"([{", b")]}"
_AS_PARENTHESES = bytes.maketrans(b"[{]}", b"(())")
_NESTED = re.compile(rb"\(,*\)")
# What stands before a bracket that makes a tuple, a list or a group, and not a call or a subscript.
_BEFORE_A_VALUE = b" ([{=*-~:"
# What stands before an expression that reaches to the end of its statement.
_BEFORE_THE_REST = re.compile(
    rb" *(?:return|if|elif|while|yield|yield from|with|for .* in|assert(?: .*,)?|.*[^=!<>]=|.* ->) \Z"
)
_BEFORE_A_BARE_TUPLE = re.compile(rb" *(?:return|yield|with|(?!assert )[^=]*,[^=]* =) \Z")


def _all_but(kept: bytes) -> bytes:
    return bytes(range(256)).translate(None, kept)


_NOT_NESTING, _NOT_LISTING, _NOT_STRINGS = _all_but(b"()[]{}\n"), _all_but(b"()[]{},"), _all_but(_STRING + _DOCSTRING)


def normal_form(source: bytes) -> bytes:
    """The code with a mark for each string, followed by the strings."""
    parts = _COMMENT_OR_STRING.split(source.replace(b"\r\n", b"\n"))
    strings = [part for part in parts[1::2] if part[:1] != b"#"]
    parts[1::2] = [b"" if part[:1] == b"#" else _STRING for part in parts[1::2]]
    code = b"".join(parts)
    if b"\\" in code:
        code = _BACKSLASH.sub(b" ", code)
    code = _STRING_STATEMENT.sub(_DOCSTRING, b"\n".join([b"", *_statements(code), b""]))
    kept = compress(strings, code.translate(None, _NOT_STRINGS))
    return b"\0".join([code.replace(_DOCSTRING, b""), *kept])


def _statements(code: bytes) -> list[bytes]:
    """The logical lines that are not empty."""
    nesting = code.translate(_AS_PARENTHESES, _NOT_NESTING)
    while b"()" in nesting:
        nesting = nesting.replace(b"()", b"")
    lines, unmatched = code.split(b"\n"), nesting.split(b"\n")
    depth = first = 0
    for number in compress(range(len(lines)), unmatched):
        first = first if depth else number
        depth += len(unmatched[number]) - 2 * unmatched[number].count(b")")
        if not depth:
            wrapped = slice(first, number + 1)
            lines[wrapped] = [_unwrapped(lines[wrapped], unmatched[wrapped]), *[b""] * (number - first)]
    return list(filter(None, map(bytes.rstrip, lines)))


def _unwrapped(lines: list[bytes], unmatched: list[bytes]) -> bytes:
    """Join a statement's lines. `unmatched` has each line's brackets that are not paired within it."""
    text = lines[0][: -len(lines[0].lstrip())]
    opened: list[int | None] = []  # for each open bracket, its place in `text` if it ends a line
    for line, brackets in zip(map(bytes.strip, lines), unmatched, strict=True):
        if not line:
            continue
        if opened and line[0] in _CLOSING:
            start = opened[-1]
            text = text + line if start is None else _closed(text[:start], text[start:], line, len(opened) == 1)
        elif not opened or text[-1] in _OPENING or (line[:1] == b"." and line[1:2] not in b".0123456789"):
            text += line
        else:
            text += b" " + line
        if brackets:
            closed = brackets.count(b")")
            opened[len(opened) - closed :] = [None] * (len(brackets) - closed)
            if len(brackets) > closed and line[-1] in _OPENING:
                opened[-1] = len(text) - 1
    return text


def _closed(before: bytes, bracketed: bytes, line: bytes, is_outermost: bool) -> bytes:
    """Add the line that closes a bracket, and drop the comma or the parentheses that only the wrapping needed."""
    bracket, inside = bracketed[:1], bracketed[1:].removesuffix(b",")
    is_value = before[-1:] in _BEFORE_A_VALUE
    if bracket != (b"(" if is_value else b"["):  # a call, a list, a set or a dictionary
        return before + bracket + inside + line
    if before.endswith(b" import "):
        return before + inside + line[1:]
    is_rest = is_value and is_outermost and line in (b")", b"):") and _BEFORE_THE_REST.match(before)
    if _has_comma(inside):
        if b"lambda" in inside:  # its commas make no tuple, so the last one may
            return before + bracketed + line
        is_bare = bool(is_rest and _BEFORE_A_BARE_TUPLE.match(before))
    elif bracketed.endswith(b","):
        return before + bracketed + line
    else:
        is_bare = bool(is_rest and inside)
    return before + inside + line[1:] if is_bare and not _is_generator(inside) else before + bracket + inside + line


def _is_generator(code: bytes) -> bool:
    return b" for " in code and _has_comma(code.replace(b",", b"").replace(b" for ", b","))


def _has_comma(code: bytes) -> bool:
    """Whether there is a comma outside all brackets."""
    listing, count = code.translate(_AS_PARENTHESES, _NOT_LISTING), 1
    while count:
        listing, count = _NESTED.subn(b"", listing)
    return bool(listing)
