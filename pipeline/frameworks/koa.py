"""Koa's middleware, and the routes of `@koa/router`."""

from itertools import product

from pipeline.dataflow.terms import Term
from pipeline.frameworks.express import express_paths
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, nested, spell_path
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.arguments import paths_at
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Maker, Middleware, Mount
from pipeline.frameworks.machinery.routers.reader import RouteReader

_ROUTER = r"(@koa/router|koa-router)(\.default)?(\.Router)?"
_APPLICATION = r"koa(\.default)?"
_PATH = "/ 0"  # a name may come before it

SYNTAX = PathSyntax("koa", express_paths, nested)
# `router.routes()` is the middleware that serves a router. As a link in the chain, it counts as the router itself.
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=rf"{_ROUTER}|{_APPLICATION}",
    makers=[Maker(_ROUTER, prefix="0.prefix"), Maker(_APPLICATION)],
    methods=[
        Endpoint(VERBS, path=_PATH),
        Endpoint("del", path=_PATH, default="DELETE"),
        Endpoint("all", path=_PATH, default=ANY),
        Endpoint("register", handler="2", methods="1", default=ANY),
        Mount("use", child="0:", prefix="0"),
    ],
    middleware=[Middleware("use", path="0"), Middleware("param", functions="1")],
    chains="*",
    handler_makers="bind",
)


def _add_prefixes(scan: Scan) -> None:
    """Reads `router.prefix("/a")`, and `app.use(mount("/a", inner))` of `koa-mount`."""
    flow, routers = scan.flow, scan.shared(RouteReader).routers
    for call in map(Term.at, scan.code.outside_calls(["prefix"])):
        for router in (router for router in routers.held(call.receiver()) if router.api is ROUTERS):
            for text in paths_at(flow, call, "0")[:1]:
                scan.routes.prefix(router.key, spell_path(text))
    for call in map(Term.at, scan.code.outside_calls(["use"])) if scan.code.mentions("koa-mount") else ():
        for mount in (given for given in call.arguments() if flow.calls(given, "koa-mount")):
            prefixes = [spell_path(text) for text in paths_at(flow, mount, "-2")] or [""]
            for outer, inner in product(routers.held(call.receiver()), routers.held(mount.argument(-1))):
                scan.routes.mount(inner.key, outer.key, prefixes[0])


def _find(scan: Scan) -> None:
    """Adds the routes of `koa-route`, which are made without a router."""
    for site in scan.code.matching(r"koa-route\.(?:get|post|put|patch|delete|del|head|options|all)"):
        call = Term.at(site)
        verb = call.called_name().upper()
        method = {"DEL": "DELETE", "ALL": ANY}.get(verb, verb)
        for text, handler in product(paths_at(scan.flow, call, "0"), scan.flow.functions(call.argument(1))):
            scan.routes.add(Route(SYNTAX, None, method, spell_path(text), handler, site))
    scan.later(_add_prefixes)


FRAMEWORK = Framework(packages="koa @koa/", declarations=[ROUTERS], find=_find)
