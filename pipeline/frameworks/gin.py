"""Gin's routes."""

import posixpath

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_syntax import ESCAPE, TO_SLASH, PathSyntax, parameters, with_slash
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Group, Maker, Middleware

_GIN = r"github\.com/gin-gonic/gin\."


def _cleaned(prefix: str, path: str) -> str:
    """Joins with a slash, and resolves `.` and `..`."""
    url = with_slash(prefix, path)
    return with_slash(posixpath.normpath(with_slash("/", url)), "/" * url.endswith("/"))


SYNTAX = PathSyntax("gin", parameters(rf"{ESCAPE}|[:*](?P<name>{TO_SLASH})"), _cleaned)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=rf"{_GIN}(Engine|RouterGroup|IRouter|IRoutes)",
    makers=[Maker(rf"{_GIN}(New|Default)")],
    methods=[
        Endpoint(VERBS.upper()),
        Endpoint("Any", default=ANY),
        Endpoint("Handle Match", path="1", methods="0", default=ANY),
        Group("Group", middleware="1:"),
    ],
    middleware=[Middleware("Use")],
    chains="*",
    handler_method="ServeHTTP",
)

FRAMEWORK = Framework(packages="github.com/gin-gonic/gin", declarations=[ROUTERS])
