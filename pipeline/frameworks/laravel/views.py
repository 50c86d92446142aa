"""Blade's views: what renders each, which views and components it uses, and the pages that they make."""

import re
from collections import defaultdict
from functools import partial

import inflection

from extractors.paths import nearest
from extractors.templates.jinja import Mention
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Text, is_constant, spell
from pipeline.frameworks.laravel.groups import is_on_router
from pipeline.frameworks.laravel.requests import route_urls
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.names import fits_parts
from pipeline.frameworks.machinery.php import class_named, method_named
from pipeline.frameworks.machinery.route_table import Route
from pipeline.frameworks.machinery.server_pages import add_pages, link_addresses
from pipeline.resolve.program import Symbol

_VIEW = re.compile(r"(?:.*/)?views/(.+?)(?:\.blade)?\.php", re.IGNORECASE)
_HOLE = re.compile(r"\{[^{}]*\}")
# The calls that take a view's name, each with the selector for it.
_RENDERERS = {"view": "view 0", "make": "0", "markdown": "0", "loadView": "0", "Content": "view markdown text html"}


class _Views:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.flow, self.code = scan, scan.flow, scan.code
        self.by_name: dict[str, list[str]] = defaultdict(list)
        for path in self.code.units:
            if found := _VIEW.fullmatch(path):
                self.by_name[found[1].replace("/", ".")].append(path)
        self.rendered: list[tuple[Site, str]] = []

    def link(self) -> None:
        for site in self.code.outside_calls(_RENDERERS):
            if given := self._name_in(Term.at(site)):
                read = partial(self.flow.texts, given)
                for texts, at in self.flow.credited(site, read, lambda texts: all(map(is_constant, texts))):
                    self.rendered += [(at, path) for text in texts for path in self._load_text(at, text)]
        known = self.scan.shared(route_urls)
        mentions = {
            path: [one for row in unit.facts.manifest if (one := Mention(*row)).kind != "route" or one.name in known]
            for path, unit in self.code.units.items()
            if unit.facts.manifest is not None
        }
        for path, mention in ((path, one) for path, listed in mentions.items() for one in listed):
            at = Site(self.code.units[path], 0, self.code.units[path].symbols[0], mention.line, mention.col)
            if mention.kind == "template":
                self._load(at, mention.name)
            elif mention.kind == "tag":
                self._link_component(at, mention.name)
        by_function: dict[Symbol, list[tuple[Site, str]]] = defaultdict(list)
        for at, path in self.rendered:
            by_function[at.enclosing].append((at, path))
        link_addresses(self.scan, mentions, add_pages(self.scan, partial(_shown_by, by_function)))

    def _name_in(self, call: Term) -> Term | None:
        name = call.called_name() or next(iter(self.flow.callee_names(call)), "").rpartition(".")[2]
        if name == "make" and not self.flow.calls(call, r"(.*\.)?(View|view|View\.Factory)\.make"):
            return None
        selector = "1" if name == "view" and is_on_router(self.scan, call) else _RENDERERS.get(name, "")
        return next(iter(self.flow.select(call, selector)), None)

    def _load_text(self, at: Site, text: Text) -> list[str]:
        if is_constant(text):
            return self._load(at, spell(text))
        parts = _HOLE.split(spell(text).replace("/", "."))
        fitting = [path for name, paths in self.by_name.items() if fits_parts(name, parts) for path in paths]
        if fitting and any(parts):
            self.scan.findings.unresolved(at, spell(text), "renders", "ambiguous", [f"{one}::" for one in fitting])
        return []

    def _load(self, at: Site, name: str) -> list[str]:
        """Draws the edge to the view of a name, and returns its path. A package's views are named `package::view`."""
        package, _, own = name.replace("/", ".").rpartition("::")
        paths = self.by_name.get(own, [])
        if package:
            paths = self.by_name.get(f"vendor.{package}.{own}") or [one for one in paths if package in one.lower()]
        found = nearest(paths, at.unit.path, lambda path: path)
        if len(found) == 1:
            self.scan.findings.link(at, self.code.units[found[0]].symbols[0], "renders")
            return found
        if found:
            self.scan.findings.unresolved(at, name, "renders", "ambiguous", [f"{one}::" for one in found])
        return []

    def _link_component(self, at: Site, tag: str) -> None:
        """`<x-forms.input>` is a class if there is one, and otherwise a view. `<livewire:cart>` is always a class."""
        is_livewire, name = tag.startswith("livewire:"), tag.removeprefix("livewire:")
        words = [inflection.camelize(word.replace("-", "_")) for word in name.split(".")]
        ending = "\\".join(["Livewire" if is_livewire else "View\\Components", *words])
        if cls := class_named(self.scan, ending, at.unit.path, is_whole=False):
            self.scan.findings.link(at, method_named(self.scan, cls, "render") or cls, "renders")
        elif not is_livewire:
            view = f"components.{name}"
            names = (view, f"{view}.index", f"{view}.{name.rpartition('.')[2]}")
            self._load(at, next(filter(self.by_name.__contains__, names), view))


def _shown_by(rendered: dict[Symbol, list[tuple[Site, str]]], route: Route) -> list[str]:
    """The views that a route's handler renders, or that the route itself names."""
    handler = route.handler
    if handler and handler.kind != "lambda":
        return [path for _, path in rendered.get(handler, ())]
    first, last = (handler.definition.start_line, handler.definition.end_line) if handler else (route.site.line,) * 2
    return [path for at, path in rendered.get(route.site.enclosing, ()) if first <= at.line <= last]


def link_views(scan: Scan) -> None:
    _Views(scan).link()
