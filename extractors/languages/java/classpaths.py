"""Works out each source set's classpath from the Maven and Gradle files."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

from extractors.languages.java import gradle, maven
from extractors.languages.java.builds import BuildModule
from extractors.paths import folders_above

UNKNOWN_POSITION = 1 << 30  # after all that are known

_SourceSet = tuple[str, bool]  # a module's folder, and whether these are its tests


def read_manifest(name: str, text: str) -> dict[str, Any]:
    return maven.read_pom(text) if name == "pom.xml" else gradle.read_script(name, text)


class Classpaths:
    def __init__(self, manifests: Mapping[str, Any]) -> None:
        poms = {posixpath.dirname(p): found for p, found in sorted(manifests.items()) if p.lower().endswith(".xml")}
        scripts = {path: found for path, found in sorted(manifests.items()) if not path.lower().endswith(".xml")}
        reactor = maven.Reactor(poms)
        self._modules: dict[str, BuildModule] = gradle.modules(scripts)
        self._modules |= {folder: reactor.module(folder) for folder in poms}
        self._sets_at: dict[str, list[_SourceSet]] = defaultdict(list)
        for home, module in self._modules.items():
            for folders, is_test in ((module.main_folders, False), (module.test_folders, True)):
                for folder in folders:
                    self._sets_at[folder].append((home, is_test))
        self._sets_of = cache(self._find_sets)
        self._classpath = cache(self._find_classpath)
        self._position = cache(self._find_position)

    def position(self, importer: str, path: str) -> int | None:
        """Where a file comes on the importer's classpath; None if it is certainly not there."""
        return self._position(self._sets_of(importer), self._sets_of(path))

    def _find_sets(self, path: str) -> tuple[_SourceSet, ...]:
        sets = [found for folder in folders_above(path) for found in self._sets_at.get(folder, ())]
        return tuple(found for found in sets if found[1] or (found[0], True) not in sets)

    def _find_position(self, users: tuple[_SourceSet, ...], owners: tuple[_SourceSet, ...]) -> int | None:
        classpaths = [self._classpath(user) for user in users]
        if positions := [found[owner] for found, _ in classpaths for owner in owners if owner in found]:
            return min(positions)
        return None if users and owners and all(is_complete for _, is_complete in classpaths) else UNKNOWN_POSITION

    def _find_classpath(self, user: _SourceSet) -> tuple[dict[_SourceSet, int], bool]:
        """Each source set's position in Maven's depth-first order, and whether the list is known to be complete."""
        home, is_test = user
        order = dict.fromkeys([user, (home, False)])
        own = [one for one in self._modules[home].dependencies if is_test or not one.for_tests]
        pending = [(one, one.exclusions) for one in reversed(own)]
        visited: dict[str, frozenset[str]] = {}  # with what was excluded on every way there
        while pending:
            dependency, excluded = pending.pop()
            folder = dependency.module
            order |= dict.fromkeys([(folder, False), (folder, dependency.with_tests)])
            if folder not in visited or not visited[folder] <= excluded:
                visited[folder] = excluded = excluded & visited.get(folder, excluded)
                passed_on = (one for one in reversed(self._modules[folder].dependencies) if one.passes_on)
                pending += [(one, excluded | one.exclusions) for one in passed_on if one.module not in excluded]
        is_complete = all(self._modules[folder].is_complete for folder, _ in order)
        return {found: position for position, found in enumerate(order)}, is_complete
