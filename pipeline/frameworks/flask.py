"""The routes of Flask, of Quart, and of Flask's usual extensions for APIs."""

from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import values_of
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_syntax import PathSyntax, parameters
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.arguments import http_methods
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Maker, Mount
from pipeline.frameworks.machinery.routers.handlers import Operation, verb_methods
from pipeline.resolve.program import Symbol

_APPLICATION = r"(flask|flask_smorest|apiflask|quart)\.(\w+\.)?(Flask|APIFlask|Quart|Blueprint|APIBlueprint)"
_RESOURCES = r"flask_(restful|restx|restplus|smorest)\."


def _view_operations(flow: Dataflow, view: Symbol, allowed: list[str]) -> list[Operation]:
    """A class-based view answers each HTTP method with the method of that name, or all with `dispatch_request`."""
    if operations := verb_methods(flow, view):
        return [(verb, method) for verb, method in operations if verb in allowed or not allowed]
    listed = flow.member(view, "methods")
    verbs = allowed or http_methods(flow, values_of(listed) if listed else []) or ["GET"]
    return [(verb, flow.member(view, "dispatch_request") or view) for verb in verbs]


SYNTAX = PathSyntax("flask", parameters(r"<(?:\w+(?:\(.*?\))?:)?(?P<name>\w+)>"))
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=rf"{_APPLICATION}|{_RESOURCES}(Api|Namespace)",
    makers=[
        Maker(_APPLICATION, prefix="url_prefix"),
        Maker(rf"{_RESOURCES}Api", prefix="prefix", parent="app 0"),
        Maker(rf"{_RESOURCES}(Namespace|Api\.namespace)", prefix="path name 0"),
    ],
    methods=[
        Endpoint(VERBS, path="rule 0", handler=""),
        Endpoint("route", path="rule 0:", handler="", methods="methods", default="GET"),
        Endpoint("add_url_rule", path="rule 0", handler="view_func 2", methods="methods", default="GET"),
        Endpoint("add_resource", path="1:", handler="0", methods="methods", default="GET"),
        Mount("register_blueprint", child="blueprint 0", prefix="url_prefix", replaces_own=True),
        Mount("add_namespace", child="ns 0", prefix="path 1", replaces_own=True),
    ],
    handler_makers="as_view",
    class_operations=_view_operations,
)

FRAMEWORK = Framework(packages="flask apiflask quart", declarations=[ROUTERS])
