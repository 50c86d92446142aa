"""A linked program and its edited files' former facts in; the files whose answers may have changed out.

Code reaches a function or variable of another file by its name, or by the name of something that was inferred from it.
So a name is *tainted* if a definition of it differs or mentions a tainted name, and a file that mentions none keeps its
answers. What is reached without its name (a type, an import, a constructor, an operator) gives no such bound.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from extractors import expressions as ex
from extractors.expressions import Expression
from extractors.facts import VARIABLE_KINDS, Definition, Facts, Flag, Op
from pipeline.resolve.program import Program, Unit

MIN_BUDGET = 50_000  # expressions to follow a taint through, however small the program
MAX_SHARE = 0.5  # of the program's expressions; past it, answering everything is faster

_REACHED_BY_NAME = VARIABLE_KINDS | {"function", "method", "lambda", "object", "block"}
# An expression's items after its `Op`: `e` an expression, `E` several, `d` a definition, `s` a constant.
# What follows those, such as a call's position, has no bearing on any answer.
_OPERANDS = {
    Op.UNKNOWN: "", Op.NAME: "dss", Op.MEMBER: "ess", Op.DEFINITION: "d", Op.MODULE: "ss", Op.PARAMETER: "ds",
    Op.CALL: "eEsE", Op.INDEX: "ee", Op.THIS: "d", Op.SUPER: "ed", Op.INSTANCE: "eE", Op.CLASS_OF: "e", Op.UNION: "E",
    Op.TUPLE: "Es", Op.SIGNATURE: "Ee", Op.THROUGH: "es", Op.EXPECTED: "es", Op.LITERAL: "ss", Op.TEMPLATE: "E",
    Op.SEQUENCE: "sE", Op.MAPPING: "sEE", Op.SPREAD: "e", Op.FIRST: "E", Op.WITHOUT: "ee", Op.ONLY: "ee",
}  # fmt: skip


class Reach(NamedTuple):
    paths: set[str]
    moved: dict[str, list[int | None]]  # for each edited file, where each of its former definitions is now


class _UnboundedError(Exception):
    pass


def reach(program: Program, former: Mapping[str, Facts]) -> Reach | None:
    """None if any file's answers may have changed."""
    taint, moved = _Taint(program), {}
    try:
        for path, facts in former.items():
            numbers: dict[Any, int] = {}
            old, new = _Outline(facts, numbers), _Outline(program.units[path].facts, numbers)
            if old.imports != new.imports:
                return None
            for outline, other in ((old, new), (new, old)):
                for place, index in outline.places.items():
                    if outline.shapes[place] != other.shapes.get(place):
                        taint.add(outline.facts.definitions[index])
                        taint.definitions.setdefault(path, set()).add(new.places.get(place, -1))
            moved[path] = [new.places.get(place) for place in old.places]
        return Reach(taint.spread() | moved.keys(), moved)
    except _UnboundedError:
        return None


class _Outline:
    """What a file's definitions mean, as numbers that are equal for equal things in two versions of it."""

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
        for op, *operands in facts.expressions:
            parts = (
                shapes[item] if form == "e" else [shapes[one] for one in item] if form == "E"
                else places[item] if form == "d" else item
                for form, item in zip(_OPERANDS[op], operands, strict=False)
            )  # fmt: skip
            shapes.append(number("expression", op, *parts))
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
            {expression[1:] for expression in facts.expressions if type(expression) is ex.Module},
            facts.manifest,  # a program may be configuration too, as `setup.py` is
            facts.wildcard_names,
        )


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
        if definition.kind not in _REACHED_BY_NAME or definition.flags & Flag.ABSTRACT:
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
        """The paths of the files that have a tainted expression."""
        if not self.definitions:
            return set()
        pending, reached = [unit for unit in self.units if unit.path in self.definitions], set()
        unenumerated = True
        while pending:
            reached |= {unit.path for unit in pending if self._follow(unit) and not unit.is_stub}
            wanted, self._unsearched = [msgspec.msgpack.encode(name) for name in self._unsearched], []
            pending = [unit for unit in self.units if any(name in unit.packed.expressions for name in wanted)]
            if self._has_member and unenumerated:
                unenumerated = False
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
            op = expression[0]
            if any(
                item in tainted if form == "e" else not tainted.isdisjoint(item) if form == "E"
                else item in definitions and op != Op.NAME if form == "d" else type(item) is str and item in self.names
                for form, item in zip(_OPERANDS[op], expression[1:], strict=False)
            ) or (self._has_member and _takes_any_member(unit, expression)):  # fmt: skip
                tainted.add(index)
        return tainted


def _takes_any_member(unit: Unit, expression: Expression) -> bool:
    return bool(type(expression) is ex.Index and type(unit.expressions[expression[2]]) is ex.Spread)
