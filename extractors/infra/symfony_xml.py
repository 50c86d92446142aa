"""Reads Symfony's XML: routes, which go into `Facts.manifest` like those in YAML, and the classes of services."""

import re
from xml.etree.ElementTree import Element

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.outline import Outline
from extractors.infra.symfony import RouteEntry
from extractors.languages.settings import xml_root
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError

_SCHEMA = re.compile(r"""xmlns=["']https?://symfony\.com/schema/(?:routing|dic/services)["']""")
_ID = re.compile(r"""\bid=["']([^"']++)""")


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    if not _SCHEMA.search(source.text):
        return
    try:
        root = xml_root(source.text)
    except ValueError as error:
        raise MalformedError(f"not valid XML: {error}") from error
    rows = enumerate(source.text.split("\n"), 1)
    lines = {name: line for line, text in rows if "<argument" not in text for name in _ID.findall(text)}
    outline, facts.format = Outline(source, facts), "symfony"
    routes = (one for one in root.iter() if one.tag in ("route", "import")) if root.tag == "routes" else ()
    facts.manifest = [_route(one, lines.get(one.get("id", ""), 1)) for one in routes]
    for service in root.iter("service"):
        name = service.get("id", "")
        if "\\" in (cls := service.get("class", name)):
            key = Key("code", cls.lstrip("\\").replace("\\", "."))
            outline.link(Link(FILE, "references", lines.get(name, 1), name, (key,), optional=True))


def _texts(element: Element, name: str) -> list[str]:
    """An attribute, or the child of that name for each locale."""
    given = element.get(name)
    return [(child.text or "").strip() for child in element.findall(name)] if given is None else [given]


def _route(element: Element, line: int) -> RouteEntry:
    if element.tag == "import":
        name, resource = element.get("name-prefix", ""), element.get("resource", "")
        return RouteEntry(name, line, _texts(element, "prefix"), [], "", resource)
    controller = element.get("controller") or element.findtext("default[@key='_controller']", "").strip()
    methods = re.findall(r"\w+", element.get("methods", "").upper())
    return RouteEntry(element.get("id", ""), line, _texts(element, "path"), methods, controller, "")
