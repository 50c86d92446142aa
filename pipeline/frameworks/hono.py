"""Hono's routes."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_regexes import HOLE_START
from pipeline.frameworks.machinery.path_syntax import IN_BRACES, PathSyntax, nested, parameters
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Group, Maker, Mount

_HONO = r"hono(/tiny|/quick)?\.Hono|@hono/zod-openapi\.OpenAPIHono"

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
    chains="*",
    handler_makers="bind",
)

FRAMEWORK = Framework(packages="hono @hono/", declarations=[ROUTERS])
