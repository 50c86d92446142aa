"""Reads the selectors, custom properties and Sass members of a CSS or SCSS file, and links them to what they use."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import tinycss2

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.outline import Outline
from extractors.machine_output import refuse_machine_output
from extractors.registry import Extractor
from extractors.source import Source

Token: TypeAlias = Any  # tinycss2 has no type annotations
MAX_LOAD_PATH_DEPTH = 6
MAX_SELECTORS = 64  # for one rule; `&-suffix` multiplies them at each level of nesting

_LINE_COMMENT = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|/\*(?s:.*?)(?:\*/|\Z)|url\([^)"'\n]*\))|//.*""")
# CSS reads the escape of a surrogate as U+FFFD. tinycss2 keeps it, and such text cannot be stored.
_SURROGATE = re.compile(r"\\(?:00d[89a-f][0-9a-f]{2}|0?d[89a-f][0-9a-f]{2}(?![0-9a-f]))", re.IGNORECASE)
_REMOTE = re.compile(r"(?:\w+:)?//|data:|sass:")
_SELECTOR_KINDS = {".": "css_class", "#": "css_id", "%": "placeholder"}
_Selector = tuple[str, int]  # as in `.card`, and its line


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    if not source.requested:
        refuse_machine_output(source.name, source.text)
    is_sass = extractor.language == "scss"
    text = _LINE_COMMENT.sub(lambda found: found[1] or "", source.text) if is_sass else source.text
    tokens = tinycss2.parse_component_value_list(_SURROGATE.sub(r"\\00fffd", text) + "\n", skip_comments=True)
    outline = Outline(source, facts)
    if tokens and tokens[-1].type != "whitespace":
        outline.partial(f"a bracket opened at line {tokens[-1].source_line} is never closed")
    stem = posixpath.splitext(source.name)[0]
    places = ["./" + stem.removeprefix("_"), *(["."] if stem in ("index", "_index") else [])] if is_sass else []
    outline.offer(FILE, *(Key("sass", "", place) for place in places))
    _Reader(outline, places).block(tokens, text.count("\n") + 1, [FILE], [], frozenset())


