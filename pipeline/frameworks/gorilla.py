"""The routes of gorilla/mux."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import Endpoint, Group, Maker, Middleware

_MUX = r"github\.com/gorilla/mux\."

SYNTAX = PathSyntax("gorilla", brace_paths)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=rf"{_MUX}Router",
    makers=[Maker(rf"{_MUX}NewRouter")],
    methods=[
        Endpoint("Handle HandleFunc", default=ANY),
        Endpoint("Handler HandlerFunc", path="", default=ANY),
        Group("PathPrefix Path"),
    ],
    middleware=[Middleware("Use")],
    chains="*",
    limiter="Methods",
    handler_method="ServeHTTP",
)

FRAMEWORK = Framework(packages="github.com/gorilla/mux", declarations=[ROUTERS])
