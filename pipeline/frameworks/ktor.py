"""Ktor's routes and application modules, and the requests of its client and its test engine."""

from functools import cache, partial

from extractors import expressions as ex
from extractors.facts import Role
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.annotations import annotated_name
from pipeline.frameworks.machinery.classes import declared_members
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths, with_slash
from pipeline.frameworks.machinery.route_blocks import RouteBlocks, calls_around, paths_in
from pipeline.frameworks.machinery.route_table import ANY, HTTP_METHODS
from pipeline.frameworks.machinery.types import declared_type, own_classes, parameter_types
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import type_name

SYNTAX = PathSyntax("ktor", brace_paths)
_METHODS = {method: method for method in HTTP_METHODS} | {"webSocket": "get", "sse": "get", "handle": ANY}
_ROUTERS = ("Route", "Routing", "RoutingRoot", "RoutingNode")
_SERVER = ("io.ktor.server.", "io.ktor.routing", "io.ktor.locations", "io.ktor.websocket")
_CLIENT = r"(?:io\.ktor\.client\.(?:request|HttpClient)|(?:[\w.]+\.)?(?:client|createClient))"  # a test is given one

CLIENT = HttpClient(
    [
        Request(rf"{_CLIENT}\.{VERB}", url="urlString 0", untyped=" ".join(HTTP_METHODS)),
        Request(r"io\.ktor\.server\.testing\.(?:\w+\.)?handleRequest", url="uri 1", method="method 0"),
    ]
)


def _find_routes(scan: Scan) -> None:
    blocks, is_server = RouteBlocks(scan, SYNTAX, partial(_prefixes, scan)), cache(_is_server)
    for site in scan.code.outside_calls(_METHODS):
        call = Term.at(site)
        handler = call.argument(None, ex.TRAILING, "body")
        if handler and is_server(site.unit) and _is_on_router(scan, call):
            method = _METHODS[call.called_name()]
            if method == ANY:  # `handle` answers for the path and the method that the calls around it select
                blocks.add(site, _selected_method(call), [""], handler)
            else:
                blocks.add(site, method, _paths(scan, call), handler)


def _is_server(unit: Unit) -> bool:
    return any(one.role == Role.IMPORT and one.name.startswith(_SERVER) for one in unit.facts.references)


def _is_on_router(scan: Scan, call: Term) -> bool:
    """The client has the same verbs, and a handler may call any library's `get`."""
    if receiver := call.receiver():
        return type_name(scan.flow.value(receiver)) in _ROUTERS
    is_client = any(name.startswith("io.ktor.client") for name in scan.flow.callee_names(call))
    return not is_client and not any(outer.called_name() in _METHODS for outer in calls_around(call))


def _selected_method(call: Term) -> str:
    """The HTTP method of the nearest `method(HttpMethod.Get)` or `route("/a", HttpMethod.Get)` around a call."""
    arguments = (one for outer in calls_around(call) for one in outer.arguments())
    return next((name for one in arguments if (name := one.spelled_name().lower()) in HTTP_METHODS), ANY)


def _prefixes(scan: Scan, call: Term) -> list[str]:
    return _paths(scan, call) if call.called_name() in ("route", "resource", "location") else [""]


def _paths(scan: Scan, call: Term) -> list[str]:
    """A call's path. In `get<Articles> { }`, the annotation of that class has it."""
    written = call.expression
    types = call.parts(written.type_arguments[:1]) if type(written) is ex.Call else []
    for cls in own_classes(*map(scan.flow.value, types))[:1]:
        if (path := _resource_path(scan, cls, BUDGET.nesting)) is not None:
            return [path]
    return paths_in(scan, call.argument(0, "path"))


def _resource_path(scan: Scan, cls: Symbol, depth: int) -> str | None:
    """A resource's parent is the one that it has a property of."""
    given = (annotated_name(scan.flow, cls, "io.ktor", annotation) for annotation in ("Resource", "Location"))
    path = next(filter(None, given), None)
    held = own_classes(*(declared_type(scan.code, one) for one in declared_members(cls, "property")))
    above = (_resource_path(scan, parent, depth - 1) for parent in held if path is not None and depth)
    return path and with_slash(next(filter(None, above), ""), path)


def _find_modules(scan: Scan) -> None:
    """The server's configuration file names its modules, which are extensions of `Application`."""
    for extensions in scan.code.evaluator.program.extensions.values():
        for one in (one for one in extensions if one.kind == "function"):
            if not one.unit.is_stub and type_name(parameter_types(scan.code, one)[0]) == "Application":
                is_called = any(not scan.code.is_test(site) for site in scan.code.callers(one))
                if not is_called and all(given.default for given in one.definition.parameters[1:]):
                    scan.findings.entry_point(one, "convention")


def _find(scan: Scan) -> None:
    _find_routes(scan)
    _find_modules(scan)


FRAMEWORK = Framework(packages="io.ktor.", declarations=[CLIENT], find=_find)