class _Reader:
    def __init__(self, outline: Outline, places: list[str]) -> None:
        self.outline = outline
        self.places = places  # the paths that load this file as a Sass module
        self.offered: set[str] = set()
        self.namespaces: dict[str, str] = {}
        self.unprefixed: list[str] = []  # modules used `as *`

    def block(self, tokens: list[Token], end: int, owners: list[int], outer: list[str], bound: frozenset[str]) -> None:
        """Read a block. `outer` holds the selectors that `&` stands for, and `bound` the local Sass variables."""
        for head, body, last in _statements(tokens, end):
            inner_owners, inner_outer, inner_bound = owners, outer, bound
            line, words = head[0].source_line, _without_whitespace(head)
            if head[0].type == "at-keyword":
                inner_owners, inner_bound = self._at_rule(head, last, owners, bound)
            elif head[0] == "$" and len(words) > 2 and words[1].type == "ident" and words[2] == ":":
                name = f"${words[1].value}"
                if owners == [FILE]:
                    inner_owners = [self._member("variable", name, line, last)]
                elif not any(_word(word) == "global" for word in words):
                    bound |= {name}
                self._uses(head[2:], inner_owners, inner_bound)
            elif _word(head[0]).startswith("--") and words[1:2] == [":"]:
                name = head[0].value
                self._uses(head[1:], [self._global("custom_property", name, name, line, last)], bound)
                continue
            else:
                if body is not None:
                    named, subjects, endings = _selectors(head, outer)
                    defined = {name: self._selector(name, at, last) for name, at in named}
                    inner_owners, inner_outer = [defined[name] for name in subjects] or owners, endings
                self._uses(head, inner_owners, bound)
                if _word(head[0]).lower() in ("animation", "animation-name"):
                    for name in filter(None, map(_word, words[2:])):
                        self._link(owners, "references", line, name, Key("css.keyframes", name), optional=True)
            if body is not None:
                self.block(body, last, inner_owners, inner_outer, inner_bound)

    def _at_rule(
        self, head: list[Token], last: int, owners: list[int], bound: frozenset[str]
    ) -> tuple[list[int], frozenset[str]]:
        """Read an at-rule, and return the enclosing definitions and the local variables for its block."""
        keyword, line, words = head[0].lower_value, head[0].source_line, _without_whitespace(head[1:])
        name = (getattr(words[0], "name", "") or _word(words[0])) if words else ""
        if keyword in ("import", "use", "forward"):
            self._load(keyword, words)
        elif keyword in ("mixin", "function") and name:
            owners = [self._member(keyword, name, line, last)]
            bound |= _variables(getattr(words[-1], "arguments", None) or getattr(words[-1], "content", []))
        elif keyword.endswith("keyframes") and name:
            owners = [self.outline.define("keyframes", name, line, last, keys=[Key("css.keyframes", name)])]
        elif keyword == "property" and name:
            self._global("custom_property", name, name, line, last)
        elif keyword == "extend":
            for target, _ in _selectors(head[1:], [])[0]:
                self._link(owners, "extends", line, target, Key("css", target), many=True)
        elif keyword == "include" and name:
            position = 2 if len(words) > 2 and words[1] == "." else 0
            mixin = getattr(words[position], "name", "") or _word(words[position])
            self._use_member(owners, "mixin", name if position else "", mixin, line)
            rest = [*getattr(words[position], "arguments", []), *words[position + 1 :]]
            if any(_word(word) == "using" or getattr(word, "name", "") == "using" for word in rest):
                bound |= _variables(getattr(rest[-1], "arguments", None) or getattr(rest[-1], "content", []))
            self._uses(rest, owners, bound)
        else:
            if keyword in ("each", "for"):
                stop = next((at for at, word in enumerate(words) if _word(word) in ("in", "from")), 0)
                bound |= _variables(words[:stop])
            self._uses(head[1:], owners, bound)
        return owners, bound

    def _load(self, keyword: str, words: list[Token]) -> None:
        for word in words if keyword == "import" else words[:1]:
            token = (
                next(iter(_without_whitespace(word.arguments)), word)
                if getattr(word, "lower_name", "") == "url"
                else word
            )
            if token.type not in ("string", "url") or not token.value:
                continue
            path, line = token.value, token.source_line
            if keyword == "use":
                alias = words[2].serialize() if len(words) > 2 and _word(words[1]) == "as" else ""
                if alias == "*":
                    self.unprefixed.append(path)
                else:
                    self.namespaces[alias or posixpath.basename(_module_path(path)).removeprefix("sass:")] = path
            if _REMOTE.match(path):
                continue
            path = path.partition("?")[0]
            keys = [
                key
                for folder in _load_paths(path)
                for key in (
                    Key("file", "", folder + path),
                    Key("sass", "", folder + _module_path(path)),
                    Key("file", "", f"{folder}{path}.css"),
                )
            ]
            package = "/".join(path.removeprefix("pkg:").lstrip("~").split("/")[: 1 + path.lstrip("~").startswith("@")])
            outside = None if path.startswith((".", "/", "~/", "@/")) else ("dependency", package)
            self.outline.link(Link(FILE, "imports", line, path, tuple(keys), otherwise=outside))

    def _uses(self, tokens: Sequence[Token], owners: list[int], bound: frozenset[str]) -> None:
        for at, token in enumerate(tokens):
            line = token.source_line
            namespace = _word(tokens[at - 2]) if at > 1 and tokens[at - 1] == "." else ""
            if token.type == "function":
                arguments = _without_whitespace(token.arguments)
                if token.lower_name != "var":
                    self._use_member(owners, "function", namespace, token.name, line)
                elif arguments and (name := _word(arguments[0])) and arguments[1:2] in ([], [","]):
                    self._link(
                        owners, "depends_on", line, name, Key("css", name), many=True, optional=arguments[1:] != []
                    )
                self._uses(token.arguments, owners, bound)
            elif token.type.endswith("block"):
                self._uses(token.content, owners, bound)
            elif token == "$" and (name := "".join(map(_word, tokens[at + 1 : at + 2]))):
                is_keyword = list(tokens[at + 2 : at + 3]) == [":"]
                if not is_keyword and (namespace or f"${name}" not in bound):
                    self._use_member(owners, "variable", namespace, f"${name}", line)

    def _use_member(self, owners: list[int], kind: str, namespace: str, name: str, line: int) -> None:
        """Link to a Sass member.

        `a.b` is looked up in the module `a`, and a bare name in the global scope of `@import`.
        """
        module = self.namespaces.get(namespace, "")
        if not self.places or _REMOTE.match(module):
            return
        member = _member_name(kind, name)
        modules = [module] if module else [] if namespace else self.unprefixed
        places = [folder + _module_path(path) for path in modules for folder in _load_paths(path)]
        keys = [Key(space, member, place) for space in ("sass", "sass.beside") for place in places]
        if not namespace:
            keys = [Key("sass", member, Key.THIS_FILE), *keys, Key("sass", member)]
        edge_type, written = "references" if kind == "variable" else "calls", f"{namespace}.{name}".lstrip(".")
        self._link(owners, edge_type, line, written, *keys, optional=kind == "function" and not namespace)

    def _member(self, kind: str, name: str, line: int, last: int) -> int:
        """Define a Sass member. A folder's index file is assumed to forward the files beside it."""
        member = _member_name(kind, name)
        keys = [Key("sass", member, place) for place in (Key.ANYWHERE, Key.THIS_FILE, *self.places)]
        return self.outline.define(kind, name, line, last, keys=[*keys, Key("sass.beside", member, ".")])

    def _selector(self, name: str, line: int, last: int) -> int:
        return self._global(_SELECTOR_KINDS[name[0]], name, name[1:], line, last)

    def _global(self, kind: str, symbol: str, name: str, line: int, last: int) -> int:
        """Define a selector or custom property. Many rules may set the same one, but its key is offered only once."""
        keys = [] if symbol in self.offered else [Key("css", symbol)]
        self.offered.add(symbol)
        return self.outline.define(kind, symbol, line, last, name=name, keys=keys)

    def _link(
        self, owners: list[int], edge: str, line: int, name: str, *keys: Key, many: bool = False, optional: bool = False
    ) -> None:
        for owner in owners:
            self.outline.link(Link(owner, edge, line, name, keys, many=many, optional=optional))


