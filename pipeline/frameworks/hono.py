"""Hono's routes and middleware, its test client and its typed client."""

import re
from functools import partial

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.addresses import Address
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import HttpClient, Request, Sent, report_requests
from pipeline.frameworks.machinery.path_regexes import HOLE_START
from pipeline.frameworks.machinery.path_syntax import IN_BRACES, PathSyntax, nested, parameters
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Group, Maker, Middleware, Mount

_HONO = r"hono(?:/tiny|/quick)?\.Hono|@hono/zod-openapi\.OpenAPIHono"

SYNTAX = PathSyntax("hono", parameters(rf":(?P<name>[^/{{}}?{HOLE_START}]+)(?:\{{{IN_BRACES}\}})?\??"), nested)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=_HONO,
    makers=[Maker(rf"{_HONO}|hono/factory\.createFactory\(\)\.createApp")],
    methods=[
        Endpoint(VERBS),
        Endpoint("all", default=ANY),
        Endpoint("on", path="1", methods="0", default=ANY),
        # The options may come through `createRoute({...})`, which returns them.
        Endpoint("openapi", path="0.path 0.0.path", handler="1", methods="0.method 0.0.method", default=ANY),
        Group("basePath"),
        Mount("route", child="1", prefix="0"),
    ],
    middleware=[Middleware("use", path="0"), Middleware("onError notFound")],
    chains="*",
    handler_makers="bind",
)

TEST_CLIENT = HttpClient(
    [Request(rf"(?:{_HONO})(?:\.\w+)*\.(?:request|fetch)", method="1.method", untyped="request")],
    request_class="Request",
)
_TYPED_CLIENT = re.compile(r"hono/(?:client\.hc|testing\.testClient)\(\)(?P<path>[^()]*)\.\$(?P<verb>\w+)")


def _report_typed_calls(scan: Scan) -> None:
    """`client.posts[":id"].$get()` spells its path with members. Each is a segment, but for `index`."""
    if not scan.code.mentions("hono/client", "hono/testing"):
        return
    for site in scan.code.outside_calls(f"${verb}" for verb in VERBS.split()):
        call = Term.at(site)
        for found in filter(None, map(_TYPED_CLIENT.fullmatch, scan.flow.callee_names(call))):
            path = "/".join(part for part in found["path"].split(".") if part != "index")
            address = Address(SYNTAX.urls((), path)[0], path=site.unit.path, is_open=False)
            report_requests(scan, site, partial(Sent, [found["verb"].upper()], [address]))


FRAMEWORK = Framework(packages="hono @hono/", declarations=[ROUTERS, TEST_CLIENT], find=_report_typed_calls)
