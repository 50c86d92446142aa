"""Finds what has changed since the previous run, in the terms in which files record what they read.

Changes have three sources. `versions` compares the edited files, `layout_log` asks the layout again, and `linkage`
compares what was put together from several files. `reads` explains how a change is matched with a file.
"""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from extractors.facts import Facts
from pipeline.resolve import reads, versions
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.layout_log import Logged
from pipeline.resolve.linkage import Linkage
from pipeline.resolve.program import Program, Unit
from pipeline.resolve.reads import Change, Changes
from pipeline.resolve.rows import Rows
from pipeline.resolve.versions import Version


class Placement(Struct, array_like=True):
    """Where a file stood in the program."""

    definitions: int  # how many it has
    packages: dict[str, str]  # by namespace


class Surroundings(Struct):
    """What a resolution depends on, besides the facts of the files."""

    files: dict[str, Placement]  # in the order of their rows
    linkage: Linkage
    layout: Logged
    hides_files: bool


class Invalidation(NamedTuple):
    changes: Changes
    unchanged: list[int | None]  # the present row of each former definition, or None if it has changed or is gone
    intact: set[str]  # the files whose facts, module and packages are the same


def placement(program: Program, unit: Unit) -> Placement:
    namespaces = {definition.namespace for definition in unit.facts.definitions}
    return Placement(len(unit.symbols), {name: program.layout.package(unit.path, name) for name in namespaces})


def invalidate(
    evaluator: Evaluator, rows: Rows, linkage: Linkage, former: Surroundings, former_facts: Mapping[str, Facts]
) -> Invalidation | None:
    """`former_facts` are those of the edited and removed files. Returns None if any file may be affected."""
    program, units = evaluator.program, evaluator.program.units
    in_both = [path for path in former.files if path in units]
    if former.hides_files != program.layout.hides_files or in_both != [path for path in units if path in former.files]:
        return None

    def version(facts: Facts, joined: Mapping[int, str], first: int) -> Version:
        return Version(facts, lambda index: joined.get(first + index))

    changes: set[Change] = set()
    unchanged: list[int | None] = []
    intact, matched = set[str](), set[str]()
    for path, placed in former.files.items():
        unit, first = units.get(path), len(unchanged)
        old = version(former_facts.get(path) or units[path].facts, former.linkage.joined, first)
        if unit is None or old.joined(0) != unit.module.key or not _has_packages(program, path, placed.packages):
            changes |= versions.all_in(path, old)
            unchanged += [None] * placed.definitions
            continue
        matched.add(path)
        start = rows.first[unit]
        if path in former_facts:
            difference = versions.compare(path, old, version(unit.facts, linkage.joined, start))
            changes |= difference.changes
            unchanged += [None if index is None else start + index for index in difference.unchanged]
        else:
            intact.add(path)
            unchanged += range(start, start + placed.definitions)
    for path in units.keys() - matched:
        changes |= versions.all_in(path, version(units[path].facts, linkage.joined, rows.first[units[path]]))
    whole = [
        *map(reads.content_of, (former.files.keys() | units.keys()) - intact),
        *evaluator.layout.replay(former.layout, removed=former.files.keys() - units.keys()),
        *linkage.differences(former.linkage, unchanged),
    ]
    return Invalidation(Changes([*changes, *zip(whole, whole, strict=True)]), unchanged, intact)


def _has_packages(program: Program, path: str, packages: Mapping[str, str]) -> bool:
    return all(program.layout.package(path, namespace) == package for namespace, package in packages.items())
