"""Arranges a Ruby file's calls as a tree, each below the call in whose block it stands."""

from typing import NamedTuple

from extractors import expressions as ex
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.terms import Term
from pipeline.resolve.program import Unit


class Statement(NamedTuple):
    word: str  # the method's name
    site: Site
    body: "list[Statement]"

    @property
    def call(self) -> Term:
        return Term.at(self.site)

    @property
    def is_bare(self) -> bool:
        """Whether it is written without a receiver."""
        callee = self.call.callee().expression
        return type(callee) is ex.First or (type(callee) is ex.Member and callee.owner == ex.UNKNOWN)


def statements(code: Code, unit: Unit) -> list[Statement]:
    """The file's outermost calls. A call holds those that start after it and that the walker finished before it."""
    done: list[Statement] = []
    for site in sorted(code.sites(unit), key=lambda site: site.id):
        if type(site.expression) is ex.Call:
            first = len(done)
            while first and (done[first - 1].site.line, done[first - 1].site.col) > (site.line, site.col):
                first -= 1
            done[first:] = [Statement(_word(Term.at(site).callee()), site, done[first:])]
    return done


def _word(callee: Term) -> str:
    expression = callee.expression
    if type(expression) is ex.First:
        return next(filter(None, map(_word, callee.parts(expression.alternatives))), "")
    return ex.name_of(expression) or ""
