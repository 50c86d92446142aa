"""Pages that a server renders from templates, and the requests that their forms send."""

import re
from collections.abc import Iterable

from extractors.templates.jinja import Mention
from pipeline.dataflow.code import Site
from pipeline.dataflow.texts import Piece, Text
from pipeline.frameworks.machinery.addresses import read_address
from pipeline.frameworks.machinery.findings import Place
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.identity import Identity
from pipeline.route_index import RouteIndex


def template_mentions(scan: Scan) -> dict[str, list[Mention]]:
    """What each template mentions, by its path."""
    templates = ((path, facts) for path, facts in scan.code.outlines.items() if facts.format == "template")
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


def add_form(scan: Scan, at: Place, method: str, url: str) -> None:
    """Adds the request that a form in a template sends."""
    place = {"path": at.path, "caller_path": at.path, "line": at.line, "caller": at.enclosing}
    scan.findings.row("api_calls", method=method, url=url, is_test=False, **place)


def written_url(url: str, path: str) -> str:
    """The path in an address that a template spells, in which each hole is written `{name}`."""
    parts = enumerate(re.split(r"\{(\w+)\}", url))
    text: Text = tuple(Piece(part, None if at % 2 else path) for at, part in parts if part)
    return address.url if (address := read_address(text)) else ""


class RouteUrls:
    """Finds a route by its URL. Use it through `scan.shared`, once all routers have been read."""

    def __init__(self, scan: Scan) -> None:
        self._findings = scan.findings
        self._index: RouteIndex[tuple[Route, str]] = RouteIndex()
        for framework in scan.routes.frameworks():
            for route, url in scan.routes.served(framework):
                if not scan.code.is_test(route.site):
                    self._index.add(url, (route, url))

    def link(self, at: Site | Place, edge_type: str, method: str, url: str) -> None:
        """Draws an edge to the route that fits the whole URL best, if there is just one."""
        fitting = self._index.fitting(url)
        ranked = [
            ((fit, route.method != ANY), route.node(served))
            for fit, (route, served) in fitting
            if fit.is_whole and route.method.upper() in (method, ANY)
        ]
        best = max((rank for rank, _ in ranked), default=None)
        nodes = list(dict.fromkeys(node for rank, node in ranked if rank == best))
        if len(nodes) == 1:
            self._findings.link(at, nodes[0], edge_type)
        elif nodes:
            self._findings.unresolved(at, url, edge_type, "ambiguous", ["::".join(node[:2]) for node in nodes])
