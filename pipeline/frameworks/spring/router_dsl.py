"""The routes of Spring's Kotlin DSL: `router { "/api".nest { GET("/carts", handler::list) } }`."""

from functools import partial

from extractors import expressions as ex
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.route_blocks import RouteBlocks, paths_in
from pipeline.frameworks.machinery.route_table import HTTP_METHODS
from pipeline.frameworks.spring.controllers import SYNTAX


def find_routes(scan: Scan) -> None:
    blocks = RouteBlocks(scan, SYNTAX, partial(_prefixes, scan))
    units = {site.unit for site in scan.code.outside_calls(["router", "coRouter"])}
    for site in scan.code.outside_calls([method.upper() for method in HTTP_METHODS]) if units else ():
        call = Term.at(site)
        given = call.arguments()
        handler = call.argument(None, ex.TRAILING) or (given.pop() if given else None)
        if site.unit in units and call.receiver() is None and scan.flow.functions(handler):
            blocks.add(site, call.called_name(), paths_in(scan, next(iter(given), None)), handler)


def _prefixes(scan: Scan, call: Term) -> list[str]:
    """`nest` follows a string, `path("/a")`, or predicates such as `accept(JSON)` that are joined by `and`."""
    pending = [call.receiver()] if call.called_name() == "nest" else []
    for predicate in pending:  # the list grows meanwhile
        if predicate is None:
            continue
        if predicate.called_name() == "and":
            pending += [predicate.receiver(), predicate.argument(0)]
        elif not predicate.is_call or predicate.called_name() == "path":
            return paths_in(scan, predicate.argument(0) or predicate)
    return [""]
