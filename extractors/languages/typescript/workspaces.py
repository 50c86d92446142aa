"""Decides which package of the repository, if any, a package manager would install under a dependency's name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

from extractors.languages import globs
from extractors.languages.typescript.specifiers import NODE_MODULES
from extractors.languages.versions import satisfies
from extractors.paths import below, folders_above, joined, nearest

_FOLDER = re.compile(r"(?:file|link|portal):(.*)|(?:workspace:)?(\.\.?(?:[/\\].*)?)")
_WORKSPACE = re.compile(r"workspace:(?:(@?[^@]+)@)?.*")
_REGISTRY_ALIAS = re.compile(r"npm:(@?[^@]+)(?:@(.*))?")
_SAMPLES = re.compile(r"(?:^|/)_*(?:examples?|samples?|demos?|fixtures?|templates?|tests?|mocks|testdata)_*/")
_LAST_LINKING_PNPM = 8  # later versions fetch a plain version range from the registry


class Workspaces:
    """The repository's npm packages, each identified by its folder."""

    def __init__(self, manifests: Mapping[str, Any]) -> None:
        self.packages: dict[str, Any] = {}
        self._named: dict[str, list[str]] = defaultdict(list)
        self._settings: dict[str, dict[str, Any]] = defaultdict(dict)
        for path, manifest in sorted(manifests.items()):
            folder = posixpath.dirname(path)
            self._settings[folder] |= manifest.get("workspace", {})
            if package := manifest.get("package"):
                self.packages[folder] = package
                self._named[package["name"] or ""].append(folder)
        self._root_of = cache(self._find_root)

    def package_of(self, folder: str) -> str | None:
        return next((above for above in folders_above(f"{folder}/") if above in self.packages), None)

    def declarer(self, folder: str, name: str) -> str | None:
        """The nearest package at or above the folder that lists the dependency."""
        homes = (above for above in folders_above(f"{folder}/") if above in self.packages)
        return next((home for home in homes if name in self.packages[home]["dependencies"]), None)

    def imported(self, folder: str, name: str) -> list[str]:
        """The packages that code in the folder may mean by the name."""
        home, declarer = self.package_of(folder), self.declarer(folder, name)
        if name in NODE_MODULES:  # a built-in module, unless a package of that name is a dependency
            return [] if declarer is None else self.installed(declarer, name)
        is_own = home is not None and self.packages[home]["name"] == name
        if home is not None and is_own and (declarer != home or self.packages[home]["exports"] is not None):
            return [home]
        return self._undeclared(folder, name) if declarer is None else self.installed(declarer, name)

    def installed(self, home: str, name: str) -> list[str]:
        """The packages that may be installed for one of a package's dependencies."""
        root = self._root_of(home)
        settings = self._settings.get(home if root is None else root, {})
        written, base = self.packages[home]["dependencies"].get(name, "url:"), home
        if (forced := settings.get("overrides", {}).get(name, "$")) and not forced.startswith("$"):
            written, base = forced, home if root is None else root
        if written.startswith("catalog:"):
            catalog = settings.get("catalogs", {}).get(written.removeprefix("catalog:") or "default", {})
            written = catalog.get(name, "url:")
        if place := _FOLDER.fullmatch(written):
            folder = joined(base, place[1] or place[2] or ".")
            return [folder] if folder in self.packages else []
        if alias := _WORKSPACE.fullmatch(written):
            wanted = alias[1] or name
            return self._members(root, wanted) if root is not None else self._nearest(self._named[wanted], home)
        if root is None:  # without a declared workspace, only the range `*` suggests a local package
            return self._undeclared(home, name) if written == "*" and name not in NODE_MODULES else []
        if "pnpm" in settings and not settings.get("links", settings.get("pnpm_version", 99) <= _LAST_LINKING_PNPM):
            return []
        if (alias := _REGISTRY_ALIAS.fullmatch(written)) and "pnpm" in settings:  # npm and Yarn download an alias
            name, written = alias[1], alias[2] or "*"
        members = self._members(root, name)
        return [member for member in members if satisfies(self.packages[member]["version"] or "", written)]

    def _undeclared(self, folder: str, name: str) -> list[str]:
        """The packages for a name that no `package.json` lists. Workspace members can all find each other."""
        named = self._named.get(name, []) if name else []
        if around := [home for home in named if below(home, folder) is not None]:
            return [max(around, key=len)]
        root = next((above for above in folders_above(f"{folder}/") if self._patterns(above)), None)
        if root is not None:
            return self._members(root, name)
        return self._nearest([home for home in named if not _is_sample(home, folder)], folder)

    @staticmethod
    def _nearest(homes: list[str], folder: str) -> list[str]:
        return nearest(homes, f"{folder}/", lambda home: f"{home}/")

    def _members(self, root: str, name: str) -> list[str]:
        return [home for home in self._named.get(name, ()) if home == root or self._is_member(root, home)]

    def _find_root(self, home: str) -> str | None:
        """The root of the nearest workspace that includes the package. pnpm's come first, since it ignores
        `workspaces`.
        """
        roots = [above for above in folders_above(f"{home}/") if self._patterns(above)]
        roots.sort(key=lambda root: "pnpm" not in self._settings[root])
        return next((root for root in roots if root == home or self._is_member(root, home)), None)

    def _patterns(self, folder: str) -> list[str]:
        settings = self._settings.get(folder, {})
        patterns: list[str] = settings.get("pnpm") or settings.get("members") or settings.get("lerna", [])
        return patterns

    def _is_member(self, root: str, home: str) -> bool:
        def fits(written: str) -> bool:
            patterns = (joined(root, pattern, "package.json") for pattern in globs.without_braces(written))
            return any(globs.matches(pattern, joined(home, "package.json")) for pattern in patterns)

        patterns = self._patterns(root)
        if any(fits(pattern[1:]) for pattern in patterns if pattern.startswith("!")):
            return False
        return any(map(fits, patterns))


def _is_sample(home: str, folder: str) -> bool:
    """Whether a package lies among examples or tests that the importing folder is not part of."""
    shared = posixpath.commonpath([home, folder]) if home and folder else ""
    return bool(_SAMPLES.search(f"{home[len(shared) :]}/"))
