"""Respells the macros in function bodies and initialisers that the grammar would not take for calls."""

import re
from collections.abc import Callable

from extractors.languages.cpp.preprocessing import heads
from extractors.languages.cpp.preprocessing.tokens import (
    ATTRIBUTES,
    CLASS_KEYS,
    KEYWORDS,
    PRIMITIVES,
    SPECIFIERS,
    STATEMENT_WORDS,
    Tokens,
    is_macro,
    is_word,
)

_BEFORE_STATEMENT = frozenset({";", "{", "}", ":", ")", "else", "do"})
_BEFORE_BLOCK = frozenset({")", "]", "else", "do", "try", "const", "mutable", "noexcept", "__try", "__finally"})
_STARTS_TYPE = PRIMITIVES | SPECIFIERS | {"struct", "union", "enum"}
_STARTS_STATEMENT = frozenset({"return", "throw", "goto", "break", "continue", "if", "for", "while", "do"})
_OPERATOR_WORDS = frozenset({"and", "or", "xor"})
_NO_TYPES = STATEMENT_WORDS | SPECIFIERS | CLASS_KEYS
_OPERATORS = frozenset({*"<>+-^~!", "..."})
_SIZED_TYPE = re.compile(r"(?:u?int(?:\d+|ptr)|s?size|ptrdiff|char\d+)_t")  # the grammars take these for keywords
_MAX_HEAD_TOKENS = 60


