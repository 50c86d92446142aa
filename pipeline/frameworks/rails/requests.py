"""What leads to Rails's routes: the requests of tests, links, forms and redirects, mostly through `_path` helpers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice

from extractors import expressions as ex
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.addresses import Address
from pipeline.frameworks.machinery.findings import Place
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.http_clients import Sent, report_requests
from pipeline.frameworks.machinery.route_lookup import RouteUrls
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.frameworks.machinery.server_pages import add_form
from pipeline.frameworks.rack_tests import paths_of, sent_by_tests
from pipeline.frameworks.rails.routes import read_routes
from pipeline.identity import Identity
from pipeline.route_index import RouteIndex, segments

_FORMAT = re.compile(r"\.([a-z_]+|\{\w+\})$")
_LAST_OPTIONAL = re.compile(r"\([^()]*\)(?=[^(]*$)")
_HELPER = re.compile(r"(\w+)_(?:path|url)")
_CONTROLLER_TEST = re.compile(r"(.*/|)(?:spec|test)/(?:controllers|functional)/(.+)_(?:spec|test)\.rb")
# For each helper of views: the selector for its URL, and its HTTP method if it is given none.
_SENDERS = {
    "form_with": ("url", "POST"),
    "form_for": ("url", "POST"),
    "form_tag": ("0", "POST"),
    "button_to": ("-1", "POST"),
    "link_to": ("-1", ""),
    "redirect_to": ("0", ""),
}


def link_requests(scan: Scan) -> None:
    links = _Links(scan)
    for site, method in sent_by_tests(scan):
        if not links.link_action(site):
            report_requests(scan, site, partial(links.read, Term.at(site), method))
    links.link_application()


def _shorter_urls(scan: Scan, route: Route) -> Iterator[str]:
    """A route's URLs without its optional parts, which are left out from the end."""
    path = route.path
    for _ in range(BUDGET.nesting):
        path, count = _LAST_OPTIONAL.subn("", path)
        if not count:
            return
        yield from (url for prefixes in scan.routes.prefixes(route.router) for url in route.syntax.urls(prefixes, path))


class _Links:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.flow, self.code = scan, scan.flow, scan.code
        self._urls: dict[str, str] = {}  # by the route's name; of several declarations, Rails keeps the first
        self._by_action: dict[tuple[str, str], list[Identity]] = defaultdict(list)
        self._spellings: RouteIndex[tuple[str, str]] = RouteIndex()  # each route's method and URL
        actions = scan.shared(read_routes)
        for route, url in scan.routes.served("rails"):
            self._urls.setdefault(route.name, url)
            for spelling in (url, *_shorter_urls(scan, route)):
                self._spellings.add(spelling, (route.method.upper(), url))
            if action := actions.get(route):
                for part in (action.controller, *action.controller.parts):
                    self._by_action[part.unit.path, action.name].append(route.node(url))

    def link_action(self, site: Site) -> bool:
        """Links a request such as `get :show`, in the test of the controller that the file is named after."""
        given, test = Term.at(site).argument(0), _CONTROLLER_TEST.fullmatch(site.unit.path)
        keys = [(f"{test[1]}app/controllers/{test[2]}.rb", name) for name in self.flow.constants(given)] if test else []
        routes = [node for key in keys for node in self._by_action.get(key, ())]
        for node in routes:
            self.scan.findings.link(site, node, "consumes_endpoint")
        return bool(routes)

    def read(self, call: Term, method: str) -> Sent:
        return Sent([method], self._addresses(call.argument(0), method))

    def _addresses(self, given: Term | None, method: str) -> list[Address]:
        named = [url for call in self._helpers(given) if (url := self._url_of(call))]
        written = (one._replace(url=self._served(one.url, method)) for one in paths_of(self.flow, given))
        return [Address(url, is_open=False) for url in named] or list(written)

    def _served(self, url: str, method: str) -> str:
        """The URL of the route that a request reaches with a format such as `.json`, or without optional parts."""
        ranked = [
            (fit, served)
            for spelling in dict.fromkeys((url, _FORMAT.sub("", url)))
            for fit, (verb, served) in self._spellings.fitting(spelling)
            if fit.is_whole and verb in (method, ANY)
        ]
        if not ranked:
            return url
        _, best = max(ranked, key=lambda pair: (pair[0].literal, pair[0].is_exact))
        is_plain = len(segments(best)) == len(segments(url)) and not _FORMAT.search(url)
        return url if is_plain else best

    def _helpers(self, given: Term | None) -> list[Term]:
        """The calls that a URL may be made from, as in `"#{carts_path}?page=2"`."""
        found = self.flow.origins(given)
        for term in islice(found, BUDGET.nesting):  # the list grows meanwhile
            if type(text := term.expression) is ex.Template:
                found += [one for part in term.parts(text.parts)[:2] for one in self.flow.origins(part)]
        return found

    def _url_of(self, call: Term) -> str:
        helper = _HELPER.fullmatch(call.called_name())
        return self._urls.get(helper[1], "") if helper else ""

    def link_application(self) -> None:
        """A form sends a request. Any other use of a helper or of a path only leads to the route."""
        routes, sent = self.scan.shared(RouteUrls), set()
        for site in (site for site in self.code.outside_calls(_SENDERS) if not self.code.is_test(site)):
            call, at = Term.at(site), Place(site.unit.path, site.line, site.col)
            selector, default = _SENDERS.get(call.called_name(), ("", ""))
            given = self.flow.listed_constants(*self.flow.select(call, "method html.method data.turbo_method"))
            method = given[0].upper() if given else default
            for term in self.flow.select(call, selector):
                sent.update(self._helpers(term))
                for url in (address.url for address in self._addresses(term, method or "GET") if address.url):
                    if method:
                        add_form(self.scan, at, method, url)
                    routes.link(
                        at if method else site, "consumes_endpoint" if method else "navigates_to", method or "GET", url
                    )
        for site in self.code.outside_calls(self.code.spellings(("_path", "_url"))):
            if Term.at(site) not in sent and not self.code.is_test(site) and (url := self._url_of(Term.at(site))):
                routes.link(site, "navigates_to", "GET", url)
