"""Reads the type of a macro's replacement from its tokens, since the grammar does not parse it.

A replacement that ends in an expression has that expression's type. One that ends in the head of a method, as in
`struct name##_test : base { Cart cart; }; void name##_test::run()`, has a tuple of the classes whose members the body
after the macro sees. Each parameter that is used gets a type parameter, so a use's arguments fill it in.
"""

from collections.abc import Sequence

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Definition, Flag, Passing
from extractors.languages.cpp.preprocessing.tokens import (
    CASTS,
    CLASS_KEYS,
    KEYWORDS,
    PRIMITIVES,
    SPECIFIERS,
    Tokens,
    is_word,
)
from extractors.languages.cpp.standard import arithmetic_type
from extractors.languages.cpp.walker import ARROW, CppWalker

_ACCESS = frozenset({"public", "protected", "private"})
_BEFORE_TYPE = SPECIFIERS | CLASS_KEYS | _ACCESS
_MAX_DEPTH = 12
_MAX_SUFFIXES = 24

_Read = tuple[int, int]  # an expression, and the token after it


class Replacement:
    """The replacement of the macro that is the walker's scope. Methods take the indexes of tokens."""

    def __init__(self, walker: CppWalker, words: Sequence[str]) -> None:
        self._walker, self._macro, self._depth = walker, walker.definitions[walker.scope], 0
        self._tokens = Tokens(b"")
        self._words = self._tokens.words
        for before, word in zip(("", *words), words, strict=False):  # `a##b` becomes one word
            if "##" in (before, word) and self._words and self._words[-1] != ",":
                self._words[-1] += word
            else:
                self._words.append(word)
        self._end = len(self._words)
        self._tokens.pair_brackets()
        self._positions = {one.name: at for at, one in enumerate(self._macro.parameters)}
        self._classes: dict[str, int] = {}  # those that it declares, each as a tuple of itself and its bases

    def value(self) -> int:
        words, first, at = self._words, 0, 0
        while at < self._end:
            if words[at] in ("struct", "class"):
                self._declare_class(at + 1)
            elif words[at] in (";", "=", "else"):
                first = at + 1
            at = self._tokens.closer(at) + 1
        return self._method_head(first) or self._expression(first, self._end)

    def _find(self, wanted: Sequence[str], at: int, end: int) -> int:
        """The first of some tokens that is outside brackets, or else `end`."""
        while at < end and self._words[at] not in wanted:
            at = self._tokens.closer(at) + 1
        return min(at, end)

    def _define(self, name: str, kind: str, parent: int, declared: int = UNKNOWN) -> int:
        line = self._macro.start_line
        self._walker.definitions.append(Definition(name, kind, parent, line, line, Flag.HIDDEN, declared))
        return len(self._walker.definitions) - 1

    # Classes

    def _declare_class(self, at: int) -> None:
        walker, words = self._walker, self._words
        after = self._tokens.closer(at + 1) + 1 if words[at + 1] == "(" else at + 1
        name, after = "".join(words[at:after]), after + (words[after] == "final")
        opener = self._find(("{", ";"), after, self._end) if words[after] == ":" else after
        if words[opener] != "{":
            return
        cls = self._define("", "struct", walker.scope)
        classes = [walker.instance(walker.add(ex.Defined(cls)))]
        while after < opener and words[after] in (":", ","):
            base, after = self._type(after + 1)
            classes.append(base or self._parameter(words[after - 1]))
        self._classes[name] = walker.add(ex.Tuple(tuple(classes)))
        at, end = opener + 1, self._tokens.closer(opener)
        while at < end:
            at += 2 * (words[at] in _ACCESS)
            self._declare_member(cls, at)
            at = self._tokens.closer(self._find((";", "{"), at, end)) + 1

    def _declare_member(self, cls: int, at: int) -> None:
        """A method is declared without a type, so that it hides its namesakes."""
        declared, at = self._type(at)
        name, following = self._words[at : at + 2]
        if self._is_name(name) and following in (";", "=", "{", ",", "(", "["):
            self._define(name, "field", cls, UNKNOWN if following in ("(", "[") else declared)

    def _method_head(self, at: int) -> int:
        """The classes for `void name::run()`."""
        words = self._words
        if words[at] != "void":
            return UNKNOWN
        colons = self._find(("::",), at, self._end)
        name = "".join(words[at + 1 : colons])
        if words[colons + 2] != "(" or self._find(("{",), colons, self._end) < self._end:
            return UNKNOWN
        owner = self._classes.get(name) or self._parameter(name)
        return self._walker.add(ex.Tuple((owner,))) if owner else UNKNOWN

    # Names and types

    def _is_name(self, word: str) -> bool:
        """Whether a word means the same in each use of the macro."""
        return word.isidentifier() and word.isascii() and word not in KEYWORDS and word not in self._positions

    def _parameter(self, word: str) -> int:
        walker, position = self._walker, self._positions.get(word)
        if position is None or self._macro.parameters[position].passing == Passing.VARIADIC:
            return UNKNOWN
        if not self._macro.parameters[position].type:
            index = self._define("", "type_parameter", walker.scope)
            self._macro.type_parameters.append(index)
            self._macro.parameters[position].type = walker.instance(walker.add(ex.Defined(index)))
        return walker.add(ex.Parameter(walker.scope, position))

    def _name(self, at: int, *, is_type: bool, owner: int | None = None) -> tuple[int, tuple[int, ...], int]:
        """A name that may be qualified, its template arguments, and the token after them."""
        walker, words = self._walker, self._words
        if words[at] == "::":
            owner, at = walker.add(ex.Name(FILE, "", Space.TYPE)), at + 1
        while is_word(word := words[at]):
            closer = self._tokens.angle_closer(at + 1) if words[at + 1] == "<" and not walker.is_c else None
            types = self._template_arguments(at + 1, closer) if closer else ()
            at = (closer or at) + 1
            space = Space.TYPE if is_type or words[at] == "::" else Space.CALLED if words[at] == "(" else Space.VALUE
            if not self._is_name(word) or owner == UNKNOWN:
                owner = UNKNOWN
            else:
                owner = walker.name(word, space) if owner is None else walker.member(owner, word, space)
            if words[at] != "::":
                return owner, types, at
            owner, at = walker.add(ex.ClassOf(walker.instance(owner, types))) if types else owner, at + 1
        return UNKNOWN, (), at

    def _template_arguments(self, at: int, closer: int) -> tuple[int, ...]:
        types: list[int] = []
        self._depth += 1
        while at < closer and self._depth < _MAX_DEPTH:
            declared, at = self._type(at + 1)
            if self._words[at] not in (",", ">"):
                declared, at = UNKNOWN, closer
            types.append(declared)
        self._depth -= 1
        return tuple(types)

    def _type(self, at: int) -> _Read:
        walker, words = self._walker, self._words
        while words[at] in _BEFORE_TYPE:
            at += 1
        first = at
        while words[at] in PRIMITIVES:
            at += 1
        if at > first:
            number = arithmetic_type(" ".join(words[first:at]))
            declared = walker.literal(number) if number else UNKNOWN
        elif number := arithmetic_type(words[at]):
            declared, at = walker.literal(number), at + 1
        else:
            named, types, at = self._name(at, is_type=True)
            declared = named and walker.instance(named, types)
        while words[at] in ("*", "&", "&&", "const", "volatile"):
            declared, at = walker.pointer(declared) if declared and words[at] == "*" else declared, at + 1
        return declared, at

    # Expressions

    def _expression(self, at: int, end: int) -> int:
        """The value of all the tokens in a range. With a binary operator it is unknown."""
        self._depth += 1
        value, after = self._operand(at) if self._depth < _MAX_DEPTH else (UNKNOWN, end)
        self._depth -= 1
        return value if after == end else UNKNOWN

    def _operand(self, at: int) -> _Read:
        walker, words, first = self._walker, self._words, at
        while words[at] in ("*", "&") or self._is_cast(at):
            at = self._tokens.closer(at) + 1
        prefixes = []
        while first < at:
            prefixes.append(first)
            first = self._tokens.closer(first) + 1
        value, at = self._suffixes(*self._primary(at))
        for prefix in reversed(prefixes[:_MAX_DEPTH]):
            if words[prefix] == "(":
                value = self._type(prefix + 1)[0]
            elif value:
                value = walker.pointer(value) if words[prefix] == "&" else walker.behind(value, "operator*")
        return value if len(prefixes) <= _MAX_DEPTH else UNKNOWN, at

    def _is_cast(self, at: int) -> bool:
        """`(name)(x)` may be a call, so it is not taken for one."""
        words, closer = self._words, self._tokens.closer(at)
        if words[at] != "(" or closer == at:
            return False
        is_type = words[closer - 1] == "*" or words[closer - 1] in PRIMITIVES or is_word(words[closer + 1])
        return is_type and self._type(at + 1)[1] == closer

    def _primary(self, at: int) -> _Read:
        walker, tokens, word = self._walker, self._tokens, self._words[at]
        following = self._words[at + 1]
        if word == "(":
            items = tokens.split(at)
            return self._expression(*items[-1]) if items else UNKNOWN, tokens.closer(at) + 1
        if word in CASTS and following == "<" and (closer := tokens.angle_closer(at + 1)):
            declared, after = self._type(at + 2)
            return declared if after == closer else UNKNOWN, tokens.closer(closer + 1) + 1
        if word == "new" and not walker.is_c:
            made, at = self._type(at + 1)
            return made and walker.pointer(made), tokens.closer(at) + 1 if self._words[at] in ("(", "{") else at
        if following not in ("(", "::", "<") and (own := self._classes.get(word) or self._parameter(word)):
            return own, at + 1
        return self._called(*self._name(at, is_type=False))

    def _called(self, named: int, types: tuple[int, ...], at: int) -> _Read:
        """The result of a call if arguments follow a name, and otherwise the name."""
        if self._words[at] != "(":
            return UNKNOWN if types else named, at
        arguments = []
        for first, end in self._tokens.split(at, angles=True) if named else ():
            is_spread = any("__VA_ARGS__" in word or word == "..." for word in self._words[first:end][-2:])
            arguments.append(self._walker.add(ex.Spread(UNKNOWN)) if is_spread else self._expression(first, end))
        return named and self._walker.add(ex.Call(named, tuple(arguments), (), types)), self._tokens.closer(at) + 1

    def _suffixes(self, value: int, at: int) -> _Read:
        walker, words = self._walker, self._words
        for _ in range(_MAX_SUFFIXES):
            if words[at] == "[":
                value, at = value and walker.add(ex.Index(value, UNKNOWN)), self._tokens.closer(at) + 1
            elif words[at] in (".", "->"):
                owner = walker.behind(value, ARROW) if words[at] == "->" else value
                value, at = self._called(*self._name(at + 1, is_type=False, owner=owner))
            elif words[at] == "(":
                value, at = UNKNOWN, self._tokens.closer(at) + 1
            else:
                break
        return value, at
