"""Reads import roots and dependencies from Python's build and test configuration.

A manifest has `roots` (the folders that go on `sys.path`), `mounts` (the packages whose folder has another name), and
the project's `name`, `requires` and `entry_points`. Paths are relative to the manifest's folder.
"""

import configparser
import posixpath
import re
import shlex
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tree_sitter import Node

from extractors.facts import Facts
from extractors.languages.settings import table_at, text_at, text_table_at, texts_at, value_at
from extractors.paths import joined
from extractors.registry import Extractor
from extractors.source import Source

_ROOT_SETTINGS = (
    ("setuptools", "packages", "find", "where"),
    ("pdm", "build", "package-dir"),
    ("pdm", "package-dir"),
    ("uv", "build-backend", "module-root"),
    ("maturin", "python-source"),
)
_ENTRY_POINTS = "options.entry_points"
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)")
_EXTENDS_PATH = re.compile(r"^[^#\n]*\b(?:extend_path|declare_namespace)\(", re.MULTILINE)


def read_manifest(name: str, text: str) -> dict[str, Any]:
    if name.endswith((".cfg", ".ini")):
        return _from_ini(name, text)
    data = tomllib.loads(text)
    if name == "pyproject.toml":
        return _from_pyproject(data)
    if name == "hatch.toml":
        return _manifest([], _hatch_places(data))
    return _manifest(_pytest_roots(value_at(data, "pytest", "pythonpath")), [], is_project=False)


def read_setup_script(extractor: Extractor, source: Source, facts: Facts) -> None:
    """Read the literal arguments of `setup()` and `find_packages()`, without running the script."""
    roots, places, name, requires = list[str](), list[tuple[str, str]](), None, list[str]()
    entry_points: dict[str, Any] = {}
    pending = [source.tree("python").root_node]
    while pending:
        node = pending.pop()
        pending += node.named_children
        if node.type != "call" or (given := node.child_by_field_name("arguments")) is None:
            continue
        function = _text(node.child(0)).rpartition(".")[2]
        if function == "setup":
            keywords = _keywords(given)
            places += text_table_at(keywords, "package_dir").items()
            name, requires = text_at(keywords, "name"), texts_at(keywords, "install_requires")
            entry_points = table_at(keywords, "entry_points")
        elif function in ("find_packages", "find_namespace_packages"):
            roots += texts_at(_keywords(given), "where") or texts_at(_literal(next(iter(given.named_children), None)))
    facts.manifest = _manifest(roots, places, name, requires) | _entry_points(entry_points)


def read_package_init(extractor: Extractor, source: Source, facts: Facts) -> None:
    """Note whether an `__init__.py` declares a namespace package with `pkgutil` or `pkg_resources`."""
    if ("extend_path" in source.text or "declare_namespace" in source.text) and _EXTENDS_PATH.search(source.text):
        facts.manifest = {"is_namespace": True}


def normalised(distribution: str) -> str:
    return re.sub(r"[-_.]+", "_", distribution).lower()


def _manifest(
    roots: Iterable[str],
    places: Iterable[tuple[str, str]],
    name: str | None = None,
    requires: Iterable[str] = (),
    *,
    is_project: bool = True,
) -> dict[str, Any]:
    """Build a manifest. `places` pairs each package's dotted name with its folder; the root package's name is empty."""
    roots, mounts = list(roots), {}
    for package, written in places:
        folder, tail = joined("", written), package.replace(".", "/")
        if not package or f"/{folder}".endswith(f"/{tail}"):
            roots.append(folder.removesuffix(tail) or ".")
        else:
            mounts[package] = folder
    return {
        "roots": roots,
        "mounts": mounts,
        "is_project": is_project,
        "name": name and normalised(name),
        "requires": sorted({normalised(found[1]) for line in requires if (found := _REQUIREMENT.match(line))}),
    }


def parse_ini(text: str) -> configparser.ConfigParser:
    config = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        config.read_string(text)
    except (configparser.Error, AttributeError) as error:  # `AttributeError` for a continued line without a key
        raise ValueError(str(error)) from error
    return config


