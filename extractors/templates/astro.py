"""Reads an Astro component: its front matter, its markup and the scripts that it sends to the browser."""

import re

from extractors.facts import Facts
from extractors.registry import Extractor
from extractors.source import Source
from extractors.templates.components import (
    ComponentWalker,
    component_language,
    open_markup,
    quoted,
    value,
    write_element,
    write_script,
)
from extractors.templates.markup import Attribute, Code, Dialect, Element, parse
from extractors.templates.projection import Part, Projection

_DIALECT = Dialect(r"\{", braces=True, markup_in_code=True)
_FRONT_MATTER = re.compile(r"\s*+---(.*?)^[ \t]*+---", re.DOTALL | re.MULTILINE)
_ONLY_COMMENTS = re.compile(r"(?>\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_LANGUAGE = component_language(ComponentWalker)


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    text, code, markup = source.text, Projection(source), Projection(source)
    if front := _FRONT_MATTER.match(text):
        code.add(0, slice(*front.span(1)), "\n;\n")
    _write(markup, code, parse(text, slice(front.end() if front else 0, len(text)), _DIALECT))
    open_markup(code, 0)
    code.extend(markup)
    code.add(len(text), "}")
    code.walk(_LANGUAGE, "typescript", facts)


def _write(markup: Projection, scripts: Projection, nodes: list[Element | Code]) -> None:
    text = markup.source.text
    for node in nodes:
        if isinstance(node, Code):
            _write_expression(markup, scripts, node)
            continue
        if node.tag == "script":
            write_script(scripts, node)
            if (path := node.value("src")) and text[path].startswith("."):
                scripts.add(path.start, f"import {quoted(text[path])};\n")
        is_component = (node.tag[:1].isupper() or "." in node.tag) and node.tag != "Fragment"
        props = [prop for attribute in node.attributes if (prop := _prop(text, attribute))]
        write_element(markup, node, node.tag * is_component, props)
        with_markup = [code for attribute in node.attributes for code in attribute.code if code.elements]
        _write(markup, scripts, [*with_markup, *([] if node.has("is:raw") else node.children)])


def _write_expression(markup: Projection, scripts: Projection, code: Code) -> None:
    """Markup that stands for a value becomes a function, which sees the variables around it."""
    text, at = markup.source.text, code.span.start
    if _ONLY_COMMENTS.fullmatch(text, at, code.span.stop):
        return
    markup.add(at, "(0,")
    for number, element in enumerate(code.elements):
        follows_another = number > 0 and not text[at : element.start].strip()
        markup.add(at, slice(at, element.start), "," * follows_another, "(() => {\n")
        _write(markup, scripts, element.children)
        markup.add(at := element.end, "})")
    markup.add(at, slice(at, max(at, code.span.stop)), "\n);\n")


def _prop(text: str, attribute: Attribute) -> tuple[str, list[Part]] | None:
    if not attribute.code:
        return (attribute.name, [quoted(text[attribute.value])]) if attribute.value else None
    span, written = attribute.code[0].span, text[attribute.code[0].span]
    if attribute.code[0].elements or _ONLY_COMMENTS.fullmatch(written):
        return None
    if written.lstrip().startswith("..."):
        return "", value(slice(span.start + written.index("...") + 3, span.stop))
    return attribute.name or written.strip(), value(span)
