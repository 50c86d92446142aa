"""Reads `pyproject.toml` with the tables of Poetry, uv, PDM and Hatch, and `Pipfile`."""

import re
from collections.abc import Iterator
from typing import Any

from extractors.dependencies import pep508
from extractors.dependencies.documents import toml_table
from extractors.dependencies.reading import File, reader
from extractors.dependencies.records import Dependency, Manifest, Origin, Scope
from extractors.languages.settings import table_at, text_at, texts_at, value_at

LOCKS = ["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "requirements.lock", "requirements.txt"]

_BARE_VERSION = re.compile(r"=?(\d[\w.!+-]*)")
_PLACES: dict[str, Origin] = {"git": "git", "url": "url", "file": "url", "path": "local"}
_PIPFILE_SETTINGS = ("source", "requires", "scripts", "pipenv")


@reader
def read_pyproject(file: File) -> Manifest:
    data = toml_table(file.text)
    name = text_at(data, "project", "name") or text_at(data, "tool", "poetry", "name")
    own = name and pep508.normal_name(name)
    found = [one for texts, scope in _lists(file, data) for one in pep508.parse_all(file, texts, scope)]
    found = _with_poetry(file, data, found)
    sources = {pep508.normal_name(key): entry for key, entry in file.table(data, "tool", "uv", "sources").items()}
    for one in found:
        _apply_source(one, sources.get(one.name))
    for key in ("constraint-dependencies", "override-dependencies"):
        for one in pep508.parse_all(file, file.array(data, "tool", "uv", key), "runtime"):
            one.role, one.is_direct, one.scope = "constraint", None, None
            found.append(one)
    locks = sorted(LOCKS, key=lambda lock: not table_at(data, "tool", lock.removesuffix(".lock")))
    return Manifest("pypi", [one for one in found if one.name != own], locks, own)  # an extra may include another


@reader
def read_pipfile(file: File) -> Manifest:
    data = toml_table(file.text)
    found = [
        one
        for section in data
        if section not in _PIPFILE_SETTINGS
        for one in _from_table(file, file.table(data, section), pipenv_scope(section))
    ]
    return Manifest("pypi", found, ["Pipfile.lock"])


def pipenv_scope(category: str) -> Scope:
    return "runtime" if category in ("packages", "default") else pep508.extra_scope(category)


def place_of(entry: Any) -> tuple[Origin, str | None]:
    """Where a table such as `{git = "...", tag = "v1"}` says that a package comes from."""
    for key, origin in _PLACES.items():
        if place := text_at(entry, key):
            revision = next(filter(None, (text_at(entry, name) for name in ("rev", "ref", "tag", "branch"))), None)
            is_folder = origin == "url" and pep508.origin_of(place) == "local"
            return "local" if is_folder else origin, f"{place}#{revision}" if revision else place
    return "registry", None


def _lists(file: File, data: dict[str, Any]) -> Iterator[tuple[list[Any], Scope]]:
    """Each list of PEP 508 requirements, with its scope."""
    yield file.array(data, "project", "dependencies"), "runtime"
    yield file.array(data, "build-system", "requires"), "build"
    for extra in file.table(data, "project", "optional-dependencies"):
        yield file.array(data, "project", "optional-dependencies", extra), pep508.extra_scope(extra)
    for keys in (("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        for group in file.table(data, *keys):
            listed = file.array(data, *keys, group)
            yield [one for one in listed if not text_at(one, "include-group") and not _is_unnamed(one)], "dev"
    for tool in ("uv", "rye"):
        yield file.array(data, "tool", tool, "dev-dependencies"), "dev"
    for environment in table_at(data, "tool", "hatch", "envs").values():
        listed = texts_at(environment, "dependencies") + texts_at(environment, "extra-dependencies")
        yield [one for one in listed if "{" not in one], "dev"  # Hatch fills in such fields itself
    yield texts_at(data, "tool", "flit", "metadata", "requires"), "runtime"


def _is_unnamed(entry: Any) -> bool:
    """Whether it is PDM's way to install a folder of the repository."""
    return isinstance(entry, str) and entry.startswith(("-e file:", "-e ."))


def _with_poetry(file: File, data: dict[str, Any], standard: list[Dependency]) -> list[Dependency]:
    """Add Poetry's tables. Where the standard table has the package too, Poetry's only says where it comes from."""
    poetry = ("tool", "poetry")
    main = list(_from_table(file, file.table(data, *poetry, "dependencies"), "runtime"))
    placed = {one.name: one for one in main if one.origin != "registry"}
    declared = [one for one in standard if one.scope != "build"]
    for one in declared:
        if other := placed.get(one.name):
            one.origin, one.requirement, one.version = other.origin, other.requirement, None
    names = {one.name for one in declared if one.scope != "dev"}
    found = standard + [one for one in main if one.name not in names]
    found += _from_table(file, file.table(data, *poetry, "dev-dependencies"), "dev")
    for group in file.table(data, *poetry, "group"):
        table = file.table(data, *poetry, "group", group, "dependencies")
        found += _from_table(file, table, "runtime" if group == "main" else "dev")
    return found


def _from_table(file: File, table: dict[str, Any], scope: Scope) -> Iterator[Dependency]:
    """Poetry's and Pipenv's form: a name has a specifier, a table, or a list of tables."""
    for name, value in table.items():
        for entry in (value if isinstance(value, list) else [value]) if name.lower() != "python" else ():
            if not isinstance(entry, str | dict) or not name.strip():
                file.skip(f"`{name}`", "has neither a version nor a table")
                continue
            written = (text_at(entry) or text_at(entry, "version") or "").strip()
            origin, place = place_of(entry)
            version = bare[1] if (bare := _BARE_VERSION.fullmatch(written)) else pep508.pinned(written)
            own: Scope = "optional" if scope == "runtime" and value_at(entry, "optional") is True else scope
            yield Dependency(pep508.normal_name(name.partition("[")[0]), place or written or None, version, own, origin)


def _apply_source(dependency: Dependency, source: Any) -> None:
    source = source[0] if isinstance(source, list) and source else source
    origin, place = place_of(source)
    if value_at(source, "workspace") is True:
        dependency.origin = "local"
    elif place:
        dependency.origin, dependency.requirement, dependency.version = origin, place, None
