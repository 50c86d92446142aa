"""Respells the declarations of a file, namespace or class, so that the macros in and between them parse."""

from extractors.languages.cpp.preprocessing import heads
from extractors.languages.cpp.preprocessing.heads import POINTERS, Item
from extractors.languages.cpp.preprocessing.statements import Statements
from extractors.languages.cpp.preprocessing.tokens import (
    ATTRIBUTES,
    CLASS_KEYS,
    KEYWORDS,
    SPECIFIERS,
    Leaf,
    Tokens,
    is_macro,
    is_word,
)

_ACCESS = frozenset({"public", "protected", "private"})
_QT_LABELS = frozenset({"signals", "slots", "Q_SIGNALS", "Q_SLOTS"})
_OWN_SYNTAX = frozenset({"template", "namespace", "using", "static_assert", "concept", "export"})
_ENDS_HEAD = frozenset({"requires", "try"})
_MAX_ITEMS = 40
_MAX_OLD_STYLE_TOKENS = 200


class Declarations:
    def __init__(self, tokens: Tokens, *, is_c: bool) -> None:
        self._tokens, self._words, self._is_c = tokens, tokens.words, is_c
        self._body = 0  # the `{` of the latest declaration's body
        self._statements = Statements(tokens, lambda at, end: self._declaration(at, end, ""), is_c=is_c)

    def respell(self, at: int, end: int, cls: str = "", *, in_class: bool = False) -> None:
        """Go through the declarations between two tokens. `cls` names the class that they are in."""
        tokens, first = self._tokens, at
        while at < end:
            self._body, count = 0, len(tokens.leaves)
            at = min(max(self._declaration(at, end, cls), at + 1), end)
            if self._words[at - 1] in (";", "}") and len(tokens.leaves) == count:
                body = self._body and tokens.starts[self._body]
                tokens.leaves.append(Leaf(tokens.starts[first], tokens.end(at - 1), body, in_class))
            first = first if self._words[at - 1] == ">" else at  # a template's parameters belong to what follows

    def _declaration(self, at: int, end: int, cls: str, items: list[Item] | None = None) -> int:
        """Respell one declaration, and return the token after it. `items` are those that were read already."""
        words, tokens, items = self._words, self._tokens, items or []
        while at < end and len(items) < _MAX_ITEMS:
            word = words[at]
            if word == "[" == words[at + 1] or word == "__extension__":
                tokens.blank(at, last := tokens.closer(at))
                at = last + 1
            elif self._has_own_syntax(at):
                heads.hide(tokens, items)
                return self._keyword(at, end)
            elif word not in _ENDS_HEAD and (item := heads.read_item(tokens, at, cls, is_c=self._is_c)):
                at = item.last + 1
                if self._wraps_function(item) and all(one.is_macro or one.word in SPECIFIERS for one in items):
                    heads.hide(tokens, (one for one in items if one.is_macro))
                    tokens.hide(item.first, item.opener)
                    tokens.blank(item.last, item.last)
                    return self._rest(at, end, is_function=True)
                if all(one.is_macro for one in items) and self._stands_alone(item):
                    heads.hide(tokens, [*items, item])
                    return at
                items.append(item)
            else:
                break
        items = heads.without_attributes(tokens, items)
        if not items:
            return self._rest(at, end) if words[at] not in (";", "}") else at + 1
        if all(item.is_macro for item in items) and (at >= end or words[at] == "}" or len(items) >= _MAX_ITEMS):
            heads.hide(tokens, items)
            return at
        if (after := self._macro_use(items, at, end) or self._type(items, at, end, cls)) is not None:
            return after
        position = heads.function_name(tokens, items)
        if position is None:
            heads.respell_variable(tokens, items, is_named=words[at] != "(")
            return self._rest(at, end)
        name = items[position]
        if self._is_c and (body := self._old_style_body(name)):
            items, at = items[: position + 1], body
        heads.respell_function(tokens, items, position)
        self._parameters(name.opener)
        return self._rest(at, end, is_function=True)

    def _has_own_syntax(self, at: int) -> bool:
        word, following = self._words[at : at + 2]
        if word == "extern":
            return following[:1] == '"'
        if self._is_c:
            return word in ("static_assert", "_Static_assert")
        return word in _OWN_SYNTAX or word in _ACCESS or (word in _QT_LABELS and following == ":")

    def _wraps_function(self, item: Item) -> bool:
        """As in `EXPORT(int open(void)) {`."""
        words, first = self._words, item.opener + 1
        if not (item.is_macro and item.opener and words[item.last - 1] == ")" and words[item.last + 1] in ("{", ";")):
            return False
        is_typed = is_word(words[first]) and (is_word(words[first + 1]) or words[first + 1] == "*")
        return is_typed and item.word not in ATTRIBUTES and len(self._tokens.split(item.opener)) == 1

    def _stands_alone(self, item: Item) -> bool:
        """Whether an item is a macro that stands for whole declarations, and has no semicolon."""
        following = self._words[item.last + 1]
        if not item.opener or item.is_special or item.word in KEYWORDS or item.word in ATTRIBUTES:
            return False
        if not (is_word(following) or following in ("", "}")) or not self._tokens.starts_line(item.last + 1):
            return False
        return not item.is_macro or is_macro(following)

    def _keyword(self, at: int, end: int) -> int:
        words, tokens, word = self._words, self._tokens, self._words[at]
        if word == "template":
            if words[at + 1] == "<":
                return (tokens.angle_closer(at + 1) or at) + 1
            first = at - (words[at - 1] == "extern")
            tokens.hide(first, last := self._last_token(at, end))  # an explicit instantiation
            return last + 1
        if word == "using":
            return self._last_token(at, end) + 1
        if word == "extern":
            return at + 2 + (words[at + 2] == "{")
        if word == "export":
            return at + 1
        if word in _QT_LABELS:
            tokens.blank(at, at + 1)
            tokens.write(tokens.starts[at], b"public:")
            return at + 2
        if word in _ACCESS:
            if words[at + 1] in _QT_LABELS:
                tokens.blank(at := at + 1, at)
            return at + 2
        if word != "namespace":
            return self._rest(at + 1, end)
        name = heads.read_item(tokens, at + 1, "", is_c=False)
        at = name.last + 1 if name else at + 1
        if extra := heads.read_item(tokens, at, "", is_c=False):
            heads.hide(tokens, [extra])
            at = extra.last + 1
        return at + 1 if words[at] == "{" else self._rest(at, end)

    def _last_token(self, at: int, end: int) -> int:
        """The declaration's semicolon, or else the last token before its scope ends."""
        at = self._tokens.closer(at)
        while at < end - 1 and self._words[at] != ";" and self._words[at + 1] != "}":
            at = self._tokens.closer(at + 1)
        return at

    def _macro_use(self, items: list[Item], at: int, end: int) -> int | None:
        """Respell `REGISTER(thing);`, or `TEST(suite, name) { ... }`, which becomes a function for the walker."""
        tokens, last, following = self._tokens, items[-1], self._words[at]
        if last.is_special or last.word in KEYWORDS:
            return None
        leading = [item for item in items[:-1] if item.word not in SPECIFIERS]
        is_bare = not leading or all(item.is_macro and tokens.starts_line(item.last + 1) for item in leading)
        is_bare = is_bare and (not leading or bool(last.is_macro and last.opener))
        if is_bare and following in (";", "->", ".") and (last.opener or (last.is_macro and len(items) == 1)):
            tokens.hide(items[0].first, at := self._last_token(at, end))
            return at + 1
        if not (is_bare and following == "{" and last.is_macro and (last.opener or len(last.word) > 4)):
            return None
        heads.hide(tokens, items[:-1])
        if self._words[tokens.closer(at) + 1] == ";" and self._words[tokens.closer(at) - 1] not in (";", "}", "{"):
            tokens.hide(last.first, tokens.closer(at) + 1)  # a list, and not a body
            return tokens.closer(at) + 1
        start = tokens.starts[last.first]
        tokens.macro_bodies[start] = (start, tokens.end(last.last))
        tokens.blank(last.first, last.last)
        tokens.write(start, b"T f")
        tokens.write(tokens.starts[last.opener] if last.opener else start + 3, b"(")
        tokens.write(tokens.end(last.last) - 1, b")")
        self._statements.respell(at + 1, tokens.closer(at), is_block=True)
        self._body = at
        return tokens.closer(at) + 1

    def _type(self, items: list[Item], at: int, end: int, cls: str) -> int | None:
        """Respell the definition of a class, struct, union or enumeration, if the items start one."""
        words, tokens = self._words, self._tokens
        keys = [position for position, item in enumerate(items) if item.word in CLASS_KEYS]
        if not keys or (self._is_c and items[keys[-1]].word == "class"):
            return None
        names = [item for item in items[keys[-1] + 1 :] if item.word != "final"]
        is_forward = words[at] == ";" and items[keys[-1]].word == "class"
        is_variable = len(names) > 1 and not any(item.is_macro for item in names)  # or an alias: `class Cart cart{};`
        if is_variable and words[at] != ":" and words[tokens.closer(at) - 1] not in (";", "}"):
            return None
        if words[at] not in ("{", ":") and not is_forward:
            return None
        if any(item.word in POINTERS or (item.opener and not item.is_macro) for item in names):
            return None
        bare = [item for item in names if not item.opener]
        name = ([item for item in bare if not item.is_macro] or bare or names)[-1:]
        heads.hide(tokens, (item for item in names if item not in name))
        heads.hide(tokens, (item for item in items[: keys[0]] if item.word not in SPECIFIERS))
        if name and name[0].opener:
            tokens.hide(name[0].opener, name[0].last)
        colon, is_enum = at, items[keys[0]].word == "enum"
        while at < end and words[at] not in ("{", ";"):
            at = tokens.closer(at) + 1
        if (is_enum or "decltype" in words[colon:at]) and colon < at and words[at] == "{":
            tokens.hide(colon, at - 1)
        if words[at] != "{":
            return at
        closer = tokens.closer(at)
        if is_enum:
            self._enumerators(at)
        else:
            self.respell(at + 1, closer, name[0].word if name else "", in_class=True)
        return self._declaration(closer + 1, end, cls, [Item("}", closer, closer)])

    def _enumerators(self, opener: int) -> None:
        words, tokens = self._words, self._tokens
        for first, end in tokens.split(opener):
            is_named = False
            while first < end and is_word(words[first]):
                last = tokens.closer(first + 1) if words[first + 1] == "(" else first
                is_lone = last == first and (first + 1 == end or not tokens.starts_line(first + 1))
                if is_named or not (is_lone or words[first + 1] == "="):
                    tokens.hide(first, last)
                else:
                    is_named = True
                first = last + 1
            if not is_named and first == end and words[end] == ",":
                tokens.blank(end, end)

    def _old_style_body(self, name: Item) -> int | None:
        """The `{` of a function that declares its parameters after their list: `int f(a) int a; {`."""
        words, at = self._words, name.last + 1
        listed = words[name.opener + 1 : name.last]
        if not listed or not is_word(words[at]) or listed[0] in KEYWORDS or set(listed[1::2]) - {","}:
            return None
        ahead = words[at : at + _MAX_OLD_STYLE_TOKENS]
        brace = at + ahead.index("{") if "{" in ahead else None
        return brace if brace and words[brace - 1] == ";" else None

    def _parameters(self, opener: int) -> None:
        tokens = self._tokens
        for at, end in tokens.split(opener, angles=True):
            items = heads.read_items(tokens, at, is_c=self._is_c) if end - at > 2 else []
            if heads.name_count(items) > 2 or any(item.is_macro for item in items):
                is_named = self._words[items[-1].last + 1] != "("
                heads.respell_variable(tokens, heads.without_attributes(tokens, items), is_named=is_named)

    def _rest(self, at: int, end: int, *, is_function: bool = False) -> int:
        """Respell what follows a declaration's head: further declarators, an initialiser or a body."""
        words, tokens = self._words, self._tokens
        has_initializers = False
        while at < end and words[at] not in (";", "}"):
            word, last = words[at], tokens.closer(at)
            if word == "=":
                while last < end and words[last] not in (";", "}"):
                    last = tokens.closer(last) + 1
                self._statements.respell(at + 1, last, is_block=False)
                return last + 1
            if word == "{":
                is_body = words[at - 1] in (")", "const", "noexcept") or (
                    is_function and not (has_initializers and words[at - 1] not in (")", "}", "..."))
                )
                self._statements.respell(at + 1, last, is_block=is_body)
                if is_body:
                    self._body = at
                    return last + 1
            elif word == "(" and words[at - 1] != ")" and is_macro(words[at + 1]) and words[at + 2] == "*":
                tokens.hide(at + 1, at + 1)  # a calling convention
            elif word == "(" and words[at - 1] == ")":
                self._parameters(at)
            elif word == "->":  # a trailing type, as in `auto (max)() -> T`
                is_function = True
            elif word == ":":
                has_initializers = True
            elif word in ATTRIBUTES or (is_macro(word) and words[at - 1] in (")", "]")):
                tokens.hide(at, last := tokens.closer(at + 1) if words[at + 1] == "(" else at)
            at = last + 1
        return at + 1
