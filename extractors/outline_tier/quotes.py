"""Finds strings without the grammar, which may read a string's words as code after a syntax error."""

import re

C_COMMENTS = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
CHARACTER = r"'(?:[^'\\\n]|\\[^\n])'"

_PATH = re.compile(r"""(["'])[\w./:+-]*\1""")


def lexer(skipped: str, long: str, end: str, quotes: str) -> str:
    """A pattern for a string, or for what is `skipped`. An unclosed string runs to the end of its line or file.

    `long` and `end` match the delimiters of a string of several lines, and each of `quotes` encloses one of one line.
    """
    short = "|".join(rf"{quote}(?>[^{quote}\\\n]|\\.)*+{quote}?" for quote in quotes)
    return rf"(?s:(?P<skipped>{skipped})|(?P<long>{long}).*?(?:(?P<end>{end})|(?P<unclosed>\Z))|{short})"


def without_quoted_words(pattern: str, text: str) -> str:
    """Empties the strings. A plain path stays, as an import may need it.

    If a long string is unclosed, any earlier one may be the one that lacks its end, so the text stops at the first.
    """
    found = list(re.finditer(pattern, text))
    if found and found[-1]["unclosed"] is not None:
        text = text[: next(one for one in found if one["long"]).end("long")]
    return re.sub(pattern, _emptied, text)


def _emptied(found: re.Match[str]) -> str:
    if found["skipped"] or _PATH.fullmatch(found[0]):
        return found[0]
    lines = "\n" * found[0].count("\n")
    return found["long"] + lines + (found["end"] or "") if found["long"] else found[0][0] * 2 + lines
