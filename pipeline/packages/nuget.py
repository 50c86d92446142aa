"""Joins C#'s namespaces to NuGet packages. By convention, a package is named after its namespace."""

from collections import defaultdict
from collections.abc import Collection, Set

from pipeline.packages.ecosystem import Basis, Match, Package, names_by_package, prefixes

_PLATFORM = ("system", "microsoft", "windows", "mono", "unityengine", "unityeditor")  # an SDK may provide these
_NAMESPACES_OF = names_by_package("""
    nunit:nunit.framework mstest.testframework:microsoft.visualstudio.testtools.unittesting
    mstest:microsoft.visualstudio.testtools.unittesting xunit.v3:xunit glob:globexpressions
    system.data.sqlite.core:system.data.sqlite entityframework:system.data.entity awssdk.core:amazon.runtime
    bcrypt.net-next:bcrypt.net mongodb.driver:mongodb.bson
""")


class NuGet:
    def __init__(self, packages: Collection[Package], imported: Set[str]) -> None:
        self._imported = imported
        self._matches: dict[str, list[Match]] = defaultdict(list)
        for package in packages:
            self._matches[package.name.lower()].append(Match(package, "guess"))
        for package in packages:
            name = package.name.lower()
            for namespace in _NAMESPACES_OF.get(name, ()):
                self._matches[namespace].append(Match(package, "known"))
            if (short := _without_affixes(name)) != name:
                self._matches[short].append(Match(package, "guess"))

    def module(self, symbol: str) -> str | None:
        """The namespace. A bare name, as `using` leaves most, has none."""
        if symbol in self._imported:
            return symbol
        names = list(prefixes(symbol.partition("(")[0].partition("<")[0]))[1:]
        return next((name for name in names if name in self._imported or name.lower() in self._matches), None)

    def providers(self, module: str) -> list[Match]:
        return [match for name in prefixes(module.lower()) for match in self._matches.get(name, ())]

    def missing(self, module: str) -> tuple[str | None, Basis] | None:
        return None if module.lower().partition(".")[0] in _PLATFORM else (None, "guess")


def _without_affixes(name: str) -> str:
    name = name.removesuffix(".abstractions").removesuffix(".core").removesuffix(".net").removesuffix(".client")
    return "amazon." + name.removeprefix("awssdk.") if name.startswith("awssdk.") else name
