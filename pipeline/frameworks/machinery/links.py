"""Draws `navigates_to` edges from links to pages, and reports the links that lead nowhere."""

import re
from collections import defaultdict
from functools import partial

from msgspec import Struct

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import spell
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

    def apply(self, scan: Scan) -> None:
        scan.later(self._link)

    def _link(self, scan: Scan) -> None:
        for site in scan.code.matching(self.names, self.role) if scan.pages.all else ():
            if target := Term.at(site).argument(0):
                report_link(scan, site, target, self.keys, includes_base=self.includes_base)


def report_link(scan: Scan, site: Site, target: Term, keys: str = "", *, includes_base: bool = False) -> None:
    """Reports the link at a site. It needs all pages, so call it from a hook that was given to `Scan.later`."""
    applications, read = scan.shared(_pages_by_package), partial(_addresses, scan.flow, target, keys)
    for addresses, at in scan.flow.credited(site, read, lambda found: not any(one.is_open for one in found)):
        own = applications.get(package_folder(scan.code, at.unit.path))
        # A library of components links to the pages of the only application. Of several, it is not known which.
        served = own or (next(iter(applications.values())) if len(applications) == 1 else [])
        for address in addresses if served and not scan.code.is_test(at) else ():
            url = _with_parameters(address.url).rstrip("/")
            base = f"/{served[0][1].base.strip('/')}".rstrip("/") if includes_base else ""
            if address.url and not address.is_relative and f"{url}/".startswith(f"{base}/"):
                _report(url.removeprefix(base), served, at, scan.findings)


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
    terms = [one for term in given for one in flow.field(term, "pathname") or [term]]
    texts = [text for term in terms for text in flow.texts(term) if not re.match(r"\w+:|//|\{\w+\}.", spell(text))]
    return list(filter(None, map(read_address, texts)))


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
