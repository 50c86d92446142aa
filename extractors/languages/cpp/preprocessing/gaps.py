"""Respells valid code that the grammars do not know, such as `new T*[n]` and `object->*member`."""

from collections.abc import Callable

from extractors.languages.cpp.preprocessing.tokens import KEYWORDS, Tokens, is_macro, is_word

_MAX_TYPE_TOKENS = 40


def respell_gaps(tokens: Tokens, *, is_c: bool) -> None:
    rules = _OF_BOTH if is_c else _OF_CPP
    for at, word in enumerate(tokens.words):
        if word in rules and not tokens.is_blank(at):
            rules[word](tokens, at)
        elif word[-1:] == '"' and not tokens.is_blank(at):
            _joined_string(tokens, at)
        elif word[:1].isdigit() and tokens.words[at + 1].isupper() and is_word(tokens.words[at + 1]):
            _unit(tokens, at + 1)


def _joined_string(tokens: Tokens, at: int) -> None:
    """`"%" PRIu64 "\\n"`."""
    words = tokens.words
    if is_macro(words[at - 1]) and not is_word(words[at - 2]):
        tokens.hide(at - 1, at - 1)
    is_suffix = tokens.end(at) == tokens.starts[at + 1] and not words[at + 1][:1].isupper()
    if is_suffix or words[at - 1] in ("extern", "operator"):
        return
    while is_word(words[at := at + 1]) and words[at] not in KEYWORDS and words[at + 1] != "(":
        tokens.hide(at, at)


def _unit(tokens: Tokens, at: int) -> None:
    """`64 KB`."""
    if not tokens.is_blank(at) and not tokens.starts_line(at) and tokens.words[at + 1] != "(":
        tokens.hide(at, at)


def _assertion(tokens: Tokens, at: int) -> None:
    last = tokens.closer(at + 1)
    tokens.hide(at, last + (tokens.words[last + 1] == ";" and tokens.words[at - 1] not in ("else", ")")))


def _bare_condition(tokens: Tokens, at: int) -> None:
    """`if IS_EMPTY(list) {`, where the macro brings the parentheses."""
    if tokens.words[at + 1].isupper() and tokens.words[at + 2] == "(":
        tokens.hide(at + 1, at + 1)


def _new_pointers(tokens: Tokens, at: int) -> None:
    """`new T*[n]`, and `new (T)`, which would be read as a placement."""
    words, closer = tokens.words, tokens.closer(at + 1)
    if words[at + 1] == "(" and words[closer + 1] in (";", ")", ",") and words[at - 1] != "operator":
        tokens.blank(at + 1, at + 1)
        tokens.blank(closer, closer)
    for one in range(at + 1, min(at + _MAX_TYPE_TOKENS, len(words) - 1)):
        if words[one] in ("(", "[", "{", ";", ")"):
            return
        if words[one] == "const" or (words[one] == "*" and words[one + 1] in ("[", "*")):
            tokens.blank(one, one)


def _member_pointer_use(tokens: Tokens, at: int) -> None:
    if tokens.words[at + 1] == "*":
        tokens.blank(at, at)


def _member_pointer_type(tokens: Tokens, at: int) -> None:
    words, first = tokens.words, at - 1
    if words[at + 1] == "*" and is_word(words[first]):
        while words[first - 1] == "::" and is_word(words[first - 2]):
            first -= 2
        tokens.hide(first, at)


def _assignment(tokens: Tokens, at: int) -> None:
    words = tokens.words
    if words[at + 1] == "delete" and words[at + 2] == ";":
        tokens.blank(at, at + 1)
    elif words[at + 1] == "default" and words[at + 2] == ";":
        tokens.blank(at, at + 2)
        tokens.write(tokens.starts[at], b"{")
        tokens.write(tokens.starts[at + 2], b"}")
    elif words[at + 1] == "{" and words[tokens.closer(at + 1) + 1] in (",", ")") and words[at + 2] == "}":
        tokens.blank(at + 1, at + 2)
        tokens.write(tokens.starts[at + 1], b"0")
    elif words[at - 2] == "(" and not is_word(words[at - 3]) and len(tokens.split(at - 2)) > 1:  # `(a = b, c)`
        tokens.write(tokens.starts[at], b"|")
    if words[at - 1] == "*" and tokens.end(at - 1) < tokens.starts[at]:  # a default for a pointer without a name
        tokens.blank(at - 1, at - 1)


def _sized_cast(tokens: Tokens, at: int) -> None:
    """`unsigned(size)`. The walker still reads the type from the original text."""
    words = tokens.words
    if (
        words[at + 1] in ("(", "{")
        and words[at + 2] != "*"
        and (not is_word(words[at - 1]) or words[at - 1] == "return")
    ):
        tokens.write(tokens.starts[at], b"t" * len(words[at]))


def _decltype(tokens: Tokens, at: int) -> None:
    if tokens.words[at + 1] == "(" and len(items := tokens.split(at + 1, angles=True)) > 1:
        tokens.hide(at + 2, items[-1][0] - 1)


def _typename(tokens: Tokens, at: int) -> None:
    if tokens.words[at + 1] == "::" or tokens.words[at + 2] in ("::", "<", "("):
        tokens.blank(at, at)


def _template_parameters(tokens: Tokens, at: int) -> None:
    """A macro among them becomes a parameter without a name, which is how a constraint is written."""
    words = tokens.words
    end = tokens.angle_closer(at + 1) if words[at + 1] == "<" else None
    for one in range(at + 2, end or 0):
        if words[one - 1] in ("<", ",") and words[one + 1] == "(" and is_macro(words[one]):
            tokens.hide(one, tokens.closer(one + 1))
            tokens.write(tokens.starts[one], b"int")


_OF_BOTH: dict[str, Callable[[Tokens, int], None]] = {
    "static_assert": _assertion,
    "_Static_assert": _assertion,
    "if": _bare_condition,
}
_OF_CPP = _OF_BOTH | {
    "new": _new_pointers,
    "->": _member_pointer_use,
    ".": _member_pointer_use,
    "::": _member_pointer_type,
    "=": _assignment,
    **dict.fromkeys(("unsigned", "long", "short"), _sized_cast),
    "decltype": _decltype,
    "typename": _typename,
    "template": _template_parameters,
}
