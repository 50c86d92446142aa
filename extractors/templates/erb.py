"""Reads the Ruby in an ERB template. `RubyLayout` says which helpers its bare names may be."""

import re

from extractors.facts import Facts
from extractors.registry import Extractor, language
from extractors.source import Source
from extractors.templates.projection import Projection

_TAG = re.compile(r"<%%|<%(?:(#)|==?|-)?(.*?)(?:[-=]?%>|\Z)", re.DOTALL)
_STRICT_LOCALS = re.compile(r"\s*+locals:\s*+\((.*)\)", re.DOTALL)


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    code = Projection(source)
    for tag in _TAG.finditer(source.text):
        if tag[1] and (declared := _STRICT_LOCALS.match(tag[2])):
            code.add(tag.start(), *(f"{name} = ()\n" for name in re.findall(r"(?:^|,)\s*+([a-z_]\w*):", declared[1])))
        elif tag[2] and not tag[1]:
            code.add(tag.start(), slice(*tag.span(2)), "\n")
    code.walk(language("ruby"), "ruby", facts)
