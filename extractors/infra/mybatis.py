"""Reads a MyBatis mapper, and links each statement's Java method to the tables that its SQL names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.outline import Outline
from extractors.infra.sql_uses import accesses_in
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError

STATEMENTS = ("select", "insert", "update", "delete")
_MAPPER = re.compile(r"<mapper\s+namespace\b")


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str]
    line: int
    content: list["_Element | str"] = field(default_factory=list)


def tables_in(sql: str, deadline: float) -> list[tuple[str, str]]:
    """Each table that a statement names, with its access."""
    return list(dict.fromkeys((name, access) for name, access, _ in accesses_in([sql], deadline)[0] if name))


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    if not _MAPPER.search(source.text) or (mapper := _parse(source.text)).tag != "mapper":
        return
    outline, namespace = Outline(source, facts), mapper.attributes.get("namespace", "")
    children = [child for child in mapper.content if isinstance(child, _Element) and "id" in child.attributes]
    fragments = {
        prefix + child.attributes["id"]: child
        for child in children
        for prefix in ("", f"{namespace}.")
        if child.tag == "sql"
    }
    for statement in (child for child in children if child.tag in STATEMENTS):
        method = (Key("code", f"{namespace}.{statement.attributes['id']}"),)
        for table, access in tables_in("".join(_text(statement, fragments, set())), source.deadline):
            line, node = statement.line, ("table", table)
            outline.link(Link(FILE, "depends_on", line, table, otherwise=node, origin=method, access=access))


def _text(element: _Element, fragments: dict[str, _Element], included: set[str]) -> Iterator[str]:
    """A statement's SQL, with every branch of its conditions and each included fragment once."""
    for part in element.content:
        if isinstance(part, str):
            yield part
            continue
        yield f" {part.tag} " if part.tag in ("where", "set") else " "
        if (name := part.attributes.get("refid", "")) in fragments and name not in included:
            included.add(name)
            part = fragments[name]
        yield from (*_text(part, fragments, included), " ")


def _parse(text: str) -> _Element:
    parser, opened = expat.ParserCreate(), [_Element("", {}, 1)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        opened.append(_Element(tag, attributes, parser.CurrentLineNumber))
        opened[-2].content.append(opened[-1])

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: opened.pop()
    parser.CharacterDataHandler = lambda data: opened[-1].content.append(data)
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise MalformedError(f"not valid XML: {error}") from error
    return next(part for part in opened[0].content if isinstance(part, _Element))
