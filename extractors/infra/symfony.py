"""Reads Symfony's YAML: the classes and variables that it names, and its routes, which go into `Facts.manifest`."""

import re
from typing import NamedTuple

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.data import Item, documents
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source

_MAY_BE_SYMFONY = re.compile(r"[a-z]\\[A-Z]|%env\(|^ ++(?:resource|_?controller):", re.MULTILINE)
_CLASS = re.compile(r"@?\\?((?>[A-Z]\w*+\\)++[A-Z]\w*+)(?:::(\w++))?")
_VARIABLE = re.compile(r"%env\((?>[\w.]*+:)*+([A-Z]\w*+)\)%")
_NOT_ROUTES = frozenset({"imports", "services", "parameters"})


class RouteEntry(NamedTuple):
    """A route, or an import of the routes in `resource`, which `paths` are then the prefixes for."""

    name: str  # for an import, the prefix of its routes' names
    line: int
    paths: list[str]
    methods: list[str]
    controller: str
    resource: str


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    for document in documents(source)[:1] if _MAY_BE_SYMFONY.search(source.text) else ():
        may_route = "rout" in source.name.lower() or "services" not in document
        routes = [route for entry in document.entries() if may_route and (route := _route(*entry))]
        links = [link for item in document.walk() for link in _links(item)]
        links += [link for entry in document["services"].entries() for link in _service(*entry)]
        if facts.format is None and (routes or links):
            facts.format, facts.manifest, outline = "symfony", routes, Outline(source, facts)
            for link in links:
                outline.link(link)


def _texts(item: Item) -> list[str]:
    """A text, or each of those that a mapping gives by locale."""
    return [one.text for one in item.fields.values() or item.one_or_many()]


def _route(name: str, line: int, entry: Item) -> RouteEntry | None:
    controller = entry["controller"].text or entry["defaults"]["_controller"].text
    resource = entry["resource"].text or entry["resource"]["path"].text
    if name in _NOT_ROUTES or not (resource or (entry["path"] and (controller or "methods" in entry))):
        return None
    if resource:
        return RouteEntry(entry["name_prefix"].text, line, _texts(entry["prefix"]), [], "", resource)
    methods = [word.upper() for text in _texts(entry["methods"]) for word in re.findall(r"\w+", text)]
    return RouteEntry(name, line, _texts(entry["path"]), methods, controller, "")


def _service(name: str, line: int, entry: Item) -> list[Link]:
    """A link from a service to its class. It is named by the service's id, which a route may give as its controller."""
    named = _CLASS.fullmatch(entry["class"].text)
    keys = (Key("code", named[1].replace("\\", ".")),) if named else ()
    return [Link(FILE, "references", line, name, keys, optional=True)] if keys else []


def _links(item: Item) -> list[Link]:
    links = []
    for text, line in ((item.text, item.line), *item.key_lines.items()):
        if named := _CLASS.fullmatch(text):
            dotted = ".".join(filter(None, named.groups())).replace("\\", ".")
            links.append(Link(FILE, "references", line, text, (Key("code", dotted),), optional=True))
        links += [Link(FILE, "reads_env", line, name, otherwise=("env_var", name)) for name in _VARIABLE.findall(text)]
    return links
