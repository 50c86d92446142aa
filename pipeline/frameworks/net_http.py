"""Go's net/http: its router, middleware and client, and the requests of `httptest`."""

import re
from functools import cache

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import HttpClient, Request
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import Endpoint, Maker, Mount
from pipeline.frameworks.machinery.routers.reader import RouteReader
from pipeline.resolve.program import Unit

STRIP_PREFIX = "net/http.StripPrefix"
_WRAPPER = re.compile(r"\bhttp\.Handler\b.*\) http\.Handler(Func)?$")
_PATTERN = re.compile(r"(?:([A-Z]+)\s+)?(?:[\w.:-]+(?=/))?(.*?)(?:\{\$\})?", re.DOTALL)


def split_pattern(pattern: str) -> tuple[str | None, str]:
    """The method and the path of a pattern such as `GET example.com/a`."""
    found = _PATTERN.fullmatch(pattern)
    return (found[1], found[2]) if found else (None, pattern)


_MOUNT = Mount("Handle HandleFunc", "1", prefix_stripper=STRIP_PREFIX)
SYNTAX = PathSyntax("net/http", brace_paths)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=r"net/http(\.ServeMux|\.DefaultServeMux)?",  # the package's own functions use its default mux
    makers=[Maker(r"net/http\.NewServeMux")],
    methods=[_MOUNT, Endpoint("Handle HandleFunc", default=ANY)],
    split=split_pattern,
    handler_method="ServeHTTP",
)
CLIENT = HttpClient(
    [
        Request(r"net/http(?:\.(?:Client|DefaultClient))?\.(Get|Head|Post)(?:Form)?"),
        Request(r"net/http/httptest\.\w+\.Client\.(Get|Head|Post)(?:Form)?", untyped="Get Head Post"),
        Request(r"net/http(?:/httptest)?\.NewRequest", url="1", method="0"),
        Request(r"net/http(?:/httptest)?\.NewRequestWithContext", url="2", method="1"),
    ]
)


def _link_wrappers(scan: Scan) -> None:
    """A function that takes a router and returns a handler is middleware: `logged(mux)`, or `limited(5)(mux)`."""
    reader, code = scan.shared(RouteReader), scan.code

    @cache
    def by_callee(unit: Unit) -> dict[int, Term]:
        return {call.callee().id: call for call in map(Term.at, code.sites(unit))}

    functions = (one for unit in code.units.values() for one in unit.symbols if one.kind in ("function", "method"))
    for function in (one for one in functions if _WRAPPER.search(one.definition.signature)):
        is_curried = ") func(" in function.definition.signature
        for site in code.callers(function):
            call = by_callee(site.unit).get(site.id) if is_curried else Term.at(site)
            for given in call.arguments() if call else ():
                for router in reader.routers_in(given, ROUTERS, _MOUNT):
                    scan.routes.use(router.key, function, site)


FRAMEWORK = Framework(packages="net/http", declarations=[ROUTERS, CLIENT], find=lambda scan: scan.later(_link_wrappers))
