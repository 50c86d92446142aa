"""Collects routes and the routers that they hang on, and reports each route with its whole URL.

A router is any hashable value that a framework chooses: the call that made it, a class, a file.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from extractors.facts import Flag
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Code, Site
from pipeline.frameworks.machinery.findings import Findings
from pipeline.frameworks.machinery.path_syntax import PathSyntax
from pipeline.resolve.program import Symbol

ANY = "ANY"  # the method of a route that answers every HTTP method


class Route(NamedTuple):
    syntax: PathSyntax
    router: Hashable  # None for a route that has no prefix
    method: str
    path: str
    handler: Symbol | None  # a function, lambda or class
    site: Site


class RouteTable:
    def __init__(self) -> None:
        self._routes: dict[str, list[Route]] = defaultdict(list)  # by framework
        self._prefixes: dict[Hashable, str] = {}
        self._mounts: dict[Hashable, dict[tuple[Hashable, str, bool], None]] = defaultdict(dict)
        self._composed: dict[Hashable, list[tuple[str, ...]]] = {}

    def add(self, route: Route) -> None:
        self._routes[route.syntax.framework].append(route)

    def prefix(self, router: Hashable, prefix: str) -> None:
        """Sets the prefix that a router itself puts before its routes."""
        self._prefixes[router] = prefix

    def mount(self, router: Hashable, on: Hashable, prefix: str = "", *, replaces_own: bool = False) -> None:
        """Puts one router under another. With `replaces_own`, `prefix` takes the place of the router's own."""
        if router != on:
            self._mounts[router][on, prefix, replaces_own] = None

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

    def _served(self, framework: str) -> Iterator[tuple[Route, str]]:
        for route in self._routes[framework]:
            urls = (url for prefixes in self.prefixes(route.router) for url in route.syntax.urls(prefixes, route.path))
            yield from ((route, url) for url in dict.fromkeys(urls))

    def report(self, framework: str, code: Code, findings: Findings) -> None:
        """Adds a node, a `handles_route` edge and a row of `routes` for each URL of one framework's routes."""
        for route, url in self._served(framework):
            site, method = route.site, route.method.upper()
            handler, path = route.handler or site.enclosing, site.unit.path
            is_test = code.is_test(site)
            node = findings.node(
                (path, f"{method} {url}", "route"),
                language=code.language,
                path=path,
                start_line=site.line,
                end_line=site.line,
                is_test=is_test,
            )
            findings.edge(handler, node, "handles_route", site)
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
