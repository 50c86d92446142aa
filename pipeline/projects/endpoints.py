"""A project's HTTP calls and routes in; the rows of `api_links` and `unlinked_calls` out."""

import re
from collections import defaultdict

from pipeline.projects.members import Members, Row
from pipeline.projects.urls import RouteIndex, segments

ANY = "ANY"
AMBIGUOUS = "ambiguous"
MAX_CANDIDATES = 20
_PUBLIC_HOST = re.compile(r"[\w.-]+\.(?!(?:local|localhost|internal|svc|test)\b)[a-z]{2,}(?::\d+)?")


def link_calls(members: Members) -> tuple[list[Row], list[Row]]:
    index: RouteIndex[Row] = RouteIndex()
    for route in members.without_tests("routes").collect().iter_rows(named=True):
        index.add(route["url"], route)
    calls = members.without_tests("api_calls").drop("path").rename({"caller_path": "path"}).collect().to_dicts()
    outcomes = [call | _outcome(call, index) for call in calls]
    _doubt_hosts([outcome for outcome in outcomes if "match" in outcome])
    return [row for row in outcomes if "reason" not in row], [row for row in outcomes if "reason" in row]


def _outcome(call: Row, index: RouteIndex[Row]) -> Row:
    fitting = list(index.fitting(call["url"]))
    ranked = [
        ((fit, route["method"] != ANY), route) for fit, route in fitting if route["method"] in (call["method"], ANY)
    ]
    if not ranked:
        return {"reason": "other_method" if fitting else "no_route", "candidates": _named([r for _, r in fitting])}
    best = max(rank for rank, _ in ranked)
    routes = [route for rank, route in ranked if rank == best]
    # `/orders` and `/orders/` are one route if one handler serves both.
    if len({(r["handler_hash"], r["handler_start_line"], *segments(r["url"])) for r in routes}) > 1 and (
        len({route["route_hash"] for route in routes}) > 1
    ):
        return {"reason": AMBIGUOUS, "candidates": _named(routes)}
    route = min(routes, key=lambda route: (route["url"].endswith("/") != call["url"].endswith("/"), route["url"]))
    described = {f"route_{column}": route[column] for column in ("repo", "method", "url")}
    return described | {"route_hash": route["route_hash"], "match": best[0].name, "candidates": _named([route])}


def _doubt_hosts(links: list[Row]) -> None:
    """A public host may be another company's. It takes a whole URL, or a second route, to make it the project's."""
    by_host = defaultdict(list)
    for link in links:
        if _PUBLIC_HOST.fullmatch((link["host"] or "").lower()):
            by_host[link["host"]].append(link)
    for same in by_host.values():
        if len({link["route_hash"] for link in same}) == 1 and all(link["match"] == "tail" for link in same):
            for link in same:
                link["reason"] = "other_host"


def _named(routes: list[Row]) -> list[str]:
    return sorted({"{repo}/{path}::{method} {url}".format_map(route) for route in routes})[:MAX_CANDIDATES]
