"""A linked program in; each file's answers out, as plain data that can leave a process and outlive a run."""

from collections.abc import Mapping
from functools import partial

from msgspec import Struct

from extractors.facts import CLASS_KINDS, Facts
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.exports import Exports, exports
from pipeline.resolve.invalidation import reach
from pipeline.resolve.parallel import map_shares, split
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.references import EDGE_TYPES, Target, resolve_references
from pipeline.resolve.rows import Rows, is_node
from pipeline.resolve.values import Instance


class FileResolution(Struct, array_like=True, gc=False):
    definitions: int  # how many the file has
    package: str
    questions: list[int] = []  # those that are resolved; the next two run beside them
    edge_types: bytes = b""  # positions in `EDGE_TYPES`
    targets: list[int] = []  # a definition's row, or `~position` in `synthetic`
    synthetic: list[tuple[str, str]] = []  # kind and name
    unresolved: list[tuple[int, str, str, str, list[str]]] = []  # question, name, edge type, reason, candidates
    ancestry: list[tuple[int, int, int]] = []  # the rows of a class and an ancestor, and its rank


class ProgramResolution(Struct):
    files: dict[str, FileResolution] = {}
    exports: Exports = {}


class Previous(Struct):
    """The answers for the same files before an edit, and the former facts of those that were edited."""

    answers: ProgramResolution
    facts: Mapping[str, Facts]


def resolve_program(evaluator: Evaluator, rows: Rows, workers: int, earlier: Previous | None) -> ProgramResolution:
    units = evaluator.program.units
    valid = _still_valid(evaluator, rows, earlier) if earlier else ProgramResolution()
    shares = split([unit for path, unit in units.items() if path not in valid.files], workers)
    for share in map_shares(partial(_answer_share, evaluator, rows), shares):
        valid.files |= share
    return ProgramResolution({path: valid.files[path] for path in units}, exports(evaluator, rows, valid.exports))


def _still_valid(evaluator: Evaluator, rows: Rows, earlier: Previous) -> ProgramResolution:
    program, files = evaluator.program, earlier.answers.files
    if any(found.package != program.layout.package(path, "") for path, found in files.items()):
        return ProgramResolution()
    if (reached := reach(program, earlier.facts)) is None:
        return ProgramResolution()
    now: list[int] = []  # by former row; what is gone was tainted, so no valid answer names it
    for path, found in files.items():
        first = rows.first[program.units[path]]
        if path in reached.moved:
            now += [first + (index or 0) for index in reached.moved[path]]
        else:
            now += range(first, first + found.definitions)
    valid = {path: found for path, found in files.items() if path not in reached.paths}
    for found in valid.values():
        found.targets = [target if target < 0 else now[target] for target in found.targets]
        found.ancestry = [(now[cls], now[ancestor], rank) for cls, ancestor, rank in found.ancestry]
    offered: Exports = {
        key: [(name, now[place] if isinstance(place, int) else place, opens) for name, place, opens in members]
        for key, members in earlier.answers.exports.items()
        if key is not None and _is_untouched(program.modules.get(key), reached.paths)
    }
    return ProgramResolution(valid, offered)


def _is_untouched(module: Module | None, reached: set[str]) -> bool:
    """A wildcard may bring a new name, which no file of the module mentions."""
    return module is not None and "*" not in module.names and reached.isdisjoint(s.unit.path for s in module.scopes)


def _answer_share(evaluator: Evaluator, rows: Rows, units: list[Unit]) -> dict[str, FileResolution]:
    return {unit.path: _answer_file(evaluator, rows, unit) for unit in units}


def _answer_file(evaluator: Evaluator, rows: Rows, unit: Unit) -> FileResolution:
    answers, synthetic = resolve_references(evaluator, unit), dict[tuple[str, str], int]()
    places = [rows.place(target) for _, _, target in answers.resolved]
    return FileResolution(
        len(unit.symbols),
        evaluator.program.layout.package(unit.path, ""),
        [question for question, _, _ in answers.resolved],
        bytes(EDGE_TYPES.index(edge_type) for _, edge_type, _ in answers.resolved),
        [place if isinstance(place, int) else ~synthetic.setdefault(place, len(synthetic)) for place in places],
        list(synthetic),
        [
            (question, unit.facts.references[question].name, edge_type, reason, _describe(candidates))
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