def _statements(tokens: list[Token], end: int) -> Iterator[tuple[list[Token], list[Token] | None, int]]:
    """Each declaration or rule: what stands before its block, the block if it has one, and its last line."""
    head: list[Token] = []
    for at, token in enumerate(tokens):
        is_body = token.type == "{} block" and not (head and head[-1] == "#")
        if is_body or token == ";":
            if head:
                yield (
                    head,
                    token.content if is_body else None,
                    tokens[at + 1].source_line if at + 1 < len(tokens) else end,
                )
            head = []
        elif head or token.type != "whitespace":
            head.append(token)
    if head:
        yield head, None, head[-1].source_line


def _selectors(head: list[Token], outer: list[str]) -> tuple[list[_Selector], list[str], list[str]]:
    """Return the selectors that a rule names, the last in each comma-separated part, and those at a part's very end."""
    named: list[_Selector] = []
    subjects: list[str] = []
    endings: list[str] = []
    latest: list[str] = []
    ending: list[str] = []
    for at, token in enumerate(head):
        before = head[at - 1] if at else None
        found: list[str] = []
        if token == ",":
            subjects += latest
            endings += ending
            latest, ending = [], []
            continue
        if at + 1 < len(head) and head[at + 1] == "#":
            pass  # the name goes on in an interpolation
        elif token.type == "hash" and token.is_identifier:
            found = [f"#{token.value}"]
        elif token.type == "ident" and before in (".", "%"):
            found = [head[at - 1].value + token.value]
        elif token.type == "ident" and before == "&":
            found = [selector + token.value for selector in outer]
        elif token.type == "function":
            named += _selectors(token.arguments, [])[0]
        named += [(name, token.source_line) for name in found]
        latest = found or latest
        if token.type != "whitespace":
            ending = outer if token == "&" else found
    return named, [*subjects, *latest][:MAX_SELECTORS], [*endings, *ending][:MAX_SELECTORS]


def _without_whitespace(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.type != "whitespace"]


def _word(token: Token) -> str:
    return str(token.value) if token.type == "ident" else ""


def _variables(tokens: Sequence[Token]) -> set[str]:
    """The variables that a list of parameters declares, without those in their defaults."""
    words = [",", *_without_whitespace(tokens)]
    return {f"${_word(words[at + 2])}" for at in range(len(words) - 2) if words[at : at + 2] == [",", "$"]}


def _member_name(kind: str, name: str) -> str:
    """A member's name in keys. Sass treats hyphens and underscores as the same character."""
    return f"{kind} {name.replace('_', '-')}"


def _module_path(path: str) -> str:
    folder, name = posixpath.split(path.removesuffix(".scss"))
    return posixpath.join(folder, name.removeprefix("_"))


def _load_paths(path: str) -> list[str]:
    """The folders that an import may start from.

    Load paths are set elsewhere, and are usually folders above the file.
    """
    return ["./" + "../" * depth for depth in range(1 if path.startswith(".") else MAX_LOAD_PATH_DEPTH)]
