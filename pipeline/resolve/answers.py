"""A linked program in; each file's answers out, as plain data that can leave a process and outlive a run."""

from collections.abc import Mapping
from functools import partial

from msgspec import Struct

from extractors.facts import CLASS_KINDS, Facts
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.parallel import map_shares, split
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.reach import reach
from pipeline.resolve.references import Target, answer
from pipeline.resolve.rows import Rows, is_node
from pipeline.resolve.values import Instance


class FileAnswers(Struct, array_like=True, gc=False):
    definitions: int  # how many the file has
    package: str
    questions: list[int] = []  # those that are resolved; the next two run beside them
    edge_types: list[str] = []
    targets: list[int] = []  # a definition's row, or `~position` in `placeless`
    placeless: list[tuple[str, str]] = []  # kind and name
    unresolved: list[tuple[int, str, str, str, list[str]]] = []  # question, name, edge type, reason, candidates
    ancestry: list[tuple[int, int, int]] = []  # the rows of a class and an ancestor, and its rank


class Earlier(Struct):
    """The answers for the same files before an edit, and the former facts of those that were edited."""

    answers: dict[str, FileAnswers]
    facts: Mapping[str, Facts]


def answer_program(evaluator: Evaluator, rows: Rows, workers: int, earlier: Earlier | None) -> dict[str, FileAnswers]:
    units = evaluator.program.units
    answers = _still_valid(evaluator, rows, earlier) if earlier else {}
    shares = split([unit for path, unit in units.items() if path not in answers], workers)
    for share in map_shares(partial(_answer_share, evaluator, rows), shares):
        answers |= share
    return {path: answers[path] for path in units}


def _still_valid(evaluator: Evaluator, rows: Rows, earlier: Earlier) -> dict[str, FileAnswers]:
    program = evaluator.program
    if any(found.package != program.layout.package(path, "") for path, found in earlier.answers.items()):
        return {}
    if (reached := reach(program, earlier.facts)) is None:
        return {}
    now: list[int] = []  # by former row; what is gone was tainted, so no valid answer names it
    for path, found in earlier.answers.items():
        first = rows.first[program.units[path]]
        if path in reached.moved:
            now += [first + (index or 0) for index in reached.moved[path]]
        else:
            now += range(first, first + found.definitions)
    valid = {path: found for path, found in earlier.answers.items() if path not in reached.paths}
    for found in valid.values():
        found.targets = [target if target < 0 else now[target] for target in found.targets]
        found.ancestry = [(now[cls], now[ancestor], rank) for cls, ancestor, rank in found.ancestry]
    return valid


def _answer_share(evaluator: Evaluator, rows: Rows, units: list[Unit]) -> dict[str, FileAnswers]:
    return {unit.path: _answer_file(evaluator, rows, unit) for unit in units}


def _answer_file(evaluator: Evaluator, rows: Rows, unit: Unit) -> FileAnswers:
    answers, placeless = answer(evaluator, unit), dict[tuple[str, str], int]()
    places = [rows.place(target) for _, _, target in answers.resolved]
    return FileAnswers(
        len(unit.symbols),
        evaluator.program.layout.package(unit.path, ""),
        [question for question, _, _ in answers.resolved],
        [edge_type for _, edge_type, _ in answers.resolved],
        [place if isinstance(place, int) else ~placeless.setdefault(place, len(placeless)) for place in places],
        list(placeless),
        [
            (question, unit.facts.questions[question][2], edge_type, reason, _describe(candidates))
            for question, edge_type, reason, candidates in answers.unresolved
        ],
        [
            (rows.row(cls), rows.row(ancestor.cls), rank)
            for cls in unit.symbols
            if cls.kind in CLASS_KINDS and cls.whole is cls and is_node(cls)
            for rank, ancestor in enumerate(evaluator.ancestry.ancestors(cls))
            if rank and type(ancestor) is Instance and is_node(ancestor.cls)
        ],
    )


def _describe(candidates: list[Target]) -> list[str]:
    return sorted(
        f"{found.unit.path}::{found.definition.symbol}" if type(found) is Symbol else getattr(found, "key", found)
        for found in candidates[:20]
    )
