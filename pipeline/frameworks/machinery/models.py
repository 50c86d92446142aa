"""Reads what the classes of an ORM's models declare: annotations, settings and members."""

import re
from collections.abc import Iterator

from extractors.facts import CLASS_KINDS, VARIABLE_KINDS
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, decorators_of, values_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Instance


def own_symbols(scan: Scan) -> list[Symbol]:
    """The classes and variables outside tests. Get them with `scan.shared`."""
    is_test, kinds = scan.code.evaluator.program.is_test, CLASS_KINDS | VARIABLE_KINDS
    units = (unit for path, unit in scan.code.units.items() if not is_test(path))
    return [symbol for unit in units for symbol in unit.symbols if symbol.kind in kinds]


def own_classes(scan: Scan) -> list[Symbol]:
    return [symbol for symbol in scan.shared(own_symbols) if symbol.kind in CLASS_KINDS]


def lineage(flow: Dataflow, cls: Symbol) -> list[Symbol]:
    """A class and its ancestors in the repository, nearest first."""
    ancestors = flow.evaluator.ancestry.ancestors(cls.whole)
    return [one.cls for one in ancestors if type(one) is Instance and not one.cls.unit.is_stub]


def declared_members(cls: Symbol) -> list[Symbol]:
    groups = (entries for part in (cls, *cls.parts) for entries in (part.names or {}).values())
    return [entry for entries in groups for entry in entries if type(entry) is Symbol]


def annotations_named(flow: Dataflow, cls: Symbol, packages: str, *names: str) -> Iterator[Term]:
    """A class's annotations with these names, from those packages or, after a wildcard import, from an unknown one."""
    for mark in decorators_of(cls):
        for found in flow.callee_names(mark):
            package, _, name = found.rpartition(".")
            if (not package or package.startswith(tuple(packages.split()))) and name.removesuffix("Attribute") in names:
                yield mark


def annotated_name(flow: Dataflow, cls: Symbol, packages: str, annotation: str) -> str | None:
    """The name that an annotation gives, as in `@Table(name = "pets")` or `@Entity({ name: "pets" })`."""
    for mark in annotations_named(flow, cls, packages, annotation):
        for given in flow.select(mark, "name value 0.name 0")[:1]:
            for name in flow.constants(given):
                return name.strip('`"\\') or None
    return None


def declared_member(cls: Symbol, name: str) -> Symbol | None:
    """A member that the class declares itself."""
    return next((entry for entry in (cls.names or {}).get(name, ()) if type(entry) is Symbol), None)


def class_setting(flow: Dataflow, cls: Symbol, name: str) -> str | None:
    """The text of a class's own attribute: None if it has no such attribute, and empty if the text is unknown."""
    member = declared_member(cls, name)
    return next((text for value in values_of(member) for text in flow.constants(value)), "") if member else None


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
