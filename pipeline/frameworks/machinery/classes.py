"""Lists the repository's classes, and reads their ancestors, members and settings."""

from extractors.facts import CLASS_KINDS, VARIABLE_KINDS
from pipeline.dataflow.code import Code
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import values_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import Instance


def all_classes(scan: Scan) -> list[Symbol]:
    """Every type of the program, once. Use it through `scan.shared`."""
    symbols = (symbol for unit in scan.code.units.values() for symbol in unit.symbols)
    return [one for one in symbols if one.kind in CLASS_KINDS and one.whole is one]


def production_symbols(scan: Scan) -> list[Symbol]:
    """The classes and variables outside tests. Get them with `scan.shared`."""
    is_test, kinds = scan.code.evaluator.program.is_test, CLASS_KINDS | VARIABLE_KINDS
    units = (unit for path, unit in scan.code.units.items() if not is_test(path))
    return [symbol for unit in units for symbol in unit.symbols if symbol.kind in kinds]


def production_classes(scan: Scan) -> list[Symbol]:
    return [symbol for symbol in scan.shared(production_symbols) if symbol.kind in CLASS_KINDS]


def lineage(code: Code, cls: Symbol) -> list[Symbol]:
    """A class and its ancestors in the repository, nearest first."""
    ancestors = code.evaluator.ancestry.ancestors(cls.whole)
    return [one.cls for one in ancestors if type(one) is Instance and not one.cls.unit.is_stub]


def declared_members(cls: Symbol, *kinds: str) -> list[Symbol]:
    """The members that a class itself declares, in all its parts. With `kinds`, only those of these kinds."""
    groups = (entries for part in (cls.whole, *cls.whole.parts) for entries in (part.names or {}).values())
    return [one for entries in groups for one in entries if type(one) is Symbol and (not kinds or one.kind in kinds)]


def lineage_members(code: Code, cls: Symbol, *kinds: str) -> list[Symbol]:
    """The members that a class and its ancestors in the repository declare, overridden ones too, nearest first."""
    return [member for owner in lineage(code, cls) for member in declared_members(owner, *kinds)]


def declared_member(cls: Symbol, name: str) -> Symbol | None:
    """A member that the class declares itself."""
    return next((entry for entry in (cls.names or {}).get(name, ()) if type(entry) is Symbol), None)


def class_setting(flow: Dataflow, cls: Symbol, name: str) -> str | None:
    """The text of a class's own attribute: None if it has no such attribute, and empty if the text is unknown."""
    member = declared_member(cls, name)
    return next((text for value in values_of(member) for text in flow.constants(value)), "") if member else None
