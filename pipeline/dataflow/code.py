"""Searches a resolved program for sites: the calls of a name, the callers of a function, all sites of a file."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from extractors import expressions as ex
from extractors.expressions import Expression
from extractors.facts import Facts, Flag, Role
from pipeline.resolve.columns import Columns
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import Rows

_CALLS_AND_DEFAULTS = re.compile(r"\(\)|\.default\b")


def plain_name(external_name: str) -> str:
    """An external name without its calls and default exports: `lib.create.get` for `lib.default.create().get`."""
    return _CALLS_AND_DEFAULTS.sub("", external_name)


class Site(NamedTuple):
    """A place where an expression is written, with the definition that encloses it."""

    unit: Unit
    id: int  # the index in `unit.expressions`
    enclosing: Symbol
    line: int
    col: int

    @classmethod
    def of(cls, symbol: Symbol) -> "Site":
        """The first line of a definition."""
        return cls(symbol.unit, ex.UNKNOWN, symbol, symbol.definition.start_line, 1)

    @property
    def expression(self) -> Expression:
        return self.unit.expressions[self.id]


class _FileSites:
    """Finds a file's sites by reference, without making an object of each."""

    def __init__(self, unit: Unit) -> None:
        self._unit, self._numbers = unit, memoryview(unit.facts.sites).cast("i")
        references = self._numbers[::4].tolist()
        self._order = sorted(range(len(references)), key=references.__getitem__)
        self._references = sorted(references)

    def places(self, reference: int) -> list[list[int]]:
        """The enclosing definition, line and column of each site."""
        sites = self._order[bisect_left(self._references, reference) : bisect_right(self._references, reference)]
        return [self._numbers[4 * site + 1 : 4 * site + 4].tolist() for site in sites]

    @cached_property
    def calls(self) -> dict[tuple[int, int, int], int]:
        """Each call's index, by its callee, line and column."""
        numbered = enumerate(self._unit.expressions)
        return {(call.callee, call.line, call.column): at for at, call in numbered if type(call) is ex.Call}


