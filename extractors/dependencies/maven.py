"""Works out each `pom.xml`'s dependencies, with the properties and managed versions that the repository holds."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from extractors.dependencies.reading import File, reader
from extractors.dependencies.records import Dependency, Manifest, Pom, Scope
from extractors.languages.java.maven import Reactor
from extractors.traversal import reachable

_SCOPES: dict[str, Scope] = {"test": "dev", "provided": "peer", "import": "build"}
_EXACT = re.compile(r"\[([^\s,\[\]()$]+)\]|(?!LATEST$|RELEASE$|latest\.)([^\s,\[\]()$]*[^\s,\[\]()$+])")
_LISTS = ("dependencies", "managed", "plugins", "managed_plugins")

_Identity = tuple[str, ...]


@reader
def read(file: File) -> Pom:
    pom = dict(file.manifest)
    for key in _LISTS:
        if not all(entry["groupId"] and entry["artifactId"] for entry in pom[key]):
            file.skip("a dependency or plugin", "has no groupId or no artifactId")
            pom[key] = [entry for entry in pom[key] if entry["groupId"] and entry["artifactId"]]
    return Pom(pom)


def exact(written: str) -> str | None:
    """The version that Maven or Gradle takes for a requirement, unless that is a range or is not known."""
    return found[1] or found[2] if (found := _EXACT.fullmatch(written)) else None


def manifests(poms: Mapping[str, Pom]) -> dict[str, Manifest]:
    paths = {posixpath.dirname(path): path for path in poms}
    build = _Build({folder: poms[path].content for folder, path in paths.items()})
    found = {folder: list(build.declared(folder)) for folder in paths}
    return {paths[folder]: Manifest("maven", [*own, *build.unused(folder)]) for folder, own in found.items()}


class _Managed(NamedTuple):
    entry: dict[str, Any]
    written_in: str
    context: str  # the module whose properties apply


class _Build:
    def __init__(self, poms: Mapping[str, Any]) -> None:
        self._poms, self._reactor = poms, Reactor(poms)
        self._used: set[tuple[str, str, str]] = set()  # the folder, group and artifact of managed entries
        self._inherited = cache(self._find_inherited)
        self._boms = cache(self._find_boms)

    def declared(self, folder: str) -> Iterator[Dependency]:
        pom, reactor = self._poms[folder], self._reactor
        sources = reachable([folder], self._boms)
        for entry in pom["dependencies"]:
            identity = reactor.identity(folder, entry)
            managed = next(filter(None, (self._inherited(one, "managed").get(identity) for one in sources)), None)
            yield self._dependency(folder, entry, managed)
        for entry in pom["plugins"]:
            managed = self._inherited(folder, "managed_plugins").get(reactor.identity(folder, entry))
            yield self._dependency(folder, entry, managed, "build")
        yield from (self._dependency(folder, entry, None) for entry in pom["managed"] if entry["scope"] == "import")
        if (parent := pom["parent"]) and parent["artifactId"] and len(reactor.lineage(folder)) == 1:
            yield self._dependency(folder, parent, None, "build")

    def unused(self, folder: str) -> Iterator[Dependency]:
        """The managed versions that no module asks for. They pin nothing that is known to be in a build."""
        for entry in (*self._poms[folder]["managed"], *self._poms[folder]["managed_plugins"]):
            if entry["scope"] != "import" and (folder, entry["groupId"], entry["artifactId"]) not in self._used:
                found = self._dependency(folder, entry, None)
                found.role, found.is_direct, found.scope, found.version = "constraint", None, None, None
                yield found

    def _dependency(
        self, folder: str, entry: dict[str, Any], managed: _Managed | None, scope: Scope | None = None
    ) -> Dependency:
        def value(key: str) -> str:
            if entry.get(key) or managed is None:
                return self._reactor.expanded(folder, entry.get(key, ""))
            return self._reactor.expanded(managed.context, managed.entry[key])

        if managed and not entry["version"]:
            self._used.add((managed.written_in, managed.entry["groupId"], managed.entry["artifactId"]))
        name, written = self._reactor.name(folder, entry), value("version")
        scope = scope or _SCOPES.get(value("scope")) or ("optional" if value("optional") == "true" else "runtime")
        is_local = value("scope") == "system" or self._reactor.providers(folder, name, written)
        return Dependency(":".join(name), written or None, exact(written), scope, "local" if is_local else "registry")

    def _find_inherited(self, folder: str, key: str) -> dict[_Identity, _Managed]:
        return {
            self._reactor.identity(folder, entry): _Managed(entry, above, folder)
            for above in reversed(self._reactor.lineage(folder))
            for entry in self._poms[above][key]
        }

    def _find_boms(self, folder: str) -> list[str]:
        """The modules of the repository whose managed versions a module imports."""
        reactor = self._reactor
        return [
            other
            for above in reactor.lineage(folder)
            for entry in self._poms[above]["managed"]
            if entry["scope"] == "import"
            for other in reactor.providers(
                folder, reactor.name(folder, entry), reactor.expanded(folder, entry["version"])
            )
        ]
