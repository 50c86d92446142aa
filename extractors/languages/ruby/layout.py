"""Finds each Ruby file's package, and the file that a `require` names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from extractors import expressions as ex
from extractors.facts import Facts
from extractors.language import Layout
from extractors.languages.ruby.views import IN_TESTS, Views
from extractors.paths import folders_above, nearest

CONSTANT = "::"  # starts a specifier that is the dotted name of something external, not a file
OWN = "main"  # the namespace of a file and of what it defines outside named classes and modules
_LOAD_FOLDERS = ("lib", "test", "spec")
_LOADED_AUTOMATICALLY = re.compile(r"(^|/)(support|initializers)/")
_TASKS = re.compile(r"(\.rake|(^|/)rakefile)$", re.IGNORECASE)


class RubyLayout(Layout):
    """All files share the root module, as Ruby's constants are global. So `find` returns a file's path."""

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._applications = {
            folder
            for folder, name in map(posixpath.split, sources)
            if name == "config.ru" and not IN_TESTS.search(f"{folder}/")
        }
        self._views = Views(sources)
        self._features: dict[str, list[str]] = defaultdict(list)
        for path in sorted(sources):
            for folder in folders_above(path):
                if posixpath.basename(folder) in _LOAD_FOLDERS and path.endswith(".rb"):
                    self._features[path[len(folder) + 1 : -3]].append(path)

    def module(self, path: str) -> str:
        return ""

    def package(self, path: str, namespace: str) -> str:
        """A class belongs to its application. Any other top-level definition belongs to its file."""
        if namespace:
            return path
        return next((folder for folder in folders_above(path) if folder in self._applications), "")

    def qualifier(self, path: str, namespace: str) -> str:
        return path if namespace else ""

    def find(self, importer: str, specifier: str) -> str | None:
        if specifier.startswith(CONSTANT):
            return None
        if specifier.startswith("."):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), specifier))
            return next((found for found in (f"{path}.rb", path) if found in self.sources), None)
        others = [path for path in self._features.get(specifier.removesuffix(".rb"), ()) if path != importer]
        if not IN_TESTS.search(importer):
            others = [path for path in others if "/lib/" in f"/{path}"]
        found = nearest(others, importer, str)
        return found[0] if len(found) == 1 else None

    def outside(self, importer: str, specifier: str) -> str | None:
        return None if specifier.startswith(".") else specifier.removeprefix(CONSTANT)

    @cached_property
    def _required(self) -> set[str | None]:
        return {
            self.find(path, expression.specifier)
            for path, facts in self.sources.items()
            for expression in facts.expressions
            if type(expression) is ex.Module
        }

    def reaches(self, path: str, other: str) -> bool:
        """A file's top-level functions are visible elsewhere only if something loads it. Only Rake loads tasks."""
        if _TASKS.search(other):
            return bool(_TASKS.search(path))
        if IN_TESTS.search(other) and not IN_TESTS.search(path):
            return False
        return other in self._required or bool(_LOADED_AUTOMATICALLY.search(other))

    def implied_definitions(self, path: str, name: str) -> Sequence[tuple[str, int]]:
        return self._views.callable_from(path, name)

    def provides(self) -> Mapping[str, str]:
        """The files under each gem's `lib`, by the name that `require` takes."""
        libraries = {
            posixpath.join(posixpath.dirname(path), "lib/") for path in self.sources if path.endswith(".gemspec")
        }
        return {
            feature: path
            for feature, paths in self._features.items()
            for path in paths
            if path.removesuffix(f"{feature}.rb") in libraries
        }
