"""Reads `Cargo.toml` and `Cargo.lock`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from extractors.dependencies.documents import toml_table
from extractors.dependencies.reading import File, known_version, reader
from extractors.dependencies.records import Dependency, Lock, Manifest, Package, Project, Scope, Use
from extractors.languages.settings import text_at, value_at

_SECTIONS: dict[str, Scope] = {
    "dependencies": "runtime",
    "dev-dependencies": "dev",
    "dev_dependencies": "dev",
    "build-dependencies": "build",
    "build_dependencies": "build",
}
_EXACT = re.compile(r"=\s*(\d+\.\d+\.\d+[\w.+-]*)")


@reader
def read_manifest_file(file: File) -> Manifest:
    data = toml_table(file.text)
    owners = [data, *(table for _, table in file.tables(data, "target"))]
    found = [
        one
        for owner in owners
        for section, scope in _SECTIONS.items()
        for one in _dependencies(file, file.table(owner, section), scope)
    ]
    shared = _dependencies(file, file.table(data, "workspace", "dependencies"), None)
    return Manifest(
        "cargo",
        found,
        ["Cargo.lock"],
        text_at(data, "package", "name"),
        shared={one.alias or one.name: one for one in shared},
        workspace=text_at(data, "package", "workspace"),
    )


def _dependencies(file: File, table: dict[str, Any], scope: Scope | None) -> Iterator[Dependency]:
    for key, entry in table.items():
        if not isinstance(entry, str | dict) or not key.strip():
            file.skip(f"`{key}`", "has neither a version nor a table")
            continue
        name, written = text_at(entry, "package") or key, text_at(entry) or text_at(entry, "version")
        pin = _EXACT.fullmatch((written or "").strip())
        found = Dependency(name, written, pin[1] if pin else None, scope, alias=key if key != name else None)
        if scope == "runtime" and value_at(entry, "optional") is True:
            found.scope = "optional"
        if value_at(entry, "workspace") is True:
            found.inherits = key
        elif folder := text_at(entry, "path"):
            found.origin, found.requirement = "local", written or folder
        elif url := text_at(entry, "git"):
            revision = text_at(entry, "rev") or text_at(entry, "tag") or text_at(entry, "branch")
            found.origin, found.requirement = "git", f"{url}#{revision}" if revision else url
        yield found


@reader
def read_lock(file: File) -> Lock:
    data = toml_table(file.text)
    known_version(data.get("version", 1), 1, 2, 3, 4)
    entries = file.named(data, "package") + file.named({"root": [data["root"]] if "root" in data else []}, "root")
    if not entries:
        raise ValueError("it lists no package, so it may be truncated")
    lock, named = Lock("cargo", []), defaultdict(list)
    for at, entry in enumerate(entries):
        package, source = Package(entry["name"], text_at(entry, "version")), text_at(entry, "source")
        if not package.version:
            file.skip(f"`{package.name}`", "has no version")
        if source is None:
            package.origin = "local"
        elif source.startswith("git+"):
            package.origin, package.location = "git", source.removeprefix("git+")
        named[package.name].append(at)
        named[f"{package.name} {package.version}"].append(at)
        named[f"{package.name} {package.version} ({(source or '').partition('#')[0]})"].append(at)
        lock.packages.append(package)
    for entry, package in zip(entries, lock.packages, strict=True):
        needs = []
        for written in map(str, file.array(entry, "dependencies")):
            if found := named.get(written) or named.get(written.partition(" (")[0]):
                needs.append(min(found, key=lambda at: lock.packages[at].origin != "local"))
            else:
                file.lacks(written)
        if package.origin == "local":  # the list mixes all scopes, which only its manifest tells apart
            lock.projects.append(Project(None, [Use(lock.packages[at].name, at) for at in needs], package.name))
        else:
            package.needs = needs
    return lock
