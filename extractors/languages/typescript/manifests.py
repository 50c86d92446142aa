"""Reads the settings that name modules out of `package.json`, `tsconfig.json` and the workspace tools' files.

Each manifest is a dictionary with some of the keys `package`, `workspace`, `tsconfig`, `aliases` and `setup_files`.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from extractors.facts import Facts
from extractors.json_text import json_value
from extractors.languages.settings import table_at, text_at, text_table_at, texts_at, value_at
from extractors.languages.typescript.bundlers import aliases_in_json
from extractors.registry import Extractor
from extractors.source import Source

JEST_SETUP_KEYS = ("setupFiles", "setupFilesAfterEnv", "globalSetup", "globalTeardown", "testEnvironment")
_MAX_NESTING = 200
_DEPENDENCIES = ("peerDependencies", "devDependencies", "optionalDependencies", "dependencies")  # the last wins
_TSCONFIG_KEYS = frozenset({"$schema", "display", "extends", "files", "include", "exclude", "references"})
_TEXT_OPTIONS = ("baseUrl", "outDir", "declarationDir", "rootDir", "module", "moduleResolution")
_LIST_OPTIONS = ("rootDirs", "customConditions", "moduleSuffixes")
_LINKS_PACKAGES = re.compile(r"^[ \t]*link-workspace-packages[ \t]*=[ \t]*(\w+)", re.MULTILINE)


def read_manifest(name: str, text: str) -> dict[str, Any]:
    if name == ".npmrc":  # it may hold tokens, so only this setting is kept
        links = _LINKS_PACKAGES.search(text)
        return {"workspace": {"links": links[1] != "false"}} if links else {}
    if name == "pnpm-workspace.yaml":
        return {"workspace": _pnpm_workspace(text)}
    data = json_value(text, _MAX_NESTING) if text.strip() else {}
    if not isinstance(data, dict):
        raise ValueError("expected a JSON object")
    if name == "package.json":
        read = {"package": _package(data), "workspace": _workspace(data), "aliases": aliases_in_json(data)}
        return read | _setup_files(table_at(data, "jest"), table_at(data, "mocha"))
    if name == "lerna.json":
        return {"workspace": {"lerna": texts_at(data, "packages") or ["packages/*"]}}
    if name.startswith("jest"):
        return {"aliases": aliases_in_json({"jest": data})} | _setup_files(data, {})
    if name.startswith(".mocharc"):
        return _setup_files({}, data)
    if name.startswith((".babelrc", "babel.")):
        return {"aliases": aliases_in_json({"babel": data})}
    return {"tsconfig": _tsconfig(data)}


def read_base_config(extractor: Extractor, source: Source, facts: Facts) -> None:
    """Read a JSON file that has the keys of a tsconfig. A tsconfig may extend a file of any name."""
    if facts.manifest is not None or facts.definitions or facts.status != "indexed":
        return
    if '"compilerOptions"' not in source.text and '"extends"' not in source.text:
        return
    try:
        data = json_value(source.text, _MAX_NESTING)
    except ValueError:
        return
    only_extends = (
        not source.name.startswith((".", "renovate"))
        and texts_at(data, "extends")
        and _TSCONFIG_KEYS.issuperset(data)
        and "renovate" not in (text_at(data, "$schema") or "")
    )
    if only_extends or isinstance(value_at(data, "compilerOptions"), dict):
        facts.format, facts.manifest = "typescript", {"tsconfig": _tsconfig(data)}


def _setup_files(jest: dict[str, Any], mocha: dict[str, Any]) -> dict[str, list[str]]:
    """The files that a test runner loads for every test, relative to the manifest's folder."""
    root = text_at(jest, "rootDir") or "."
    paths = [f"{root}/{path.removeprefix('<rootDir>')}" for key in JEST_SETUP_KEYS for path in texts_at(jest, key)]
    paths += [path for key in ("require", "file") for path in texts_at(mocha, key)]
    return {"setup_files": paths} if paths else {}


