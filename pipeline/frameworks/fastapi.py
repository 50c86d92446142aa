"""FastAPI's routes."""

from pipeline.dataflow.engine import Dataflow
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths, overlapped
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Maker, Mount
from pipeline.frameworks.machinery.routers.handlers import Operation, verb_methods
from pipeline.resolve.program import Symbol

_ROUTER = r"fastapi\.(\w+\.)?(FastAPI|APIRouter)"


def _endpoint_operations(flow: Dataflow, endpoint: Symbol, allowed: list[str]) -> list[Operation]:
    """A class answers each HTTP method with the method of that name. One without such methods is called itself."""
    if operations := verb_methods(flow, endpoint):
        return [(verb, method) for verb, method in operations if verb in allowed or not allowed]
    return [(verb, endpoint) for verb in allowed or ["GET"]]


SYNTAX = PathSyntax("fastapi", brace_paths, overlapped)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=_ROUTER,
    makers=[Maker(_ROUTER, prefix="prefix")],
    methods=[
        Endpoint(VERBS, path="path 0", handler=""),
        Endpoint("api_route route", path="path 0", handler="", methods="methods", default="GET"),
        Endpoint("add_api_route add_route", "path 0", "endpoint route 1", methods="methods", default="GET"),
        Mount("include_router", child="router 0", prefix="prefix"),
        Mount("mount", child="app 1", prefix="path 0"),
    ],
    class_operations=_endpoint_operations,
)

FRAMEWORK = Framework(packages="fastapi", declarations=[ROUTERS])
