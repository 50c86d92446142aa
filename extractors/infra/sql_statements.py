"""Splits a SQL script into statements, which are lists of words and bracketed groups.

sqlglot's tokenizers know each dialect's strings, quoted names and comments. Its parser is not used, because it
gives up on procedural bodies and on much of what dump tools write.
"""

import re
import time
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from sqlglot import Dialect, Tokenizer, TokenType
from sqlglot.errors import TokenError

ROUTINES = {"FUNCTION": "function", "PROCEDURE": "procedure", "PROC": "procedure", "TRIGGER": "trigger"}
_KINDS = {"TABLE": "table", "VIEW": "view", **ROUTINES}
_OTHER_OBJECTS = frozenset({"INDEX", "SCHEMA", "TYPE", "POLICY", "PUBLICATION", "RULE", "EVENT", "CAST", "AS", "ON"})
_BATCH_END = "\x01"
_FLAGS = re.IGNORECASE | re.MULTILINE
_HINTS = {
    "tsql": re.compile(r"^[ \t]*go[ \t]*$|\[dbo\]|\bdbo\.|\bdeclare\s+@|\bidentity\s*\(\s*\d|\bor\s+alter\b", _FLAGS),
    "postgres": re.compile(r"\b(?:as|do)\s+\$\w*\$|\w::\w|\bplpgsql\b|\bfrom\s+stdin\b", _FLAGS),
    "mysql": re.compile(r"\b(?:table|exists|into|view)\s+`|\bengine\s*=|\bauto_increment\b|^delimiter\s|^#", _FLAGS),
    "sqlite": re.compile(r"\b(?:table|exists|view|references|from)\s+\[|\bautoincrement\b", _FLAGS),
}
# What a client program reads itself and never sends to the server.
_CLIENT_TEXT = re.compile(r"^copy\b[^;\n]*\bfrom\s+stdin\b.*\n(?s:.*?)(?:^\\\.$|\Z)|^\\[a-z].*", _FLAGS)
# Rows of plain values name nothing, and are most of a dump.
_ROWS = re.compile(
    r"^(insert\s[^;'$]{0,2000}?\bvalues)((?>\s*+\((?>[\w\s,.+:]++|-(?!-)|'[^'\\]*+')*+\)\s*+,?)++)", _FLAGS
)
_GO = re.compile(r"^[ \t]*go(?:[ \t]+\d+)?[ \t;]*(?:--.*)?$", _FLAGS)
_DELIMITER = re.compile(r"^[ \t]*delimiter[ \t]+(\S+).*", _FLAGS)
_VERSIONED_COMMENT = re.compile(r"/\*!\d*(.*?)(?:\*/|\Z)", re.DOTALL)


@dataclass(slots=True)
class Word:
    """A token or a bracketed group. `key` is its upper-case text, `(` for a group, or empty if it is quoted."""

    key: str
    line: int
    end_line: int
    name: str = ""  # its text, if it can be a name
    string: str = ""
    comment: str = ""
    inner: list["Word"] = field(default_factory=list)


