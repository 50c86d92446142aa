"""FastAPI's routes, dependencies and middleware."""

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered, members_named
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths, overlapped
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import VERBS, Endpoint, Maker, Middleware, Mount
from pipeline.frameworks.machinery.routers.handlers import Operation, verb_methods
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Instance

_ROUTER = r"fastapi\.(\w+\.)?(FastAPI|APIRouter)"


def endpoint_operations(flow: Dataflow, endpoint: Symbol, allowed: list[str]) -> list[Operation]:
    """A class answers each HTTP method with the method of that name. One without such methods is called itself."""
    if operations := verb_methods(flow, endpoint):
        return [(verb, method) for verb, method in operations if verb in allowed or not allowed]
    return [(verb, endpoint) for verb in allowed or ["GET"]]


SYNTAX = PathSyntax("fastapi", brace_paths, overlapped)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=_ROUTER,
    makers=[Maker(_ROUTER, prefix="prefix", middleware="dependencies")],
    methods=[
        Endpoint(VERBS, path="path 0", handler="", name="name"),
        Endpoint("api_route route", path="path 0", handler="", methods="methods", default="GET", name="name"),
        Endpoint(
            "add_api_route add_route",
            "path 0",
            "endpoint route 1",
            methods="methods",
            default="GET",
            name="name",
            middleware="dependencies",
        ),
        Mount("include_router", child="router 0", prefix="prefix", middleware="dependencies"),
        Mount("mount", child="app 1", prefix="path 0"),
    ],
    middleware=[
        Middleware("middleware exception_handler", functions=""),
        Middleware("add_middleware"),
        Middleware("add_exception_handler", functions="handler 1"),
    ],
    class_operations=endpoint_operations,
)


def _link_dependencies(scan: Scan) -> None:
    """A function runs what it declares with `Depends`, in its own signature or through an alias."""
    injected: set[Symbol] = set()
    for site in scan.code.matching(r"fastapi\.(\w+\.)?(Depends|Security)"):
        given = Term.at(site).argument(0, "dependency")
        value = scan.flow.value(given) if given else None
        own = [value.cls] if type(value) is Instance and not value.cls.unit.is_stub else scan.flow.functions(given)
        is_alias = site.enclosing.kind == "type"
        users = scan.code.callers(site.enclosing, Role.TYPE_HINT) if is_alias else []
        for dependency in own:
            for user in (site, *users) if site.enclosing.kind != "file" else ():
                scan.findings.runs(user.enclosing, dependency, user)
        injected.update([*own, site.enclosing])
    handlers = dict.fromkeys(route.handler for route, _ in scan.routes.served(SYNTAX.framework) if route.handler)
    for handler in handlers:  # a class-based view declares the dependencies of all its methods as fields
        for field in members_named(scan, handler.parent, ".*") if handler.parent and handler.kind == "method" else ():
            if field.kind == "field" and field in injected:
                scan.findings.runs(handler, field, Site.of(handler))
    injected.update(handlers)
    for unit in dict.fromkeys(function.unit for function in sorted(injected, key=lambda one: one.unit.path)):
        for site in scan.code.sites(unit, Role.TYPE_HINT):  # it makes the body, the response and a bare `Depends()`
            made = scan.flow.definition(Term.at(site)) if site.enclosing in injected else None
            if made and made.kind == "class":
                scan.findings.runs(site.enclosing, made, site)


FRAMEWORK = Framework(
    packages="fastapi",
    declarations=[
        ROUTERS,
        Registered(r"fastapi\..*\.(on_event|middleware|exception_handler)"),
        Registered(r"fastapi\..*\.websocket(_route)?", "route"),
        CalledMembers(r"(fastapi|starlette)\..*", r"dispatch|get_route_handler|render|authenticate|on_\w+"),
    ],
    find=lambda scan: scan.after_routes(_link_dependencies),
)