class Statements:
    def __init__(self, tokens: Tokens, local_type: Callable[[int, int], int], *, is_c: bool) -> None:
        self._tokens, self._words = tokens, tokens.words
        self._local_type = local_type  # respells a declaration, and returns the token after it
        self._is_c = is_c

    def respell(self, at: int, end: int, *, is_block: bool) -> None:
        """Go through some tokens. `is_block` says whether they are statements, and not an expression or a list."""
        words, tokens = self._words, self._tokens
        outer: list[tuple[int, bool]] = []  # for each open bracket: its closer, and `is_block` around it
        resumed = at
        while at < end:
            word = words[at]
            if outer and at >= outer[-1][0]:
                is_block = outer.pop()[1]
            elif word in ("(", "[", "{"):
                if (closer := tokens.closer(at)) > at:
                    outer.append((closer, is_block))
                    is_block = word == "{" and self._opens_block(at, is_block)
            elif is_word(word):
                starts = is_block and (at == resumed or words[at - 1] in _BEFORE_STATEMENT)
                if (after := self._word(at, end, is_block, starts)) > at:
                    at = resumed = after
                    continue
            at += 1

    def _opens_block(self, at: int, in_block: bool) -> bool:
        before = self._words[at - 1]
        return before in _BEFORE_BLOCK or (in_block and before in _BEFORE_STATEMENT)

    def _word(self, at: int, end: int, is_block: bool, starts: bool) -> int:
        """Respell what starts at a word. Returns the token to go on from, which is `at` if none was passed over."""
        words, tokens = self._words, self._tokens
        word, is_call = words[at], words[at + 1] == "("
        if starts and word in CLASS_KEYS and (words[at + 1] == "{" or words[at + 2] in ("{", ":")):
            return self._local_type(at, end)
        if word not in STATEMENT_WORDS and (starts or words[at - 1] == "("):
            is_typed = is_word(words[at + 1]) or (words[at + 1] == "*" and is_macro(words[at + 2]))
            if is_typed and (after := self._typed_name(at, is_cast=not starts)) > at:
                return after
            if not self._is_c and (starts or words[at - 2] == "for"):
                self._brace_construction(at)
        if word in KEYWORDS or not (is_call or is_macro(word) or word == "emit"):
            return at
        last = tokens.closer(at + 1) if is_call else at
        if word in ATTRIBUTES or self._is_surplus(at, last, is_block, starts):
            tokens.hide(at, last)
            return last + 1
        following = words[last + 1]
        if is_call and starts and following == ":" and is_macro(word) and tokens.starts_line(at):  # it makes a label
            tokens.hide(at, last + 1)
            return last + 2
        if is_call and starts and (following == "{" or self._lacks_semicolon(at, last)):
            is_named = following not in KEYWORDS and is_word(following) and words[last + 2] in ("=", ";", ",")
            if is_named and not tokens.starts_line(last + 1):  # it names a type, as in `LIST_OF(item) items;`
                tokens.hide(at + 1, last)
                return last + 1
            if not self._end_statement(last):
                tokens.hide(at, last)
                return last + 1
        if (
            is_call
            and following != "("
            and (not is_word(before := words[at - 1]) or before in STATEMENT_WORDS or starts)
        ):
            self._arguments(at + 1)
        return at

    def _typed_name(self, at: int, *, is_cast: bool) -> int:
        """Hide the macros in `struct state FAR *next;` or `(UNALIGNED int *)`, and return the token after the words."""
        items = heads.read_items(self._tokens, at, is_c=self._is_c)
        if not items or any(item.opener or item.word in STATEMENT_WORDS for item in items):
            return at
        after = items[-1].last + 1
        is_named = items[-1].word not in heads.POINTERS
        fits = self._words[after] == ")" and not is_named if is_cast else self._words[after] in ("=", ";", ",", "[")
        if not fits or heads.name_count(items) <= 1 + is_named:
            return at
        heads.respell_variable(self._tokens, items)
        return after

    def _is_surplus(self, at: int, last: int, is_block: bool, starts: bool) -> bool:
        """Whether the code parses only without this macro."""
        words, following = self._words, self._words[last + 1]
        if words[at] == "emit":
            return starts and is_word(following)
        if not is_macro(words[at]):
            return False
        if last > at and (following[-1:] == '"' or words[at - 1][-1:] == '"'):
            return True
        if not is_block:  # an item of a list that brings its own comma
            is_item = words[at - 1] in ("{", ",", ")") or is_macro(words[at - 1])
            return is_item and self._tokens.starts_line(last + 1) and (is_word(following) or following in ("{", "."))
        if not starts:  # an attribute of a variable
            is_named = is_word(words[at - 1]) and words[at - 1] not in KEYWORDS
            is_typed = words[at - 2] == "*" or (is_word(words[at - 2]) and words[at - 2] not in _NO_TYPES)
            return is_named and is_typed and following in (";", "=")
        if last > at:
            return False
        if following in ("{", "}"):
            return True
        return is_word(following) and (
            self._tokens.starts_line(at + 1) or (following in KEYWORDS and following != "const")
        )

    def _lacks_semicolon(self, at: int, last: int) -> bool:
        following = self._words[last + 1]
        if following == "}":
            return is_macro(self._words[at]) and self._tokens.starts_line(last + 1)
        return is_word(following) and following not in _OPERATOR_WORDS

    def _end_statement(self, last: int) -> bool:
        """Put a semicolon after a token, if there is room."""
        tokens = self._tokens
        for offset in (tokens.end(last), tokens.starts[last + 1] - 1):
            if tokens.source[offset : offset + 1] in (b" ", b"\t"):
                tokens.write(offset, b";")
                return True
        return False

    def _arguments(self, opener: int) -> None:
        """Replace each argument that is not an expression, as in `va_arg(list, char *)`, by a zero."""
        tokens = self._tokens
        for first, end in tokens.split(opener, angles=not self._is_c):
            if first == end:
                comma = end if self._words[end] == "," else first - 1
                tokens.blank(comma, comma)
            elif not self._is_expression(first, end):
                tokens.hide(first, end - 1)
                tokens.write(tokens.starts[first], b"0")

    def _is_expression(self, first: int, end: int) -> bool:
        words = self._words
        head, last = words[first], words[end - 1]
        if head in _STARTS_TYPE:
            return head == "typename" or (not self._is_c and first + 1 < end and words[first + 1] in ("(", "{"))
        if head in _STARTS_STATEMENT or last in ("*", "&", "&&", ";", "<", "=", "==", "!=", "%", "/", "|"):
            return False
        if first + 1 == end and _SIZED_TYPE.fullmatch(head):
            return False
        if end - first <= 2 and _OPERATORS.issuperset(words[first:end]):
            return False
        is_declaration = (
            is_word(head)
            and is_word(words[first + 1])
            and first + 1 < end
            and KEYWORDS.isdisjoint(words[first : first + 2])
        )
        return not is_declaration or (is_macro(head) and not is_macro(last))

    def _brace_construction(self, at: int) -> None:
        """Write `Lock held(mutex);` with braces, since the grammar would read it as the declaration of a function."""
        words, tokens, names = self._words, self._tokens, 0
        may_be_product = words[at - 1] == ")"  # as in `(long)count * size(item);`
        for _ in range(_MAX_HEAD_TOKENS):
            if words[at] == "<" and (closer := tokens.angle_closer(at)):
                at = closer
            elif is_word(words[at]):
                names += words[at - 1] != "::" and words[at] not in SPECIFIERS
            elif words[at] != "::" and not (words[at] in ("&", "*") and names == 1 and not may_be_product):
                break
            at += 1
        closer = tokens.closer(at)
        if words[at] != "(" or names != 2 or closer <= at + 1 or words[closer + 1] not in (";", ","):
            return
        is_named = is_word(words[at - 1]) and words[at - 2] not in ("::", "emit", "Q_EMIT", "void")
        if is_named and all(self._is_expression(*item) for item in tokens.split(at, angles=True)):
            while words[at] == "(":
                tokens.write(tokens.starts[at], b"{")
                tokens.write(tokens.starts[closer := tokens.closer(at)], b"}")
                at = closer + 3 if words[closer + 1] == "," else closer
