"""Reads the PHP in a Blade template, and lists the views, components and routes that it names in `Facts.manifest`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors.facts import Facts
from extractors.registry import Extractor, language
from extractors.source import Source
from extractors.templates.jinja import Found, mentions_of
from extractors.templates.projection import Projection

_OPENING = re.compile(
    r"""@?\{\{--|@?\{\{|@?\{!!|<\?(?:php\b|=)|(?<![\w@])@(?P<directive>\w++)(?P<call>[ \t]*+\()?"""
    r"""|<(?:x-(?!slot\b|dynamic-component\b)|(?=livewire:))(?P<component>[\w.:-]++)|(?<=\s):[\w-]++="(?P<bound>)"""
)
_CLOSINGS = {
    "{{--": "--}}",
    "@{{": "}}",
    "{{": "}}",
    "{!!": "!!}",
    "@{!!": "!!}",
    "<?php": "?>",
    "<?=": "?>",
    "@php": "@endphp",
    "@verbatim": "@endverbatim",
}
_IN_PARENTHESES = re.compile(r"""[()]|'(?>[^'\\]|\\.)*+'|"(?>[^"\\]|\\.)*+\"""", re.DOTALL)
_MAX_ARGUMENTS = 10_000  # characters
_MAX_BROKEN = 100  # directives whose arguments never end, after which no more are read
_LOOPS = {"foreach": "foreach", "forelse": "foreach", "for": "for", "while": "while"}
_OF_CSS = frozenset({"media", "supports", "container", "layer", "import", "scope", "custom", "variant"})
_LOADING = re.compile(r"extends(First)?|include(If|When|Unless|First)?|component(First)?|each")
_NAME = re.compile(r"""\s*+['"]([\w.:/-]++)['"](?=\s*+(?:[,)\]]|\Z))""")
_ROUTE = re.compile(
    r"""(?<![\w>$])(?:route\(\s*+['"](?P<route>[\w.:-]++)['"]|url\(\s*+['"](?P<url>[\w./-]++)['"]\s*+\))"""
)
_FORM_METHOD = re.compile(r"""(?:@method|method_field)\(\s*+['"](\w++)|name="_method"\s++value="(\w++)|</form""")


class _Tag(NamedTuple):
    kind: str  # a directive's name, or the text that opens it
    start: int
    end: int
    code: slice


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    text, code = source.text, Projection(source)
    tags = list(_tags(text))
    code.add(0, "<?php ")
    for tag in tags:
        _project(code, tag, text)
    code.walk(language("php"), "php", facts)
    found = [one for tag in tags for one in _in_tag(text, tag)]
    mentions = mentions_of(text, [(tag.start, tag.end) for tag in tags if tag.kind != "<x"], found, _sent_as)
    # A path in `url()` was listed as a route, so that it got its form's method.
    facts.manifest = [one._replace(kind="url") if one.name.startswith("/") else one for one in mentions]


def _sent_as(text: str, form: int) -> str:
    """A form that is posted may say in a field which method it stands for."""
    found = _FORM_METHOD.search(text, form, form + _MAX_ARGUMENTS)
    return ((found and (found[1] or found[2])) or "POST").upper()


def _tags(text: str) -> Iterator[_Tag]:
    at, unclosed, broken, component = 0, set(), 0, -1
    while opening := _OPENING.search(text, at):
        start, at = opening.span()
        if opening["component"]:
            component = start
            yield _Tag("<x", start, at, slice(*opening.span("component")))
        elif opening["bound"] is not None:  # PHP on a component, and Alpine's or Vue's JavaScript on an element
            if component == text.rfind("<", max(0, start - _MAX_ARGUMENTS), start) >= 0 <= (end := text.find('"', at)):
                yield _Tag("{{", at, end, slice(at, end))
                at = end
        elif opening["call"]:
            if opening["directive"] in _OF_CSS or broken > _MAX_BROKEN:
                continue
            broken += (last := _closing_parenthesis(text, at)) is None
            if last is not None:
                yield _Tag(opening["directive"], start, last + 1, slice(at, last))
                at = last + 1
        elif (closing := _CLOSINGS.get(opening[0])) and closing not in unclosed:
            end = text.find(closing, at)
            if end < 0 and closing != "?>":
                unclosed.add(closing)
                continue
            end = len(text) if end < 0 else end
            yield _Tag(opening[0], start, min(end + len(closing), len(text)), slice(at, end))
            at = end


def _closing_parenthesis(text: str, start: int) -> int | None:
    depth = 1
    for token in _IN_PARENTHESES.finditer(text, start, start + _MAX_ARGUMENTS):
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth:
            return token.start()
    return None


def _project(code: Projection, tag: _Tag, text: str) -> None:
    """Each directive becomes a statement of its own, since a variable outlives the block that it is set in."""
    names = re.findall(r"""['"]([\w\\]++)['"]""", text[tag.code]) if tag.kind in ("inject", "use") else []
    if tag.kind in ("<?php", "@php", "<?=", "php"):
        code.add(tag.start, tag.code, "\n" if text[tag.code].rstrip().endswith((":", "{")) else "\n;")
    elif tag.kind in _LOOPS:
        code.add(tag.start, f"{_LOOPS[tag.kind]} (", tag.code, "\n) {}\n")
    elif tag.kind == "inject" and len(names) == 2:
        code.add(tag.start, f"/** @var {names[1]} ${names[0]} */\n;\n;\n")
    elif tag.kind == "use" and names:
        code.add(tag.start, f"use {' as '.join(names[:2])};\n")
    elif tag.kind in ("{{", "{!!") or tag.kind.isidentifier():
        end = tag.code.start + len(text[tag.code].rstrip().removesuffix(";"))
        code.add(tag.start, "[", slice(tag.code.start, end), "\n];\n")


def _in_tag(text: str, tag: _Tag) -> Iterator[Found]:
    start, end = tag.code.start, tag.code.stop
    if tag.kind == "<x":
        yield start, "tag", text[tag.code], "", ""
    elif tag.kind not in ("{{--", "@{{", "@{!!", "@verbatim"):
        for call in _ROUTE.finditer(text, start, end):
            yield call.start(), "route", call["route"] or "/" + call["url"].lstrip("/"), "", ""
    if tag.kind == "livewire" and (name := _NAME.match(text, start, end)):
        yield start, "tag", f"livewire:{name[1]}", "", ""
    elif _LOADING.fullmatch(tag.kind):
        yield from ((name.start(), "template", name[1], "", "") for name in _view_names(text, tag))


def _view_names(text: str, tag: _Tag) -> list[re.Match[str]]:
    """The view's name is the first argument, the second after a condition, or each in a list of choices."""
    start, end = tag.code.start, tag.code.stop
    if tag.kind.endswith("First"):
        return list(_NAME.finditer(text, start, text.find("]", start, end) + 1))
    if tag.kind.endswith(("When", "Unless")):
        return [one for one in _NAME.finditer(text, start, end) if text[start : one.start()].rstrip()[-1:] == ","][:1]
    return list(filter(None, [_NAME.match(text, start, end)]))
