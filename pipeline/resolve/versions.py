"""Compares two versions of one file's facts, and says which lookups would now find something else.

Whoever has found a definition may go on to read its type, its parameters, its parent, and the lambdas and objects that
it mentions, without another lookup. So a definition has changed if any of those has. Names in its expressions are not
followed here: looking them up is a read of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple

from msgspec.structs import astuple

from extractors import expressions as ex
from extractors.expressions import Operand
from extractors.facts import CLASS_KINDS, Definition, Facts, Flag
from extractors.traversal import reachable
from pipeline.resolve import reads
from pipeline.resolve.program import METHOD_KINDS, MODULE_KINDS, scope_key
from pipeline.resolve.reads import Change

_VALUES_ALWAYS_READ = frozenset({"lambda", "type_parameter"})


class Version(NamedTuple):
    facts: Facts
    joined: Callable[[int], str | None]  # for a scope's index, the key of its module or of its whole type


class Difference(NamedTuple):
    changes: set[Change]
    unchanged: list[int | None]  # the present index of each former definition, or None if it has changed or is gone


def compare(path: str, former: Version, present: Version) -> Difference:
    numbers = _Numbers()
    old, new = _Summary(path, former, numbers), _Summary(path, present, numbers)
    places = old.shapes.keys() | new.shapes.keys()
    different = (place for place in places if old.shapes.get(place) != new.shapes.get(place))
    changed = set(reachable(different, numbers.users.__getitem__))
    before, after = old.tables(), new.tables()
    changes = {
        table
        for table in before.keys() | after.keys()
        if before.get(table) != after.get(table) or any(number in changed for number, _ in after[table])
    }
    indexes = {place: index for index, place in enumerate(new.places)}
    return Difference(changes, [None if place in changed else indexes[place] for place in old.places])


def all_in(path: str, version: Version) -> set[Change]:
    """The changes that adding or removing the whole file makes."""
    return set(_Summary(path, version, _Numbers()).tables())


class _Numbers:
    """Gives equal things in both versions one number, which does not depend on their positions in the file."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self.users: list[list[int]] = []  # by number: the things that change if that one does

    def of(self, thing: Hashable, uses: list[int]) -> int:
        number = self._numbers.setdefault(thing, len(self.users))
        if number == len(self.users):
            self.users.append([])
            self.use(number, uses)
        return number

    def use(self, user: int, uses: list[int]) -> None:
        for number in uses:
            self.users[number].append(user)


class _Summary:
    """A definition's `place` identifies it by its path of names. Its `shape` covers all that resolution reads of it."""

    def __init__(self, path: str, version: Version, numbers: _Numbers) -> None:
        self._path, self._numbers = path, numbers
        self._facts, self._joined = version
        self.places: list[int] = []
        namesakes = Counter[Hashable]()
        for found in self._facts.definitions:
            parent = [self.places[found.parent]] if self.places else []
            name = (*parent, found.name, found.kind, found.variant)
            namesakes[name] += 1
            self.places.append(numbers.of((name, namesakes[name]), parent))
        self._expressions: list[int] = []
        for expression in self._facts.expressions:
            self._expressions.append(self._number(expression))
        self.shapes = {place: self._shape(index) for index, place in enumerate(self.places)}

    def _number(self, expression: ex.Expression) -> int:
        parts: list[Any] = [type(expression)]
        uses: list[int] = []
        for operand, item in zip(ex.operands(type(expression)), astuple(expression), strict=True):
            if operand is _CONSTANT:
                parts.append(item)
            elif operand is _EXPRESSIONS:
                parts.append(several := tuple([self._expressions[one] for one in item]))
                uses += several
            elif operand is not _NOTE:
                parts.append(number := self._expressions[item] if operand is _EXPRESSION else self.places[item])
                uses.append(number)
        return self._numbers.of(tuple(parts), uses)

    def _shape(self, index: int) -> Hashable:
        found = self._facts.definitions[index]
        # Where a type is declared, only the kinds of the values are read, and a function's body may change freely.
        values = found.values if not found.type or found.kind in _VALUES_ALWAYS_READ else []
        mentioned = [found.type, found.expected, *values, *found.bases]
        mentioned += [one for parameter in found.parameters for one in (parameter.type, parameter.default)]
        uses = [self._expressions[one] for one in mentioned] + [self.places[one] for one in found.type_parameters]
        self._numbers.use(self.places[index], uses)
        return (
            (found.symbol, found.namespace, found.flags, found.visibility, self._joined(index)),
            (len(values), len(found.bases), *uses),
            tuple([(parameter.name, parameter.passing) for parameter in found.parameters]),
            frozenset([type(self._facts.expressions[value]) for value in found.values]),
        )

    def tables(self) -> Mapping[Change, list[tuple[int, Hashable]]]:
        """The file's entries in each list that a lookup reads, in order. An entry is a number and further details."""
        tables = defaultdict(list)
        for table, number, details in self._entries():
            tables[table].append((number, details))
        return dict(tables)

    def _entries(self) -> Iterator[tuple[Change, int, Hashable]]:
        definitions, places = self._facts.definitions, self.places
        yield _whole(self._path), places[0], None
        for index, found in enumerate(definitions[1:], 1):
            place, parent = places[index], places[found.parent]
            if found.kind == "namespace":
                yield _whole(reads.namespaces_in(self._path)), place, None
            elif found.name and found.kind != "impl":
                for key in self._keys(found.parent):
                    yield (key, found.name), place, None
                    yield _whole(reads.all_names(key)), parent, (found.name, found.flags & Flag.ABSTRACT)
            if found.kind in METHOD_KINDS and not found.flags & Flag.HIDDEN:
                yield _whole(reads.methods_named(found.name)), parent, (place, found.flags)
            if _has_bases(found):
                yield _whole(reads.BASES), place, None
        for one in self._facts.bindings:
            keys, scope = self._keys(one.scope), places[one.scope]
            is_private = definitions[one.scope].kind in MODULE_KINDS and not one.exported
            for key in keys[:1] if is_private else keys:
                table = _whole(key) if one.name == "*" else (key, one.name)  # every lookup asks for the wildcards
                yield table, self._expressions[one.value], (scope, one.local, one.exported)
                yield table, scope, None
                yield _whole(reads.all_names(key)), scope, one.name

    def _keys(self, index: int) -> list[str]:
        """The reads that stand for a scope's names: its own, and that of the module or type that shares them."""
        own, joined = scope_key(self._facts.definitions[index], self._path), self._joined(index)
        return [own] if joined is None or joined == own else [own, joined]


def _whole(read: str) -> Change:
    return read, read


def _has_bases(definition: Definition) -> bool:
    return definition.kind in CLASS_KINDS and bool(definition.bases)


# Looking up an enum member is slow, and `_Summary._number` runs for every expression.
_EXPRESSION, _EXPRESSIONS = Operand.EXPRESSION, Operand.EXPRESSIONS
_CONSTANT, _NOTE = Operand.CONSTANT, Operand.NOTE
