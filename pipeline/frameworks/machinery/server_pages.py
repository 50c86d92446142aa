"""Pages that a server renders from templates, and the requests that their forms send."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from extractors.templates.jinja import Mention
from pipeline.dataflow.texts import Piece, Text
from pipeline.frameworks.machinery.addresses import read_address
from pipeline.frameworks.machinery.findings import Place
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.identity import Identity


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


def add_pages(scan: Scan, templates_of: Callable[[Route], list[str]]) -> dict[str, list[str]]:
    """Like `add_page`, for every route. Returns the URLs at which each template is shown."""
    urls: dict[str, list[str]] = defaultdict(list)
    for route, url in scan.routes.all_served():
        if add_page(scan, route, url, shown := templates_of(route)):
            for path in shown:
                urls[path].append(url)
    return urls


def add_form(scan: Scan, at: Place, method: str, url: str) -> None:
    """Adds the request that a form in a template sends."""
    place = {"path": at.path, "caller_path": at.path, "line": at.line, "caller": at.enclosing}
    scan.findings.row("api_calls", method=method, url=url, is_test=False, **place)


def written_url(url: str, path: str) -> str:
    """The path in an address that a template spells, in which each hole is written `{name}`."""
    parts = enumerate(re.split(r"\{(\w+)\}", url))
    text: Text = tuple(Piece(part, None if at % 2 else path) for at, part in parts if part)
    return address.url if (address := read_address(text)) else ""
