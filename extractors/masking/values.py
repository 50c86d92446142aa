"""Reads a value out of text, and judges whether it could be a secret."""

import re
from enum import Enum
from functools import cache
from typing import NamedTuple

from extractors.masking.names import Secrecy, word_set

Span = tuple[int, int]


class Style(Enum):
    """What kind of text it is, which decides what counts as a value."""

    NAME = "name"  # such as the script `token:create`: only shapes count
    CODE = "code"  # a value must be a literal
    PROSE = "prose"  # a value may also be a single word, but not a sentence as in `token: the token to send`
    CONFIG = "config"  # a value may also be the rest of the line
    VALUES = "values"  # a file of deployment values, such as `.tfvars`: all of them are masked


class Strings(NamedTuple):
    """One string, or several that are concatenated."""

    spans: list[Span]  # without the quotes
    end: int


# Judging

# A longer value is masked whatever it holds. What is masked is not read again, which keeps the time linear.
MAX_HARMLESS = 300

_REFERENCE = re.compile(
    r"\$[A-Z_][A-Z0-9_]*|\$[a-z_]*(?:pass|pw|secret|token|key)[a-z_]*|\$[({][\w.]+(?:[)}]|:-\}|:\?.*)?"
    r"|\$\{env:\w+\}?|\$\(\w+ .*"
    r"|[$#]?\{\{.*|<.*>|[#%]?\{[\w.]*\}|%(?:\(\w+\))?[sv]|%[A-Z_]+%|[*.\u2026]*"
)
_KEYWORDS = word_set(
    "true false yes no on off null none nil undefined str string bytes int integer number bool boolean object any"
    " unset required optional enabled disabled read write inherit include omit same-origin basic bearer"
)
_EXPRESSION = re.compile(r"(?:self|this|os|process|settings|config|var)\.|!(?:Ref|Sub|GetAtt) ")
_RUN = re.compile(r"[A-Za-z0-9]{8,}")
_LETTERS_AROUND_DIGIT = re.compile(r"\d[A-Za-z]|[A-Za-z]\d{3}")


def is_reference(value: str) -> bool:
    """Whether the value only refers to a secret that is kept elsewhere, as `${DB_PASSWORD}` does."""
    return bool(_REFERENCE.fullmatch(value))


def looks_generated(value: str) -> bool:
    """Whether it is a long number, or one word in which letters and digits are mixed."""
    if value.isdigit():
        return len(value) >= 6
    return " " not in value and any(_LETTERS_AROUND_DIGIT.search(run) for run in _RUN.findall(value))


def is_secret(value: str, secrecy: Secrecy, *, is_quoted: bool) -> bool:
    """Whether to mask a value whose name has this secrecy."""
    if not secrecy or len(value) > MAX_HARMLESS:
        return bool(secrecy)
    word = value.rstrip(".,;)")
    if is_reference(value) or word.lower() in _KEYWORDS:
        return False
    if not is_quoted and (_EXPRESSION.match(value) or (word.isdigit() and len(word) < 4) or len(word) == 0):
        return False
    return secrecy is Secrecy.CERTAIN or looks_generated(value)


def secrets_among(text: str, spans: list[Span], secrecy: Secrecy, *, is_quoted: bool) -> list[Span]:
    return [(start, end) for start, end in spans if is_secret(text[start:end], secrecy, is_quoted=is_quoted)]


# Reading

_OPENING = re.compile(
    r"(?:[rbufRBUFLNE@$]{1,2}#?)?(?P<quote>\"\"\"|'''|\\?[\"'`]|[\u201c\u2018])"
    r"|<<[-~]?[\"']?(?P<heredoc>\w+)[\"']?\n"
)
_CLOSING = {"\u201c": "\u201d", "\u2018": "\u2019"}
_ENDS_STATEMENT = re.compile(r"[ \t]*(?:[,;)}#]|$)", re.MULTILINE)
# Between two strings: an operator, perhaps around a variable; a line break before an indented string; or nothing.
_JOINT = re.compile(
    r"\s{0,80}+(?:\+|\.\.?|\|\|)\s{0,80}+(?:[\w.$]{1,80}+\s{0,80}+\+\s{0,80}+)?"
    r"|[ \t]*+\\\n[ \t]*|\n[ \t]++(?!\"\"\")| ?"
)
_KEY_FOLLOWS = re.compile(r"[ \t]*(?::|=>)")


def read_string(text: str, at: int) -> Strings | None:
    """The string or here document that starts at an offset. One that is never closed ends with its line."""
    if not (opening := _OPENING.match(text, at)):
        return None
    start = opening.end()
    if opening["heredoc"]:
        last = re.compile(rf"^[ \t]*{opening['heredoc']}$|\Z", re.MULTILINE).search(text, start)
        return last and Strings([(start, last.start())], last.end())
    quote = _CLOSING.get(opening["quote"], opening["quote"])
    end = _end_of_body(text, start, quote, r"[\s\S]" if len(quote) == 3 else r"[^\n]")
    if not text.startswith(quote, end) and quote == opening["quote"]:
        further = _end_of_body(text, start, quote, r"[^\n]|\n(?![ \t]*\n)")
        if text.startswith(quote, further) and _ENDS_STATEMENT.match(text, further + len(quote)):
            end = further
    return Strings([(start, end)], end + len(quote) * text.startswith(quote, end))


def read_concatenation(text: str, at: int) -> Strings | None:
    """Read a string with any that are joined to it: `"a" + "b"`, `"a" "b"` or `'it''s'`."""
    if not (first := read_string(text, at)):
        return None
    spans, end = first
    while (joint := _JOINT.match(text, end)) and (more := read_string(text, joint.end())):
        is_closed = more.end > more.spans[0][1]
        if not is_closed or _KEY_FOLLOWS.match(text, more.end) or text[more.end - 1] != text[end - 1]:
            break
        spans += more.spans
        end = more.end
    return Strings(spans, end)


def _end_of_body(text: str, start: int, quote: str, character: str) -> int:
    return body.end() if (body := _body(quote, character).match(text, start)) else start


@cache
def _body(quote: str, character: str) -> re.Pattern[str]:
    return re.compile(rf"(?>(?!{re.escape(quote)})(?:\\.|{character}))*+")