class Script:
    def __init__(self, text: str, deadline: float) -> None:
        """Tokenize the text. The dialect that it hints at is tried first, and then the others."""
        self.error, self._deadline = "", deadline
        text = _ROWS.sub(lambda found: found[1] + " " + "\n" * found[2].count("\n"), text)
        self.hint = next((name for name, hint in _HINTS.items() if hint.search(text)), "")
        hinted = self.hint or "postgres"
        for self.dialect in dict.fromkeys((hinted, *_HINTS)):
            self._text = _as_sent(text, self.dialect)
            try:
                self.words = self._words(self._text, 1, strict=True)
                return
            except TokenError:
                continue
        self.dialect, self._text = hinted, _as_sent(text, hinted)
        self.words = self._words(self._text, 1, strict=False)
        self.error = f"a quote or comment is never closed after line {self.words[-1].end_line if self.words else 1}"

    def body(self, quoted: Word) -> list[Word]:
        """The words of a routine that is written as a string."""
        return self._words(quoted.string, quoted.line, strict=False)

    def statements(self, words: list[Word]) -> Iterator[list[Word]]:
        """Split words into statements. A routine may hold semicolons, and other statements may lack them."""
        batches = self.dialect == "tsql" and _BATCH_END in self._text
        start, depth, in_routine = 0, 0, False
        for at, word in enumerate(words):
            if word.key in ("CREATE", "ALTER") and words[start].key not in ("GRANT", "REVOKE", "DENY", "SHOW"):
                kind = subject(words, at)[0]
                is_routine = kind in ROUTINES.values()
                if (is_routine and not depth) if in_routine else (kind or word.key == "CREATE"):
                    yield words[start:at]
                    start, depth, in_routine = at, 0, is_routine
            elif word.key == _BATCH_END or (word.key == ";" and not (in_routine and (depth > 0 or batches))):
                yield words[start:at]
                start, depth, in_routine = at + 1, 0, False
            elif in_routine:
                depth += _nesting(words, at)
        yield words[start:]

    def _words(self, text: str, first_line: int, *, strict: bool) -> list[Word]:
        tokenizer = _tokenizer(self.dialect)(dialect=self.dialect)
        try:
            tokens = tokenizer.tokenize(text)
        except TokenError:
            if strict:
                raise
            tokens = tokenizer.tokens
        breaks = [found.end() for found in re.finditer("\n", text)]
        open_groups = [Word("(", first_line, first_line)]
        for count, token in enumerate(tokens):
            if not count % 4096 and time.thread_time() > self._deadline:
                raise TimeoutError
            line, end_line = (first_line + bisect_right(breaks, offset) for offset in (token.start, token.end))
            words, kind = open_groups[-1].inner, token.token_type
            if kind is TokenType.L_PAREN:
                words.append(Word("(", line, line))
                open_groups.append(words[-1])
            elif kind is TokenType.R_PAREN and len(open_groups) > 1:
                open_groups.pop().end_line = line
            elif kind is TokenType.IDENTIFIER:
                words.append(Word("", line, end_line, token.text))
            elif kind.name.endswith("STRING"):
                words.append(Word("", line, end_line, string=token.text))
            else:
                if token.text in (";", _BATCH_END) and len(open_groups) > 1 and open_groups[-1].inner[:1]:
                    self._close(open_groups)
                for part in token.text.split():
                    name = part if part[0].isalpha() or part[0] == "_" else ""
                    comment = "\n".join(map(str.strip, token.comments)) if kind is TokenType.CREATE else ""
                    open_groups[-1].inner.append(Word(part.upper(), line, end_line, name, comment=comment))
        self._close(open_groups)
        return open_groups[0].inner

    def _close(self, open_groups: list[Word]) -> None:
        if len(open_groups) > 1:
            self.error = self.error or f"a bracket opened at line {open_groups[1].line} is not closed in its statement"
            del open_groups[1:]


def key_at(words: list[Word], at: int) -> str:
    return words[at].key if 0 <= at < len(words) else ""


def subject(words: list[Word], start: int) -> tuple[str, int]:
    """The kind of node that a CREATE or ALTER is about, if any, and the position where its name starts."""
    for at in range(start + 1, min(len(words), start + 20)):
        if words[at].key in _KINDS:
            return _KINDS[words[at].key], at + 1
        if words[at].key in _OTHER_OBJECTS or words[at].key in (";", "CREATE", "COLUMN", "DEFAULT", "EXTENSION"):
            break
    return "", start


def _nesting(words: list[Word], at: int) -> int:
    key, following = words[at].key, key_at(words, at + 1)
    if key == "BEGIN":
        return following not in ("TRAN", "TRANSACTION", "DISTRIBUTED", ";")
    if key == "CASE":
        return key_at(words, at - 1) != "END"
    closes_other = following in ("IF", "LOOP", "WHILE", "REPEAT") and words[at + 1].line == words[at].line
    return -(key == "END" and not closes_other)


def _as_sent(text: str, dialect: str) -> str:
    """The text as a server would get it: without client commands, and with one mark for a batch's end. Lines stay."""
    if dialect == "postgres":
        return _CLIENT_TEXT.sub(lambda found: "\n" * found[0].count("\n"), text)
    if dialect == "tsql":
        return _GO.sub(_BATCH_END, text)
    if dialect == "mysql":
        first, *rest = _DELIMITER.split(_VERSIONED_COMMENT.sub(r" \1 ", text))
        parts = zip(rest[::2], rest[1::2], strict=True)
        return first + "".join(part if end == ";" else part.replace(end, f" {_BATCH_END} ") for end, part in parts)
    return text


@cache
def _tokenizer(dialect: str) -> type[Tokenizer]:
    """A dialect's tokenizer without `COMMANDS`, which would make one string of all that follows CALL or END."""
    return type("ScriptTokenizer", (Dialect.get_or_raise(dialect).tokenizer_class,), {"COMMANDS": set()})
