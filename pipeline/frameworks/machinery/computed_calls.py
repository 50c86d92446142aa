"""Finds the calls whose member is computed, as in `client[method](url)`."""

from extractors import expressions as ex
from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Scan


def computed_calls(scan: Scan) -> list[tuple[Site, Term, Term]]:
    """Each call of the form `owner[key]()`, with its owner and key. Use it through `scan.shared`."""
    found = []
    for unit in scan.code.units.values():
        written = unit.expressions
        for at, reference in enumerate(unit.facts.references):
            call = written[reference.expression]
            if (
                type(call) is ex.Call
                and type(callee := written[call.callee]) is ex.Index
                and reference.role == Role.CALL
            ):
                owner, key = Term(unit, callee.owner), Term(unit, callee.key)
                found += [(site, owner, key) for site in scan.code.sites_of_reference(unit, at)]
    return found