class Code:
    """One language's files and resolved references. An external name is that of something outside the repository."""

    def __init__(self, evaluator: Evaluator, rows: Rows, columns: Columns, outlines: Mapping[str, Facts]) -> None:
        self.evaluator = evaluator
        self.language = evaluator.language.name
        self.units = evaluator.program.units
        self.outlines = outlines  # the facts of the other files that `is_for_frameworks` chooses
        self._rows = rows
        self._columns, self._resolved = columns, columns.resolved
        self._sites: dict[Unit, _FileSites] = {}
        self._elements: dict[Unit, set[int]] = {}
        # The row of everything that the program imports or calls from outside, by its external name.
        self.externals = {name: row for (kind, name), row in rows.synthetic.items() if kind == "external"}

    def mentions(self, *prefixes: str) -> bool:
        """Whether the program uses an external name that starts with one of the prefixes."""
        names = self._sorted_externals
        following = ((prefix, bisect_left(names, prefix)) for prefix in prefixes)
        return any(at < len(names) and names[at].startswith(prefix) for prefix, at in following)

    @cached_property
    def subclasses(self) -> dict[str, list[Symbol]]:
        """The repository's classes that descend from each external type, by its name."""
        found = defaultdict(list)
        for row, name in self._columns.library_bases:
            found[name].append(self._rows.symbol(row).whole)
        return dict(found)

    def descendants(self, classes: Iterable[Symbol]) -> list[Symbol]:
        """The classes that descend from some of the repository's own."""
        wanted = set(map(self._rows.row, classes))
        rows = dict.fromkeys(row for row, ancestor, _ in self._columns.ancestry if ancestor in wanted)
        return list(map(self._rows.symbol, rows))

    def is_test(self, site: Site) -> bool:
        return self.evaluator.program.is_test(site.unit.path) or bool(site.enclosing.definition.flags & Flag.TEST)

    def is_element(self, unit: Unit, index: int) -> bool:
        """Whether an expression is markup that renders a component, such as `<Cart />`."""
        if unit not in self._elements:
            self._elements[unit] = {site.id for site in self.sites(unit, Role.RENDERS)}
        return index in self._elements[unit]

    def named(self, names: Iterable[str], role: int = Role.CALL) -> Iterator[Site]:
        """The sites that spell one of the names, or that reach an external name ending in one."""
        return self._sites_of(self._references_named(names), role)

    def outside_calls(self, names: Iterable[str], *, in_tests: bool = False) -> Iterator[Site]:
        """Like `named`, but without the calls that the resolver led to a definition of the repository."""
        references = self._references_named(names) - self._resolved_inside
        if in_tests:
            is_test = cache(lambda unit: self.evaluator.program.is_test(unit.path))
            references = {number for number in references if is_test(self._rows.reference(number)[0])}
        return self._sites_of(references, Role.CALL)

    def spellings(self, endings: tuple[str, ...]) -> list[str]:
        """The names that references are written with, and that have one of the endings."""
        return [name for name in self._by_name if name.endswith(endings)]

    def reaching(self, is_wanted: Callable[[str], object], role: int = Role.CALL) -> Iterator[Site]:
        """The sites that the resolver led to a wanted external name. For a common name, it is cheaper than `named`."""
        return self._sites_reaching((row for name, row in self.externals.items() if is_wanted(name)), role)

    def matching(self, pattern: str, role: int = Role.CALL) -> Iterator[Site]:
        """The sites that reach an external name whose `plain_name` matches a regular expression."""
        matches = re.compile(pattern).fullmatch
        return self._sites_reaching((row for name, row in self._plain_externals if matches(name)), role)

    def callers(self, function: Symbol, role: int = Role.CALL) -> list[Site]:
        if function.unit.is_stub:
            return []
        return list(self._sites_of(self._by_target.get(self._rows.row(function), ()), role))

    def sites(self, unit: Unit, role: int = Role.CALL) -> list[Site]:
        """Every site of a role in one file, in the order of the walk."""
        numbered = enumerate(unit.facts.references)
        return [
            site for at, reference in numbered if reference.role == role for site in self.sites_of_reference(unit, at)
        ]

    @cached_property
    def _sorted_externals(self) -> list[str]:
        return sorted(self.externals)

    @cached_property
    def _plain_externals(self) -> list[tuple[str, int]]:
        return [(plain_name(name), row) for name, row in self.externals.items()]

    @cached_property
    def _externals_by_ending(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for name, row in self.externals.items():
            found[name.rpartition(".")[2]].append(row)
        return found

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

    @cached_property
    def _resolved_inside(self) -> set[int]:
        pairs = zip(self._resolved.reference, self._resolved.target_row, strict=True)
        return {reference for reference, row in pairs if row < self._rows.count}

    def _references_named(self, names: Iterable[str]) -> set[int]:
        references: set[int] = set()
        for name in names:
            references.update(self._by_name.get(name, ()))
            for row in self._externals_by_ending.get(name, ()):
                references.update(self._by_target.get(row, ()))
        return references

    def _sites_reaching(self, rows: Iterable[int], role: int) -> Iterator[Site]:
        return self._sites_of({reference for row in rows for reference in self._by_target.get(row, ())}, role)

    def _sites_of(self, references: Iterable[int], role: int) -> Iterator[Site]:
        for number in sorted(references):
            unit, reference = self._rows.reference(number)
            if unit.facts.references[reference].role == role:
                yield from self.sites_of_reference(unit, reference)

    def sites_of_reference(self, unit: Unit, reference: int) -> list[Site]:
        """The sites of one of a file's references, which is given by its index."""
        index, symbols = unit.facts.references[reference].expression, unit.symbols
        if unit not in self._sites:
            self._sites[unit] = _FileSites(unit)
        known, written = self._sites[unit], unit.expressions[index]
        if type(written) is not ex.Call:
            return [
                Site(unit, index, symbols[enclosing], line, col) for enclosing, line, col in known.places(reference)
            ]
        # One reference may stand for every call of a callee, so each call is found by its position.
        calls, callee = known.calls, written.callee
        return [
            Site(unit, calls.get((callee, line, col), index), symbols[enclosing], line, col)
            for enclosing, line, col in known.places(reference)
        ]
