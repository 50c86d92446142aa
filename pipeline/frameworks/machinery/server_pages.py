"""Pages that a server renders from templates, and the requests that their forms send."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from extractors.paths import nearest
from extractors.templates.jinja import Mention
from pipeline.dataflow.code import Site
from pipeline.dataflow.texts import Piece, Text
from pipeline.frameworks.machinery.addresses import read_address
from pipeline.frameworks.machinery.findings import Findings, Place
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.names import fits_parts
from pipeline.frameworks.machinery.route_lookup import RouteNames, RouteUrls
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.identity import Identity


@dataclass(frozen=True)
class TemplateLoader:
    """Finds templates by name, as one template engine does."""

    findings: Findings
    by_name: dict[str, list[str]]  # the templates' paths
    named: Callable[[str], Iterable[str]]  # the paths that a name without holes may mean
    hole: re.Pattern[str]  # a part of a name that is filled in at run time

    def load(self, at: Site | Place, path: str, name: str, edge_type: str) -> list[str]:
        """Draws the edge to the template of a name, and returns its path. A name with holes has only candidates."""
        if self.hole.search(name):
            parts = self.hole.split(name)
            found = [one for known, paths in self.by_name.items() if fits_parts(known, parts) for one in paths]
        else:
            found = nearest([one for one in self.named(name) if one != path], path, lambda one: one)
            if len(found) == 1:
                self.findings.link(at, Place(found[0], 1).enclosing, edge_type)
                return found
        if found:
            self.findings.unresolved(at, name, "renders", "ambiguous", [f"{one}::" for one in found])
        return []


def template_mentions(scan: Scan, of_format: str = "template") -> dict[str, list[Mention]]:
    """What each template mentions, by its path."""
    templates = ((path, facts) for path, facts in scan.code.outlines.items() if facts.format == of_format)
    return {path: [Mention(*row) for row in facts.manifest] for path, facts in templates}


def add_page(scan: Scan, route: Route, url: str, templates: Iterable[str]) -> bool:
    """Makes a page of a route that answers a GET with some templates, which are given by their paths."""
    site, shown = route.site, list(dict.fromkeys(templates))
    if not shown or route.method.upper() not in ("GET", ANY) or scan.code.is_test(site):
        return False
    path, line, findings = site.unit.path, site.line, scan.findings
    page: Identity = path, url, "page"
    findings.node(page, language=scan.code.language, path=path, start_line=line, end_line=line, is_test=False)
    findings.row("pages", url=url, path=path, line=line, page=page)
    findings.edge(page, route.node(url), "consumes_endpoint", site, "framework")
    for template in shown:
        unit = scan.code.units.get(template)
        findings.edge(page, unit.symbols[0] if unit else Place(template, 1).enclosing, "renders", site, "framework")
    return True


def add_pages(scan: Scan, templates_of: Callable[[Route], list[str]]) -> dict[str, list[str]]:
    """Like `add_page`, for every route. Returns the URLs at which each template is shown."""
    urls: dict[str, list[str]] = defaultdict(list)
    for route, url in scan.routes.all_served():
        if add_page(scan, route, url, shown := templates_of(route)):
            for path in shown:
                urls[path].append(url)
    return urls


def link_addresses(scan: Scan, mentions: dict[str, list[Mention]], pages: dict[str, list[str]]) -> None:
    """Leads the links and forms of templates to their routes. `pages` is the result of `add_pages`."""
    for path, listed in mentions.items():
        for mention in listed:
            at = Place(path, mention.line, mention.col)
            for url in _link_address(scan, at, mention, pages[path]):
                add_form(scan, at, mention.method, url)


def _link_address(scan: Scan, at: Place, mention: Mention, own_urls: list[str]) -> list[str]:
    """Links a route's name or a URL to its route. If a form is sent there, returns the URLs."""
    edge_type, method = ("consumes_endpoint", mention.method) if mention.method else ("navigates_to", "GET")
    urls = []
    if mention.kind == "route":
        urls = [url for _, url in scan.shared(RouteNames).link(at, mention.name, edge_type, method)][:1]
    elif mention.kind == "url":
        urls = list(filter(None, [written_url(mention.name, at.path)])) if mention.name else own_urls
        for url in urls:
            scan.shared(RouteUrls).link(at, edge_type, method, url)
    return urls if mention.method else []


def add_form(scan: Scan, at: Place, method: str, url: str) -> None:
    """Adds the request that a form in a template sends."""
    place = {"path": at.path, "caller_path": at.path, "line": at.line, "caller": at.enclosing}
    scan.findings.row("api_calls", method=method, url=url, is_test=False, **place)


def written_url(url: str, path: str) -> str:
    """The path in an address that a template spells, in which each hole is written `{name}`."""
    parts = enumerate(re.split(r"\{(\w+)\}", url))
    text: Text = tuple(Piece(part, None if at % 2 else path) for at, part in parts if part)
    return address.url if (address := read_address(text)) else ""
