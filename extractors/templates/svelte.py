"""Reads a Svelte component, of Svelte 4 or 5. The file is the component."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import Facts
from extractors.languages.typescript import LANGUAGE
from extractors.registry import Extractor
from extractors.source import Source
from extractors.templates.brackets import closing
from extractors.templates.components import (
    PATH,
    UNKNOWN_VALUE,
    ComponentWalker,
    component_language,
    interpolated,
    open_markup,
    script_grammar,
    value,
    write_element,
    write_script,
)
from extractors.templates.markup import Attribute, Code, Dialect, Element, parse
from extractors.templates.projection import Part, Projection

_DIALECT = Dialect(r"\{", braces=True, braces_in_quotes=True)
_KEYWORD = re.compile(r"\s*+([#:/@](?:else\s+if|\w+)|\.\.\.)?\s*+")
_AS = re.compile(r"\sas\s++(?!const\b)")
_OUTCOME = re.compile(r"\s(?:then|catch)(?:\s|$)")
_NAME = re.compile(r"[\w$]*")
_COUNTER_AND_KEY = re.compile(r"\s*+(?:,\s*+([\w$]+))?\s*+(\(.*\))?", re.DOTALL)
_STORE = re.compile(r"\$(?!(?:state|derived|effect|props|bindable|inspect|host)$)[^\W\d][\w$]*")
_NAMES_A_FUNCTION = ("use", "transition", "in", "out", "animate")
_HAS_SHORTHAND = ("bind", "class", "style")


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    text, code = source.text, Projection(source)
    nodes = parse(text, slice(0, len(text)), _DIALECT)
    scripts = [node for node in nodes if isinstance(node, Element) and node.tag == "script"]
    for script in scripts:
        write_script(code, script)
    open_markup(code, 0)
    markup = _Markup(code)
    markup.write(nodes)
    code.add(len(text), "}" * (markup.open_blocks + 1))
    code.walk(_LANGUAGE, script_grammar(text, scripts), facts)


class _Walker(ComponentWalker):
    def name(self, name: str, space: int = Space.VALUE) -> int:
        """`$cart` uses the store `cart`."""
        return super().name(name[1:] if _STORE.fullmatch(name) else name, space)


def _on_identifier(walker: ComponentWalker, node: Node) -> int:
    """The value of `$cart` is what the store holds, which the stub of `svelte/store` calls `[held]`."""
    found, name = LANGUAGE.handlers["identifier"](walker, node), walker.text(node)
    is_store = name not in walker.locals and _STORE.fullmatch(name)
    return walker.add(ex.Member(found, "[held]")) if is_store else found


_LANGUAGE = component_language(_Walker, identifier=_on_identifier)


class _Markup:
    def __init__(self, code: Projection) -> None:
        self._code, self._text = code, code.source.text
        self._awaited: list[str] = []  # for each open block, the variable that holds what it awaits

    @property
    def open_blocks(self) -> int:
        return 2 * len(self._awaited)

    def write(self, nodes: list[Element | Code]) -> None:
        for node in nodes:
            if isinstance(node, Code):
                self._code.add(node.span.start, *self._tag(node.span), "\n")
                continue
            props = [prop for attribute in node.attributes for prop in self._props(attribute)]
            write_element(self._code, node, self._component(node), props)
            given = [self._slot_name(one) for one in node.attributes if one.name.startswith("let:")]
            for name in given:
                self._code.add(node.start, "{ const ", name, f" = {UNKNOWN_VALUE};\n")
            self.write(node.children)
            self._code.add(node.start, "}\n" * len(given))

    def _tag(self, whole: slice) -> list[Part]:
        """The code for `{...}` in text. A block opens two braces, so that its branches can each have the inner one."""
        keyword = _KEYWORD.match(self._text, whole.start, whole.stop)
        assert keyword
        word, rest = keyword[1] or "", slice(keyword.end(), whole.stop)
        statement = [*value(rest), ";"] if _has_code(self._text[rest]) else []
        if word.startswith("#"):
            self._awaited.append(f"$$awaited{len(self._awaited)}")
            return self._block(word, rest) or [*statement, "{{"]
        if word.startswith(("/", ":")) and not self._awaited:
            return []
        if word.startswith("/"):
            self._awaited.pop()
            return ["}}"]
        if word in (":then", ":catch"):
            return ["}{", *self._outcome(word[1:], rest)]
        return ["const ", rest, "\n;"] if word == "@const" else ["}{" * word.startswith(":"), *statement]

    def _block(self, word: str, rest: slice) -> list[Part]:
        text, start, stop = self._text, rest.start, rest.stop
        if word == "#snippet":
            return ["function ", rest, " {{"]
        if word == "#await":
            outcome = _OUTCOME.search(text, start, stop)
            promise = value(slice(start, outcome.start() if outcome else stop))
            given = self._outcome(outcome[0].strip(), slice(outcome.end(), stop)) if outcome else []
            return [f"{{const {self._awaited[-1]} = await ", *promise, ";{", *given]
        if word != "#each" or not (last := [*_AS.finditer(text, start, stop)][-1:]):
            return []
        first, name = last[0].end(), _NAME.match(text, last[0].end(), stop)
        end = name.end() if name and name[0] else min(closing(text, first + 1, stop) + 1, stop)
        tail = _COUNTER_AND_KEY.match(text, end, stop)
        counter = f"const {tail[1]} = 0;" if tail and tail[1] else ""
        key = [*value(slice(*tail.span(2))), ";"] if tail and tail[2] else []
        items = value(slice(start, last[0].start()))
        return ["for (const ", slice(first, end), " of ", *items, ") {{", counter, *key]

    def _outcome(self, word: str, pattern: slice) -> list[Part]:
        given = self._awaited[-1] if word == "then" else UNKNOWN_VALUE
        return ["const ", pattern, f" = {given};"] if self._text[pattern].strip() else []

    def _component(self, element: Element) -> str:
        if element.tag == "svelte:component":
            chosen = self._text[span].strip("{} \"'") if (span := element.value("this")) else ""
            return chosen if chosen[:1].isupper() else ""
        return element.tag if element.tag[:1].isupper() or "." in element.tag else ""

    def _slot_name(self, attribute: Attribute) -> Part:
        return attribute.code[0].span if attribute.code else re.sub(r"\W", "_", attribute.name[4:]) or "_"

    def _props(self, attribute: Attribute) -> Iterator[tuple[str, list[Part]]]:
        text, (kind, _, argument) = self._text, attribute.name.partition(":")
        argument = argument.partition("|")[0]
        is_named = kind in _NAMES_A_FUNCTION or (kind in _HAS_SHORTHAND and not attribute.value)
        if is_named and PATH.fullmatch(argument):
            start = attribute.start + len(kind) + 1
            yield kind, value(slice(start, start + len(argument)))
        if not attribute.name:
            span = attribute.code[0].span
            keyword = _KEYWORD.match(text, span.start, span.stop)
            if keyword and _has_code(text[keyword.end() : span.stop]):
                name = "" if keyword[1] == "..." else keyword[1] or text[span].strip()
                yield name, value(slice(keyword.end(), span.stop))
        elif attribute.value and kind != "let":
            spans = [one.span for one in attribute.code if _has_code(text[one.span])]
            holes = [(slice(span.start - 1, span.stop + 1), value(span)) for span in spans]
            yield attribute.name, interpolated(text, attribute.value, holes)


def _has_code(text: str) -> bool:
    stripped = text.strip()
    return bool(stripped) and not (stripped.startswith("/*") and stripped.endswith("*/"))
