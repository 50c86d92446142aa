"""chi's routes."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import (
    VERBS,
    Callback,
    Endpoint,
    Group,
    Maker,
    Middleware,
    Mount,
)
from pipeline.frameworks.net_http import STRIP_PREFIX, split_pattern

_CHI = r"github\.com/go-chi/chi(/v\d+)?\."

SYNTAX = PathSyntax("chi", brace_paths)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=rf"{_CHI}(Router|Mux)",
    makers=[Maker(rf"{_CHI}(NewRouter|NewMux)")],
    methods=[
        Endpoint(VERBS.title()),
        Endpoint("Handle HandleFunc", default=ANY),
        Endpoint("Method MethodFunc", path="1", methods="0", default=ANY),
        Callback("Route", function="1", prefix="0"),
        Callback("Group", function="0"),
        Group("Route"),
        Group("With", prefix="", middleware="0:"),
        Mount("Mount", child="1", prefix="0", prefix_stripper=STRIP_PREFIX),
    ],
    middleware=[Middleware("Use")],
    chains="Group",
    split=split_pattern,
    handler_method="ServeHTTP",
)

FRAMEWORK = Framework(packages="github.com/go-chi/chi", declarations=[ROUTERS])
