"""Draws `navigates_to` edges from links to pages, and reports the links that lead nowhere."""

import re
from collections import defaultdict
from functools import partial

from msgspec import Struct

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Piece, Text, joined, spell
from pipeline.frameworks.machinery.addresses import Address, read_address
from pipeline.frameworks.machinery.findings import Findings
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.pages import Page, package_folder

_SERVED_OTHERWISE = re.compile(r"^/api(/|$)|\.\w{2,5}$")  # by a route, or as a file
_Served = list[tuple[re.Pattern[str], Page]]


class Links(Struct, frozen=True):
    """Declares calls or elements that lead to a page. The URL is in a call's first argument or an element's props."""

    names: str  # a pattern for their plain external names
    role: int = Role.CALL  # or `Role.RENDERS` for elements
    keys: str = ""  # if the argument is an object of options: the keys that may hold the URL
    includes_base: bool = False  # the URL starts with the base path, as no router adds it
    redirects: bool = False  # it leaves the page at once, so a route that does nothing else is not a page
    argument: int = 0  # the position of the URL

    def apply(self, scan: Scan) -> None:
        scan.later(self._link)

    def _link(self, scan: Scan) -> None:
        for site in scan.code.matching(self.names, self.role) if scan.pages.all else ():
            if target := Term.at(site).argument(self.argument):
                report_link(scan, site, target, self.keys, includes_base=self.includes_base)


def report_link(scan: Scan, site: Site, target: Term, keys: str = "", *, includes_base: bool = False) -> None:
    """Reports the link at a site. It needs all pages, so call it from a hook that was given to `Scan.later`."""
    applications, read = scan.shared(_pages_by_package), partial(_addresses, scan.flow, target, keys)
    if not keys and _report_named(scan, site, target):
        return
    for addresses, at in scan.flow.credited(site, read, lambda found: not any(one.is_open for one in found)):
        own = applications.get(package_folder(scan.code, at.unit.path))
        # A library of components links to the pages of the only application. Of several, it is not known which.
        served = own or (next(iter(applications.values())) if len(applications) == 1 else [])
        for address in addresses if served and not scan.code.is_test(at) else ():
            url = _with_parameters(address.url).rstrip("/")
            base = f"/{served[0][1].base.strip('/')}".rstrip("/") if includes_base else ""
            if address.url and not address.is_relative and f"{url}/".startswith(f"{base}/"):
                _report(url.removeprefix(base), served, at, scan.findings)


def _report_named(scan: Scan, site: Site, target: Term) -> bool:
    """Reports a link such as `{ name: "home" }`, and returns whether it is one."""
    named, flow = scan.shared(_pages_by_name), scan.flow
    names = [name for term in flow.field(target, "name") for name in flow.constants(term)] if named else []
    for name in names if not scan.code.is_test(site) else ():
        pages = named.get((package_folder(scan.code, site.unit.path), name), [])
        served = scan.shared(_pages_by_package).get(package_folder(scan.code, site.unit.path), [])
        for page in pages[:1]:  # a parent route may have the name, and its child the page
            shown = [page] if not page.is_redirect else [one for _, one in served if one.url == page.url]
            for one in (one for one in shown if not one.is_redirect):
                scan.findings.edge(site.enclosing, one.identity, "navigates_to", site)
        if served and not pages:
            scan.findings.unresolved(site, name, "navigates_to", "no_such_page")
    return bool(names)


def _pages_by_name(scan: Scan) -> dict[tuple[str, str], list[Page]]:
    found = defaultdict(list)
    for page in (page for page in scan.pages.all if page.name):
        found[package_folder(scan.code, page.site.unit.path), page.name].append(page)
    return found


def _pages_by_package(scan: Scan) -> dict[str, _Served]:
    found: dict[str, _Served] = defaultdict(list)
    for page in scan.pages.all:
        found[package_folder(scan.code, page.site.unit.path)].append((page.matcher(), page))
    return found


def _with_parameters(url: str) -> str:
    """Rewrites the parameters of a link that spells them, as `/posts/[id]` and `/posts/:id` do, to `{id}`."""
    return re.sub(r"(?<=/):(\w+)|\[+(?:\.\.\.)?([\w-]+)\]+", lambda found: f"{{{found[1] or found[2]}}}", url)


def _addresses(flow: Dataflow, target: Term, keys: str) -> list[Address]:
    given = next(filter(None, (flow.field(target, key) for key in keys.split())), []) if keys else [target]
    if not given:
        return [Address("")]  # the key may be spread from a wrapper's own props, so its callers are asked
    terms = [one for term in given for one in flow.field(term, "pathname") or flow.field(term, "path") or [term]]
    texts = [text for term in terms for text in _texts(flow, term) if not re.match(r"\w+:|//|\{\w+\}.", spell(text))]
    return list(filter(None, map(read_address, texts)))


def _texts(flow: Dataflow, url: Term) -> list[Text]:
    """A list is a URL's segments, as in `["/users", id]`."""
    segments = flow.items(url)
    if segments == [url] or len(flow.origins(url)) > 1:
        return flow.texts(url)
    slash: list[Text] = [(Piece("/", url.unit.path),)]
    paths = (segment for segment in segments if not segment.object_literal())
    return joined([texts for segment in paths for texts in (slash, flow.texts(segment))][1:])


def _report(url: str, served: _Served, at: Site, findings: Findings) -> None:
    """Links a URL to the page that fits it best. A catch-all page does not count, as that is what a dead link shows."""
    matching = [page for pattern, page in served if pattern.fullmatch(url) and not page.matches_everything]
    best = max((page.precedence() for page in matching), default=None)
    for page in matching:
        if page.precedence() == best and not page.is_redirect:
            findings.edge(at.enclosing, page.identity, "navigates_to", at)
    if not matching and not _SERVED_OTHERWISE.search(url):
        possible = re.compile("[^/]+".join(map(re.escape, re.split(r"\{\w+\}", url)[:8])))
        candidates = {page.url for _, page in served if "{" in url and possible.fullmatch(page._replace(base="").url)}
        reason = "dynamic_value" if candidates else "no_such_page"
        findings.unresolved(at, url or "/", "navigates_to", reason, sorted(candidates))
