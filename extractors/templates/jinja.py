"""Reads the templates of Django, Jinja and Go, and lists what each mentions in `Facts.manifest`.

A template's names mean nothing until a framework renders it, so `pipeline/frameworks` turns the mentions into edges.
The syntaxes share their delimiters but not their grammar, so only tokens are read.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from extractors.facts import FILE, Body, Facts
from extractors.infra.outline import MAX_FACTS, Outline
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError

Kind = Literal["template", "tag", "filter", "name", "call", "member", "route", "url", "define"]


class Mention(NamedTuple):
    kind: Kind
    name: str
    line: int
    col: int
    method: str = ""  # for a route or URL, the HTTP method of the request; empty if it is only linked to
    owner: str = ""  # for a member, the dotted path before it


_OPENING = re.compile(r"\{[{%#]")
_CLOSING = {"{{": "}}", "{%": "%}", "{#": "#}"}
_UNREAD_BLOCKS = {name: re.compile(rf"\{{%[-+]?\s*end{name}\b") for name in ("comment", "verbatim", "raw")}
_TAG = re.compile(r"[-+]?\s*(\w+)")
_TOKEN = re.compile(r"""(?P<text>"[^"\n]*"|'[^'\n]*')|(?P<sign>[|.]|\bis\s+(?:not\s+)?)?\s?(?P<word>[^\W\d]\w*)""")
_NAMES = frozenset({"filter", "name", "call", "member"})
_LOADING_TAGS = frozenset({"extends", "include", "import", "from"})
_ROUTE_CALL = re.compile(r"""\b(?:url_for|url|route|reverse)\b\s{0,8}\(?\s{0,8}["']([\w.:-]+)["']""")
_GO_ACTION = re.compile(r'-?\s*(define|template)\s+"([^"\n]+)"')
_PATH_IN_TAG = re.compile(r'''["']?\{\{-?\s*\w+\s+"(/[^"\n]*)"''')  # as in `{{ withBase "/carts/%d" .ID }}`
_ELEMENT = re.compile(r"<([A-Za-z][\w-]*)\s([^<>]*)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s"']+)""")
_REQUEST_ATTRIBUTE = re.compile(r"(?:data-)?hx-(get|post|put|patch|delete)")
_CODE = "\0"  # stands for each character of a tag in the markup
Found = tuple[int, Kind, str, str, str]  # an offset, and a mention without its place
_PostedAs = Callable[[str, int], str]  # the HTTP method that the form at an offset stands for, if it is posted


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    read_template(source, facts, in_tag)
    facts.format = "template"


def read_template(source: Source, facts: Facts, read_tag: Callable[[str, int, int], Iterator[Found]]) -> None:
    """Reads any template with these delimiters. `read_tag` takes the text and the span of one tag."""
    Outline(source, facts)
    text, tags = source.text, list(_tags(source.text))
    facts.manifest = mentions_of(text, tags, [one for start, end in tags for one in read_tag(text, start, end)])
    if source.bodies:
        facts.bodies.append(Body.of(FILE, (one.name for one in facts.manifest if one.kind in _NAMES), (), ()))


def mentions_of(
    text: str, tags: list[tuple[int, int]], found: list[Found], posted_as: _PostedAs = lambda text, form: "POST"
) -> list[Mention]:
    """What was found in the tags, and the addresses in the markup around them."""
    found = _with_requests(text, _markup(text, tags), found, posted_as)
    if len(found) > MAX_FACTS:
        raise MalformedError(f"it gives over {MAX_FACTS:,} references")
    starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
    return [
        Mention(kind, name, line := bisect_right(starts, at), at - starts[line - 1] + 1, method, owner)
        for at, kind, name, method, owner in sorted(found)
    ]


def _tags(text: str) -> Iterator[tuple[int, int]]:
    """The span of each tag, expression and comment. A block that is not rendered is part of its opening tag."""
    at, unclosed = 0, set()
    while opening := _OPENING.search(text, at):
        start, at = opening.span()
        end = -1 if opening[0] in unclosed else text.find(_CLOSING[opening[0]], at)
        if end < 0:
            unclosed.add(opening[0])
            continue
        tag = _TAG.match(text, at) if opening[0] == "{%" else None
        if tag and tag[1] in _UNREAD_BLOCKS:
            closing = _UNREAD_BLOCKS[tag[1]].search(text, end)
            end = closing.start() - 2 if closing else len(text) - 2
        yield start, (at := end + 2)


def in_tag(text: str, start: int, end: int) -> Iterator[Found]:
    opening, at = text[start : start + 2], start + 2
    tag = _TAG.match(text, at, end) if opening == "{%" else None
    if opening == "{#" or (tag and tag[1] in (*_UNREAD_BLOCKS, "load", "block", "endblock")):
        return
    if opening == "{{" and (action := _GO_ACTION.match(text, at, end)):
        yield action.start(2), "define" if action[1] == "define" else "template", action[2], "", ""
    for call in _ROUTE_CALL.finditer(text, at, end):
        yield call.start(1), "route", call[1], "", ""
    if tag and not tag[1].startswith("end"):
        yield tag.start(1), "tag", tag[1], "", ""
    path = ""
    for token in _TOKEN.finditer(text, tag.end() if tag else at, end):
        if token["text"]:
            if tag and tag[1] in _LOADING_TAGS and re.search(r"\.\w+.$", token["text"]):
                yield token.start(), "template", token["text"][1:-1], "", ""
            path = ""
        elif token["sign"] == ".":
            yield token.start("word"), "member", token["word"], "", path
            path = f"{path}.{token['word']}"[:200] if path else ""
        else:
            kind: Kind = "filter" if token["sign"] else "call" if text.startswith("(", token.end()) else "name"
            yield token.start("word"), kind, token["word"], "", ""
            path = "" if token["sign"] else token["word"]


def _markup(text: str, tags: list[tuple[int, int]]) -> str:
    """The text with its tags blanked, so that their quotes and brackets do not end an attribute."""
    ends = [0, *(end for _, end in tags)]
    kept = (text[before:start] + _CODE * (end - start) for before, (start, end) in zip(ends, tags, strict=False))
    return "".join(kept) + text[ends[-1] :]


def _with_requests(text: str, markup: str, found: list[Found], posted_as: _PostedAs) -> list[Found]:
    """Adds the URLs that links and forms spell out, and gives each route that a form is sent to its method."""
    routes = sorted(one for one in found if one[1] == "route")
    methods: dict[int, str] = {}
    urls: list[Found] = []
    for start, value, written in _addresses(markup):
        method = posted_as(text, start) if written == "POST" else written
        inside = routes[bisect_right(routes, (start,)) : bisect_right(routes, (start + len(value),))]
        methods |= {route[0]: method for route in inside}
        if formatted := _PATH_IN_TAG.match(text, start, start + len(value) + 1):
            value = re.sub(r"%[a-z]", _CODE, formatted[1])
        if not inside and (value.startswith("/") or (method and not value)):
            urls.append((start, "url", re.sub(f"{_CODE}+", "{value}", value), method, ""))
    return [(at, kind, name, methods.get(at, ""), owner) for at, kind, name, _, owner in found] + urls


def _addresses(markup: str) -> Iterator[tuple[int, str, str]]:
    """The offset and text of each address in the markup, with the HTTP method if it is requested and not linked to."""
    for element in _ELEMENT.finditer(markup):
        given = {one[1].lower(): one for one in _ATTRIBUTE.finditer(markup, *element.span(2))}
        is_form = element[1].lower() == "form"
        is_post = "method" in given and "post" in given["method"][2].lower()
        if is_form and is_post and not any(name == "action" or _REQUEST_ATTRIBUTE.fullmatch(name) for name in given):
            yield element.start(), "", "POST"  # it is sent to the page's own URL
        for name, attribute in given.items():
            start, value = attribute.start(2), attribute[2].strip("\"'")
            if request := _REQUEST_ATTRIBUTE.fullmatch(name):
                yield start, value, request[1].upper()
            elif name == "formaction" or (name == "action" and is_form):
                yield start, value, "POST" if is_post or not is_form else "GET"
            elif name == "href" and element[1].lower() == "a":
                yield start, value, ""
