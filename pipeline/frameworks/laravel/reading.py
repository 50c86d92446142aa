"""Reads the arguments of routes and groups, which may come from a `foreach` or from the files in `config`."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import FILE
from extractors.paths import folders_above, joined
from pipeline.dataflow import texts
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.terms import Term, values_of
from pipeline.dataflow.texts import Text, is_constant, spell
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.php import entries

_CONFIG = r"config|(Illuminate\.Support\.Facades\.)?Config\.(get|string)"
_MAX_NESTING = 4  # of strings and arrays that are searched for a loop's variable


class Round(NamedTuple):
    """One pass of a loop over an array that is written out."""

    array: Term
    key: Term | None
    value: Term


class Reading(NamedTuple):
    """Reads terms as they are in one round of each loop around them."""

    scan: Scan
    rounds: tuple[Round, ...] = ()

    def unrolled(self, calls: Iterable[Term]) -> list["Reading"]:
        """One reading for each round of the further loops whose variables the calls are given."""
        given = [
            one
            for call in calls
            if type(written := call.expression) is ex.Call
            for one in call.parts(written.arguments)
        ]
        readings = [self]
        for array in dict.fromkeys(array for one in given for array in _looped_in(one, _MAX_NESTING)):
            readings = [inner for outer in readings for inner in outer._each(array)][: BUDGET.items]
        return readings

    def _each(self, array: Term) -> list["Reading"]:
        if any(one.array == array for one in self.rounds):
            return [self]
        written = self.term(array)
        items = [(None, item) for item in self.scan.flow.items(written) if item != written]
        rounds = [Round(array, key, value) for key, value in entries(self.scan, written) or items]
        return [Reading(self.scan, (*self.rounds, one)) for one in rounds] or [self]

    def term(self, term: Term) -> Term:
        """What a loop's variable, an item of it, or a setting stands for. Any other term stands for itself."""
        flow, written = self.scan.flow, term.expression
        if array := _looped_over(term):
            found = (one.key if term.method_name() == "key" else one.value for one in self.rounds if one.array == array)
            return next(found, None) or term
        if type(written) is ex.Index and (key := ex.text_of(term.unit.expressions[written.key])):
            owner = self.term(term.part(written.owner))
            values = flow.field(owner, key) if owner != term.part(written.owner) else []
            return values[0] if len(values) == 1 else term
        if term.called_name() in ("config", "get", "string") and flow.calls(term, _CONFIG):
            return self._setting(term) or term
        return term

    def _setting(self, call: Term) -> Term | None:
        """`config('api.prefix')` is the key `prefix` of what `config/api.php` returns, or else its own default."""
        flow, units = self.scan.flow, self.scan.code.units
        for name in flow.constants(call.argument(0))[:1]:
            file, *keys = name.split(".")
            paths = (joined(folder, f"config/{file}.php") for folder in folders_above(call.unit.path))
            values = next((values_of(units[path].symbols[FILE]) for path in paths if path in units), [])
            for key in keys:
                values = [found for value in values for found in flow.field(value, key)]
            return values[0] if len(values) == 1 else None if values else call.argument(1, "default")
        return None

    def texts(self, term: Term | None, depth: int = _MAX_NESTING) -> list[Text]:
        term = term and self.term(term)
        if term and depth and type(written := term.expression) is ex.Template:
            return texts.joined([self.texts(part, depth - 1) for part in term.parts(written.parts[: BUDGET.pieces])])
        return self.scan.flow.texts(term)

    def constants(self, term: Term | None) -> list[str]:
        return [spell(text) for text in self.texts(term) if is_constant(text)]


def _looped_over(variable: Term) -> Term | None:
    """The walker writes a loop's variable as a call of `current` or `key` on what the loop runs over."""
    call, iterator = variable.expression, variable.receiver()
    if type(call) is ex.Call and not call.line and iterator and type(through := iterator.expression) is ex.Through:
        return variable.part(through.value)
    return None


def _looped_in(term: Term, depth: int) -> Iterator[Term]:
    """The arrays whose loops' variables a term is made of. An outer loop's array comes before an inner one's."""
    match written := term.expression:
        case ex.Template(parts=parts) | ex.Sequence(items=parts) | ex.Mapping(values=parts):
            inner = term.parts(dict.fromkeys(parts))
        case ex.Index():
            inner = [term.part(written.owner)]
        case _:
            inner = list(filter(None, [_looped_over(term)]))
    for part in inner if depth else ():
        yield from _looped_in(part, depth - 1)
    if array := _looped_over(term):
        yield array
