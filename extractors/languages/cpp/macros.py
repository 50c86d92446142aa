"""Defines macros, and reads the names in code that is not parsed: macros' bodies, and what was blanked."""

import hashlib
import re
from collections.abc import Collection, Sequence
from itertools import accumulate

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Definition, Flag, Parameter, Passing, Role
from extractors.language import USING
from extractors.languages.cpp.preprocessing.directives import Macro
from extractors.languages.cpp.preprocessing.tokens import ATTRIBUTES, CODE_TOKEN, KEYWORDS, PRIMITIVES, is_word
from extractors.languages.cpp.replacements import Replacement
from extractors.languages.cpp.standard import arithmetic_type
from extractors.languages.cpp.walker import ARROW, CppWalker
from extractors.writer import MAX_DOC, MAX_NAME, MAX_SIGNATURE

_WORD = re.compile(r"\w+|\.\.\.")
_PASTE = re.compile(r"\w++(?:\s*+##\s*+\w++)+")
_NAMESPACE = re.compile(r"\bnamespace\s+(\w+)\s*\{")
_MAX_TYPED_BODY = 4000  # characters
_MAX_ARGUMENT_TOKENS = 200


def define_macro(walker: CppWalker, macro: Macro) -> None:
    source, (start, end), row = walker.source, macro.body, walker.point_at(macro.start)[0]
    names, body = _WORD.findall(macro.parameters or ""), source[start:end].decode("latin-1")
    comment = source[slice(*macro.comment)].decode(errors="replace").removesuffix("*/")
    listed = f"({', '.join(names)})" if macro.parameters else ""
    definition = Definition(
        macro.name,
        "macro",
        FILE,
        row + 1,
        row + 1 + body.count("\n"),
        walker.branch_flags(macro.start),
        parameters=[Parameter(name, passing=Passing.VARIADIC if name == "..." else Passing.REQUIRED) for name in names],
        signature=f"#define {macro.name}{listed}"[:MAX_SIGNATURE],
        doc="\n".join(line.strip().lstrip("/*!").strip() for line in comment.splitlines()).strip()[:MAX_DOC],
        body_hash=hashlib.sha256(source[macro.start : end]).hexdigest(),
    )
    walker.definitions.append(definition)
    words = [found[0] for found in CODE_TOKEN.finditer(body[:_MAX_TYPED_BODY]) if found.lastgroup != "comment"]
    with walker.inside(len(walker.definitions) - 1):
        read_names(walker, start, end, names)
        value = _literal(walker, words) if macro.parameters is None else UNKNOWN
        if not value and len(body) <= _MAX_TYPED_BODY:
            value = Replacement(walker, words).value()
        definition.values = [value] if value else []
    if macro.parameters is None and (number := arithmetic_type(" ".join(words))):
        alias = Definition(macro.name, "type", FILE, row + 1, row + 1, definition.flags | Flag.HIDDEN)
        alias.type = walker.literal(number)
        walker.definitions.append(alias)
    if words[:1] == ["namespace"]:
        _open_namespaces(walker, _NAMESPACE.findall(body), row + 1)


def _open_namespaces(walker: CppWalker, names: list[str], line: int) -> None:
    """Where a macro opens namespaces, their members seem to be global. So they and the global one see each other."""
    opened = everything = walker.add(ex.Name(FILE, "", Space.TYPE))
    for name in names:
        parent, walker.scope = walker.scope, FILE
        walker.bind(USING, opened := walker.member(opened, name, Space.TYPE), exported=True)
        walker.scope = len(walker.definitions)
        walker.definitions.append(Definition(name, "namespace", parent, line, line, Flag.HIDDEN))
        walker.bind(USING, everything, exported=True)
    walker.scope = FILE


def _literal(walker: CppWalker, words: list[str]) -> int:
    if len(words) == 1 and words[0][0] == '"' == words[0][-1] and words[0].isascii():
        return walker.literal("string", words[0][1:-1])
    return walker.literal("int") if len(words) == 1 and words[0].isdecimal() else UNKNOWN


def note_pasting(walker: CppWalker, macro: Macro) -> None:
    """Note the names that a macro builds from one of its arguments, as in `handle_##kind`."""
    parameters = _WORD.findall(macro.parameters or "")
    for pasted in _PASTE.findall(walker.source[slice(*macro.body)].decode("latin-1")) if parameters else ():
        parts = _WORD.findall(pasted)
        if len(places := [at for at, part in enumerate(parts) if part in parameters]) == 1:
            at = places[0]
            form = "".join(parts[:at]), parameters.index(parts[at]), "".join(parts[at + 1 :])
            if form not in (forms := walker.pasted.setdefault(macro.name, [])):
                forms.append(form)


