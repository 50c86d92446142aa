"""Matches a project's HTTP calls to its routes, for the tables `api_links` and `unlinked_calls`."""

from pipeline.projects.members import Members, Row
from pipeline.projects.servers import Candidate, Servers
from pipeline.route_index import MAX_CANDIDATES, RouteIndex, are_one_route

ANY = "ANY"
AMBIGUOUS = "ambiguous"


def link_calls(project: str, members: Members) -> tuple[list[Row], list[Row]]:
    index: RouteIndex[Row] = RouteIndex()
    for route in members.without_tests("routes").collect().iter_rows(named=True):
        index.add(route["url"], route)
    calls = members.without_tests("api_calls").drop("path").rename({"caller_path": "path"}).collect().to_dicts()
    fitting = {url: list(index.fitting(url)) for url in {call["url"] for call in calls}}
    servers = Servers(project, [(call, _with_method(call, fitting[call["url"]])) for call in calls])
    outcomes = [call | _outcome(call, fitting[call["url"]], servers) for call in calls]
    return [row for row in outcomes if "reason" not in row], [row for row in outcomes if "reason" in row]


def _with_method(call: Row, fitting: list[Candidate]) -> list[Candidate]:
    return [(fit, route) for fit, route in fitting if route["method"] in (call["method"], ANY)]


def _outcome(call: Row, fitting: list[Candidate], servers: Servers) -> Row:
    own = [(fit, route) for fit, route in fitting if servers.is_own_prefix(call, fit, route)]
    with_method = _with_method(call, own)
    if not with_method:
        return {"reason": "other_method" if own else "no_route", "candidates": _named([r for _, r in own or fitting])}
    ranked = [((fit, route["method"] != ANY), route) for fit, route in with_method if servers.is_own_host(call, route)]
    if not ranked:
        return {"reason": "other_host", "candidates": _named([route for _, route in with_method])}
    best = max(rank for rank, _ in ranked)
    routes = [route for rank, route in ranked if rank == best]
    if not are_one_route(routes, route="route_hash", handler="handler_hash"):
        return {"reason": AMBIGUOUS, "candidates": _named(routes)}
    route = min(routes, key=lambda route: (route["url"].endswith("/") != call["url"].endswith("/"), route["url"]))
    described = {f"route_{column}": route[column] for column in ("repo", "method", "url")}
    return described | {"route_hash": route["route_hash"], "match": best[0].name, "candidates": _named([route])}


def _named(routes: list[Row]) -> list[str]:
    return sorted({"{repo}/{path}::{method} {url}".format_map(route) for route in routes})[:MAX_CANDIDATES]
