"""Reads `pnpm-lock.yaml`, in versions 5, 6 and 9."""

from collections.abc import Iterator
from typing import Any

from extractors.dependencies import npm
from extractors.dependencies.documents import yaml_mappings
from extractors.dependencies.reading import File, known_version, reader
from extractors.dependencies.records import Lock, Package, Project, Use
from extractors.languages.settings import table_at, text_at
from extractors.paths import joined


@reader
def read(file: File) -> Lock:
    lock = Lock("npm", [])
    for data in yaml_mappings(file.text) or [{}]:  # pnpm may lock its own tools in a document before the project's
        _Document(file, data, lock).read()
    return lock


class _Document:
    def __init__(self, file: File, data: dict[str, Any], lock: Lock) -> None:
        self._file, self._data, self._lock = file, data, lock
        self._format = known_version(data.get("lockfileVersion"), 5, 6, 7, 9)
        self._index: dict[str, int] = {}

    def read(self) -> None:
        file, data, packages = self._file, self._data, self._lock.packages
        described = dict(file.tables(data, "packages"))
        # Since version 9, a package is described once, and has a snapshot for each set of peers that it gets.
        entries = dict(file.tables(data, "snapshots")) if self._format > 6 else described
        bare = {key.partition("(")[0] for key in entries}
        if self._format > 6 and (missing := next((key for key in described if key not in bare), None)):
            file.lacks(missing)
            entries |= {key: {} for key in described if key not in bare}
        for key in entries:
            self._index[key] = len(packages)
            packages.append(self._package(key, described.get(key) or described.get(key.partition("(")[0], {})))
        for key, entry in entries.items():
            package = packages[self._index[key]]
            package.needs = [at for _, at in self._targets(entry, "dependencies")]
            package.may_need = [at for _, at in self._targets(entry, "optionalDependencies")]
        for folder, importer in file.tables(data, "importers") if "importers" in data else [(".", data)]:
            self._lock.projects.append(Project(joined("", folder), list(self._uses(importer))))

    def _uses(self, importer: dict[str, Any]) -> Iterator[Use]:
        for section, scope in npm.SECTIONS.items():
            for name, at in self._targets(importer, section):
                if name != (package := self._lock.packages[at]).name:
                    package.alias = name
                yield Use(name, at, scope)

    def _package(self, key: str, entry: dict[str, Any]) -> Package:
        plain = key.partition("(")[0].removeprefix("/")
        if self._format == 5:
            name, _, version = plain.rpartition("/")
            version = version.partition("_")[0]
        else:
            name, version = npm.split(plain)
        if self._format < 7 and not key.startswith("/") and "name" not in entry:  # it starts with a registry's host
            name = name.partition("/")[2]
        resolution = table_at(entry, "resolution")
        found = text_at(entry, "version") or npm.exact(version)
        package = npm.locked(text_at(entry, "name") or name or key, found, text_at(resolution, "tarball") or "")
        if repository := text_at(resolution, "repo"):
            package.origin, package.location = "git", f"{repository}#{text_at(resolution, 'commit')}"
        elif folder := text_at(resolution, "directory"):
            package.origin, package.location = "local", folder
        elif not found and package.origin == "registry":
            self._file.skip(f"`{key}`", "has no version")
        return package

    def _targets(self, owner: dict[str, Any], section: str) -> Iterator[tuple[str, int]]:
        for name, value in self._file.table(owner, section).items():
            reference = text_at(value) or text_at(value, "version") or ""
            key = {5: f"/{name}/", 6: f"/{name}@"}.get(self._format, f"{name}@") + reference
            if (at := self._index.get(key, self._index.get(reference))) is not None:
                yield name, at
            elif reference.startswith("link:"):
                yield name, self._link(name)
            elif section != "optionalDependencies":
                self._file.lacks(name)

    def _link(self, name: str) -> int:
        """The entry for a package of the workspace, which the file does not list."""
        if (key := f"link:{name}") not in self._index:
            self._index[key] = len(self._lock.packages)
            self._lock.packages.append(Package(name, None, "local"))
        return self._index[key]
