"""Resolves every file of a program, reusing the previous run's results for the files that an edit did not affect.

The results are plain data, so they can be sent between processes and cached.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

from msgspec import Struct

from extractors.facts import CLASS_KINDS, Facts
from pipeline.resolve import reads
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.exports import Exports, exports
from pipeline.resolve.invalidation import Invalidation, Placement, Surroundings, invalidate, placement
from pipeline.resolve.layout_log import Logged
from pipeline.resolve.linkage import linkage_of
from pipeline.resolve.parallel import map_shares, split
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.references import EDGE_TYPES, Target, resolve_references
from pipeline.resolve.rows import Rows, is_node
from pipeline.resolve.values import Instance

_EDGE_NUMBERS = {edge_type: number for number, edge_type in enumerate(EDGE_TYPES)}


class FileResolution(Struct, array_like=True, gc=False):
    """One file's resolved and unresolved references. Definitions are given by their number in `Rows`."""

    references: list[int] = []  # the resolved ones; `edge_types` and `targets` are parallel to it
    edge_types: bytes = b""  # positions in `EDGE_TYPES`
    targets: list[int] = []  # a definition's row, or `~position` in `synthetic`
    synthetic: list[tuple[str, str]] = []  # kind and name
    unresolved: list[tuple[int, str, str, str, list[str]]] = []  # reference, name, edge type, reason, candidates
    ancestry: list[tuple[int, int, int]] = []  # the rows of a class and an ancestor, and its rank
    library_bases: list[tuple[int, str]] = []  # a class's index in the file, and an external type that it descends from
    reads: bytes | None = None  # see `reads.packed`


class ProgramResolution(Struct):
    files: dict[str, FileResolution]
    exports: Exports
    surroundings: Surroundings


class Previous(Struct):
    """The previous run's resolution, and the facts that the edited and removed files had then."""

    resolution: ProgramResolution
    facts: Mapping[str, Facts]


def resolve_program(evaluator: Evaluator, rows: Rows, workers: int, previous: Previous | None) -> ProgramResolution:
    program, linkage = evaluator.program, linkage_of(evaluator, rows)
    files, known, placements = dict[str, FileResolution](), Exports(), dict[str, Placement]()
    if previous and (found := invalidate(evaluator, rows, linkage, previous.resolution.surroundings, previous.facts)):
        files, known = (
            _valid_files(previous.resolution.files, found),
            _valid_exports(previous.resolution.exports, found),
        )
        placements = {path: previous.resolution.surroundings.files[path] for path in found.intact}
    shares = split([unit for path, unit in program.units.items() if path not in files], workers)
    for share, logged in map_shares(partial(_resolve_share, evaluator, rows), shares):
        files |= share
        evaluator.layout.logged |= logged
    exported = exports(evaluator, rows, known)
    placements = {path: placements.get(path) or placement(program, unit) for path, unit in program.units.items()}
    surroundings = Surroundings(placements, linkage, evaluator.layout.logged, program.layout.hides_files)
    return ProgramResolution({path: files[path] for path in program.units}, exported, surroundings)


def _valid_files(files: Mapping[str, FileResolution], found: Invalidation) -> dict[str, FileResolution]:
    """The resolutions that have read nothing that changed, with their definitions renumbered."""
    now: list[Any] = found.unchanged  # all that they name is unchanged, since they have read it
    valid = {path: one for path, one in files.items() if path in found.intact and not found.changes.affect(one.reads)}
    for one in valid.values():
        one.targets = [target if target < 0 else now[target] for target in one.targets]
        one.ancestry = [(now[cls], now[ancestor], rank) for cls, ancestor, rank in one.ancestry]
    return valid


def _valid_exports(exported: Exports, found: Invalidation) -> Exports:
    now: list[Any] = found.unchanged
    valid = {key: one for key, one in exported.items() if one.reads is not None and not found.changes.affect(one.reads)}
    for one in valid.values():
        one.members = [(name, now[at] if isinstance(at, int) else at, opens) for name, at, opens in one.members]
    return valid


def _resolve_share(evaluator: Evaluator, rows: Rows, units: list[Unit]) -> tuple[dict[str, FileResolution], Logged]:
    return {unit.path: _resolve_file(evaluator, rows, unit) for unit in units}, evaluator.layout.logged


def _resolve_file(evaluator: Evaluator, rows: Rows, unit: Unit) -> FileResolution:
    outcomes, synthetic = resolve_references(evaluator, unit), dict[tuple[str, str], int]()
    places = [rows.place(target) for _, _, target in outcomes.resolved]
    return FileResolution(
        [reference for reference, _, _ in outcomes.resolved],
        bytes([_EDGE_NUMBERS[edge_type] for _, edge_type, _ in outcomes.resolved]),
        [place if isinstance(place, int) else ~synthetic.setdefault(place, len(synthetic)) for place in places],
        list(synthetic),
        [
            (reference, unit.facts.references[reference].name, edge_type, reason, _describe(candidates))
            for reference, edge_type, reason, candidates in outcomes.unresolved
        ],
        [
            (rows.row(cls), rows.row(ancestor.cls), rank)
            for cls in unit.symbols
            if cls.kind in CLASS_KINDS and evaluator.whole(cls) is cls and is_node(cls)
            for rank, ancestor in enumerate(evaluator.ancestry.ancestors(cls))
            if rank and type(ancestor) is Instance and is_node(ancestor.cls)
        ],
        [
            (cls.index, outside_name(base))
            for cls in unit.symbols
            if cls.definition.bases and evaluator.whole(cls).kind in CLASS_KINDS
            for base in evaluator.ancestry.bases_outside(cls.whole)
        ],
        reads.packed(evaluator.memo.reads, len(unit.facts.references)),  # last, since the lists above read too
    )


def _describe(candidates: list[Target]) -> list[str]:
    return sorted(
        f"{found.unit.path}::{found.definition.symbol}" if type(found) is Symbol else getattr(found, "key", found)
        for found in candidates[:20]
    )
