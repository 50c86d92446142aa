"""Joins Rust's paths to crates. A path starts with the crate's name, in which `-` has become `_`."""

from collections import defaultdict
from collections.abc import Collection, Set

from pipeline.packages.ecosystem import Basis, Match, Package

_BUILT_IN = frozenset({"std", "core", "alloc", "proc_macro", "test"})


class Cargo:
    def __init__(self, packages: Collection[Package], imported: Set[str]) -> None:
        self._imported = imported
        self._matches: dict[str, list[Match]] = defaultdict(list)
        for package in packages:
            self._matches[package.name_in_code.replace("-", "_")].append(Match(package, "exact"))
        for package in packages:
            for name in _library_names(package.name) - {package.name.replace("-", "_")}:
                self._matches[name] += [] if package.alias else [Match(package, "guess")]

    def module(self, symbol: str) -> str | None:
        crate = symbol.partition(".")[0]
        return None if crate in _BUILT_IN else crate

    def providers(self, module: str) -> list[Match]:
        return self._matches.get(module, [])

    def missing(self, module: str) -> tuple[str | None, Basis] | None:
        return (module, "guess") if module in self._imported and module.islower() else None


def _library_names(package: str) -> set[str]:
    """A package may name its library otherwise, as `md-5` does with `md5` and `xml-rs` with `xml`."""
    bare = package.lower().removeprefix("rust-").removesuffix("-rs").removesuffix("-rust")
    return {bare.replace("-", "_"), bare.replace("-", "")}
