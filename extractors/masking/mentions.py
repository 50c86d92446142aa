"""Finds the places where a text holds the name of a secret."""

import re
import string
from typing import NamedTuple

from extractors.masking import names
from extractors.masking.names import Secrecy
from extractors.masking.values import Style

LOOK_AROUND = 500  # how many characters are searched for a name's line, parent or record
_MAX_NAME = 100
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_REST_OF_NAME = re.compile(r"[\w-]*+(?>(?<=secrets)\.[\w-]+|(?<=passwords)\.[\w-]+)?", re.ASCII)
_WORD_BEFORE = re.compile(r"(\w{1,20})[ :]\Z")
_PARENT = re.compile(r"(?<![\w.-])([\w.-]++)[\"']?[ \t]*:[ \t]*\{?\s*\Z")
_SECTION = re.compile(r"\[([\w.-]+)\]\s*")


class Mention(NamedTuple):
    """One place in a text where a secret's name occurs."""

    text: str
    style: Style
    name: str
    secrecy: Secrecy
    start: int
    end: int
    before: str  # its line up to the name

    def followed_by(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.end)

    @property
    def column(self) -> int:
        """Where the name starts, with its quote."""
        return len(self.before.rstrip("\"'"))


def find_mentions(text: str, lowered: str, style: Style) -> list[Mention]:
    mentions, end = [], 0
    while hint := names.HINT.search(lowered, end):
        lead = text[max(hint.start() - _MAX_NAME, end) : hint.start()]
        start = hint.start() - len(lead[len(lead.rstrip(_NAME_CHARACTERS)) :].lstrip(".-"))
        rest = _REST_OF_NAME.match(text, hint.end())
        end = rest.end() if rest else hint.end()
        name = text[max(start, end - 2 * _MAX_NAME) : end]
        if secrecy := names.secrecy_of(name):
            earlier = text[max(start - LOOK_AROUND, 0) : start]
            if name.lower() in ("key", "keys") and (owner := _owner_of_key(earlier, text[end : end + 3])):
                secrecy = names.secrecy_of(f"{owner}_{name}") if not names.is_setting(owner) else secrecy
            mentions.append(Mention(text, style, name, secrecy, start, end, earlier.rpartition("\n")[2]))
    return mentions


def _owner_of_key(earlier: str, later: str) -> str | None:
    """The word that says what a bare `key` is for: the one before it, as in "API key", or the mapping around it."""
    if (word := _WORD_BEFORE.search(earlier[-21:])) and word[1].lower() in names.SECRET_KEY_WORDS:
        return word[1]
    if not later.lstrip("\"' ").startswith((":", "=")):
        return None
    *lines, line = earlier.split("\n")
    if (brace := unclosed(line, "{", "}")) >= 0:
        return _parent(line[:brace])
    if line.strip(" \t\"'"):
        return None
    for above in reversed(lines):
        if section := _SECTION.fullmatch(above):
            return section[1]
        if above.strip(" \t{") and indent_of(above) < indent_of(line):
            return _parent(above)
    return None


def _parent(line: str) -> str | None:
    return found[1] if (found := _PARENT.search(line[-_MAX_NAME:])) else None


def unclosed(text: str, opening: str, closing: str) -> int:
    """The offset of the last bracket that is still open at the end of the text, or -1."""
    opened, closed = text.rfind(opening), text.rfind(closing)
    while closed > opened >= 0:
        opened, closed = text.rfind(opening, 0, opened), text.rfind(closing, 0, closed)
    return opened


def line_before(text: str, at: int) -> str:
    """The line up to an offset, as far back as `LOOK_AROUND`."""
    return text[max(at - LOOK_AROUND, 0) : at].rpartition("\n")[2]


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def key_column(line: str) -> int:
    """Where a line of YAML starts, after any dashes."""
    return len(line) - len(line.lstrip(" \t-"))
