"""What the frameworks share whose pages and endpoints are files, with parameters such as `[id]` in their names."""

import re
from collections.abc import Mapping

from pipeline.dataflow.code import Site
from pipeline.frameworks.machinery.components import top_of
from pipeline.frameworks.machinery.exports import exported
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.pages import Page
from pipeline.frameworks.machinery.path_syntax import PathSyntax, parameters
from pipeline.frameworks.machinery.route_table import HTTP_METHODS, Route
from pipeline.resolve.program import Unit

BY_METHOD = {method.upper(): method.upper() for method in HTTP_METHODS}

bracket_paths = parameters(r"\[\[?(?:\.\.\.)?(?P<name>[^\[\]/]*)\]\]?")  # [id], [[id]], [...rest]


def with_optional_rest(path: str) -> str:
    """Here `[...rest]` also matches no segment at all, which a `Page` writes as `[[...rest]]`."""
    return re.sub(r"(?<=/)\[\.\.\.\w*\](?![^/])", r"[\g<0>]", path)


def add_endpoint(scan: Scan, syntax: PathSyntax, root: str, path: str, unit: Unit, methods: Mapping[str, str]) -> None:
    """Adds a route for each of a file's exports that `methods` gives an HTTP method. A link to it is not dead."""
    for name, method in methods.items():
        for handler in exported(scan.flow, unit, name):
            site = Site(unit, 0, unit.symbols[0], handler.definition.start_line if handler.unit is unit else 1, 1)
            scan.routes.add(Route(syntax, (syntax.framework, root), method, path, handler, site))
            if not path.startswith("/api/") and "..." not in path:
                scan.pages.add([Page(syntax, path, top_of(unit), (), is_redirect=True)])


def mark_exports(scan: Scan, unit: Unit, reason: str, names: str = "") -> None:
    """Says that the framework uses a file's exports: those that are named, or else all."""
    for symbol in exported(scan.flow, unit, *(names.split() or unit.module.names)):
        scan.findings.entry_point(symbol, reason)
