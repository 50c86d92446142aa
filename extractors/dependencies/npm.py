"""Reads `package.json` and the catalogs of pnpm and Bun, and takes npm's specifiers apart."""

import re
from collections.abc import Iterator
from typing import Any

from extractors.dependencies.documents import json_object, yaml_mappings
from extractors.dependencies.reading import File, reader
from extractors.dependencies.records import Dependency, Manifest, Origin, Package, Scope
from extractors.languages.settings import table_at, text_at, texts_at

SECTIONS: dict[str, Scope] = {
    "dependencies": "runtime",
    "optionalDependencies": "optional",
    "devDependencies": "dev",
    "peerDependencies": "peer",
}

_LOCKS = {
    "npm-shrinkwrap.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "package-lock.json": "npm",
}
_EXACT = re.compile(r"[=v\s]*+(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)")
_LOCAL = re.compile(r"(?:file|link|portal|workspace):|\.{1,2}(?:/|$)|~?/")
_GIT = re.compile(
    r"git[+:@]|(?:github|gitlab|bitbucket|gist|ssh):|[\w.-]+/[\w.-]+(?:#|$)|https?://[^#]*\.git(?:#|$)"
    r"|https://codeload\.github\.com/|https://github\.com/[^/]+/[^/]+$"
)
_ALIAS = re.compile(r"npm:((?:@[^/@]+/)?[^\s@<>=^~*|]+)(?:@(.*))?", re.DOTALL)


@reader
def read_package(file: File) -> Manifest:
    data = json_object(file.text) if file.text.strip() else {}
    optional = table_at(data, "optionalDependencies")
    found = [
        declared(name, written, scope)
        for section, scope in SECTIONS.items()
        for name, written in file.texts(data, section)
        if scope != "runtime" or name not in optional
    ]
    tool = (text_at(data, "packageManager") or "").partition("@")[0]
    return Manifest(
        "npm",
        found,
        sorted(_LOCKS, key=lambda lock: _LOCKS[lock] != tool),
        text_at(data, "name"),
        texts_at(data, "workspaces") or texts_at(data, "workspaces", "packages"),
        dict(_catalogs(file, data)) | dict(_catalogs(file, data.get("workspaces"))),
    )


@reader
def read_pnpm_workspace(file: File) -> Manifest:
    data = next(iter(yaml_mappings(file.text)), {})
    return Manifest("npm", [], shared=dict(_catalogs(file, data)))


def _catalogs(file: File, data: Any) -> Iterator[tuple[str, Dependency]]:
    places = {"default": ("catalog",)} if table_at(data, "catalog") else {}
    for catalog, keys in ({name: ("catalogs", name) for name in file.table(data, "catalogs")} | places).items():
        for name, written in file.texts(data, *keys):
            yield f"{catalog} {name}", declared(name, written, None)


def declared(name: str, written: str, scope: Scope | None) -> Dependency:
    found = Dependency(name, written or None, scope=scope, lock_key=f"{name}@{written}")
    if written.startswith("catalog:"):
        found.inherits = f"{written.removeprefix('catalog:').strip() or 'default'} {name}"
    elif (alias := _ALIAS.fullmatch(written)) and (alias[2] or not alias[1][0].isdigit()):
        found.name, found.requirement, found.alias = alias[1], alias[2], name if alias[1] != name else None
    found.origin = origin_of(found.requirement or "")
    found.version = exact((found.requirement or "").removeprefix("npm:"))
    return found


def exact(written: str) -> str | None:
    return found[1] if (found := _EXACT.fullmatch(written)) else None


def origin_of(specifier: str) -> Origin:
    if _LOCAL.match(specifier):
        return "local"
    if _GIT.match(specifier):
        return "git"
    return "url" if specifier.startswith(("http:", "https:")) else "registry"


def split(descriptor: str) -> tuple[str, str]:
    """The name and the rest of `@scope/name@^1.0`."""
    name, _, rest = descriptor[1:].partition("@")
    return descriptor[:1] + name, rest


def locked(name: str, version: str | None, resolved: str, known_as: str | None = None) -> Package:
    """A locked package that is downloaded from `resolved`. A registry keeps its archives in a folder named `-`."""
    origin = origin_of(resolved) if resolved else "registry"
    if origin == "url" and ("/-/" in resolved or f"/{name}/" in resolved.replace("%2f", "/").replace("%2F", "/")):
        origin = "registry"
    alias = known_as if known_as != name else None
    return Package(name, version, origin, None if origin == "registry" else resolved, alias)
