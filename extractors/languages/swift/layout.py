"""Finds the module of each Swift file: a SwiftPM target, or else the Xcode project above it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from extractors import expressions as ex
from extractors.facts import Facts
from extractors.language import Layout
from extractors.paths import folders_above, joined, nearest

_TEST_PATH = re.compile(r"(^|/)(?i:tests?)/|Tests/|(Tests?|Spec)\.swift$")
# Apple's frameworks import each other, so a file sees many more of them than it names.
PRELUDE = ("Swift", "Foundation", "SwiftUI", "UIKit", "AppKit", "XCTest")
_SOURCE_FOLDERS = ("Sources", "Tests", "Plugins")
_UNNAMED = "module:"  # of the files that are in no target and no project


def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


class SwiftLayout(Layout):
    """A module's key is its folder and name. All the targets of an Xcode project are read as one module."""

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._roots: dict[str, str] = {}  # the name of the module that starts at each folder
        self._packages: set[str] = set()
        for path in sorted(manifests):  # they are all Xcode's, since a `Package.swift` is among the sources
            folder, project = posixpath.split(posixpath.dirname(path))
            self._roots.setdefault(folder, project.removesuffix(".xcodeproj"))
        for path in sorted(sources):
            if sources[path].manifest is not None:
                self._add_package(posixpath.dirname(path), sources[path].manifest)
        self._modules = {path: self._module_of(path) for path in sources}
        self._named: dict[str, list[str]] = defaultdict(list)
        for key in sorted(set(self._modules.values())):
            self._named[_name(key)].append(key)
        self._imports: dict[str, set[str]] = defaultdict(set)
        for path, key in self._modules.items():
            self._imports[key].update(found for name in self._imported(path) if (found := self.find(path, name)))
        self._reachable: dict[str, set[str]] = {}

    def _add_package(self, folder: str, targets: Mapping[str, Sequence[str]]) -> None:
        self._packages.add(folder)
        for name, places in targets.items():
            for place in places:
                self._roots[joined(folder, place)] = name.replace("-", "_")

    def _module_of(self, path: str) -> str:
        """A manifest is a program of its own. A folder in `Sources` is a target even if its name is computed."""
        if self.sources[path].manifest is not None:
            return f"module:{path}/Package"
        for folder in folders_above(path):
            if folder in self._roots:
                return f"module:{folder}/{self._roots[folder]}"
            outer, name = posixpath.split(folder)
            package, kind = posixpath.split(outer)
            if kind in _SOURCE_FOLDERS and package in self._packages and outer not in self._roots:
                return f"module:{folder}/{name.replace('-', '_')}"
        return _UNNAMED

    def _imported(self, path: str) -> Iterator[str]:
        facts = self.sources[path]
        for binding in facts.bindings:
            if type(module := facts.expressions[binding.value]) is ex.Module:
                yield module.specifier

    def module(self, path: str) -> str:
        return self._modules[path]

    def package(self, path: str, namespace: str) -> str:
        """Each file is its own, since two files may declare private namesakes or overloads of one function."""
        return path.removesuffix(".swift")

    def qualifier(self, path: str, namespace: str) -> str:
        return _name(self._modules.get(path, _UNNAMED))

    def find(self, importer: str, specifier: str) -> str | None:
        keys = nearest(self._named.get(specifier, []), importer, lambda key: key.removeprefix(_UNNAMED))
        return keys[0] if len(keys) == 1 else None

    def implied_imports(self, path: str) -> Iterable[tuple[str, str]]:
        """A module's name qualifies its definitions, unless a type has that name too."""
        yield from ((name, name) for name in PRELUDE if name != "XCTest")  # which is also a class
        for name in (self.qualifier(path, ""), *self._imported(path)):
            if found := self.find(path, name):
                yield name, found

    def may_use(self, importer: str, path: str, visibility: str) -> bool:
        """Tests are taken to import with `@testable`."""
        if visibility in ("private", "fileprivate"):
            return False
        user, owner = self._modules[importer], self._modules[path]
        if user == owner:
            return is_test(importer) or not is_test(path) or "Test" in _name(user)
        return owner in self._reached_from(user) and (visibility != "internal" or is_test(importer))

    def _reached_from(self, start: str) -> set[str]:
        """The modules that a module imports, directly or not. Their extensions need no import in the file itself."""
        if start not in self._reachable:
            self._reachable[start] = reached = {start}
            pending = [start]
            while pending:
                pending += (new := self._imports[pending.pop()] - reached)
                reached |= new
        return self._reachable[start]

    def provides(self) -> Mapping[str, str]:
        own = {key for path, key in self._modules.items() if not is_test(path) and self.sources[path].manifest is None}
        return {name: keys[0] for name, keys in self._named.items() if name and len(keys) == 1 and keys[0] in own}


def _name(key: str) -> str:
    return key.removeprefix(_UNNAMED).rpartition("/")[2]
