"""Adds `consumes_endpoint` edges from the tests that send an HTTP request to the route that answers it.

A test talks to its own repository's server, so this needs no project. Other requests are linked by `codelake link`.
"""

import posixpath
from collections import defaultdict
from functools import cache
from itertools import takewhile
from typing import Any

import polars as pl

from pipeline.graph import SITES, UNRESOLVED, Addition, Graph, as_edges, conform
from pipeline.route_index import HOLE, MAX_CANDIDATES, RouteIndex, are_one_route, is_public_host, segments

Row = dict[str, Any]


def requested_routes(graph: Graph) -> Addition:
    if not {"routes", "api_calls"} <= graph.tables.keys():
        return Addition()
    routes = _Routes(graph.tables["routes"].sort("path", "line", "url", "method").to_dicts())
    calls = graph.tables["api_calls"].filter("is_test").sort("caller_path", "line", "url", "method")
    imported = _imported_paths(graph)
    edges, unresolved = [], []
    for call in (call for call in calls.iter_rows(named=True) if not is_public_host(call["host"])):
        place = {"source": call["caller"], "path": call["caller_path"], "line": call["line"], "col": 1}
        found = routes.answering(call["method"], call["url"], call["caller_path"])
        known = (call["caller_path"], *imported.get(call["caller_path"], ()))
        if not any(route["path"] in known and _is_whole(route, call["url"]) for route in found):
            inner = [one for path in known for one in routes.unmounted(call["method"], call["url"], path)]
            found = inner + [route for route in found if not inner or _is_whole(route, call["url"])]
        if are_one_route(found, route="route", handler="handler"):
            edges += [place | {"target": route["route"]} for route in found]
        elif found := found or routes.resembling(call["method"], call["url"]):
            candidates = sorted({"{path}::{method} {url}".format_map(route) for route in found})
            reason = "ambiguous" if len(candidates) <= MAX_CANDIDATES else "dynamic_value"
            described = {"name": f"{call['method']} {call['url']}", "edge_type": "consumes_endpoint", "reason": reason}
            unresolved.append(place | described | {"candidates": candidates[:MAX_CANDIDATES]})
    return Addition(
        as_edges(pl.DataFrame(edges, schema=SITES), "consumes_endpoint", "framework").unique(maintain_order=True),
        unresolved=conform(pl.DataFrame(unresolved, schema=UNRESOLVED), UNRESOLVED),
    )


def _imported_paths(graph: Graph) -> dict[str, list[str]]:
    """The files that each test file imports."""
    tests = graph.nodes.filter("is_test").select(source="id")
    files = graph.nodes.filter(kind="file").select(target="id", imported="path")
    pairs = graph.edges_of("imports").join(tests, on="source").join(files, on="target")
    return dict(pairs.group_by("path").agg(pl.col("imported").unique().sort()).iter_rows())


class _Routes:
    def __init__(self, routes: list[Row]) -> None:
        self.answering, self.resembling = cache(self._answering), cache(self._resembling)
        self.unmounted = cache(self._unmounted)
        self._index: RouteIndex[Row] = RouteIndex()
        self._by_start: dict[str, list[tuple[list[str], Row]]] = defaultdict(list)
        self._by_file: dict[str, list[tuple[list[str], Row]]] = defaultdict(list)
        for route in routes:
            parts = segments(route["url"])
            self._by_file[route["path"]].append((parts, route))
            self._index.add(route["url"], route)
            if parts and not route["is_test"]:
                self._by_start[parts[0]].append((parts, route))

    def _answering(self, method: str, url: str, path: str) -> list[Row]:
        """The routes that fit a request best. One with another method counts last, since it is asked and refuses."""
        ranked = []
        for fit, route in self._index.fitting(url):
            is_local = route["path"] == path
            if is_local or not route["is_test"]:
                has_slash = route["url"].endswith("/") == url.endswith("/")
                nearness = len(posixpath.commonpath([route["path"], path]))
                rank = (
                    fit.is_whole,
                    _takes(route, method),
                    is_local,
                    fit,
                    has_slash,
                    nearness,
                    route["method"] == method,
                )
                ranked.append((rank, route))
        best = max((rank for rank, _ in ranked), default=None)
        return [route for rank, route in ranked if rank == best]

    def _unmounted(self, method: str, url: str, path: str) -> list[Row]:
        """A file's routes that fit without their common prefix, as when a test serves that file's router by itself."""
        called, declared = segments(url), self._by_file.get(path, [])
        columns = zip(*(served for served, _ in declared), strict=False)
        common = list(takewhile(lambda column: len(set(column)) == 1, columns))
        for length in range(len(common), 0, -1):
            rests = ((served[length:], route) for served, route in declared if _takes(route, method))
            fitting = [
                route
                for rest, route in rests
                if len(rest) == len(called) and all(a == b or HOLE in b for a, b in zip(called, rest, strict=True))
            ]
            if fitting:
                return fitting
        return []

    def _resembling(self, method: str, url: str) -> list[Row]:
        """The routes that fit if a hole stands for a literal, or a last parameter for several segments."""
        called = segments(url)
        return [
            route
            for served, route in (self._by_start.get(called[0], []) if called else [])
            if _takes(route, method) and _may_fit(called, served)
        ]


def _is_whole(route: Row, url: str) -> bool:
    """Whether a URL that fits the end of a route's lacks none of its prefixes."""
    return len(segments(route["url"])) <= len(segments(url))


def _takes(route: Row, method: str) -> bool:
    return "ANY" in (method, route["method"]) or route["method"] == method


def _may_fit(called: list[str], served: list[str]) -> bool:
    shorter = min(called, served, key=len)
    has_room = len(called) == len(served) or HOLE in shorter[-1] or shorter[-1] == "*"
    pairs = zip(called, served, strict=False)
    return has_room and all(one == other or HOLE in one + other or other == "*" for one, other in pairs)