def _package(data: dict[str, Any]) -> dict[str, Any]:
    exports = data.get("exports")
    by_subpath = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
    return {
        **{key: text_at(data, key) for key in ("name", "version", "type", "tsconfig", "source", "module", "main")},
        "types": text_at(data, "types") or text_at(data, "typings"),
        "exports": None if exports is None else _patterns(exports if by_subpath else {".": exports}),
        "imports": _patterns(table_at(data, "imports")),
        "dependencies": _requirements(*(text_table_at(data, section) for section in _DEPENDENCIES)),
        "peers": list(table_at(data, "peerDependencies")),
    }


def _requirements(*tables: dict[str, str]) -> dict[str, str]:
    """Merge tables of dependencies.

    A URL is replaced by `url:`, since it may hold a token and is never a local package.
    """
    return {
        name: "url:" if "://" in written and not written.startswith("file:") else written.strip()
        for table in tables
        for name, written in table.items()
    }


def _patterns(table: dict[str, Any]) -> dict[str, list[Any]]:
    return {pattern: list(_targets(value, [])) for pattern, value in table.items()}


def _targets(value: Any, conditions: list[str]) -> Iterator[tuple[list[str], str | None]]:
    """Each target in the order of the file, with the conditions around it. `null` forbids the import."""
    if isinstance(value, dict):
        for condition, item in value.items():
            yield from _targets(item, [*conditions, condition])
    elif isinstance(value, list):
        for item in value:
            yield from _targets(item, conditions) if item is not None else ()
    elif value is None or isinstance(value, str):
        yield conditions, value


def _workspace(data: dict[str, Any]) -> dict[str, Any]:
    overrides = (text_table_at(data, *keys) for keys in (["resolutions"], ["overrides"], ["pnpm", "overrides"]))
    pnpm = re.match(r"pnpm@(\d{1,3})\.", text_at(data, "packageManager") or "")
    settings = {
        "members": texts_at(data, "workspaces") or texts_at(data, "workspaces", "packages"),
        "overrides": _requirements(*overrides),
        "catalogs": _catalogs(data) | _catalogs(table_at(data, "workspaces")),
        "pnpm_version": int(pnpm[1]) if pnpm else None,
    }
    return {key: value for key, value in settings.items() if value}


def _pnpm_workspace(text: str) -> dict[str, Any]:
    try:
        data = yaml.load(text, yaml.BaseLoader)  # every scalar stays text
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError("not valid YAML" + (f" at line {mark.line + 1}" if mark else "")) from error
    links = text_at(data, "linkWorkspacePackages")
    return {
        "pnpm": texts_at(data, "packages"),
        **({"links": links.lower() != "false"} if links else {}),
        **({"catalogs": found} if (found := _catalogs(data)) else {}),
        **({"overrides": forced} if (forced := _requirements(text_table_at(data, "overrides"))) else {}),
    }


def _catalogs(data: Any) -> dict[str, dict[str, str]]:
    tables = {"default": table_at(data, "catalog")} | table_at(data, "catalogs")
    return {name: _requirements(text_table_at(table)) for name, table in tables.items() if table}


def _tsconfig(data: dict[str, Any]) -> dict[str, Any]:
    """The file's own settings, without inherited ones. A setting that is `null` cancels the inherited one."""
    options, references = table_at(data, "compilerOptions"), data.get("references")
    settings: dict[str, Any] = {key: text_at(options, key) for key in _TEXT_OPTIONS if key in options}
    settings |= {key: texts_at(options, key) for key in _LIST_OPTIONS if key in options}
    settings |= {key: options[key] is True for key in ("allowJs", "checkJs") if key in options}
    settings |= {key: texts_at(data, key) for key in ("files", "include", "exclude") if isinstance(data.get(key), list)}
    if "paths" in options:
        settings["paths"] = {pattern: texts_at(targets) for pattern, targets in table_at(options, "paths").items()}
    listed = references if isinstance(references, list) else []
    return {
        "extends": texts_at(data, "extends"),
        "references": [path for reference in listed for path in texts_at(reference, "path")],
        "settings": settings,
    }
