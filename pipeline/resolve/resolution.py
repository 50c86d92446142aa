"""Resolves every file of a program, reusing the previous run's results for the files that an edit did not affect.

The results are plain data, so they can be sent between processes and cached.
"""

from collections.abc import Mapping
from functools import partial

from msgspec import Struct

from extractors.facts import CLASS_KINDS, Facts
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.exports import Exports, exports
from pipeline.resolve.invalidation import find_affected
from pipeline.resolve.parallel import map_shares, split
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.references import EDGE_TYPES, Target, resolve_references
from pipeline.resolve.rows import Rows, is_node
from pipeline.resolve.values import Instance


class FileResolution(Struct, array_like=True, gc=False):
    """One file's resolved and unresolved references. Definitions are given by their number in `Rows`."""

    definitions: int  # how many the file has
    package: str
    references: list[int] = []  # the resolved ones; `edge_types` and `targets` are parallel to it
    edge_types: bytes = b""  # positions in `EDGE_TYPES`
    targets: list[int] = []  # a definition's row, or `~position` in `synthetic`
    synthetic: list[tuple[str, str]] = []  # kind and name
    unresolved: list[tuple[int, str, str, str, list[str]]] = []  # reference, name, edge type, reason, candidates
    ancestry: list[tuple[int, int, int]] = []  # the rows of a class and an ancestor, and its rank
    library_bases: list[tuple[int, str]] = []  # a class's index in the file, and an external type that it descends from


class ProgramResolution(Struct):
    files: dict[str, FileResolution] = {}
    exports: Exports = {}


class Previous(Struct):
    """The previous run's resolution of the same files, and the facts that the edited files had then."""

    resolution: ProgramResolution
    facts: Mapping[str, Facts]


def resolve_program(evaluator: Evaluator, rows: Rows, workers: int, previous: Previous | None) -> ProgramResolution:
    units = evaluator.program.units
    valid = _still_valid(evaluator, rows, previous) if previous else ProgramResolution()
    shares = split([unit for path, unit in units.items() if path not in valid.files], workers)
    for share in map_shares(partial(_resolve_share, evaluator, rows), shares):
        valid.files |= share
    return ProgramResolution({path: valid.files[path] for path in units}, exports(evaluator, rows, valid.exports))


def _still_valid(evaluator: Evaluator, rows: Rows, previous: Previous) -> ProgramResolution:
    """The part of the previous resolution that the edit cannot have changed, with its definitions renumbered."""
    program, files = evaluator.program, previous.resolution.files
    if any(found.package != program.layout.package(path, "") for path, found in files.items()):
        return ProgramResolution()
    if (affected := find_affected(program, previous.facts)) is None:
        return ProgramResolution()
    now: list[int] = []  # the new row of each old one; whatever used a deleted definition is affected, and dropped
    for path, found in files.items():
        first = rows.first[program.units[path]]
        if path in affected.moved:
            now += [first + (index or 0) for index in affected.moved[path]]
        else:
            now += range(first, first + found.definitions)
    valid = {path: found for path, found in files.items() if path not in affected.paths}
    for found in valid.values():
        found.targets = [target if target < 0 else now[target] for target in found.targets]
        found.ancestry = [(now[cls], now[ancestor], rank) for cls, ancestor, rank in found.ancestry]
    offered: Exports = {
        key: [(name, now[place] if isinstance(place, int) else place, opens) for name, place, opens in members]
        for key, members in previous.resolution.exports.items()
        if key is not None and _is_untouched(program.modules.get(key), affected.paths)
    }
    return ProgramResolution(valid, offered)


def _is_untouched(module: Module | None, affected: set[str]) -> bool:
    """Whether a module's exports still hold. A wildcard may bring a new name that none of its files mentions."""
    return module is not None and "*" not in module.names and affected.isdisjoint(s.unit.path for s in module.scopes)


def _resolve_share(evaluator: Evaluator, rows: Rows, units: list[Unit]) -> dict[str, FileResolution]:
    return {unit.path: _resolve_file(evaluator, rows, unit) for unit in units}


def _resolve_file(evaluator: Evaluator, rows: Rows, unit: Unit) -> FileResolution:
    outcomes, synthetic = resolve_references(evaluator, unit), dict[tuple[str, str], int]()
    places = [rows.place(target) for _, _, target in outcomes.resolved]
    return FileResolution(
        len(unit.symbols),
        evaluator.program.layout.package(unit.path, ""),
        [reference for reference, _, _ in outcomes.resolved],
        bytes(EDGE_TYPES.index(edge_type) for _, edge_type, _ in outcomes.resolved),
        [place if isinstance(place, int) else ~synthetic.setdefault(place, len(synthetic)) for place in places],
        list(synthetic),
        [
            (reference, unit.facts.references[reference].name, edge_type, reason, _describe(candidates))
            for reference, edge_type, reason, candidates in outcomes.unresolved
        ],
        [
            (rows.row(cls), rows.row(ancestor.cls), rank)
            for cls in unit.symbols
            if cls.kind in CLASS_KINDS and cls.whole is cls and is_node(cls)
            for rank, ancestor in enumerate(evaluator.ancestry.ancestors(cls))
            if rank and type(ancestor) is Instance and is_node(ancestor.cls)
        ],
        [
            (cls.index, outside_name(base))
            for cls in unit.symbols
            if cls.definition.bases and cls.whole.kind in CLASS_KINDS
            for base in evaluator.ancestry.bases_outside(cls.whole)
        ],
    )


def _describe(candidates: list[Target]) -> list[str]:
    return sorted(
        f"{found.unit.path}::{found.definition.symbol}" if type(found) is Symbol else getattr(found, "key", found)
        for found in candidates[:20]
    )
