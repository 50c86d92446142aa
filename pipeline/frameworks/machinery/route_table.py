"""Collects routes and the routers that they hang on, and reports each route with its whole URL.

A router is any hashable value that a framework chooses: the call that made it, a class, a file.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from extractors.facts import Flag
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Code, Site
from pipeline.frameworks.machinery.findings import Findings
from pipeline.frameworks.machinery.path_syntax import PathSyntax
from pipeline.identity import Identity
from pipeline.resolve.program import Symbol
from pipeline.route_index import HOLE, segments

ANY = "ANY"  # the method of a route that answers every HTTP method
HTTP_METHODS = ("get", "post", "put", "patch", "delete", "head", "options")


class Route(NamedTuple):
    syntax: PathSyntax
    router: Hashable  # None for a route that has no prefix
    method: str
    path: str
    handler: Symbol | None  # a function, lambda or class
    site: Site
    middleware: tuple[Symbol, ...] = ()  # what runs for this route alone, besides its handler
    name: str = ""  # by which code asks for its URL, after any `namespace:`

    def node(self, url: str) -> Identity:
        return self.site.unit.path, f"{self.method.upper()} {url}", "route"


class _Middleware(NamedTuple):
    function: Symbol
    site: Site
    path: str  # it runs only for the URLs below this path of its router


class RouteTable:
    def __init__(self) -> None:
        self._routes: dict[str, list[Route]] = defaultdict(list)  # by framework
        self._prefixes: dict[Hashable, str] = {}
        self._mounts: dict[Hashable, dict[tuple[Hashable, str, bool], None]] = defaultdict(dict)
        self._composed: dict[Hashable, list[tuple[str, ...]]] = {}
        self._middleware: dict[Hashable, dict[_Middleware, None]] = defaultdict(dict)

    def add(self, route: Route) -> None:
        self._routes[route.syntax.framework].append(route)

    def prefix(self, router: Hashable, prefix: str) -> None:
        """Sets the prefix that a router itself puts before its routes."""
        self._prefixes[router] = prefix

    def mount(self, router: Hashable, on: Hashable, prefix: str = "", *, replaces_own: bool = False) -> None:
        """Puts one router under another. With `replaces_own`, `prefix` takes the place of the router's own."""
        if router != on:
            self._mounts[router][on, prefix, replaces_own] = None

    def use(self, router: Hashable, function: Symbol, site: Site, path: str = "") -> None:
        """Adds middleware to the routes on and under a router. A `PathSyntax` stands for all routes that have it."""
        self._middleware[router][_Middleware(function, site, path)] = None

    def routers_above(self, router: Hashable) -> list[Hashable]:
        """A router, and then those that it is mounted under."""
        found = {router: None}
        pending = [router]
        for inner in pending:  # the list grows meanwhile
            outers = [on for on, _, _ in self._mounts.get(inner, ()) if on not in found]
            found |= dict.fromkeys(outers)
            pending += outers
        return list(found)

    def prefixes(self, router: Hashable) -> list[tuple[str, ...]]:
        """For each way in which the router is reached, its prefixes, outermost first."""
        if router not in self._composed:
            self._composed[router] = []  # ends a cycle of mounts
            own = self._prefixes.get(router, "")
            found = (
                tuple(filter(None, (*outer, prefix, "" if replaces_own else own)))
                for on, prefix, replaces_own in self._mounts.get(router, ())
                for outer in self.prefixes(on)
            )
            self._composed[router] = list(dict.fromkeys(found))[: BUDGET.prefixes] or [(own,) if own else ()]
        return self._composed[router]

    def frameworks(self) -> list[str]:
        return list(self._routes)

    def served(self, framework: str) -> Iterator[tuple[Route, str]]:
        """Each route with each of its URLs. Ask only once all routers have been read, since the prefixes are kept."""
        for route in self._routes.get(framework, ()):
            urls = (url for prefixes in self.prefixes(route.router) for url in route.syntax.urls(prefixes, route.path))
            yield from ((route, url) for url in dict.fromkeys(urls))

    def all_served(self) -> Iterator[tuple[Route, str]]:
        """Like `served`, for every framework."""
        return (one for framework in self.frameworks() for one in self.served(framework))

    def _middleware_of(self, route: Route, url: str) -> Iterator[tuple[Symbol, Site]]:
        yield from ((function, route.site) for function in route.middleware)
        for router in (route.syntax, *self.routers_above(route.router)) if self._middleware else ():
            for function, site, path in self._middleware.get(router, ()):
                starts = (one for outer in self.prefixes(router) for one in route.syntax.urls(outer, path))
                if not path or any(_is_below(url, start) for start in starts):
                    yield function, site

    def report(self, framework: str, code: Code, findings: Findings) -> None:
        """Adds a node, a `handles_route` edge and a row of `routes` for each URL of one framework's routes."""
        for route, url in self.served(framework):
            site, method = route.site, route.method.upper()
            handler, path = route.handler or site.enclosing, site.unit.path
            is_test = code.is_test(site)
            node = findings.node(
                route.node(url),
                language=code.language,
                path=path,
                start_line=site.line,
                end_line=site.line,
                is_test=is_test,
            )
            findings.edge(handler, node, "handles_route", site)
            if route.handler:
                findings.entry_point(route.handler, "route")
            for function, at in self._middleware_of(route, url):
                if code.is_test(at) <= is_test:  # a test's middleware does not run for the application's routes
                    findings.runs(node, function, at)
                    if function is not handler and function is not handler.parent:
                        findings.entry_point(function, "middleware")
            is_anonymous = bool(handler.definition.flags & Flag.HIDDEN)
            findings.row(
                "routes",
                method=method,
                url=url,
                handler_path=handler.unit.path,
                handler_name=None if route.handler is None or is_anonymous else handler.definition.name,
                is_test=is_test,
                framework=framework,
                path=path,
                line=site.line,
                route=node,
                handler=handler,
                handler_start_line=handler.definition.start_line if is_anonymous else None,
                handler_end_line=handler.definition.end_line if is_anonymous else None,
            )


def _is_below(url: str, start: str) -> bool:
    """Whether a route may answer a URL that begins with `start`. A parameter on either side fits any segment."""
    pairs = zip_longest(segments(start), segments(url), fillvalue="")
    return all(not wanted or wanted == found or HOLE in wanted or HOLE in found for wanted, found in pairs)
