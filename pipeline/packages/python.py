"""Joins Python's imports to distributions, by their own names, by `python_names.py`, or by the usual affixes."""

import re
from collections import defaultdict
from collections.abc import Collection, Set

from extractors.languages.python.standard import MODULES, MODULES_OF_SOME_RELEASES
from pipeline.packages.ecosystem import Basis, Match, Package, prefixes
from pipeline.packages.python_names import DISTRIBUTIONS, MODULES_OF, NAMESPACES

_DEPTH = 4  # `azure.mgmt.resource.locks` is as deep as a distribution's own module lies
_BEFORE = re.compile(r"^(?:python3?-|py-?|django-)")
_AFTER = re.compile(r"(?:-python3?|-?py3?|-binary|-headless|-cpu|-gpu|-lite|-slim|-base|-nightly|-sdk|-client|\d)$")
_BUILT_IN = frozenset({"builtins", "__main__", "_typeshed", *MODULES})


class Python:
    def __init__(self, packages: Collection[Package], imported: Set[str]) -> None:
        self._matches: dict[str, list[Match]] = defaultdict(list)
        for package in packages:
            self._matches[_key(package.name)].append(Match(package, "exact"))
        for package in packages:
            for module in MODULES_OF.get(package.name, ()):
                self._matches[_key(module)].append(Match(package, "known"))
        for package in packages:
            if package.name not in MODULES_OF:
                for name in _guesses(package.name):
                    self._matches[name].append(Match(package, "guess"))

    def module(self, symbol: str) -> str | None:
        parts = symbol.partition("(")[0].split(".")[:_DEPTH]
        if parts[0] in _BUILT_IN:
            return None
        names = list(prefixes(".".join(parts)))
        if found := next((name for name in names if self._is_listed(name)), None):
            return found
        return next((name for name in reversed(names) if name not in NAMESPACES), None)

    def _is_listed(self, name: str) -> bool:
        """Below the top, only a module is: `flask.Login` is a class of Flask, whatever `flask-login` provides."""
        if name in NAMESPACES:
            return False
        parent = name.rpartition(".")[0]
        return name in DISTRIBUTIONS or (_key(name) in self._matches and (not parent or parent in NAMESPACES))

    def providers(self, module: str) -> list[Match]:
        """A guess does not take a name that is known to be another's: `django-redis` does not provide `redis`."""
        found = self._matches.get(_key(module), [])
        return [match for match in found if match.basis != "guess" or module not in DISTRIBUTIONS]

    def missing(self, module: str) -> tuple[str | None, Basis] | None:
        if module in MODULES_OF_SOME_RELEASES:
            return None
        if module in DISTRIBUTIONS:
            return DISTRIBUTIONS[module], "known"
        return None, "guess"  # a guessed name might be anybody's package, and somebody would install it


def _key(name: str) -> str:
    return re.sub(r"[-_.]", "", name.lower())


def _guesses(name: str) -> set[str]:
    short = _BEFORE.sub("", name)
    return {_key(each) for each in (short, _AFTER.sub("", name), _AFTER.sub("", short))} - {_key(name), ""}
