"""Rocket's routes, fairings and guards, and the requests of its local client."""

from functools import partial

from pipeline.frameworks.machinery.built_requests import BuiltRequests
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered, run_parameters
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_syntax import PathSyntax, nested, parameters
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import VERBS, Maker, Middleware, Mount


def _without_query(pattern: str) -> tuple[None, str]:
    """A pattern may go on with `?` and the parameters of its query."""
    return None, pattern.partition("?")[0]


SYNTAX = PathSyntax("rocket", parameters(r"<(?P<name>\w+)(?:\.\.)?>"), nested)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=r"rocket\.Rocket",
    makers=[Maker(r"rocket\.(Rocket\.)?(build|custom|ignite)")],
    methods=[Mount("mount", child="1", prefix="0")],
    middleware=[Middleware("attach")],
    chains="*",
    attributes=rf"(rocket\.)?({VERBS.replace(' ', '|')}|route)",  # `#[macro_use]` brings them in without their crate
    split=_without_query,
)

FRAMEWORK = Framework(
    packages="rocket",
    declarations=[
        ROUTERS,
        CalledMembers(r"rocket\.(\w+\.)*(From\w+|Responder|Fairing)", r"from_\w+|respond_to|info|on_\w+"),
        Registered(r"(rocket\.)?(catch|launch)"),
        BuiltRequests(origin=r"rocket\.local\.", ends="dispatch", urls=VERBS),
    ],
    find=lambda scan: scan.after_routes(partial(run_parameters, framework="rocket")),
)
