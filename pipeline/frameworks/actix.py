"""Actix Web's routes, middleware and extractors, and the requests that tests build."""

from functools import partial

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.built_requests import BuiltRequests
from pipeline.frameworks.machinery.conventions import CalledMembers, run_parameters
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_syntax import BRACED, PathSyntax, parameters
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.arguments import http_methods
from pipeline.frameworks.machinery.routers.declarations import VERBS, Callback, Endpoint, Maker, Middleware, Mount
from pipeline.frameworks.machinery.routers.handlers import Handlers, Operation


def _route_builder(handlers: Handlers, given: Term) -> list[Operation]:
    """Reads a chain such as `web::get().to(list)` or `web::route().guard(guard::Get()).to(list)`."""
    verbs: list[str] = []
    handler = None
    for name, link in handlers.chained_calls(given):
        last = link.argument(-1)
        if last is None and name in VERBS.split():
            verbs.append(name)
        elif last and name in ("method", "guard"):
            guarded = [verb for verb in VERBS.split() if last.called_name() == verb.title()]
            verbs += http_methods(handlers.flow, [last]) or guarded
        elif last and name == "to":
            handler = last
    return [(verb, handlers.function(handler)) for verb in verbs or [ANY]] if handler else []


SYNTAX = PathSyntax("actix", parameters(rf"{BRACED}\*?"))
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=r"actix_web\.(web\.)?(App|Scope|Resource|ServiceConfig)",
    makers=[
        Maker(r"actix_web\.App\.new"),
        Maker(r"actix_web\.(web\.(scope|resource)|(Scope|Resource)\.new)", prefix="0"),
    ],
    methods=[
        Endpoint("route", path="-2", operations=_route_builder),
        Endpoint(VERBS, path=""),
        Endpoint("to", path="", default=ANY),
        Mount("service", child="0"),
        Callback("configure", function="0"),
    ],
    middleware=[Middleware("wrap wrap_fn")],
    chains="*",
    attributes=rf"(actix_web(_codegen)?\.)?({VERBS.replace(' ', '|')}|route)",
)

FRAMEWORK = Framework(
    packages="actix_web",
    declarations=[
        ROUTERS,
        CalledMembers(
            r"actix_(web|service)\.(\w+\.)*(FromRequest|Responder|ResponseError|Transform|Service)",
            "from_request|respond_to|error_response|status_code|new_transform|call|poll_ready",
        ),
        BuiltRequests(origin=r"actix_web\.test\.TestRequest\b", ends="to_request send_request", urls="uri with_uri"),
    ],
    find=lambda scan: scan.after_routes(partial(run_parameters, framework="actix")),
)
