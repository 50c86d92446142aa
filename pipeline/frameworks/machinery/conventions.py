"""Declarations for the code that a framework runs although nothing calls it. Each match is a row of `entry_points`."""

import re
from collections.abc import Iterator

from msgspec import Struct

from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, INTERFACE_KINDS, Flag, Role
from pipeline.dataflow.code import Site
from pipeline.frameworks.machinery.classes import lineage
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.types import own_classes, parameter_types
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node

_MEMBER_KINDS = FUNCTION_KINDS | CLASS_KINDS | {"property", "field"}


class CalledMembers(Struct, frozen=True):
    """Members that a library uses on the subclasses of its classes, such as a form's `clean_email`.

    The class `runs` each of them, so a change to one reaches whatever uses the class.
    """

    bases: str  # a pattern for the external name of a base class or interface, at any distance
    members: str  # a pattern for the members' names
    reason: str = "hook"
    loads_class: bool = False  # the library also finds the class by itself, as it does a migration
    with_fields: bool = False  # it also reads every field of the class, as it does those of a form

    def apply(self, scan: Scan) -> None:
        for cls in subclasses_of(scan, self.bases):
            if self.loads_class:
                scan.findings.entry_point(cls, self.reason)
            run_members(scan, cls, self.members, self.reason)
            for field in members_named(scan, cls, ".*") if self.with_fields else ():
                if field.kind == "field" and not field.definition.flags & Flag.IMPLICIT:
                    scan.findings.runs(cls, field, Site.of(field if field.unit is cls.unit else cls))


class Registered(Struct, frozen=True):
    """Definitions that a library's decorator or annotation registers, such as `@click.command()` or `@PostConstruct`.

    If the definition is a member, its class `runs` it.
    """

    decorators: str  # a pattern for the decorator's plain external name
    reason: str = "hook"
    members: str = ""  # if it marks a class: a pattern for the names of the members that the library then uses

    def apply(self, scan: Scan) -> None:
        for site in scan.code.matching(self.decorators, Role.DECORATOR):
            marked = site.enclosing
            scan.findings.entry_point(marked, self.reason)
            if marked.parent and marked.parent.kind in CLASS_KINDS:
                scan.findings.runs(marked.parent, marked, site)
            if self.members and marked.kind in CLASS_KINDS:
                run_members(scan, marked, self.members, self.reason)


class Loaded(Struct, frozen=True):
    """Top-level definitions that a library finds by their file and name, such as `upgrade` in a migration."""

    paths: str  # a pattern for the end of the path, from the start of a folder's or file's name
    names: str  # a pattern for the definitions' names
    reason: str = "convention"

    def apply(self, scan: Scan) -> None:
        is_loaded = re.compile(rf"(?:^|/)(?:{self.paths})$").search
        for unit in (unit for path, unit in scan.code.units.items() if is_loaded(path)):
            for symbol in _declared(unit.symbols[0], self.names):
                scan.findings.entry_point(symbol, self.reason)


def subclasses_of(scan: Scan, bases: str) -> list[Symbol]:
    """The repository's classes that descend from an external type whose name matches the pattern."""
    matches = re.compile(bases).fullmatch
    found = (cls for base, classes in scan.code.subclasses.items() if matches(base) for cls in classes)
    return list(dict.fromkeys(found))


def members_named(scan: Scan, cls: Symbol, names: str) -> Iterator[Symbol]:
    """The members with a matching name that a class declares, or inherits from the repository's classes."""
    seen: set[str] = set()
    for ancestor in lineage(scan.code, cls):
        own = [one for part in (ancestor, *ancestor.parts) for one in _declared(part, names)]
        yield from (one for one in own if one.kind in _MEMBER_KINDS and one.definition.name not in seen)
        seen.update(one.definition.name for one in own)


def run_members(scan: Scan, cls: Symbol, names: str, reason: str) -> None:
    """Records that a library uses the class's members with a matching name whenever the class is used."""
    for member in members_named(scan, cls, names):
        if member.kind != "field":
            scan.findings.entry_point(member, reason)
        scan.findings.runs(cls, member, Site.of(member if member.unit is cls.unit else cls))
        for setting in members_named(scan, member, ".*") if member.kind == "class" else ():  # as in `class Meta`
            scan.findings.runs(member, setting, Site.of(member))


def run_parameters(scan: Scan, framework: str) -> None:
    """Records that each route makes the repository's classes that its handler takes. Call it after the routes."""
    for route, url in scan.routes.served(framework):
        for cls in own_classes(*parameter_types(scan.code, route.handler)) if route.handler else ():
            if cls.kind not in INTERFACE_KINDS:
                scan.findings.runs(route.node(url), cls, route.site)


def _declared(scope: Symbol, names: str) -> Iterator[Symbol]:
    matches = re.compile(names).fullmatch
    for name, entries in (scope.names or {}).items():
        if matches(name):
            yield from (entry for entry in entries if type(entry) is Symbol and is_node(entry))
