"""Works out each Gradle script's dependencies, with the variables and version catalogs of other files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from extractors.dependencies.gradle_files import accessor, coordinates
from extractors.dependencies.records import Dependency, GradleCatalog, GradleScript, Manifest
from extractors.paths import folders_above

_VARIABLE = re.compile(r"\$\{([^{}]*)\}|\$([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)")
_LOOKUP = re.compile(r"""["']([\w.-]+)["']""")  # as in `property("version")` and `extra["version"]`
_CALLS = re.compile(r"(?:\.(?:get|asProvider|toString)(?:\(\))?)+$")
_OWN_CODE = re.compile(r"(?:projects?|rootProject|parent|sourceSets|configurations|tasks|it|\w*(?:[dD]ir|Task))\.")
_MAX_EXPANSIONS = 4
_MAX_VALUE = 500


def manifests(scripts: Mapping[str, GradleScript], catalogs: Mapping[str, GradleCatalog]) -> dict[str, Manifest]:
    build = _Build(scripts, catalogs)
    found = {path: build.manifest(path) for path in scripts}
    return found | {path: Manifest("maven", build.unused(path)) for path in catalogs}


def _home(path: str) -> str:
    """The folder that a file applies to. One in `gradle/` belongs to the build around that."""
    folder = posixpath.dirname(path)
    return posixpath.dirname(folder) if posixpath.basename(folder) == "gradle" else folder


class _Build:
    def __init__(self, scripts: Mapping[str, GradleScript], catalogs: Mapping[str, GradleCatalog]) -> None:
        self._scripts, self._catalogs = scripts, catalogs
        self._variables: dict[str, dict[str, str]] = defaultdict(dict)  # by folder
        self._notations: dict[str, dict[str, str]] = defaultdict(dict)
        for path in sorted(scripts, key=lambda path: not path.endswith(".properties")):  # a script overrides those
            self._variables[_home(path)] |= scripts[path].variables
            self._notations[_home(path)] |= scripts[path].notations
        self._catalog_at = {(_home(path), posixpath.basename(path).partition(".")[0]): path for path in catalogs}
        self._used: set[tuple[str, str]] = set()

    def manifest(self, path: str) -> Manifest:
        found = Manifest("maven", [], ["gradle.lockfile"])
        for use in self._scripts[path].uses:
            meant, is_direct = self._meant(path, use.notation[:_MAX_VALUE]), use.role == "declared" or None
            found.dependencies += (replace(one, scope=use.scope, role=use.role, is_direct=is_direct) for one in meant)
            if not meant and use.scope and "." in use.notation and not _OWN_CODE.match(use.notation):
                found.problems.append(f"`{use.notation}` is in no script, `gradle.properties` or version catalog")
        return found

    def unused(self, path: str) -> list[Dependency]:
        entries = (one for key, one in self._catalogs[path].entries.items() if (path, key) not in self._used)
        return [replace(one, role="constraint", scope=None, is_direct=None) for one in entries]

    def _meant(self, path: str, notation: str) -> list[Dependency]:
        if ":" not in notation:
            if found := self._from_catalog(path, _CALLS.sub("", notation)):
                return found
            tables = [self._notations.get(folder, {}) for folder in folders_above(path)]
            notation = _look_up(notation, [self._scripts[path].notations, *tables]) or ""
        group, artifact, version, *_ = [*self._expanded(path, notation).partition("@")[0].split(":"), "", ""]
        return [coordinates(f"{group}:{artifact}", version)] if group and artifact else []

    def _from_catalog(self, path: str, written: str) -> list[Dependency]:
        name, _, key = written.removeprefix("rootProject.").removeprefix("project.").partition(".")
        places = ((folder, name) for folder in folders_above(path))
        if not (file := next((self._catalog_at[place] for place in places if place in self._catalog_at), None)):
            return []
        catalog = self._catalogs[file]
        keys = [one for one in catalog.bundles.get(accessor(key), [accessor(key)]) if one in catalog.entries]
        self._used.update((file, one) for one in keys)
        return [catalog.entries[one] for one in keys]

    def _expanded(self, path: str, text: str) -> str:
        tables = [self._scripts[path].variables, *(self._variables.get(folder, {}) for folder in folders_above(path))]
        for _ in range(_MAX_EXPANSIONS):
            if "$" not in text or len(text) > _MAX_VALUE:
                break
            text = _VARIABLE.sub(lambda found: _look_up(found[2] or found[1], tables) or found[0], text)
        return text


def _look_up(written: str, tables: list[dict[str, str]]) -> str | None:
    """The value of a variable. A map's entry, such as `versions.junit`, is known by its key alone."""
    name = key[1] if (key := _LOOKUP.search(written)) else _CALLS.sub("", written.strip())
    parts = name.split(".")
    names = [".".join(parts[start:]) for start in range(len(parts))]
    return next((table[one] for one in names for table in tables if one in table), None)
