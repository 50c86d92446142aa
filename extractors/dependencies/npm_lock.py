"""Reads `package-lock.json` and `npm-shrinkwrap.json`, in versions 1 to 3."""

from collections.abc import Iterator
from typing import Any

from extractors.dependencies import npm
from extractors.dependencies.documents import json_object
from extractors.dependencies.reading import File, known_version, reader
from extractors.dependencies.records import Lock, Package, Project, Scope, Use
from extractors.languages.settings import table_at, text_at
from extractors.paths import folders_above

_MODULES = "node_modules/"


@reader
def read(file: File) -> Lock:
    data = json_object(file.text)
    known_version(data.get("lockfileVersion", 1), 1, 2, 3)  # an early shrinkwrap file states none
    return _by_folder(file, data) if "packages" in data else _nested(file, data)


def _scope(entry: dict[str, Any]) -> Scope:
    if entry.get("dev"):
        return "dev"
    return "optional" if entry.get("optional") or entry.get("devOptional") else "runtime"


def _by_folder(file: File, data: dict[str, Any]) -> Lock:
    """Versions 2 and 3 list each package under the folder that it is installed in."""
    entries = dict(file.tables(data, "packages"))
    packages, installed = list[Package](), dict[str, int]()
    for folder, entry in entries.items():
        if _MODULES not in folder:
            continue
        known_as, resolved = folder.rpartition(_MODULES)[2], text_at(entry, "resolved") or ""
        target = entries.get(resolved, {}) if entry.get("link") else entry
        package = npm.locked(text_at(target, "name") or known_as, text_at(target, "version"), resolved, known_as)
        if entry.get("link"):
            package.origin, package.location = "local", resolved
        elif not package.version and package.origin == "registry":
            file.skip(f"`{folder}`", "has no version")
        package.scope = _scope(target)
        installed[folder] = len(packages)
        packages.append(package)

    def uses(folder: str) -> Iterator[Use]:
        for section, scope in npm.SECTIONS.items():
            for name in table_at(entries[folder], section):
                places = (f"{above}/{_MODULES}{name}".lstrip("/") for above in folders_above(f"{folder}/"))
                if (at := next((installed[place] for place in places if place in installed), None)) is not None:
                    yield Use(name, at, scope)

    projects = [Project(folder, list(uses(folder))) for folder in entries if _MODULES not in folder]
    return Lock("npm", packages, projects)


def _nested(file: File, data: dict[str, Any]) -> Lock:
    """Version 1 nests the packages as they are installed, and does not say which the project asks for."""
    packages, keys, pending = list[Package](), dict[str, int](), [data]
    while pending:
        owner = pending.pop()
        for known_as, entry in file.tables(owner, "dependencies"):
            written = npm.declared(known_as, text_at(entry, "version") or "", None)
            resolved = text_at(entry, "resolved") if written.origin == "registry" else written.requirement
            package = npm.locked(written.name, written.version, resolved or "", known_as)
            if not written.requirement:
                file.skip(f"`{known_as}`", "has no version")
            package.scope = _scope(entry)
            if owner is data:
                keys[known_as] = len(packages)
            packages.append(package)
            pending.append(entry)
    return Lock("npm", packages, keys=keys)
