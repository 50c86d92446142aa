"""Reads `yarn.lock`: the format of Yarn 1, and the YAML of later versions."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from extractors.dependencies import npm
from extractors.dependencies.documents import yaml_mappings
from extractors.dependencies.reading import File, known_version, reader
from extractors.dependencies.records import Lock, Package, Project, Use
from extractors.languages.settings import table_at, text_at, value_at
from extractors.paths import joined

_IS_BERRY = re.compile(r"""^[\s{]{0,20}["']?__metadata["']?:""", re.MULTILINE)
_FORMAT = re.compile(r"^# yarn lockfile v(\d+)", re.MULTILINE)
_FIELD = re.compile(r'("[^"]*+"|[^\s":]++):?\s*+(.*)')
_NEWEST_BERRY = 10


@reader
def read(file: File) -> Lock:
    return _berry(file) if _IS_BERRY.search(file.text) else _classic(file)


class _Index:
    """Finds a package by a descriptor such as `react@^18`."""

    def __init__(self, file: File, keys: Iterable[str]) -> None:
        self._file = file
        self.keys = {one.strip(' "'): at for at, key in enumerate(keys) for one in key.split(",")}
        self._named: dict[str, dict[int, None]] = {}
        for descriptor, at in self.keys.items():
            self._named.setdefault(npm.split(descriptor)[0], {})[at] = None

    def targets(self, entry: Any, section: str) -> Iterator[tuple[str, int]]:
        for name, written in table_at(entry, section).items():
            at = self.keys.get(f"{name}@{written}", self.keys.get(f"{name}@npm:{written}"))
            if at is not None:
                yield name, at
            elif name in self._named:  # `resolutions` in `package.json` replaced the requirement
                yield from ((name, other) for other in self._named[name])
            elif section == "dependencies" and npm.origin_of(str(written)) != "local":
                self._file.lacks(name)


def _classic(file: File) -> Lock:
    if stated := _FORMAT.search(file.text, 0, 1000):
        known_version(stated[1], 1)
    entries = _classic_entries(file.text)
    index, packages = _Index(file, entries), []
    for key, entry in entries.items():
        descriptors = (npm.split(one.strip(' "')) for one in key.split(","))
        written = min((npm.declared(*one, None) for one in descriptors), key=lambda one: one.alias is None)
        if not (version := text_at(entry, "version")):
            raise ValueError(f"`{written.name}` has no version, so the file may be truncated")
        resolved = text_at(entry, "resolved") if written.origin != "local" else None
        place = "" if written.origin == "registry" else resolved or written.requirement or ""
        package = npm.locked(written.name, version, place, written.alias)
        package.needs = [at for _, at in index.targets(entry, "dependencies")]
        package.may_need = [at for _, at in index.targets(entry, "optionalDependencies")]
        packages.append(package)
    return Lock("npm", packages, keys=index.keys)


def _classic_entries(text: str) -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = {}
    open_tables: list[tuple[int, dict[str, Any]]] = []  # each with its indentation
    lines = text.rstrip().split("\n")
    for number, line in enumerate(lines, 1):
        code = line.strip()
        if not code or code[0] == "#":
            continue
        depth = len(line) - len(line.lstrip())
        while open_tables and open_tables[-1][0] >= depth:
            open_tables.pop()
        if not open_tables and code[-1] == ":":
            open_tables.append((depth, entries.setdefault(code[:-1], {})))
        elif not open_tables or code.count('"') % 2 or not (field := _FIELD.fullmatch(code)):
            raise ValueError(f"unexpected text at line {number}" + ", so it may be truncated" * (number == len(lines)))
        elif field[2]:
            open_tables[-1][1][field[1].strip('"')] = field[2].strip('"')
        else:
            table: dict[str, Any] = {}
            open_tables[-1][1][field[1].strip('"')] = table
            open_tables.append((depth, table))
    return entries


def _berry(file: File) -> Lock:
    data = yaml_mappings(file.text)[0]
    known_version(value_at(data.pop("__metadata", None), "version"), *range(1, _NEWEST_BERRY + 1))
    entries = dict(file.tables(data))
    index, lock = _Index(file, entries), Lock("npm", [])
    for key, entry in entries.items():
        package = _berry_package(key, entry)
        targets = list(index.targets(entry, "dependencies"))
        if (package.location or "").startswith("workspace:"):
            package.location = (package.location or "").removeprefix("workspace:")
            lock.projects.append(Project(joined("", package.location), [Use(*target) for target in targets]))
        else:
            for name, at in targets:
                is_optional = value_at(entry, "dependenciesMeta", name, "optional") == "true"
                (package.may_need if is_optional else package.needs).append(at)
        lock.packages.append(package)
    return lock


def _berry_package(key: str, entry: dict[str, Any]) -> Package:
    known_as = npm.split(key.partition(",")[0])[0]
    name, reference = npm.split(text_at(entry, "resolution") or "")
    if not reference or not (version := text_at(entry, "version")):
        raise ValueError(f"`{known_as}` has no version or resolution, so the file may be truncated")
    if reference.startswith("patch:"):
        reference = npm.split(unquote(reference.removeprefix("patch:").partition("#")[0]))[1]
    is_placeholder = version.endswith("-use.local")
    return npm.locked(name, None if is_placeholder else version, reference.partition("::")[0], known_as)
