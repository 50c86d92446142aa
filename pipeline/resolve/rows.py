"""Numbers a program's definitions and references, so that results can be plain integers that Polars joins on."""

from bisect import bisect_right

from extractors.facts import Flag
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.references import Target

Place = int | tuple[str, str]  # a definition's row, or a synthetic node's kind and name


class Rows:
    """A definition's row is its position among all files' definitions. References are numbered in the same way.

    Synthetic nodes, which are packages and external names, have no definition. They get the following rows as they are
    met.
    """

    def __init__(self, evaluator: Evaluator) -> None:
        self.program = evaluator.program
        self.first: dict[Unit, int] = {}
        self.first_reference: dict[Unit, int] = {}
        self.count = references = 0
        for unit in self.program.units.values():
            self.first[unit], self.first_reference[unit] = self.count, references
            references += len(unit.facts.references)
            self.count += len(unit.symbols)
        self._units, self._first_references = list(self.first_reference), list(self.first_reference.values())
        self._first_rows = list(self.first.values())
        self.synthetic: dict[tuple[str, str], int] = {}  # by kind and name

    def reference(self, number: int) -> tuple[Unit, int]:
        """The file of a numbered reference, and its index in that file."""
        at = bisect_right(self._first_references, number) - 1
        return self._units[at], number - self._first_references[at]

    def row(self, symbol: Symbol) -> int:
        return self.first[symbol.unit] + symbol.index

    def symbol(self, row: int) -> Symbol:
        at = bisect_right(self._first_rows, row) - 1
        return self._units[at].symbols[row - self._first_rows[at]]

    def place(self, target: Target) -> Place:
        """A target's row, or its kind and name if it is synthetic."""
        if isinstance(target, Symbol):
            return self.first[target.unit] + target.index
        if isinstance(target, str):
            return "external", target
        scope = next(scope for scope in target.scopes if not scope.unit.is_stub)
        if scope.kind == "module" or target.key == scope.unit.path:
            return self.place(scope)
        return "package", self.program.layout.qualifier(scope.unit.path, scope.definition.namespace)

    def number(self, place: Place) -> int:
        """The row of a place. A synthetic node gets one on first use."""
        if isinstance(place, int):
            return place
        return self.synthetic.setdefault(place, self.count + len(self.synthetic))


def nearest_node(symbol: Symbol) -> Symbol:
    """The symbol if it is a node, or else the nearest one around it. An `impl` stands for its type."""
    while not is_node(symbol.whole):
        assert symbol.parent is not None
        symbol = symbol.parent
    return symbol.whole


def is_node(symbol: Symbol) -> bool:
    return not symbol.definition.flags & Flag.HIDDEN and not symbol.unit.is_stub
