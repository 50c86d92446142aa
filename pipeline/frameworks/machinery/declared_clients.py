"""Finds the HTTP clients that are declared as annotated interfaces. Each method is the caller of its request."""

from collections.abc import Iterable

from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Piece, is_constant, spell
from pipeline.frameworks.machinery.addresses import read_address
from pipeline.frameworks.machinery.annotations import Annotations
from pipeline.frameworks.machinery.controllers import Controller, ControllerMethod, Controllers, methods_with_overrides
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.resolve.program import Symbol


def report_client(scan: Scan, style: Controllers, interface: Symbol, base: str = "", host: str = "") -> None:
    """Adds a row of `api_calls` for each method that `style` would make a route of. `base` is a path or a URL."""
    client = Controller(scan, style, Annotations(scan.flow, style.packages), interface)
    nearest, lineage = client.annotations.nearest, client.lineage
    for overrides in methods_with_overrides(lineage):
        method = ControllerMethod(
            client, overrides, nearest(overrides, *style.verbs), nearest(lineage, *style.prefixes)
        )
        for verb, path in style.routes(method):
            for url in style.syntax.urls([], path) if "//" not in path else [path]:
                report_declared(scan, method.handler, verb, url if "//" in url else base.rstrip("/") + url, host)


def report_declared(scan: Scan, method: Symbol, verb: str, url: str, host: str = "") -> None:
    path = method.unit.path
    if (address := read_address((Piece(url, path),))) and address.url:
        scan.findings.row(
            "api_calls",
            method="GET" if verb == ANY else verb,
            url=address.url,
            path=path,
            is_test=scan.code.evaluator.program.is_test(path),
            line=method.definition.start_line,
            caller_path=path,
            caller=method,
            host=address.host or host or None,
        )


def first_known(scan: Scan, style: Controllers, terms: Iterable[Term]) -> str:
    """The first of the values that is known once its placeholders have their defaults, or else nothing."""
    texts = (style.interpolate(text) if style.interpolate else text for term in terms for text in scan.flow.texts(term))
    return next((spell(text) for text in texts if is_constant(text)), "")
