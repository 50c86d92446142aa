"""Finds the nodes that stand for a callback, for libraries that keep one and run it later."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.object_literals import nodes_in
from pipeline.resolve.program import Symbol, Unit


def run_by(scan: Scan, callback: Term | None) -> Iterator[Symbol]:
    """The nodes that stand for a callback. An anonymous one is no node, so these are the definitions that it calls."""
    if callback is None:
        return
    yield from nodes_in(scan.flow, callback.receiver() or callback if callback.method_name() == "bind" else callback)
    for function in (one for one in scan.flow.functions(callback) if one.kind == "lambda"):
        for site in _sites_in(scan, function):
            yield from scan.flow.own_callees(Term.at(site))


def _sites_in(scan: Scan, function: Symbol) -> Iterator[Site]:
    lines = range(function.definition.start_line, function.definition.end_line + 1)
    by_line = scan.shared(_calls_by_line)(function.unit)
    return (site for line in lines for site in by_line.get(line, ()))


def _calls_by_line(scan: Scan) -> Callable[[Unit], dict[int, list[Site]]]:
    @cache
    def of(unit: Unit) -> dict[int, list[Site]]:
        found = defaultdict(list)
        for site in scan.code.sites(unit):
            found[site.line].append(site)
        return found

    return of
