"""The routes and request hooks of Flask, of Quart, and of Flask's usual extensions."""

from extractors.facts import Role
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.conventions import CalledMembers
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, parameters
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.arguments import http_methods
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Maker, Middleware, Mount
from pipeline.frameworks.machinery.routers.handlers import Operation, verb_methods
from pipeline.frameworks.python_signals import connections
from pipeline.resolve.program import Symbol

_APPLICATION = r"(flask|flask_smorest|apiflask|quart)\.(\w+\.)?(Flask|APIFlask|Quart|Blueprint|APIBlueprint)"
_RESOURCES = r"flask_(restful|restx|restplus|smorest)\."
# These run for the routes of one blueprint, or of the application.
_HOOKS = (
    "before_request after_request teardown_request url_value_preprocessor url_defaults context_processor errorhandler"
)
# These run for all routes, whatever object they are registered on. The last ones are Flask-Login's and Flask-Babel's.
_GLOBAL_HOOKS = (
    "before_app_request after_app_request teardown_app_request app_context_processor app_errorhandler"
    " teardown_appcontext before_first_request register_error_handler"
    " user_loader request_loader unauthorized_handler localeselector"
)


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
        Endpoint(VERBS, path="rule 0", handler="", name="endpoint"),
        Endpoint("route", path="rule 0:", handler="", methods="methods", default="GET", name="endpoint"),
        Endpoint(
            "add_url_rule",
            path="rule 0",
            handler="view_func 2",
            methods="methods",
            default="GET",
            name="endpoint 1 view_func.0",
        ),
        Endpoint("add_resource", path="1:", handler="0", methods="methods", default="GET", name="endpoint"),
        Mount("register_blueprint", child="blueprint 0", prefix="url_prefix", replaces_own=True),
        Mount("add_namespace", child="ns 0", prefix="path 1", replaces_own=True),
    ],
    middleware=[Middleware(_HOOKS, functions=""), Middleware(_HOOKS.replace("errorhandler", ""), functions="0")],
    handler_makers="as_view",
    class_operations=_view_operations,
)


def _find(scan: Scan) -> None:
    """Adds the hooks that are not a blueprint's own. How a blueprint gets to its application is often out of sight."""
    scan.shared(connections)
    names = f"{_HOOKS} {_GLOBAL_HOOKS}".split()
    found = [(site, [site.enclosing]) for site in scan.code.named(names, Role.DECORATOR)]
    found += [(site, scan.flow.functions(Term.at(site).argument(-1))) for site in scan.code.outside_calls(names)]
    for site, functions in found:
        called = next(iter(scan.flow.callee_names(Term.at(site))), "")
        for function in (one for one in functions if one.kind != "class"):
            scan.findings.entry_point(function, "middleware")
            scan.findings.handed_over(site.enclosing, function)
            if "context_processor" in called:  # it also runs for a template that is rendered outside a request
                for render in scan.code.outside_calls(["render_template", "render_theme_template"]):
                    scan.findings.link(render, function, "runs")
            if "Blueprint" not in called or called.rpartition(".")[2] in _GLOBAL_HOOKS.split():
                scan.routes.use(SYNTAX, function, site)


FRAMEWORK = Framework(
    packages="flask apiflask quart",
    declarations=[
        ROUTERS,
        CalledMembers(
            rf"(flask|quart)\.views\..*|{_RESOURCES}.*Resource", "dispatch_request|decorators|method_decorators"
        ),
        CalledMembers(r"flask_login\..*Mixin", r"get_id|is_(active|authenticated|anonymous)"),
        CalledMembers(r"flask_admin\..*", r"is_\w+|(on|after)_\w+|get_\w+|\w+_callback", "admin", with_fields=True),
        CalledMembers(r"werkzeug\.routing\..*Converter", "to_python|to_url"),
    ],
    find=_find,
)
