"""Reads a library's annotations on the repository's definitions, also through annotations that are composed of them."""

from collections.abc import Iterable

from extractors.facts import CLASS_KINDS
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, decorators_of
from pipeline.resolve.program import Symbol

Marks = list[tuple[str, Term]]  # annotations, each with its simple name


def simple_name(external_name: str) -> str:
    """`HttpGet` for `Web.HttpGetAttribute`."""
    return external_name.rpartition(".")[2].removesuffix("Attribute")


class Annotations:
    def __init__(self, flow: Dataflow, packages: tuple[str, ...]) -> None:
        self._flow, self._packages = flow, packages
        self._found: dict[Symbol, Marks] = {}

    def nearest(self, symbols: Iterable[Symbol], *names: str) -> Marks:
        """The annotations with these names on the first of the symbols that has any."""
        found = ([(name, mark) for name, mark in self.of(symbol) if name in names] for symbol in symbols)
        return next(filter(None, found), [])

    def of(self, symbol: Symbol) -> Marks:
        if symbol not in self._found:
            found = self._found[symbol] = []  # stored before it is filled, as annotations may annotate each other
            for mark in (origin for written in decorators_of(symbol) for origin in self._flow.origins(written)):
                names = [name for name in self._flow.callee_names(mark) if name.startswith(self._packages)]
                found += [(simple_name(name), mark) for name in names]
                if not names and (composed := self._flow.definition(mark.callee())) and composed.kind in CLASS_KINDS:
                    found += list(self.of(composed))
        return self._found[symbol]
