"""Reads a Vue single-file component. The file is the component, so it has no default export of its own."""

import html
import re
from collections.abc import Iterator

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Facts, Role
from extractors.languages.typescript.modules import DEFAULT
from extractors.languages.typescript.vue_objects import INSTANCE, assemble_instances, pascal_case
from extractors.registry import Extractor
from extractors.source import Source
from extractors.templates.components import (
    PATH,
    UNKNOWN_VALUE,
    ComponentWalker,
    component_language,
    open_markup,
    quoted,
    script_grammar,
    value,
    write_element,
    write_script,
)
from extractors.templates.markup import Attribute, Code, Dialect, Element, parse
from extractors.templates.projection import Part, Projection

_DIALECT = Dialect(r"\{\{", has_blocks=True)
_DIRECTIVE = re.compile(r"(?:v-([\w-]+):?|([:@#.]))(\[[^\]]*\]|[^.]*)")
_SHORTHANDS = {":": "bind", ".": "bind", "@": "on", "#": "slot"}
_BUILT_IN = frozenset({"if", "else-if", "else", "show", "model", "text", "html", "once", "memo", "cloak"})
_LOOP = re.compile(r"\s(?:in|of)\s")
_LOOP_NAMES = re.compile(r"[\s(]*+(.*?)((?:,\s*+[\w$]++\s*+){0,2})\)?\s*+", re.DOTALL)
_FUNCTION = re.compile(r"\s*(?:async\s*)?(?:function\b|(?:[\w$]+|\([^)]*\))\s*(?::[^=]*)?=>)|\s*\{")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#39);")
_STYLE_BINDING = re.compile(r"""v-bind\(\s*["']?([\w$]+(?:\.[\w$]+)*)["']?\s*\)""")
_MAX_LOOP_NAMES = 500  # characters


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    text, code = source.text, Projection(source)
    blocks = [block for block in parse(text, slice(0, len(text)), _DIALECT) if isinstance(block, Element)]
    scripts = [block for block in blocks if block.tag == "script"]
    for script in scripts:
        if path := script.value("src"):
            code.add(path.start, f"export {{ default }} from {quoted(text[path])};\n")
        write_script(code, script)
    open_markup(code, 0)
    unread = ""
    for block in blocks:
        if block.tag == "template" and (lang := block.value("lang")) and text[lang] != "html":
            unread = text[lang][:20]
        elif block.tag == "template":
            _write_children(code, block)
        elif block.tag == "style" and block.raw:
            for bound in _STYLE_BINDING.finditer(text, block.raw.start, block.raw.stop):
                code.add(bound.start(), *value(slice(*bound.span(1))), ";\n")
    code.add(len(text), "}")
    code.walk(_LANGUAGE, script_grammar(text, scripts), facts)
    if unread and not facts.reason:
        facts.status, facts.reason = "partial", f"its template is in {unread}, which is not read"


class _Walker(ComponentWalker):
    def enter_markup(self, label: str, node: Node) -> int:
        """Turns the default export into the component's instance, which `extends` and `mixins` can import too."""
        bindings = self.facts.bindings
        default = next((one for one in bindings if one.exported and one.name == DEFAULT), None)
        if default is None:
            return UNKNOWN
        bindings.remove(default)
        instance = self.add(ex.First((self.member(default.value, INSTANCE), self.instance(default.value))))
        if type(written := self.expressions[default.value]) is ex.Defined:
            self.refer_at(Role.READ, default.value, DEFAULT, self.definitions[written.definition].start_line - 1, 0)
            assemble_instances(self, node, written.definition)
        self.bind(INSTANCE, instance, local=False, exported=True)
        return instance


_LANGUAGE = component_language(_Walker)


def _write_children(code: Projection, parent: Element) -> None:
    for child in parent.children:
        if isinstance(child, Code):
            code.add(child.span.start, *_expression(code.source.text, child.span), ";\n")
        elif not child.has("v-pre"):
            _write_element(code, child)


def _write_element(code: Projection, element: Element) -> None:
    text, at, scopes = code.source.text, element.start, 0
    if (loop := element.value("v-for")) and (head := _loop_head(text, loop)):
        code.add(at, *head)
        scopes += 1
    props = [prop for attribute in element.attributes for prop in _props(text, attribute)]
    write_element(code, element, _component(text, element), props)
    for attribute in element.attributes:
        is_slot = attribute.name.startswith(("#", "v-slot")) or attribute.name == "slot-scope"
        if is_slot and attribute.value and text[attribute.value].strip():
            code.add(attribute.start, "{ const ", attribute.value, f" = {UNKNOWN_VALUE};\n")
            scopes += 1
    _write_children(code, element)
    code.add(at, "}\n" * scopes)


def _loop_head(text: str, loop: slice) -> list[Part]:
    """`(item, index) in items` as the head of a `for`."""
    word = _LOOP.search(text, loop.start, min(loop.stop, loop.start + _MAX_LOOP_NAMES))
    if not word or not (names := _LOOP_NAMES.fullmatch(text, loop.start, word.start())):
        return []
    counters = "".join(f"const {name} = 0;" for name in re.findall(r"[\w$]+", names[2]))
    items = _expression(text, slice(word.end(), loop.stop))
    return ["for (const ", slice(*names.span(1)), " of ", *items, f") {{{counters}\n"]


def _component(text: str, element: Element) -> str:
    if element.tag in ("component", "Component"):
        chosen = text[span].strip() if (span := element.value(":is", "v-bind:is", "is")) else ""
        return chosen if chosen[:1].isupper() else ""
    is_native = element.tag.islower() and "-" not in element.tag and "." not in element.tag
    return "" if is_native else element.tag if "." in element.tag else pascal_case(element.tag)


def _props(text: str, attribute: Attribute) -> Iterator[tuple[str, list[Part]]]:
    span = attribute.value if attribute.value and text[attribute.value].strip() else None
    if not (directive := _DIRECTIVE.match(attribute.name)):
        if span and attribute.name == "ref" and PATH.fullmatch(text[span]):
            yield "ref", value(span)
        elif span and attribute.name not in ("class", "style"):
            yield attribute.name, [quoted(text[span])]
        return
    kind, argument = directive[1] or _SHORTHANDS[directive[2]], directive[3]
    if argument.startswith("[") and PATH.fullmatch(argument[1:-1]):
        start = attribute.start + directive.start(3)
        yield "v-argument", value(slice(start + 1, start + len(argument) - 1))
    if kind == "bind" and not span and PATH.fullmatch(same := argument[:1] + pascal_case(argument)[1:]):
        yield argument, value(same)
    elif kind == "bind" and span:
        yield argument, _expression(text, span)
    elif kind == "on" and span:
        is_value = PATH.fullmatch(text[span]) or _FUNCTION.match(text[span])
        yield f"@{argument}", _expression(text, span) if is_value else value("$event => {", *_code(text, span), "\n}")
    elif kind not in ("bind", "on", "for", "slot"):
        if kind not in _BUILT_IN:
            yield "v-directive", value(f"v{pascal_case(kind)}")
        if span:
            yield f"v-{kind}", _expression(text, span)


def _expression(text: str, span: slice) -> list[Part]:
    return value(*_code(text, span)) if text[span].strip() else []


def _code(text: str, span: slice) -> Iterator[Part]:
    at = span.start
    for entity in _ENTITY.finditer(text, at, span.stop):
        yield from (slice(at, entity.start()), html.unescape(entity[0]))
        at = entity.end()
    yield slice(at, span.stop)
