"""Splits C or C++ into tokens, and overwrites them in a copy of the text."""

import re
from functools import lru_cache
from typing import NamedTuple

Span = tuple[int, int]  # byte offsets

_COMMENT = r"//(?>\\\r?\n|[^\n])*+|/\*.*?(?:\*/|\Z)"
_STRING = r'"(?>\\.|[^"\\\n])*+"?'
_CHARACTER = r"'(?>\\.|[^'\\\n]){1,10}+'"
_CODE = (
    rf'(?:u8|[uUL])?(?:R"(?P<fence>[^\s()\\]{{0,16}})\(.*?(?:\)(?P=fence)"|\Z)|{_STRING}|{_CHARACTER})'
    r"|[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+|\.?\d(?>[\w.]|'(?=\w))*+|::|->|\.\.\.|&&|\#\#|[=!]=|[^\s\\]"
)
_DIRECTIVE = rf"^[ \t]*+\#(?>[^\n\\/\"']++|\\\r?\n|{_COMMENT}|{_STRING}|{_CHARACTER}|[^\n])*+"
_OBJECTIVE_C = r"^@(?:interface|protocol(?![^\n]*;)|implementation)\b.*?(?:^@end|\Z)|^@[^\n]*"

# Both patterns are for text that is decoded as Latin-1, in which a character's index is its byte offset.
CODE_TOKEN = re.compile(rf"(?P<comment>{_COMMENT})|{_CODE}", re.DOTALL | re.ASCII)
FILE_TOKEN = re.compile(
    rf"(?P<comment>{_COMMENT})|(?P<directive>{_DIRECTIVE}|{_OBJECTIVE_C})|{_CODE}", re.DOTALL | re.MULTILINE | re.ASCII
)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PRIMITIVES = word_set(
    "void char short int long float double signed unsigned bool _Bool wchar_t auto __int64 __int128 _Complex"
)
CLASS_KEYS = frozenset({"class", "struct", "union", "enum"})
SPECIFIERS = word_set(
    "const volatile static extern inline virtual explicit constexpr consteval constinit mutable register"
    " typedef friend typename thread_local _Noreturn _Atomic restrict"
)
STATEMENT_WORDS = word_set(
    "if else for while do switch case default return goto break continue try catch throw new delete co_return"
    " co_await co_yield using namespace template operator and or not xor asm __asm __asm__ __try __except"
    " __finally"
)
CASTS = frozenset({"static_cast", "dynamic_cast", "const_cast", "reinterpret_cast"})
TYPE_OPERATORS = frozenset({"decltype", "typeof", "__typeof", "__typeof__"})
ATTRIBUTES = frozenset({"__attribute__", "__attribute", "__declspec", "_Pragma", "__pragma", "alignas", "_Alignas"})
KEYWORDS = (
    PRIMITIVES
    | CLASS_KEYS
    | SPECIFIERS
    | STATEMENT_WORDS
    | TYPE_OPERATORS
    | word_set("sizeof alignof _Alignof __alignof__ typeid noexcept static_assert _Static_assert _Generic requires")
    | CASTS
    | word_set("offsetof defined this true false nullptr NULL")
    | word_set("public protected private override final __volatile__ __extension__ __VA_ARGS__ __VA_OPT__")
)

_MACRO = re.compile(
    r"_*[A-Z][A-Z\d_]{2,}|(?:Py|NS)_[A-Z_]+|__[a-z]\w*|_[A-Z][a-z]\w*_|_Pragma|_Thread_local|_Null\w+|_Nonnull|alignas"
)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_MAX_TEMPLATE_TOKENS = 400


def is_word(token: str) -> bool:
    return (token[:1].isalpha() or token[:1] == "_") and token[-1] not in "\"'"


@lru_cache(maxsize=20_000)
def is_macro(token: str) -> bool:
    """Whether a word is spelled as macros and compilers' extensions usually are."""
    return token not in KEYWORDS and bool(_MACRO.fullmatch(token))


def blanked(text: bytearray) -> bytearray:
    return text.translate(_BLANKS)


def outermost(spans: list[Span]) -> list[Span]:
    """The spans in order, without those that start in another."""
    kept: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end))
    return kept


class Leaf(NamedTuple):
    """A declaration that holds no others, by its byte offsets."""

    start: int
    end: int
    body: int  # the `{` of a function, or else 0
    in_class: bool


class Tokens:
    """A file's tokens, without comments and directives. Methods take a token's index."""

    PADDING = 3  # empty tokens at the end, so that looking ahead needs no check

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.text = bytearray(source)  # what the grammar will parse
        self.words: list[str] = []
        self.starts: list[int] = []
        self.hidden: list[Span] = []
        self.macro_bodies: dict[int, Span] = {}
        self.leaves: list[Leaf] = []
        self._closers: dict[int, int] = {}

    def pair_brackets(self) -> None:
        """Call it once the tokens are complete. A brace also ends the brackets that were left open inside it."""
        words, braces, others = self.words, list[int](), list[int]()
        for at, word in enumerate(words):
            if word in _CLOSERS:
                (braces if word == "{" else others).append(at)
            elif word == "}" and braces:
                self._closers[opened := braces.pop()] = at
                while others and others[-1] > opened:
                    others.pop()
            elif word in (")", "]") and others and (not braces or others[-1] > braces[-1]):
                self._closers[others.pop()] = at
        words += [""] * self.PADDING
        self.starts += [len(self.source)] * self.PADDING

    def closer(self, at: int) -> int:
        """The bracket that closes this one. Any other token is its own closer."""
        return self._closers.get(at, at)

    def angle_closer(self, at: int) -> int | None:
        """The `>` for this `<`, if it can start a list of template arguments."""
        depth = 0
        for _ in range(_MAX_TEMPLATE_TOKENS):
            word = self.words[at]
            if word in (";", ")", "}", "]", ""):
                break
            depth += (word == "<") - (word == ">")
            if depth == 0:
                return at
            at = self.closer(at) + 1
        return None

    def split(self, opener: int, *, angles: bool = False) -> list[tuple[int, int]]:
        """The first token of each item between commas in a bracket, and the token after it."""
        items, first, at, end = [], opener + 1, opener + 1, self.closer(opener)
        while at < end:
            if self.words[at] == ",":
                items.append((first, at))
                first = at + 1
            elif angles and self.words[at] == "<":
                at = self.angle_closer(at) or at
            at = self.closer(at) + 1
        return [*items, (first, end)] if end > opener + 1 else []

    def end(self, at: int) -> int:
        return self.starts[at] + len(self.words[at])

    def starts_line(self, at: int) -> bool:
        return self.source.find(b"\n", self.end(at - 1), self.starts[at]) >= 0

    def blank_span(self, start: int, end: int) -> None:
        self.text[start:end] = blanked(self.text[start:end])

    def blank(self, first: int, last: int) -> None:
        self.blank_span(self.starts[first], self.end(last))

    def hide(self, first: int, last: int) -> None:
        """Blank some tokens, and leave their names to the walker."""
        self.blank(first, last)
        self.hidden.append((self.starts[first], self.end(last)))

    def is_blank(self, at: int) -> bool:
        return self.text[self.starts[at]] == ord(" ")

    def write(self, offset: int, text: bytes) -> None:
        self.text[offset : offset + len(text)] = text
