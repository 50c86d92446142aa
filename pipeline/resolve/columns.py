"""Lays a program's resolution out as plain lists, which are sent to the parent process for `tables` to join."""

from typing import NamedTuple

from extractors.facts import Flag
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.invalidation import Placement
from pipeline.resolve.program import Unit
from pipeline.resolve.references import as_target
from pipeline.resolve.resolution import ProgramResolution
from pipeline.resolve.rows import Rows, is_node, nearest_node
from pipeline.resolve.textual.declarations import defined_declarations


class Resolved(NamedTuple):
    """Parallel lists with one entry for each resolved reference."""

    reference: list[int]
    edge_type: bytearray  # positions in `EDGE_TYPES`
    target_row: list[int]


class Columns(NamedTuple):
    resolved: Resolved
    unresolved: list[tuple[int, str, str, str, str]]  # reference, name, edge type, reason, candidates joined by NUL
    ancestry: list[tuple[int, int, int]]  # row, the ancestor's row, rank
    library_bases: list[tuple[int, str]]  # a class's row, and an external type that it descends from
    exports: list[tuple[str | None, str, int, str | None]]  # module, name, row, and the module that it opens
    impl_owners: list[tuple[int, str, int]]  # row, path, the row of its type
    file_names: list[tuple[str, str, str, str, bool]]  # path, namespace, package, qualifier, is_test
    stand_ins: list[tuple[int, int]]  # the row of a hidden scope, and that of the node that contains its members
    synthetic: list[tuple[int, str, str]]  # row, kind, name
    declarations: list[tuple[int, int, bool]]  # a declaration's row, a definition's, and whether that is preferred


def to_columns(evaluator: Evaluator, rows: Rows, resolution: ProgramResolution) -> Columns:
    units, resolved, unresolved = evaluator.program.units.values(), Resolved([], bytearray(), []), []
    for unit in units:
        found, first = resolution.files[unit.path], rows.first_reference[unit]
        numbers = [rows.number(place) for place in found.synthetic]
        resolved.reference.extend([first + reference for reference in found.references])
        resolved.edge_type.extend(found.edge_types)
        resolved.target_row.extend([numbers[~target] if target < 0 else target for target in found.targets])
        unresolved += [(first + row[0], *row[1:4], "\0".join(row[4])) for row in found.unresolved]
    return Columns(
        resolved,
        unresolved,
        [row for found in resolution.files.values() for row in found.ancestry],
        [(rows.first[unit] + at, name) for unit in units for at, name in resolution.files[unit.path].library_bases],
        [
            (module, name, rows.number(place), opens)
            for module, exported in resolution.exports.items()
            for name, place, opens in (*exported.members, *exported.rest)
        ],
        _impl_owners(evaluator, rows),
        [home for unit in units for home in _file_names(evaluator, unit, resolution.surroundings.files[unit.path])],
        [pair for unit in units for pair in _stand_ins(rows, unit)],
        [(row, kind, name) for (kind, name), row in rows.synthetic.items()],
        _declarations(evaluator, rows),
    )


def _declarations(evaluator: Evaluator, rows: Rows) -> list[tuple[int, int, bool]]:
    found = defined_declarations(evaluator) if evaluator.language.includes_text else ()
    return [(rows.row(declared), rows.row(defined), is_preferred) for declared, defined, is_preferred in found]


def _impl_owners(evaluator: Evaluator, rows: Rows) -> list[tuple[int, str, int]]:
    """The type of each `impl`. References in the block's header are credited to it, even if it is external."""
    found = []
    for impl in (impl for impl in evaluator.program.impls if not impl.unit.is_stub):
        owner = impl.whole if impl.whole is not impl else evaluator.value(impl.unit, impl.definition.type)
        if (target := as_target(owner)) is not None:
            found.append((rows.row(impl), impl.unit.path, rows.number(rows.place(target))))
    return found


def _file_names(evaluator: Evaluator, unit: Unit, placed: Placement) -> list[tuple[str, str, str, str, bool]]:
    layout, path, is_test = evaluator.program.layout, unit.path, evaluator.program.is_test(unit.path)
    return [(path, name, package, layout.qualifier(path, name), is_test) for name, package in placed.packages.items()]


def _stand_ins(rows: Rows, unit: Unit) -> list[tuple[int, int]]:
    parents = {definition.parent for definition in unit.facts.definitions if not definition.flags & Flag.HIDDEN}
    scopes = (unit.symbols[index] for index in parents)
    return [(rows.row(s), rows.row(nearest_node(s))) for s in scopes if s.whole is not s or not is_node(s)]
