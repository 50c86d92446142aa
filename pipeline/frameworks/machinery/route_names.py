"""Finds a route by the name that code or a template asks for, as in `reverse("shop:cart")`."""

import re
from collections import defaultdict

from pipeline.dataflow.code import Site
from pipeline.frameworks.machinery.findings import Place
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.route_table import ANY, Route

Served = tuple[Route, str]  # a route, and one of its URLs


class RouteNames:
    """Use it through `scan.shared`, once all routers have been read."""

    def __init__(self, scan: Scan) -> None:
        self._findings = scan.findings
        self._named: dict[str, list[Served]] = defaultdict(list)
        for framework in scan.routes.frameworks():
            for route, url in scan.routes.served(framework):
                self._named[route.name.rpartition(":")[2]].append((route, url))

    def link(self, at: Site | Place, name: str, edge_type: str, method: str = ANY) -> list[Served]:
        """Draws edges to the routes of a name, and returns those routes. Several declarations of it are ambiguous."""
        *namespaces, last = name.split(":")  # as Django writes it
        if last not in self._named:
            *namespaces, last = name.split(".")  # as Flask does
        found = self._named.get(last, []) if last else []
        path = at.path if isinstance(at, Place) else at.unit.path
        for hints in (namespaces[-1:], path.split("/")[-2::-1]):
            for hint in hints if len(_views(found)) > 1 else ():
                found = [one for one in found if _is_in(one[0], hint)] or found
        found = [one for one in found if ANY in (method, one[0].method) or method == one[0].method.upper()] or found
        if len(_views(found)) > 1:
            candidates = {"::".join(route.node(url)[:2]) for route, url in found}
            self._findings.unresolved(at, name, edge_type, "ambiguous", list(candidates))
            return []
        for route, url in found:
            self._findings.link(at, route.node(url), edge_type)
        return found


def _views(routes: list[Served]) -> set[str]:
    """The files that declare the routes. One file may give a name to several URLs, which differ in their parameters."""
    return {route.site.unit.path for route, _ in routes}


def _is_in(route: Route, namespace: str) -> bool:
    """Whether a route has a namespace, or is declared in a file or folder of that name."""
    return route.name.startswith(f"{namespace}:") or namespace in re.split(r"[/.]", route.site.unit.path)
