"""Echo's routes."""

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_syntax import ESCAPE, TO_SLASH, PathSyntax, concatenated, parameters
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Group, Maker, Middleware

_ECHO = r"github\.com/labstack/echo(/v\d+)?\."

SYNTAX = PathSyntax("echo", parameters(rf"{ESCAPE}|:(?P<name>{TO_SLASH})"), concatenated, keeps_empty_segments=True)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=rf"{_ECHO}(Echo|Group)",
    makers=[Maker(rf"{_ECHO}New")],
    methods=[
        Endpoint(VERBS.upper(), handler="1"),
        Endpoint("Any", handler="1", default=ANY),
        Endpoint("Add Match", path="1", handler="2", methods="0", default=ANY),
        Group("Group", middleware="1:"),
    ],
    middleware=[Middleware("Use Pre")],
    chains="Host",
    handler_method="ServeHTTP",
)

FRAMEWORK = Framework(packages="github.com/labstack/echo", declarations=[ROUTERS])
