"""What an ecosystem must say so that imports can be joined to its packages."""

from collections.abc import Collection, Iterator, Set
from typing import Literal, NamedTuple, Protocol

Basis = Literal["exact", "known", "guess"]


class Package(NamedTuple):
    name: str
    alias: str | None = None

    @property
    def name_in_code(self) -> str:
        return self.alias or self.name


class Match(NamedTuple):
    package: Package
    basis: Basis


class Naming(Protocol):
    """An ecosystem's rules for names. It is made from one repository's packages and imported external names."""

    def __init__(self, packages: Collection[Package], imported: Set[str]) -> None: ...

    def module(self, symbol: str) -> str | None:
        """The leading part of an external name that decides its package. None if no package provides it."""

    def providers(self, module: str) -> list[Match]:
        """The repository's packages that may provide the module, best first."""

    def missing(self, module: str) -> tuple[str | None, Basis] | None:
        """For a module without providers: its package's name, if that is known. None if it may need no package."""


class Ecosystem(NamedTuple):
    purl_type: str
    naming: type[Naming]
    has_search_paths: bool = False  # an import that is not resolved may still mean one of the repository's files
    source_suffix: str | None = None  # if given, a manifest without such files beside or below it holds further up


def prefixes(name: str, separator: str = ".") -> Iterator[str]:
    """The name, and then each shorter leading part of it."""
    while name:
        yield name
        name = name.rpartition(separator)[0]


def imported_prefix(symbol: str, imported: Set[str]) -> str | None:
    """The import that a name such as `socket.io.Server().emit` starts with. Dots alone do not say where it ends."""
    return next((part for each in prefixes(symbol) if (part := each.removesuffix("()")) in imported), None)


def names_by_package(text: str) -> dict[str, list[str]]:
    """Read entries like `package:name,name`. A package may have several."""
    names: dict[str, list[str]] = {}
    for entry in text.split():
        package, _, listed = entry.rpartition(":")
        names.setdefault(package, []).extend(listed.split(","))
    return names
