"""Highlights source lines as (style, text) pairs. The page turns them into elements, so source is never
read as HTML.
"""

from functools import lru_cache
from pathlib import PurePosixPath

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype
from pygments.util import ClassNotFound

Line = list[tuple[str, str]]

_LONGEST_LINE = 1_000
_MOST_LEXED = 60_000  # characters
_STYLES = (
    (Comment, "comment"), (String.Doc, "comment"), (String, "string"), (Number, "number"), (Keyword, "keyword"),
    (Operator.Word, "keyword"), (Name.Function, "name"), (Name.Class, "name"), (Name.Tag, "name"),
    (Name.Decorator, "number"), (Name.Builtin, "number"),
)  # fmt: skip


def highlight(path: str, before: list[str], shown: list[str]) -> list[Line]:
    """`before` is read only so that `shown` may start inside a string or comment."""
    shown = [line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in shown]
    before = before if sum(map(len, before + shown)) <= _MOST_LEXED else []
    text, lexer = "\n".join([*before, *shown, ""]), _lexer(PurePosixPath(path).name)
    if lexer is None or sum(map(len, shown)) > _MOST_LEXED:
        return [[("", line)] for line in shown]
    lines: list[Line] = [[]]
    for _, kind, value in lexer.get_tokens_unprocessed(text):  # `get_tokens` would end a line at a lone CR
        style = next((style for family, style in _STYLES if is_token_subtype(kind, family)), "")
        for number, part in enumerate(value.split("\n")):
            if number:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == style:
                lines[-1][-1] = (style, lines[-1][-1][1] + part)
            elif part:
                lines[-1].append((style, part))
    return lines[len(before) : len(before) + len(shown)]


@lru_cache(maxsize=256)
def _lexer(name: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(name)
    except ClassNotFound:
        return None
