"""Finds the type and the name among the words that start a declaration, and hides the macros around them."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from extractors.languages.cpp.preprocessing.tokens import (
    ATTRIBUTES,
    CLASS_KEYS,
    PRIMITIVES,
    SPECIFIERS,
    TYPE_OPERATORS,
    Tokens,
    is_macro,
    is_word,
)

POINTERS = frozenset({"*", "&", "&&", "..."})
_SUFFIXES = frozenset({"const", "volatile", "noexcept", "throw", "override", "final", "&", "&&", "asm", "__asm__"})
_NOT_A_TYPE = re.compile(r"API|PORT|EXTERN|PUBLIC|CALL|INLINE|DECL|ATTR|RETURN|CONSTEXPR|STATIC|UNUSED|^_[_A-Z][a-z]")
_NO_FUNCTIONS = TYPE_OPERATORS | SPECIFIERS | _SUFFIXES
_NO_NAMES = SPECIFIERS | CLASS_KEYS | POINTERS
_PROTOTYPE = re.compile(r"\w*(?:PROTO|PARAMS|ARGS)_*|_+P|\w*OF")
_MAX_OPERATOR_TOKENS = 20
_MAX_VARIABLE_ITEMS = 12


class Item(NamedTuple):
    """A name, which may be qualified and have template arguments, with the parentheses after it. Or else a `*`."""

    word: str  # the last one of the name
    first: int
    last: int
    opener: int = 0  # the `(`, if there is one
    is_macro: bool = False
    is_special: bool = False  # a constructor, destructor or conversion, which has no type before it


def read_item(tokens: Tokens, at: int, cls: str, *, is_c: bool) -> Item | None:
    """The item that starts at a token. `cls` names the enclosing class."""
    words, first = tokens.words, at
    if words[at] in POINTERS:
        return Item(words[at], at, at)
    word, owner, is_special = "", cls, False
    while True:
        at += words[at] == "::"
        if words[at] == "~":
            at, is_special = at + 1, True
        if not is_word(words[at]):
            return Item(word, first, at - 1) if word else None
        owner, word, at = word or owner, words[at], at + 1
        if word == "operator" and not is_c:
            is_special = is_word(words[at]) and words[at] not in ("new", "delete")
            ahead = range(at + 1, min(at + _MAX_OPERATOR_TOKENS, len(words)))
            at = next((one for one in ahead if words[one] == "("), at)
        elif words[at] == "<":
            at = (tokens.angle_closer(at) or at - 1) + 1
        is_apart = is_macro(word) and tokens.end(at - 1) < tokens.starts[at]  # `EXPORT ::std::string`
        if words[at] != "::" or is_apart or word in SPECIFIERS or word in PRIMITIVES:
            break
    macro = at == first + 1 and is_macro(word)
    if words[at] != "(" or (word not in TYPE_OPERATORS and word != "operator" and _starts_declarator(tokens, at)):
        return Item(word, first, at - 1, is_macro=macro)
    is_special = is_special or word == owner
    return Item(word, first, tokens.closer(at), at, macro and not is_special, is_special)


def read_items(tokens: Tokens, at: int, *, is_c: bool) -> list[Item]:
    """The items of a parameter or local variable. There are none if they are too many to be one."""
    items: list[Item] = []
    while len(items) < _MAX_VARIABLE_ITEMS and (item := read_item(tokens, at, "", is_c=is_c)):
        items.append(item)
        at = item.last + 1
    return items if len(items) < _MAX_VARIABLE_ITEMS else []


def name_count(items: Sequence[Item]) -> int:
    """How many types, names and macros there are. `unsigned long` is one."""
    return len({item.word in PRIMITIVES or item for item in items if item.word not in _NO_NAMES})


def _starts_declarator(tokens: Tokens, opener: int) -> bool:
    """Whether the parentheses are those of `int (*name)(void)` or `int (name)(void)`, and not a list."""
    words, closer = tokens.words, tokens.closer(opener)
    if words[opener - 1] in PRIMITIVES or words[opener + 1] in ("*", "&", "^"):
        return True
    return words[closer + 1] == "(" and (not is_macro(words[opener - 1]) or "*" in words[opener + 1 : opener + 3])


def hide(tokens: Tokens, items: Iterable[Item]) -> None:
    for item in items:
        tokens.hide(item.first, item.last)


def without_attributes(tokens: Tokens, items: Sequence[Item]) -> list[Item]:
    hide(tokens, (item for item in items if item.word in ATTRIBUTES))
    return [item for item in items if item.word not in ATTRIBUTES]


def function_name(tokens: Tokens, items: Sequence[Item]) -> int | None:
    """The position of the item that names a function, if the head declares one."""
    listed = [(at, item) for at, item in enumerate(items) if item.opener and item.word not in _NO_FUNCTIONS]
    plain = next((at for at, item in listed if not item.is_macro), None)
    if plain is not None:
        return plain
    for at, item in listed:
        before = [one for one in items[:at] if one.word not in SPECIFIERS and one.word not in CLASS_KEYS]
        is_last = all(one.is_macro or one.word in _SUFFIXES for one in items[at + 1 :])
        is_declared = tokens.words[items[-1].last + 1] != "{" and not is_word(tokens.words[item.opener + 2])
        follows_variable = is_declared and len(before) > 1 and "_" in item.word and _may_be_variable(before[-1])
        if before and not before[-1].opener and is_last and (not follows_variable or _PROTOTYPE.fullmatch(item.word)):
            return at
    return None


def _may_be_variable(item: Item) -> bool:
    return not item.is_macro and item.word not in PRIMITIVES and item.word not in POINTERS


def respell_function(tokens: Tokens, items: Sequence[Item], position: int) -> None:
    name, before, words = items[position], items[:position], tokens.words
    if name.is_macro and words[name.last + 1] == "(":  # a macro makes the name: `int PREFIXED(open)(void)`
        tokens.hide(name.first, name.last)
        inner = max(tokens.split(name.opener), default=(name.first, 0))[0]
        tokens.write(tokens.starts[inner], words[inner].encode("latin-1"))
    elif _PROTOTYPE.fullmatch(name.word) and words[name.opener + 1] == "(":  # `int open PROTO((void))`
        tokens.blank(name.first, name.opener)
        tokens.blank(name.last, name.last)
        before = before[:-1]
    if name.is_special:
        hide(tokens, (item for item in before if item.word not in SPECIFIERS))
    else:
        _keep_one_type(tokens, before, unwrap=True)
    hide(tokens, (item for item in items[position + 1 :] if item.word not in _SUFFIXES))


def respell_variable(tokens: Tokens, items: Sequence[Item], *, is_named: bool = True) -> None:
    """`is_named` is false if the name comes after the items, as in `int (*name)(void)`."""
    names = [at for at, item in enumerate(items) if item.word not in SPECIFIERS and item.word not in CLASS_KEYS]
    pointers = [at for at in names if items[at].word in POINTERS]
    names = [at for at in names[1:] if not items[at].opener and at > max(pointers, default=0)]
    names = [at for at in names if items[at].word not in PRIMITIVES and items[at - 1].word not in CLASS_KEYS]
    if not is_named or not names:
        _keep_one_type(tokens, items)
        return
    plain = [at for at in names if not items[at].is_macro]
    is_typed = any(not item.is_macro and item.word not in SPECIFIERS for item in items[: (plain or names)[-1]])
    is_variable = plain and (is_typed or items[plain[-1]].word[0].islower())
    position = plain[-1] if is_variable else names[-1]
    _keep_one_type(tokens, items[:position])
    hide(tokens, (item for item in items[position + 1 :] if item.is_macro))


def _keep_one_type(tokens: Tokens, items: Sequence[Item], *, unwrap: bool = False) -> None:
    """Of the words before a name, hide all but the specifiers and the likeliest type."""
    tagged = [item for before, item in pairwise(items) if before.word in CLASS_KEYS]
    names = [item for item in items if item.word not in _NO_NAMES]
    if len(names) == 1 and not names[0].opener:
        return
    star = next((item.first for item in items if item.word in POINTERS), len(tokens.words))
    types = [item for item in names if item.first < star]
    kept = (
        [item for item in types if item.word in PRIMITIVES or item.word == "}"]
        or tagged[:1]
        or [item for item in types if not item.is_macro][-1:]
        or [item for item in types if not _NOT_A_TYPE.search(item.word)][-1:]
        or types[-1:]
    )
    hide(tokens, (item for item in names if item not in kept))
    if kept and kept[0].is_macro and (macro := kept[0]).opener:
        inner = tokens.words[macro.opener + 1 : macro.last]
        if unwrap and inner and all(is_word(word) or word in ("*", "::") for word in inner):  # `PUBLIC(int) open()`
            tokens.blank(macro.first, macro.opener)
            tokens.blank(macro.last, macro.last)
        else:
            tokens.hide(macro.opener, macro.last)
