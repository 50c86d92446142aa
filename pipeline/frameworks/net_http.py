"""Go's net/http: its router and its client."""

import re

from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.http_clients import HttpClient, Request
from pipeline.frameworks.machinery.path_syntax import PathSyntax, brace_paths
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.declarations import Endpoint, Maker, Mount

STRIP_PREFIX = "net/http.StripPrefix"
_PATTERN = re.compile(r"(?:([A-Z]+)\s+)?(?:[\w.:-]+(?=/))?(.*?)(?:\{\$\})?", re.DOTALL)


def split_pattern(pattern: str) -> tuple[str | None, str]:
    """The method and the path of a pattern such as `GET example.com/a`."""
    found = _PATTERN.fullmatch(pattern)
    return (found[1], found[2]) if found else (None, pattern)


SYNTAX = PathSyntax("net/http", brace_paths)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=r"net/http(\.ServeMux|\.DefaultServeMux)?",  # the package's own functions use its default mux
    makers=[Maker(r"net/http\.NewServeMux")],
    methods=[Mount("Handle", "1", prefix_stripper=STRIP_PREFIX), Endpoint("Handle HandleFunc", default=ANY)],
    split=split_pattern,
    handler_method="ServeHTTP",
)
CLIENT = HttpClient(
    [
        Request(r"net/http(?:\.(?:Client|DefaultClient))?\.(Get|Head|Post)(?:Form)?"),
        Request(r"net/http\.NewRequest", url="1", method="0"),
        Request(r"net/http\.NewRequestWithContext", url="2", method="1"),
    ]
)

FRAMEWORK = Framework(packages="net/http", declarations=[ROUTERS, CLIENT])
