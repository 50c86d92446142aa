"""Finds the route that code or a template asks for by its name, as in `reverse("shop:cart")`, or by its URL."""

import re
from collections import defaultdict

from pipeline.dataflow.code import Site
from pipeline.frameworks.machinery.findings import Place
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.route_index import RouteIndex

Served = tuple[Route, str]  # a route, and one of its URLs


class RouteNames:
    """Finds a route by its name. Use it through `scan.shared`, once all routers have been read."""

    def __init__(self, scan: Scan) -> None:
        self._findings = scan.findings
        self._named: dict[str, list[Served]] = defaultdict(list)
        for route, url in scan.routes.all_served():
            self._named[route.name.rpartition(":")[2]].append((route, url))

    def link(self, at: Site | Place, name: str, edge_type: str, method: str = ANY) -> list[Served]:
        """Draws edges to the routes of a name, and returns those routes. Several declarations of it are ambiguous."""
        *namespaces, last = name.split(":")
        if last not in self._named:
            *namespaces, last = name.split(".")  # `shop.cart` instead of `shop:cart`
        found = self._named.get(last, []) if last else []
        path = at.path if isinstance(at, Place) else at.unit.path
        for hints in (namespaces[-1:], path.split("/")[-2::-1]):
            for hint in hints if len(_files(found)) > 1 else ():
                found = [one for one in found if _is_in(one[0], hint)] or found
        found = [one for one in found if ANY in (method, one[0].method) or method == one[0].method.upper()] or found
        if len(_files(found)) > 1:
            candidates = {"::".join(route.node(url)[:2]) for route, url in found}
            self._findings.unresolved(at, name, edge_type, "ambiguous", list(candidates))
            return []
        for route, url in found:
            self._findings.link(at, route.node(url), edge_type)
        return found


def _files(routes: list[Served]) -> set[str]:
    """The files that declare the routes. One file may give a name to several URLs, which differ in their parameters."""
    return {route.site.unit.path for route, _ in routes}


def _is_in(route: Route, namespace: str) -> bool:
    """Whether a route has a namespace, or is declared in a file or folder of that name."""
    return route.name.startswith(f"{namespace}:") or namespace in re.split(r"[/.]", route.site.unit.path)


class RouteUrls:
    """Finds a route by its URL. Use it through `scan.shared`, once all routers have been read."""

    def __init__(self, scan: Scan) -> None:
        self._findings = scan.findings
        self._index: RouteIndex[tuple[Route, str]] = RouteIndex()
        for route, url in scan.routes.all_served():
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
