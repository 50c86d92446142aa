"""Axum's routes, layers and extractors, and the requests that tests build."""

from functools import partial

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.built_requests import BuiltRequests
from pipeline.frameworks.machinery.conventions import CalledMembers, run_parameters
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_syntax import BRACED, DOUBLED, TO_SLASH, PathSyntax, nested, parameters
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.arguments import http_methods
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Maker, Middleware, Mount
from pipeline.frameworks.machinery.routers.handlers import Handlers, Operation


def _method_router(handlers: Handlers, given: Term) -> list[Operation]:
    """Reads a chain such as `get(list).post(create)` or `on(MethodFilter::GET, list)`."""
    operations: list[Operation] = []
    for called, link in handlers.chained_calls(given):
        name, handler = called.removesuffix("_service"), link.argument(-1)
        if handler and name in (*VERBS.split(), "any"):
            operations.append((name, handlers.function(handler)))
        elif handler and name == "on":
            operations += [
                (verb, handlers.function(handler)) for verb in http_methods(handlers.flow, link.arguments()[:1])
            ]
    return operations


# Version 0.8 writes parameters in braces, and earlier versions after `:` or `*`.
_PARAMETERS = rf"{DOUBLED}|{BRACED}|(?<![^/])[:*](?P<name>{TO_SLASH})"

SYNTAX = PathSyntax("axum", parameters(_PARAMETERS), nested)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=r"axum\.(routing\.)?Router",
    makers=[Maker(r"axum\.(routing\.)?Router\.(new|default)")],
    methods=[
        Endpoint("route", operations=_method_router),
        Mount("nest nest_service", child="1", prefix="0"),
        Mount("merge", child="0"),
    ],
    middleware=[Middleware("layer route_layer")],
    chains="*",
    handler_makers="layer with_state",
)

FRAMEWORK = Framework(
    packages="axum",
    declarations=[
        ROUTERS,
        CalledMembers(r"axum(_core)?\.(\w+\.)*(Optional)?From(Request(Parts)?|Ref)", r"from_\w+"),
        CalledMembers(r"axum(_core)?\.(\w+\.)*IntoResponse(Parts)?", r"into_response\w*"),
        CalledMembers(r"tower(_\w+)?\.(Layer|Service)", "layer|call|poll_ready"),
        BuiltRequests(origin=r"(axum\.)?(http|hyper|extract)\.(request\.)?Request\b", ends="body", urls=f"uri {VERBS}"),
        BuiltRequests(origin=r"axum_test\.TestServer\b", ends=VERBS, urls=VERBS),
    ],
    find=lambda scan: scan.after_routes(partial(run_parameters, framework="axum")),
)