def refer_to_pasted(walker: CppWalker, macro: str, arguments: Sequence[str], row: int, column: int) -> None:
    for prefix, position, suffix in walker.pasted.get(macro, ()):
        if position < len(arguments) and (name := prefix + arguments[position] + suffix).isidentifier():
            walker.refer_at(Role.READ, walker.name(name), name[:MAX_NAME], row, column)


def read_hidden(walker: CppWalker, before: int) -> None:
    """Read the blanked code that starts before an offset, as a part of the current scope."""
    while walker.hidden and walker.hidden[-1][0] < before:
        read_names(walker, *walker.hidden.pop())


def read_names(walker: CppWalker, start: int, end: int, parameters: Collection[str] = ()) -> None:
    """Record a call for each name before a `(`, and a read for each other name."""
    text = walker.source[start:end].decode("latin-1")
    found = [token for token in CODE_TOKEN.finditer(text) if token.lastgroup != "comment"]
    words, own = [*(token[0] for token in found), "", ""], set(parameters)
    owner, attribute_end = UNKNOWN, 0
    calls: dict[int, int] = {}  # by the token that opens the arguments
    opened: list[int] = []
    for at, token in enumerate(found):
        word, before, after = words[at], words[at - 1], words[at + 1]
        if word in ATTRIBUTES:  # what looks like a call in one is not
            attribute_end = at + _extent(words, at + 1)
            continue
        if word == "(":
            opened.append(calls.get(at, UNKNOWN))
        if not is_word(word):
            result = opened.pop() if word == ")" and opened else UNKNOWN
            owner = owner if word in ("::", ".", "->") else result if after in (".", "->") else UNKNOWN
            continue
        if before in PRIMITIVES or (is_word(before) and before not in KEYWORDS and after in ("=", ";")):
            own.add(word)  # it is declared here
        if word in KEYWORDS or word in own or "##" in (before, after) or before == "#" or not word.isascii():
            owner = UNKNOWN
            continue
        is_tag = before in ("struct", "union", "enum")
        space = Space.TYPE if after == "::" or is_tag else Space.CALLED if after == "(" else Space.VALUE
        if before in (".", "->") or (before == "::" and (owner or words[at - 2] == ">" or words[at - 2] in own)):
            owner = walker.member(walker.behind(owner, ARROW) if before == "->" else owner, word, space)
        elif word in walker.locals:
            owner = walker.locals[word]
            continue
        else:
            owner = walker.name(word, space)
        row, column = walker.point_at(start + token.start())
        if after == "(" and at >= attribute_end:
            arguments = _arguments(words, at + 1)
            refer_to_pasted(walker, word, arguments, row, column)
            spreads = any("__VA_ARGS__" in one or one in ("args", "...") for one in arguments)
            values = (walker.add(ex.Spread(UNKNOWN)),) if spreads else (UNKNOWN,) * len(arguments)
            calls[at + 1] = call = walker.add(ex.Call(owner, values, line=row + 1, column=column + 1))
            walker.refer_at(Role.CALL, call, word[:MAX_NAME], row, column)
        elif after != "::":
            walker.refer_at(Role.READ, owner, word[:MAX_NAME], row, column)


def expansion_of(walker: CppWalker, use: str) -> int:
    """The value of a use such as `TEST(name, Fixture)`, whose arguments are taken for the names of classes."""
    macro, *words = [token[0] for token in CODE_TOKEN.finditer(use) if token.lastgroup != "comment"]
    classes = []
    for argument in _arguments(words, 0):
        first, *rest = names = argument.split("::")
        named = walker.name(first, Space.TYPE) if all(map(str.isidentifier, names)) else UNKNOWN
        for name in rest if named else ():
            named = walker.member(named, name, Space.TYPE)
        classes.append(named and walker.instance(named))
    return walker.add(ex.Call(walker.name(macro, Space.CALLED), tuple(classes)))


def _extent(words: Sequence[str], opener: int) -> int:
    """How many tokens the parentheses span."""
    depths = accumulate((word == "(") - (word == ")") for word in words[opener : opener + _MAX_ARGUMENT_TOKENS])
    return next((count for count, depth in enumerate(depths, 1) if depth <= 0), 0)


def _arguments(words: Sequence[str], opener: int) -> list[str]:
    """The text of each argument in the parentheses."""
    arguments, depth = [""], 0
    for word in words[opener + 1 : opener + _MAX_ARGUMENT_TOKENS]:
        depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
        if depth < 0:
            return arguments if arguments != [""] else []
        if word == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += word
    return [*arguments, "..."]