def _from_ini(name: str, text: str) -> dict[str, Any]:
    config = parse_ini(text)

    def setting(section: str, key: str) -> str:
        return config.get(section, key, fallback="") or config.get(section, key.replace("_", "-"), fallback="") or ""

    tests = _pytest_roots(setting("tool:pytest" if name == "setup.cfg" else "pytest", "pythonpath"))
    if name != "setup.cfg":
        return _manifest(tests, [], is_project=False)
    entries = (entry.partition("=") for entry in re.split(r"[\n,]", setting("options", "package_dir")))
    return _manifest(
        [*setting("options.packages.find", "where").split(), *tests],
        [(package.strip(), folder.strip()) for package, equals, folder in entries if equals],
        setting("metadata", "name"),
        setting("options", "install_requires").splitlines(),
    ) | _entry_points(dict(config[_ENTRY_POINTS]) if _ENTRY_POINTS in config else {})


def _pytest_roots(setting: Any) -> list[str]:
    return shlex.split(setting.replace("\\", "/")) if isinstance(setting, str) else texts_at(setting)


def _from_pyproject(data: dict[str, Any]) -> dict[str, Any]:
    tool, project = table_at(data, "tool"), table_at(data, "project")
    poetry, pytest = table_at(tool, "poetry"), table_at(tool, "pytest")
    roots = [root for keys in _ROOT_SETTINGS for root in texts_at(tool, *keys)]
    roots += _pytest_roots(value_at(pytest, "ini_options", "pythonpath") or pytest.get("pythonpath"))
    wheel = table_at(tool, "scikit-build", "wheel")
    places = [
        *text_table_at(tool, "setuptools", "package-dir").items(),
        *_poetry_places(poetry.get("packages")),
        *_hatch_places(table_at(tool, "hatch")),
        *(_by_last_name(folder) for folder in texts_at(wheel, "packages")),
        *((_dotted(package), folder) for package, folder in text_table_at(wheel, "packages").items()),
    ]
    groups = [*table_at(project, "optional-dependencies").values(), *table_at(data, "dependency-groups").values()]
    requires = [line for group in (project.get("dependencies"), *groups) for line in texts_at(group)]
    for owner in (poetry, *table_at(poetry, "group").values()):
        requires += [*table_at(owner, "dependencies"), *table_at(owner, "dev-dependencies")]
    groups_of_entries = {
        **table_at(project, "entry-points"),
        **table_at(poetry, "plugins"),
        "scripts": table_at(project, "scripts") | table_at(project, "gui-scripts") | table_at(poetry, "scripts"),
    }
    name = text_at(project, "name") or text_at(poetry, "name")
    return _manifest(roots, places, name, requires) | _entry_points(groups_of_entries)


def _entry_points(groups: Mapping[str, Any]) -> dict[str, Any]:
    """Each `module:function` with its group. A group is a table by name, or has lines of `name = module:function`."""
    found = []
    for group, entries in groups.items():
        texts = text_table_at(groups, group).values() if isinstance(entries, dict) else texts_at(entries)
        found += [
            [group, line.rpartition("=")[2].strip()] for text in texts for line in text.splitlines() if ":" in line
        ]
    return {"entry_points": found}


def _poetry_places(packages: Any) -> Iterator[tuple[str, str]]:
    for entry in packages if isinstance(packages, list) else ():
        yield _dotted(text_at(entry, "to") or ""), text_at(entry, "from") or "."


def _hatch_places(hatch: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for build in (table_at(hatch, "build", "targets", "wheel"), table_at(hatch, "build")):
        yield from map(_by_last_name, texts_at(build, "packages"))
        yield from (("", folder) for key in ("sources", "dev-mode-dirs") for folder in texts_at(build, key))
        for key in ("sources", "force-include"):
            yield from ((_dotted(package), folder) for folder, package in text_table_at(build, key).items())


def _by_last_name(folder: str) -> tuple[str, str]:
    return "", posixpath.dirname(joined("", folder.lstrip("/")))


def _dotted(folder: str) -> str:
    return joined("", folder).strip("/").replace("/", ".")


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node is not None else ""


def _keywords(arguments: Node) -> dict[str, Any]:
    named = (child for child in arguments.named_children if child.type == "keyword_argument")
    return {_text(child.child(0)): _literal(child.child_by_field_name("value")) for child in named}


def _literal(node: Node | None) -> Any:
    """A string, list or dictionary as it is written out; None for anything else."""
    if node is None:
        return None
    parts = node.named_children
    if node.type == "string" and all(part.type != "interpolation" for part in parts):
        return "".join(_text(part) for part in parts if part.type == "string_content")
    if node.type in ("list", "tuple"):
        return [_literal(part) for part in parts]
    if node.type == "dictionary":
        pairs = ((_literal(pair.child(0)), pair.child_by_field_name("value")) for pair in parts if pair.type == "pair")
        return {key: _literal(value) for key, value in pairs if isinstance(key, str)}
    return None
