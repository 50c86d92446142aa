"""One language's resolved program, as overlays search it: sites by name, and the callers of a function."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from extractors import expressions as ex
from extractors.expressions import Expression
from extractors.facts import Facts, Role
from pipeline.resolve.columns import Resolved
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import Rows


class Site(NamedTuple):
    """Where an expression is written, and the node that acts there."""

    unit: Unit
    id: int  # of the expression
    enclosing: Symbol
    line: int
    col: int

    @property
    def expression(self) -> Expression:
        return self.unit.expressions[self.id]


class Code:
    def __init__(self, evaluator: Evaluator, rows: Rows, resolved: Resolved, outlines: Mapping[str, Facts]) -> None:
        self.evaluator = evaluator
        self.language = evaluator.language.name
        self.units = evaluator.program.units
        self.outlines = outlines  # the facts of the files that are no programs
        self._rows = rows
        self._resolved = resolved
        self._sites: dict[Unit, dict[int, list[Site]]] = {}

    @cached_property
    def external_names(self) -> list[str]:
        """Everything outside that the program imports or calls, so that an overlay can rule itself out at once."""
        return [name for kind, name in self._rows.synthetic if kind == "external"]

    def mentions(self, *prefixes: str) -> bool:
        return any(name.startswith(prefixes) for name in self.external_names)

    def named(self, names: Iterable[str], role: int = Role.CALL) -> Iterator[Site]:
        """The sites of a role that spell one of the names, or that reach an external name ending in one."""
        wanted = set(names)
        references = {reference for name in wanted for reference in self._by_name.get(name, ())}
        for (kind, name), row in self._rows.synthetic.items():
            if kind == "external" and name.rpartition(".")[2] in wanted:
                references.update(self._by_target.get(row, ()))
        return self._sites_of(references, role)

    def reaching(self, is_wanted: Callable[[str], bool], role: int = Role.CALL) -> Iterator[Site]:
        """The calls that the resolver led to a wanted external name. Cheaper than `named` for a common name."""
        rows = (row for (kind, name), row in self._rows.synthetic.items() if kind == "external" and is_wanted(name))
        return self._sites_of({reference for row in rows for reference in self._by_target.get(row, ())}, role)

    def callers(self, function: Symbol, role: int = Role.CALL) -> list[Site]:
        if function.unit.is_stub:
            return []
        return list(self._sites_of(self._by_target.get(self._rows.number(self._rows.place(function)), ()), role))

    def sites(self, unit: Unit, role: int = Role.CALL) -> list[Site]:
        """Every site of a role in one file, in the order of the walk."""
        first = self._rows.first_reference[unit]
        return list(self._sites_of(range(first, first + len(unit.facts.references)), role))

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for unit, first in self._rows.first_reference.items():
            for reference, written in enumerate(unit.facts.references, first):
                found[written.name].append(reference)
        return found

    @cached_property
    def _by_target(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for reference, row in zip(self._resolved.reference, self._resolved.target_row, strict=True):
            found[row].append(reference)
        return found

    def _sites_of(self, references: Iterable[int], role: int) -> Iterator[Site]:
        for number in sorted(references):
            unit, reference = self._rows.reference(number)
            if unit.facts.references[reference].role == role:
                yield from self._unit_sites(unit)[reference]

    def _unit_sites(self, unit: Unit) -> dict[int, list[Site]]:
        if unit not in self._sites:
            # One reference may stand for every call of a callee, so a call is found by its position.
            calls = {
                (call.callee, call.line, call.column): at
                for at, call in enumerate(unit.expressions)
                if type(call) is ex.Call
            }
            sites, numbers = (
                self._sites.setdefault(unit, defaultdict(list)),
                iter(memoryview(unit.facts.sites).cast("i")),
            )
            for reference, enclosing, line, col in zip(*[numbers] * 4, strict=True):
                index = unit.facts.references[reference].expression
                if type(unit.expressions[index]) is ex.Call:
                    index = calls.get((unit.expressions[index][1], line, col), index)
                sites[reference].append(Site(unit, index, unit.symbols[enclosing], line, col))
        return self._sites[unit]
