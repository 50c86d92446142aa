"""Reads a Twig template, which has Jinja's syntax, and lists what it mentions in `Facts.manifest`."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from extractors.facts import Facts
from extractors.registry import Extractor
from extractors.source import Source
from extractors.templates.jinja import Found, in_tag, read_template

# A string may span lines and escape its quote. One that lacks its end takes the rest of the tag.
_STRING = re.compile(r"""'(?>[^'\\]++|\\.)*+'?|"(?>[^"\\]++|\\.)*+"?""", re.DOTALL)
_TEMPLATE = re.compile(r"""['"](@?!?[\w./:-]+\.twig)['"]""")
_PATH_CALL = re.compile(r"""(?<![\w.])path\(\s{0,8}['"]([\w.:-]++)['"]""")
_CONTROLLER_CALL = re.compile(r"""\bcontroller\(\s{0,80}['"]([\w\\:]++)['"]""")


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    read_template(source, facts, _in_tag)
    facts.format = "twig"


def _in_tag(text: str, start: int, end: int) -> Iterator[Found]:
    """A template's name counts wherever it stands, as in `include()`, `embed` and `form_theme`."""
    strings = [offset for string in _STRING.finditer(text, start, end) for offset in string.span()]
    for one in in_tag(text, start, end):
        if one[1] == "route" or (one[1] != "template" and bisect_right(strings, one[0]) % 2 == 0):
            yield one
    if not text.startswith("{#", start):
        yield from ((one.start(), "template", one[1], "", "") for one in _TEMPLATE.finditer(text, start, end))
        yield from ((one.start(1), "route", one[1], "", "") for one in _PATH_CALL.finditer(text, start, end))
        for call in _CONTROLLER_CALL.finditer(text, start, end):
            yield call.start(1), "call", call[1].replace("\\\\", "\\"), "", ""
