"""Starlette's routes, which are objects in a list. FastAPI takes the same objects."""

from itertools import product

from pipeline.dataflow.terms import Term
from pipeline.frameworks.fastapi import endpoint_operations
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths, overlapped, spell_path
from pipeline.frameworks.machinery.route_table import Route
from pipeline.frameworks.machinery.routers.arguments import http_methods

SYNTAX = PathSyntax("starlette", brace_paths, overlapped)


def _find_routes(scan: Scan) -> None:
    """Each `Route` and `Mount` is a router of its own, which a `Mount` that lists it puts under its path."""
    flow = scan.flow
    for site in scan.code.matching(r"starlette\.routing\.Mount"):
        call = Term.at(site)
        listed = flow.select(call, "routes app.routes app.0 1.routes")
        for inner in (one for routes in listed for one in flow.elements(routes)):
            for text in flow.texts(call.argument(0, "path")):
                scan.routes.mount((inner.unit, inner.id), (site.unit, site.id), spell_path(text))
    for site in scan.code.matching(r"starlette\.routing\.Route"):
        call = Term.at(site)
        allowed = http_methods(flow, flow.select(call, "methods"))
        for text, endpoint in product(
            flow.texts(call.argument(0, "path")), flow.functions(call.argument(1, "endpoint"))
        ):
            name = next(iter(flow.constants(call.argument(None, "name"))), endpoint.definition.name)
            around = (endpoint,) if endpoint.kind == "class" else ()
            for method, handler in endpoint_operations(flow, endpoint, allowed):
                scan.routes.add(
                    Route(SYNTAX, (site.unit, site.id), method, spell_path(text), handler, site, around, name)
                )
    for site in scan.code.matching(r"starlette\.middleware\.Middleware"):
        for middleware in flow.functions(Term.at(site).argument(0, "cls")):
            scan.routes.use(SYNTAX, middleware, site)


FRAMEWORK = Framework(packages="starlette.routing", find=_find_routes)
