"""Finds the files that PHP includes, and picks among classes of one name as Composer's autoloader does."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from extractors.facts import CLASS_KINDS, FILE, Facts, Flag
from extractors.json_text import json_value
from extractors.language import Layout
from extractors.paths import below, folders_above, joined

INCLUDE = "include"  # the form of an import that names a file, and not a namespace
_SUFFIXES = (".php", ".phtml", ".inc", ".module", ".install", ".theme")
_MAX_JSON_DEPTH = 64


def read_manifest(name: str, text: str) -> dict[str, Any]:
    """The autoload rules of a `composer.json`, each as its kind, a prefix of class names and a path."""
    document = json_value(text, _MAX_JSON_DEPTH)
    rules = []
    for section in ("autoload", "autoload-dev"):
        for kind, listed in _table(_table(document).get(section)).items():
            for prefix, paths in listed.items() if isinstance(listed, dict) else [("", listed)]:
                each = paths if isinstance(paths, list) else [paths]
                rules += [[kind, prefix.strip("\\"), path] for path in each if isinstance(path, str)]
    return {"autoload": rules}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


class PhpLayout(Layout):
    """A namespace is a module. A node's `package` is its file, since two projects may declare the same class."""

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._rules = {posixpath.dirname(path): manifest["autoload"] for path, manifest in manifests.items()}

    def module(self, path: str) -> str:
        """A file that defines something outside any namespace is a part of the root namespace."""
        definitions = self.sources[path].definitions[1:]
        return "" if any(one.parent == FILE and one.name and one.kind != "namespace" for one in definitions) else path

    def qualifier(self, path: str, namespace: str) -> str:
        return namespace

    def candidates(self, importer: str, specifier: str, form: str = "") -> Sequence[str]:
        """A bare path is tried from each folder above the file. One after a constant is matched by its ending."""
        if form != INCLUDE:
            return ()
        if specifier.startswith("*"):
            ending = "/" + specifier[1:].lstrip("/")
            return [path for path in self._by_name.get(posixpath.basename(ending), ()) if f"/{path}".endswith(ending)]
        folders = [posixpath.dirname(importer)] if specifier.startswith("./") else folders_above(importer)
        return [path for folder in folders if (path := joined(folder, specifier)) in self.sources][:1]

    def outside(self, importer: str, specifier: str) -> str | None:
        """An included file that is missing is external only if Composer installs it."""
        if "/" not in specifier and not specifier.endswith(_SUFFIXES):
            return specifier
        _, vendor, installed = specifier.rpartition("vendor/")
        return vendor + installed if vendor else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.sources:
            found[posixpath.basename(path)].append(path)
        return found

    def _project(self, path: str) -> str | None:
        return next((folder for folder in folders_above(path) if folder in self._rules), None)

    def built_with(self, importer: str, path: str) -> bool:
        return self._project(importer) == self._project(path)

    def precedence(self, importer: str, path: str) -> int:
        """The importer's own definition comes first, and then one that the autoloader would find."""
        return 0 if path == importer else 1 if self._is_autoloaded(path) else 2

    def _is_autoloaded(self, path: str) -> bool:
        if path not in self.sources or (project := self._project(path)) is None:
            return False
        classes = [one for one in self.sources[path].definitions if one.kind in CLASS_KINDS and one.name]
        names = {f"{one.namespace}.{one.name}".lstrip(".").replace(".", "/") for one in classes}
        for kind, prefix, folder in self._rules[project]:
            if (inside := below(joined(project, folder), path)) is None or kind == "exclude-from-classmap":
                continue
            name = inside.removesuffix(".php")
            if kind == "psr-4":
                name = joined("", prefix, name)
            if kind in ("files", "classmap") or name in names or name.replace("/", "_") in names:
                return True
        return False

    def undefined(self, name: str, wildcards: Sequence[str], called: bool) -> str:
        return name.lower() if called and name.isupper() else name

    def provides(self) -> Mapping[str, str]:
        return {
            one.namespace: one.namespace
            for facts in self.sources.values()
            for one in facts.definitions
            if one.namespace and not one.flags & (Flag.HIDDEN | Flag.TEST)
        }
