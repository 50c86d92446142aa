"""tRPC: each procedure is a route, which a client requests by spelling its path, as in `trpc.post.list.useQuery()`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import VARIABLE_KINDS, Role
from extractors.paths import nearest
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.addresses import Address
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import Sent, report_requests
from pipeline.frameworks.machinery.object_literals import Property, functions_of, properties
from pipeline.frameworks.machinery.path_syntax import PathSyntax, as_written
from pipeline.frameworks.machinery.route_table import Route
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import is_node, nearest_node

SYNTAX = PathSyntax("trpc", as_written)

_METHODS = {"query": "GET", "subscription": "GET", "mutation": "POST"}
_ADAPTERS = r"@trpc/server/adapters/.*"
_MAKERS = ("router", "mergeRouters")
_REQUESTS = frozenset(
    {"query", "mutate", "subscribe", "fetch", "fetchInfinite", "prefetch", "prefetchInfinite", "ensureData"}
    | {"queryOptions", "infiniteQueryOptions", "mutationOptions", "subscriptionOptions", "useMutation"}
    | {"useSubscription", "usePrefetchQuery", "usePrefetchInfiniteQuery", "createQuery", "createMutation"}
    | {f"use{suspense}{infinite}Query" for suspense in ("", "Suspense") for infinite in ("", "Infinite")}
)
_CLIENT = re.compile(r"(?:@trpc/|trpc-)[^.]*\.(?:.*\(\)|\w+)\.(?P<path>[^()]+)")


class _Procedure(NamedTuple):
    path: str  # such as `post.list`
    method: str
    handler: Symbol
    site: Site


class _Routers:
    def __init__(self, scan: Scan) -> None:
        self.flow, self.code = scan.flow, scan.code
        self._nested: set[tuple[Unit, int]] = set()
        self._steps = 0  # routers that list each other several times have exponentially many paths
        self._holders = cache(_variables_by_value)

    def procedures(self) -> list[_Procedure]:
        """The procedures of each router that is not part of another."""
        sites = list(self.code.named(_MAKERS))
        aliases = [one for site in self.code.named(_MAKERS, Role.READ) for one in Term.at(site).holders()]
        sites += [site for alias in aliases for site in self.code.callers(alias)]
        calls = [Term.at(site) for site in dict.fromkeys(sites) if self._is_router(Term.at(site))]
        read = {call: list(self._below(call, (), ())) for call in calls}
        return [one for call, found in read.items() if (call.unit, call.id) not in self._nested for one in found]

    def _is_router(self, term: Term) -> bool:
        return term.is_call and self.flow.calls(term, r"@trpc/server\..*\.(router|mergeRouters)")

    def _below(self, router: Term, path: tuple[str, ...], around: tuple[Term, ...]) -> Iterator[_Procedure]:
        """The procedures in a router, or in a plain object that stands for one."""
        self._steps += 1
        if router in around or len(around) >= BUDGET.nesting or self._steps > BUDGET.declarations:
            return
        around = (*around, router)
        if self._is_router(router):
            self._nested.update([(router.unit, router.id)] if around[1:] else ())
            for inner in (origin for given in router.arguments() for origin in self.flow.origins(given)):
                yield from self._below(inner, path, around)
        for held in properties(self.flow, router):
            for origin in (origin for value in held.values for origin in self.flow.origins(value)):
                if method := _METHODS.get(origin.method_name()):
                    handler = self._handler(origin, held)
                    site = Site(origin.unit, origin.id, handler, *origin.position)
                    yield _Procedure(".".join((*path, held.name)), method, handler, site)
                else:
                    yield from self._below(origin, (*path, held.name), around)

    def _handler(self, call: Term, held: Property) -> Symbol:
        """The variable or property that a procedure is written in. It also refers to the middleware and schemas."""
        functions = self.flow.functions(call.argument(0))
        return self._holders(call.unit).get(call.id) or nearest_node(functions[0] if functions else held.symbol)


def _variables_by_value(unit: Unit) -> dict[int, Symbol]:
    variables = (one for one in unit.symbols if one.kind in VARIABLE_KINDS and is_node(one))
    return {value: one for one in variables for value in one.definition.values}


def _base(scan: Scan) -> str:
    """The path that the server's adapter is given, or else the one that is usual for it."""
    flow = scan.flow
    adapters = [site for site in scan.code.matching(_ADAPTERS) if not scan.code.is_test(site)]
    given = set(flow.listed_constants(*(one for site in adapters for one in flow.select(Term.at(site), "0.endpoint"))))
    usual = "/api/trpc" if scan.code.mentions("@trpc/server/adapters/next", "@trpc/next") else "/trpc"
    return given.pop() if len(given) == 1 else usual


def _find(scan: Scan) -> None:
    _add_contexts(scan)
    base, routes = _base(scan), defaultdict(list)
    for one in _Routers(scan).procedures():
        route = Route(SYNTAX, None, one.method, SYNTAX.urls([base], one.path)[0], one.handler, one.site)
        scan.routes.add(route)
        routes[one.path].append(route)
    for site in scan.code.outside_calls(_REQUESTS | {path.rpartition(".")[2] for path in routes}):
        for spelled in _spelled_paths(scan.flow, Term.at(site)):
            inner, _, verb = spelled.rpartition(".")
            # A caller on the server calls the procedure itself, without a verb.
            paths = [inner, inner.removeprefix("client.")] if verb in _REQUESTS else []
            fitting = next(filter(None, map(routes.get, (*paths, spelled))), [])
            _request(scan, site, fitting)


def _spelled_paths(flow: Dataflow, call: Term) -> list[str]:
    """The members between a client and the call. A client of unknown type counts if it is named `trpc`."""
    if names := flow.callee_names(call):
        return [found["path"] for found in map(_CLIENT.fullmatch, names) if found]
    term, members = call.callee(), list[str]()
    while type(member := term.expression) is ex.Member and member.name != "trpc":
        term, members = term.part(member.owner), [member.name, *members]
    return [".".join(members)] if ex.name_of(term.expression) == "trpc" else []


def _add_contexts(scan: Scan) -> None:
    """An adapter makes the context for every request."""
    for site in scan.code.matching(_ADAPTERS):
        options = (one for given in Term.at(site).arguments() for one in properties(scan.flow, given))
        for function in (f for one in options if one.name == "createContext" for f in functions_of(scan.flow, one)):
            scan.routes.use(SYNTAX, function, site)


def _request(scan: Scan, site: Site, routes: list[Route]) -> None:
    served = [route for route in routes if route.site.unit is site.unit or not scan.code.is_test(route.site)]
    near = nearest(served, site.unit.path, lambda route: route.site.unit.path) if served else []
    nodes = list(dict.fromkeys(route.node(route.path) for route in near))
    if len(nodes) > 1:
        candidates = [f"{path}::{name}" for path, name, _ in nodes]
        scan.findings.unresolved(site, nodes[0][1], "consumes_endpoint", "ambiguous", candidates)
    elif nodes:
        scan.findings.link(site, nodes[0], "consumes_endpoint")
        address = Address(near[0].path, is_open=False)
        report_requests(scan, site, lambda: Sent([near[0].method], [address]))


FRAMEWORK = Framework(packages="@trpc/", find=_find)
