"""Reads `composer.json` and `composer.lock`. PHP itself and its extensions, which have no vendor, are no packages."""

import re

from extractors.dependencies.documents import json_object
from extractors.dependencies.reading import File, reader
from extractors.dependencies.records import Dependency, Lock, Manifest, Package, Scope
from extractors.languages.settings import text_at

_DECLARED: dict[str, Scope] = {"require": "runtime", "require-dev": "dev"}
_LOCKED: dict[str, Scope] = {"packages": "runtime", "packages-dev": "dev"}
_EXACT = re.compile(r"={0,2}\s*(v?\d+(?:\.\d+){1,3}(?:-(?!dev)[A-Za-z]+[\d.]*)?)")


@reader
def read_manifest_file(file: File) -> Manifest:
    data = json_object(file.text)
    found = [
        Dependency(name.lower(), written or None, pin[1] if (pin := _EXACT.fullmatch(written)) else None, scope)
        for section, scope in _DECLARED.items()
        for name, written in file.texts(data, section)
        if "/" in name
    ]
    return Manifest("composer", found, ["composer.lock"], text_at(data, "name"))


@reader
def read_lock(file: File) -> Lock:
    data, packages = json_object(file.text), []
    if "packages" not in data:
        raise ValueError("it has no list of `packages`")
    for section, scope in _LOCKED.items():
        for entry in file.named(data, section):
            package = Package(entry["name"].lower(), text_at(entry, "version"), scope=scope)
            if not package.version:
                file.skip(f"`{package.name}`", "has no version")
            if text_at(entry, "dist", "type") == "path":
                package.origin, package.location = "local", text_at(entry, "dist", "url")
            packages.append(package)
    return Lock("composer", packages)
