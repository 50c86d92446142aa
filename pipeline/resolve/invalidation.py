"""Finds the files that must be resolved again after an edit.

Code uses another file's function or variable by its name, or by the name of something that was inferred from it. So a
name is *tainted* if one of its definitions changed or mentions a tainted name. A file that mentions no tainted name
keeps its resolution.

Types, imports, constructors and operators are used without being named. If one of them changes, every file is affected.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from extractors import expressions as ex
from extractors.expressions import Expression, Operand
from extractors.facts import VARIABLE_KINDS, Definition, Facts, Flag
from pipeline.resolve.program import Program, Unit

MIN_BUDGET = 50_000  # expressions to follow a taint through, however small the program
MAX_SHARE = 0.5  # of the program's expressions; past it, resolving everything is faster

_USED_BY_NAME = VARIABLE_KINDS | {"function", "method", "lambda", "object", "block"}
# Looking up an enum member is slow, and `_Taint._is_tainted` runs for every expression.
_EXPRESSION, _EXPRESSIONS, _DEFINITION = Operand.EXPRESSION, Operand.EXPRESSIONS, Operand.DEFINITION


class Affected(NamedTuple):
    paths: set[str]
    moved: dict[str, list[int | None]]  # for each edited file, where each of its former definitions is now


class _UnboundedError(Exception):
    """The edit may affect any file."""


def find_affected(program: Program, former: Mapping[str, Facts]) -> Affected | None:
    """`former` has the previous facts of the edited files. Returns None if any file may be affected."""
    taint, moved = _Taint(program), {}
    try:
        for path, facts in former.items():
            numbers: dict[Any, int] = {}
            old, new = _Summary(facts, numbers), _Summary(program.units[path].facts, numbers)
            if old.imports != new.imports:
                return None
            for summary, other in ((old, new), (new, old)):
                for place, index in summary.places.items():
                    if summary.shapes[place] != other.shapes.get(place):
                        taint.add(summary.facts.definitions[index])
                        taint.definitions.setdefault(path, set()).add(new.places.get(place, -1))
            moved[path] = [new.places.get(place) for place in old.places]
        return Affected(taint.spread() | moved.keys(), moved)
    except _UnboundedError:
        return None


class _Summary:
    """A file's definitions and imports as numbers that are equal where two versions of the file mean the same.

    A definition's `place` identifies it by its path of names, and its `shape` covers all that resolution reads of it.
    """

    def __init__(self, facts: Facts, numbers: dict[Any, int]) -> None:
        def number(*items: Any) -> int:
            return numbers.setdefault(msgspec.msgpack.encode(items), len(numbers))

        self.facts = facts
        places: list[int] = []
        namesakes = Counter[int]()
        for found in facts.definitions:
            name = number(places[found.parent] if places else None, found.name, found.kind)
            namesakes[name] += 1
            places.append(number(name, namesakes[name]))
        shapes: list[int] = []
        for expression in facts.expressions:
            parts = (_shape(operand, item, shapes, places) for operand, item in ex.operands(expression))
            shapes.append(number("expression", type(expression).__name__, *parts))
        self.places = {place: index for index, place in enumerate(places)}
        self.shapes = {
            place: (
                (found.symbol, found.variant, found.namespace, found.flags, found.visibility),
                (len(found.values), len(found.bases)),
                [(parameter.name, parameter.passing) for parameter in found.parameters],
                [places[index] for index in found.type_parameters],
                [shapes[index] for index in _mentioned(found)],
            )
            for place, found in zip(places, facts.definitions, strict=True)
        }
        self.imports = (
            [(places[one.scope], one.name, shapes[one.value], one.local, one.exported) for one in facts.bindings],
            {expression for expression in facts.expressions if type(expression) is ex.Module},
            facts.manifest,  # a program may be configuration too, as `setup.py` is
            facts.wildcard_names,
        )


def _shape(operand: Operand, item: Any, shapes: list[int], places: list[int]) -> Any:
    """One field of an expression, with its indexes replaced by numbers that do not depend on positions in the file."""
    if operand is Operand.EXPRESSION:
        return shapes[item]
    if operand is Operand.EXPRESSIONS:
        return [shapes[one] for one in item]
    if operand is Operand.DEFINITION:
        return places[item]
    return item if operand is Operand.CONSTANT else None


def _mentioned(definition: Definition) -> Iterator[int]:
    yield from (definition.type, definition.expected, *definition.values, *definition.bases)
    for parameter in definition.parameters:
        yield from (parameter.type, parameter.default)


class _Taint:
    def __init__(self, program: Program) -> None:
        language = program.language
        self.units = [*program.units.values(), *program.stubs]
        self.names: set[str] = set()
        self.definitions: dict[str, set[int]] = {}
        self._has_member = False
        self._unsearched: list[str] = []
        self._budget = max(MIN_BUDGET, MAX_SHARE * sum(unit.packed.expression_count for unit in self.units))
        self._implied = {"*", *language.constructors, language.new_method, language.module_value}
        self._implied |= {language.call_member, language.index_member, language.delegate_member, language.get_member}

    def add(self, definition: Definition) -> None:
        if definition.kind not in _USED_BY_NAME or definition.flags & Flag.ABSTRACT:
            raise _UnboundedError
        self._has_member |= definition.parent != 0
        self._add_name(definition.name)

    def _add_name(self, name: str) -> None:
        if name in self._implied:
            raise _UnboundedError
        if name and name not in self.names:
            self.names.add(name)
            self._unsearched.append(name)

    def spread(self) -> set[str]:
        """Follows the tainted names through the program, and returns the paths of the files that use one."""
        if not self.definitions:
            return set()
        pending, reached = [unit for unit in self.units if unit.path in self.definitions], set()
        computed_keys_unsearched = True
        while pending:
            reached |= {unit.path for unit in pending if self._follow(unit) and not unit.is_stub}
            wanted, self._unsearched = [msgspec.msgpack.encode(name) for name in self._unsearched], []
            pending = [unit for unit in self.units if any(name in unit.packed.expressions for name in wanted)]
            if self._has_member and computed_keys_unsearched:
                computed_keys_unsearched = False
                pending += [unit for unit in self.units if any(_takes_any_member(unit, e) for e in unit.expressions)]
        return reached

    def _follow(self, unit: Unit) -> bool:
        definitions = self.definitions.setdefault(unit.path, set())
        while True:
            tainted, known = self._expressions(unit, definitions), len(definitions)
            for binding in unit.facts.bindings:
                if binding.value in tainted:
                    self._add_name(binding.name)
            for index, definition in enumerate(unit.facts.definitions):
                if index not in definitions and not tainted.isdisjoint(_mentioned(definition)):
                    definitions.add(index)
                    self.add(definition)
            if len(definitions) == known:
                return bool(tainted)

    def _expressions(self, unit: Unit, definitions: set[int]) -> set[int]:
        self._budget -= len(unit.expressions)
        if self._budget < 0:
            raise _UnboundedError
        tainted: set[int] = set()
        for index, expression in enumerate(unit.expressions):
            takes_member = self._has_member and _takes_any_member(unit, expression)
            if takes_member or self._is_tainted(expression, tainted, definitions):
                tainted.add(index)
        return tainted

    def _is_tainted(self, expression: Expression, tainted: set[int], definitions: set[int]) -> bool:
        if type(expression) is ex.Name:  # its scope is only where the lookup starts
            return expression.name in self.names
        for operand, item in ex.operands(expression):
            if operand is _EXPRESSION:
                found = item in tainted
            elif operand is _EXPRESSIONS:
                found = not tainted.isdisjoint(item)
            elif operand is _DEFINITION:
                found = item in definitions
            else:
                found = type(item) is str and item in self.names
            if found:
                return True
        return False


def _takes_any_member(unit: Unit, expression: Expression) -> bool:
    """Whether it is a lookup by a computed key, such as `handlers[name]`."""
    return type(expression) is ex.Index and type(unit.expressions[expression.key]) is ex.Spread
