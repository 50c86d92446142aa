"""Finds the calls whose member is computed, as in `client[method](url)`."""

from extractors import expressions as ex
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Scan


def computed_calls(scan: Scan) -> list[tuple[Site, Term, Term]]:
    """Each call of the form `owner[key]()`, with its owner and key. Use it through `scan.shared`."""
    found = []
    for unit in scan.code.units.values():
        written = unit.expressions
        if any(type(one) is ex.Call and one.line and type(written[one.callee]) is ex.Index for one in written):
            for site in scan.code.sites(unit):
                if type(callee := Term.at(site).callee().expression) is ex.Index:
                    found.append((site, Term(unit, callee.owner), Term(unit, callee.key)))
    return found
