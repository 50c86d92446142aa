"""Reads the routes of `pages/api` and of each `app/**/route.ts`."""

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import FUNCTION_KINDS
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import values_of
from pipeline.frameworks.machinery.file_routes import BY_METHOD
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.route_table import ANY, Route
from pipeline.frameworks.nextjs.applications import SYNTAX, Application, app_path, pages_path, unwrapped
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Found


def add_routes(scan: Scan, application: Application) -> None:
    code, flow = scan.code, scan.flow
    router = ("nextjs", application.root)
    scan.routes.prefix(router, application.base_path)
    files = [
        (unit, pages_path(name), {"default": ANY})
        for name, unit in application.pages.items()
        if name.partition("/")[0] == "api"
    ]
    files += [
        (unit, path, BY_METHOD)
        for name, unit in application.app.items()
        if name.rpartition("/")[2] == "route" and (path := app_path(name))
    ]
    for unit, path, exports in files:
        url = _with_last_slash(path) if application.trailing_slash else path.rstrip("/")
        for name, method in exports.items():
            exported = code.evaluator.modules.exported(unit.module, name, Space.VALUE, unit, set())
            if exported is not None or name in unit.module.names:
                handler = _handler(flow, exported.symbols[0]) if type(exported) is Found else None
                line = handler.definition.start_line if handler and handler.unit is unit else 1
                site = Site(unit, ex.UNKNOWN, unit.symbols[0], line, 1)
                scan.routes.add(Route(SYNTAX, router, method, url, handler, site))


def _with_last_slash(path: str) -> str:
    """Applies `trailingSlash`, which leaves out `.well-known` and what is named like a file."""
    is_spared = path.startswith("/.well-known/") or "." in path.rpartition("/")[2].replace("...", "")
    return path if is_spared else f"{path}/"


def _handler(flow: Dataflow, exported: Symbol) -> Symbol:
    """The function behind an export such as `GET = withAuth(list)`, if there is just one, or else the export."""
    if exported.kind in FUNCTION_KINDS:
        return exported
    terms = unwrapped(values_of(exported))
    named = [f for term in terms if isinstance(term.expression, (ex.Name, ex.Member)) for f in flow.functions(term)]
    is_inline = any(type(term.expression) is ex.Defined and flow.functions(term) for term in terms)
    return named[0] if len(named) == 1 and named[0].kind == "function" and not is_inline else exported
