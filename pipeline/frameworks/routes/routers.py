"""Routers, what is mounted on them and what they serve in; every route with its full URL out.

A router is any hashable thing that a framework hangs routes on: the call that made it, a class, a file.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from extractors.facts import Flag
from pipeline.frameworks.code import Code, Site
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.routes.syntax import SYNTAXES
from pipeline.resolve.program import Symbol

ANY = "ANY"
MAX_PREFIXES = 64  # for one router


class Route(NamedTuple):
    framework: str
    router: Hashable  # None for a route whose path is whole
    method: str
    path: str
    handler: Symbol | None  # a function, lambda or class
    site: Site


class Routers:
    def __init__(self) -> None:
        self.routes: list[Route] = []
        self.dynamic: list[Site] = []  # declarations of whose path nothing is known
        self._prefixes: dict[Hashable, str] = {}
        self._mounts: dict[Hashable, dict[tuple[Hashable, str, bool], None]] = defaultdict(dict)
        self._composed: dict[Hashable, list[tuple[str, ...]]] = {}

    def prefix(self, router: Hashable, prefix: str) -> None:
        """What the router itself puts before its routes."""
        self._prefixes[router] = prefix

    def mount(self, router: Hashable, on: Hashable, prefix: str = "", *, replaces_own: bool = False) -> None:
        if router != on:
            self._mounts[router][on, prefix, replaces_own] = None

    def prefixes(self, router: Hashable) -> list[tuple[str, ...]]:
        """For each way in which the router is reached, its prefixes from the outermost."""
        if router not in self._composed:
            self._composed[router] = []  # ends a cycle of mounts
            own = self._prefixes.get(router, "")
            found = (
                tuple(filter(None, (*outer, prefix, "" if replaces_own else own)))
                for on, prefix, replaces_own in self._mounts.get(router, ())
                for outer in self.prefixes(on)
            )
            self._composed[router] = list(dict.fromkeys(found))[:MAX_PREFIXES] or [(own,) if own else ()]
        return self._composed[router]

    def served(self) -> Iterator[tuple[Route, str]]:
        for route in self.routes:
            syntax = SYNTAXES[route.framework]
            urls = (url for prefixes in self.prefixes(route.router) for url in syntax.urls(prefixes, route.path))
            yield from ((route, url) for url in dict.fromkeys(urls))

    def report(self, code: Code, findings: Findings) -> None:
        for site in self.dynamic:
            findings.unresolved(site, "route", "handles_route", "dynamic_value")
        for route, url in self.served():
            site, method = route.site, route.method.upper()
            handler, path = route.handler or site.enclosing, site.unit.path
            is_test = code.evaluator.program.is_test(path) or bool(site.enclosing.definition.flags & Flag.TEST)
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
                framework=route.framework,
                path=path,
                line=site.line,
                route=node,
                handler=handler,
                handler_start_line=handler.definition.start_line if is_anonymous else None,
                handler_end_line=handler.definition.end_line if is_anonymous else None,
            )
