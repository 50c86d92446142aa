"""Reads the lock files of uv, Poetry, PDM and Pipenv, and `pylock.toml`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from extractors.dependencies.documents import json_object, toml_table
from extractors.dependencies.pep508 import extra_scope, normal_name, pinned
from extractors.dependencies.pyproject import pipenv_scope, place_of
from extractors.dependencies.reading import File, known_version, reader
from extractors.dependencies.records import Lock, Origin, Package, Project, Scope, Use
from extractors.languages.settings import table_at, text_at, texts_at, value_at
from extractors.paths import joined
from extractors.traversal import reachable

# A line that lists one wheel or archive. Such lines are most of a lock file, and the TOML parser is slow.
_DOWNLOAD = re.compile(r'^[ \t]+\{ ?(?:url|file) = "[^"\n]*+", hash = [^{}\n]*+\},?$', re.MULTILINE)
_NAME = re.compile(r"[\w.-]*")
_UV_FOLDERS = ("editable", "virtual", "directory")
_POETRY_ORIGINS: dict[str | None, Origin] = {"git": "git", "url": "url", "directory": "local", "file": "local"}


def _toml(file: File) -> dict[str, Any]:
    return toml_table(_DOWNLOAD.sub("", file.text))


class _Index:
    """Finds packages by name. A lock file may have several versions of one, for different platforms."""

    def __init__(self, packages: list[Package]) -> None:
        self._packages = packages
        self._named: dict[str, list[int]] = defaultdict(list)
        for at, package in enumerate(packages):
            self._named[package.name].append(at)

    def find(self, name: str, version: str | None = None) -> list[int]:
        return [at for at in self._named.get(normal_name(name), ()) if version in (None, self._packages[at].version)]

    def find_all(self, names: Iterable[str]) -> list[int]:
        return [at for name in names for at in self.find(name)]


@reader
def read_uv(file: File) -> Lock:
    data = _toml(file)
    known_version(data.get("version"), 1)
    entries = file.named(data, "package" if "package" in data else "distribution")
    packages = [_uv_package(entry) for entry in entries]
    index = _Index(packages)

    def targets(owner: Any, *keys: str) -> Iterator[tuple[int, list[str]]]:
        """The packages that a list of edges leads to, each with the extras that are asked of it."""
        for edge in file.named(owner, *keys):
            if not (found := index.find(edge["name"], text_at(edge, "version"))):
                file.lacks(edge["name"])
            yield from ((at, texts_at(edge, "extra")) for at in found)

    def of_extra(asked: tuple[int, str]) -> Iterator[tuple[int, str]]:
        keys = ("optional-dependencies", asked[1]) if asked[1] else ("dependencies",)
        return ((at, extra) for at, extras in targets(entries[asked[0]], *keys) for extra in ("", *extras))

    def uses(owner: Any, scope: Scope, *keys: str) -> list[Use]:
        edges = list(targets(owner, *keys))
        asked.extend((at, extra) for at, extras in edges for extra in ("", *extras))
        return [Use(packages[at].name, at, scope) for at, _ in edges]

    asked: list[tuple[int, str]] = []
    projects, members = [], set(texts_at(data, "manifest", "members"))
    for entry, package in zip(entries, packages, strict=True):
        if package.origin == "local" and (package.location == "." or package.name in members):
            own = uses(entry, "runtime", "dependencies")
            for extra in table_at(entry, "optional-dependencies"):
                own += uses(entry, extra_scope(extra), "optional-dependencies", extra)
            for group in table_at(entry, "dev-dependencies"):
                own += uses(entry, "dev", "dev-dependencies", group)
            projects.append(Project(joined("", package.location or "."), own))
    if script := uses(data, "runtime", "manifest", "requirements"):
        projects.append(Project(None, script))
    if not any(project.folder == "" for project in projects):  # a workspace whose root is no package
        groups = ("manifest", "dependency-groups")
        if own := [use for group in table_at(data, *groups) for use in uses(data, "dev", *groups, group)]:
            projects.append(Project("", own))
    for at, extra in reachable(asked, of_extra):
        if packages[at].location != ".":
            packages[at].needs += (other for other, _ in of_extra((at, extra)))
    return Lock("pypi", packages, projects)


def _uv_package(entry: dict[str, Any]) -> Package:
    source = entry.get("source")
    folder = next(filter(None, (text_at(source, key) for key in _UV_FOLDERS)), None)
    package = Package(normal_name(entry["name"]), text_at(entry, "version"))
    package.origin, package.location = ("local", folder) if folder else place_of(source)
    return package


@reader
def read_poetry(file: File) -> Lock:
    data = _toml(file)
    if "metadata" not in data:
        file.skip("`metadata`", "is missing, so the file may be truncated")
    known_version(value_at(data, "metadata", "lock-version") or 1, 1, 2)
    entries, packages = file.named(data, "package"), []
    for entry in entries:
        package = _versioned(file, entry)
        package.origin = _POETRY_ORIGINS.get(text_at(entry, "source", "type"), "registry")
        package.location = None if package.origin == "registry" else text_at(entry, "source", "url")
        if groups := texts_at(entry, "groups") or texts_at(entry, "category"):
            package.scope = "dev" if "main" not in groups else "optional" if entry.get("optional") else "runtime"
        packages.append(package)
    index = _Index(packages)
    for entry, package in zip(entries, packages, strict=True):
        package.needs = index.find_all(table_at(entry, "dependencies"))
    return Lock("pypi", packages)


@reader
def read_pdm(file: File) -> Lock:
    data = _toml(file)
    known_version(value_at(data, "metadata", "lock_version"), 1, 2, 3, 4)
    entries = file.named(data, "package")
    packages = [_versioned(file, entry) for entry in entries]
    index = _Index(packages)
    for entry, package in zip(entries, packages, strict=True):
        package.origin, package.location = place_of(entry)
        package.needs = index.find_all(_NAME.findall(line)[0] for line in texts_at(entry, "dependencies"))
        package.scope = "runtime" if "default" in texts_at(entry, "groups") else None
    return Lock("pypi", packages)


@reader
def read_pylock(file: File) -> Lock:
    data = _toml(file)
    known_version(data.get("lock-version"), 1)
    entries = file.named(data, "packages")
    packages = [Package(normal_name(entry["name"]), text_at(entry, "version")) for entry in entries]
    index = _Index(packages)
    for entry, package in zip(entries, packages, strict=True):
        package.origin, package.location = place_of(entry.get("vcs") or entry.get("directory") or entry.get("archive"))
        package.origin = "git" if "vcs" in entry else package.origin
        package.needs = index.find_all(edge["name"] for edge in file.named(entry, "dependencies"))
    return Lock("pypi", packages)


@reader
def read_pipenv(file: File) -> Lock:
    data = json_object(file.text)
    known_version(value_at(data, "_meta", "pipfile-spec") or 6, *range(1, 7))
    packages = [
        Package(normal_name(name), pinned(text_at(entry, "version") or ""), *place_of(entry), None, pipenv_scope(group))
        for group in data
        if group != "_meta"
        for name, entry in file.tables(data, group)
    ]
    return Lock("pypi", packages)


def _versioned(file: File, entry: dict[str, Any]) -> Package:
    if not (version := text_at(entry, "version")):
        file.skip(f"`{entry['name']}`", "has no version")
    return Package(normal_name(entry["name"]), version)
