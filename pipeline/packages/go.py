"""Joins Go's imports to modules. The module is the longest one whose path starts the import's."""

from collections import defaultdict
from collections.abc import Collection, Set

from pipeline.packages.ecosystem import Basis, Match, Package, imported_prefix, prefixes


class Go:
    def __init__(self, packages: Collection[Package], imported: Set[str]) -> None:
        self._imported = imported
        self._named: dict[str, list[Package]] = defaultdict(list)
        for package in packages:
            self._named[package.name_in_code].append(package)

    def module(self, symbol: str) -> str | None:
        """Only the standard library has paths without a dot in their first part, unless a `replace` makes one."""
        path = imported_prefix(symbol, self._imported)
        return path if path and ("." in path.partition("/")[0] or self.providers(path)) else None

    def providers(self, module: str) -> list[Match]:
        return [Match(package, "exact") for path in prefixes(module, "/") for package in self._named.get(path, ())]

    def missing(self, module: str) -> tuple[str | None, Basis] | None:
        return None, "exact"  # only the host knows where in the path the module ends
