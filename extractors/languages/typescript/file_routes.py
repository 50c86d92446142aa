"""Finds the files whose path is a URL, so that a segment named `test` does not make them test code."""

import posixpath
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from extractors import expressions as ex
from extractors.facts import Facts
from extractors.packed import may_mention
from extractors.paths import folders_above

NEXT_CONFIG = re.compile(r"next\.config\.[cm]?[jt]s")

_TEST_FOLDERS = frozenset({"test", "tests", "e2e", "cypress"})
_TEST_FILE = re.compile(r"\.(test|spec|cy|e2e-spec)\.\w+$|(^|/)(__tests__|__mocks__)/")
_TEST_NAME = re.compile(r"(^|[._-])(test|spec)\.\w+$")
_TEST_WORDS = frozenset({"describe", "it", "test", "expect", "assert", "jest", "vi", "cy"})
# A page or endpoint of Nuxt, Astro or SvelteKit, with no test folder above the folder of routes.
_COMPONENT_ROUTE = re.compile(
    r"^(?:(?!(?:tests?|e2e|cypress)/)[^/]+/)*?(?:pages/.*\.(?:vue|astro)|routes/(?:.*/)?\+[^/]+)$"
)
_APP_ROUTE = re.compile(r"(page|route)(\.\w+)+")


class FileRoutes:
    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        self._sources, self._manifests = sources, manifests

    @cached_property
    def next_roots(self) -> frozenset[str]:
        """The roots of Next.js applications: folders with its config, and packages that depend on it or import it."""
        names = {path: posixpath.basename(path) for path in self._sources}
        roots = {
            posixpath.dirname(p) for p, name in names.items() if NEXT_CONFIG.fullmatch(name) or name == "next-env.d.ts"
        }
        packages = {
            posixpath.dirname(path): manifest["package"]
            for path, manifest in self._manifests.items()
            if posixpath.basename(path) == "package.json"
        }
        users = {folder for folder, manifest in packages.items() if "next" in manifest["dependencies"]}
        for path, facts in self._sources.items():
            if _imports_next(facts) and roots.isdisjoint(folders_above(path)):
                users.add(next((folder for folder in folders_above(path) if folder in packages), ""))
        libraries = {folder for folder, manifest in packages.items() if "next" in manifest["peers"]}
        return frozenset(roots | (users - libraries))

    def is_served(self, path: str) -> bool:
        """Whether a path that looks like a test's is really a page or route."""
        if _TEST_FILE.search(path) or path not in self._sources:
            return False
        if _COMPONENT_ROUTE.search(path):
            return True
        folders = list(folders_above(path))
        tests = [folder for folder in folders if posixpath.basename(folder) in _TEST_FOLDERS]
        for folder in folders[folders.index(tests[-1]) + 1 :] if tests else folders:
            name = posixpath.basename(folder)
            if name == "app" and self._is_next_router(folder):
                return bool(tests) and tests[0] in self._routed and not _TEST_NAME.search(posixpath.basename(path))
            if name == "routes" or (name == "pages" and self._is_next_router(folder)):
                return _exports_a_route(self._sources[path])
        return False

    def _is_next_router(self, folder: str) -> bool:
        above = posixpath.dirname(folder)
        return above in self.next_roots or (
            posixpath.basename(above) == "src" and posixpath.dirname(above) in self.next_roots
        )

    @cached_property
    def _routed(self) -> set[str]:
        """The folders that hold a `page` or `route` file, at any depth."""
        files = (path for path in self._sources if _APP_ROUTE.fullmatch(posixpath.basename(path)))
        return {folder for path in files if not _TEST_FILE.search(path) for folder in folders_above(path)}


def _imports_next(facts: Facts) -> bool:
    modules = [found for found in facts.expressions if type(found) is ex.Module] if may_mention(facts, "next") else []
    return any(module.specifier.partition("/")[0] == "next" for module in modules)


def _exports_a_route(facts: Facts) -> bool:
    """Whether the file exports a page, plugin or router, and uses no test runner's globals."""
    exported = {binding.name for binding in facts.bindings if binding.exported}
    used = {found.name for found in facts.expressions if type(found) is ex.Name}
    own = {definition.name for definition in facts.definitions}
    return not exported.isdisjoint(("default", "Route", "router")) and _TEST_WORDS.isdisjoint(used - own)
