"""Adds `consumes_endpoint` edges from the tests that send an HTTP request to the route that answers it.

A test talks to its own repository's server, so this needs no project. Other requests are linked by `codelake link`.
"""

import posixpath
from typing import Any

import polars as pl

from pipeline.graph import SITES, UNRESOLVED, Addition, Graph, as_edges, conform
from pipeline.route_index import RouteIndex, is_public_host, segments

Row = dict[str, Any]

_MAX_CANDIDATES = 20


def requested_routes(graph: Graph) -> Addition:
    if not {"routes", "api_calls"} <= graph.tables.keys():
        return Addition()
    index: RouteIndex[Row] = RouteIndex()
    for route in graph.tables["routes"].sort("path", "line", "url", "method").iter_rows(named=True):
        index.add(route["url"], route)
    calls = graph.tables["api_calls"].filter("is_test").sort("caller_path", "line", "url", "method")
    edges, unresolved = [], []
    for call in calls.iter_rows(named=True):
        routes = [] if is_public_host(call["host"]) else _answering(call, index)
        place = {"source": call["caller"], "path": call["caller_path"], "line": call["line"]}
        if len({(r["handler"], r["handler_start_line"], *segments(r["url"])) for r in routes}) == 1:
            edges += [place | {"target": route["route"]} for route in routes]
        elif routes:
            candidates = sorted({"{path}::{method} {url}".format_map(route) for route in routes})[:_MAX_CANDIDATES]
            described = {"name": f"{call['method']} {call['url']}", "reason": "ambiguous", "candidates": candidates}
            unresolved.append(place | described | {"edge_type": "consumes_endpoint"})
    return Addition(
        as_edges(pl.DataFrame(edges, schema=SITES), "consumes_endpoint", "framework"),
        unresolved=conform(pl.DataFrame(unresolved, schema=UNRESOLVED), UNRESOLVED),
    )


def _answering(call: Row, index: RouteIndex[Row]) -> list[Row]:
    """The routes that fit a request best. One with another method counts last, since it is asked and refuses."""
    ranked = []
    for fit, route in index.fitting(call["url"]):
        is_local = route["path"] == call["caller_path"]
        if is_local or not route["is_test"]:
            has_method = "ANY" in (call["method"], route["method"]) or route["method"] == call["method"]
            has_slash = route["url"].endswith("/") == call["url"].endswith("/")
            nearness = len(posixpath.commonpath([route["path"], call["caller_path"]]))
            is_exact = route["method"] == call["method"]
            ranked.append(((fit.is_whole, has_method, is_local, fit, has_slash, nearness, is_exact), route))
    best = max((rank for rank, _ in ranked), default=None)
    return [route for rank, route in ranked if rank == best]
