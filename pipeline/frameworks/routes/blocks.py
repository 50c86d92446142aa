"""A Ruby file's calls in; the same as a tree out, each below the call in whose block it stands."""

from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import Op
from pipeline.frameworks.code import Code, Site
from pipeline.frameworks.tracing import Term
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
        callee = self.site.unit.expressions[self.site.expression[1]]
        return type(callee) is ex.First or callee[:2] == (Op.MEMBER, Op.UNKNOWN)


def statements(code: Code, unit: Unit) -> list[Statement]:
    """A call holds the calls that start after it and that the walk finishes before it."""
    done: list[Statement] = []
    for site in sorted(code.sites(unit), key=lambda site: site.id):
        if type(site.expression) is ex.Call:
            first = len(done)
            while first and done[first - 1].site[3:] > site[3:]:
                first -= 1
            done[first:] = [Statement(_word(unit, site.expression[1]), site, done[first:])]
    return done


def _word(unit: Unit, callee: int) -> str:
    expression = unit.expressions[callee]
    if type(expression) is ex.First:
        return next(filter(None, (_word(unit, choice) for choice in expression[1])), "")
    return str(expression[2]) if isinstance(expression, (ex.Name, ex.Member)) else ""
