"""Reads `go.mod` and `go.work`, and finds the folder that the go command would take for a module."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from extractors.paths import folders_above, joined, nearest

_WORD = re.compile(r'"[^"\n]*"|`[^`\n]*`|//.*|=>|[()]|(?>(?!//|=>)[^\s()"`])++')
_LOCAL = re.compile(r"\.\.?(?:[/\\]|$)")


def read_manifest(name: str, text: str) -> dict[str, Any]:
    """Read `go.mod` or `go.work`.

    Each `replace` entry is a module, the version that it applies to, and a folder, or None for a remote module.
    """
    manifest: dict[str, Any] = {"module": None, "require": {}, "replace": [], "use": []}
    for verb, words, _ in directives(text):
        if verb == "module" and name == "go.mod":
            manifest["module"] = words[0]
        elif verb == "use":
            manifest["use"].append(words[0])
        elif verb == "require":
            manifest["require"][words[0]] = words[-1]
        elif verb == "replace" and "=>" in words[1:-1]:
            arrow = words.index("=>", 1)
            place = words[arrow + 1] if _LOCAL.match(words[arrow + 1]) else None
            manifest["replace"].append((words[0], words[1] if arrow > 1 else None, place))
    return manifest


def directives(text: str) -> Iterator[tuple[str, list[str], str]]:
    """Each directive's verb, its other words, and the comment at the end of its line."""
    block: list[str] = []
    for line in text.split("\n"):
        written = _WORD.findall(line)
        comment = written.pop()[2:].strip() if written and written[-1].startswith("//") else ""
        words = [*block, *(word.strip('"`') for word in written if word not in ("(", ")"))]
        if len(words) > 1:
            yield words[0], words[1:], comment
        block = [] if ")" in written else words[:1] if "(" in written else block


def splits(path: str) -> Iterator[tuple[str, str]]:
    """Each way to cut an import path into a module and a folder in it, longest module first."""
    return ((module, path[len(module) + 1 :]) for module in folders_above(f"{path}/") if module)


class _Build(NamedTuple):
    folders: dict[str, list[str]]  # by module; none for one that is downloaded
    is_complete: bool  # a `go.work` lists every module that comes from the repository


class Modules:
    def __init__(self, manifests: Mapping[str, Any], module_at: Mapping[str, str]) -> None:
        self._module_at = module_at
        self._mods = {posixpath.dirname(p): found for p, found in manifests.items() if p.lower().endswith(".mod")}
        self._works = {posixpath.dirname(p): found for p, found in manifests.items() if p.lower().endswith(".work")}
        self._used = {home: {joined(home, place) for place in work["use"]} for home, work in self._works.items()}
        self._roots: dict[str, list[str]] = defaultdict(list)
        for folder, module in sorted(module_at.items()):
            self._roots[module].append(folder)
        self._build = cache(self._find_build)

    def places(self, start: str, path: str) -> Iterator[list[str]]:
        """The folders that an import path may name from a folder, for each module that may hold it."""
        home = self._home(start)
        work = next((folder for folder in folders_above(f"{start}/") if folder in self._works), None)
        build = self._build(None, work) if work is not None and home in self._used[work] else self._build(home, None)
        for module, rest in splits(path):
            roots = build.folders.get(module)
            if roots is None:  # no file says where it comes from
                roots = [] if build.is_complete else nearest(self._roots.get(module, []), f"{start}/", "{}/".format)
            # A folder with its own `go.mod` is not part of the module around it.
            yield [joined(root, rest) for root in roots if self._home(joined(root, rest)) == self._home(root)]

    def _home(self, folder: str) -> str | None:
        return next((above for above in folders_above(f"{folder}/") if above in self._module_at), None)

    def _find_build(self, home: str | None, work: str | None) -> _Build:
        """Find each module's folders.

        Only the main modules' replacements count, and those in `go.work` override them.
        """
        mains = sorted(self._used[work]) if work is not None else [] if home is None else [home]
        manifests = [(folder, self._mods[folder]) for folder in mains if folder in self._mods]
        versions: dict[str, set[str]] = defaultdict(set)
        for _, manifest in manifests:
            for module, version in manifest["require"].items():
                versions[module].add(version)
        folders: dict[str, list[str]] = {module: [] for module in versions}
        folders |= _replaced(manifests, versions)
        folders |= _replaced([] if work is None else [(work, self._works[work])], versions)
        own: dict[str, list[str]] = defaultdict(list)
        for folder in mains:
            own[self._module_at.get(folder, "")].append(folder)
        return _Build(folders | own, work is not None)


def _replaced(manifests: list[tuple[str, Any]], versions: Mapping[str, set[str]]) -> dict[str, list[str]]:
    """The folders that `replace` gives each module. One for the required version wins over one for any version."""
    general: dict[str, set[str | None]] = defaultdict(set)
    exact: dict[str, set[str | None]] = defaultdict(set)
    for folder, manifest in manifests:
        for module, version, place in manifest["replace"]:
            if version is None or version in versions.get(module, {version}):
                (general if version is None else exact)[module].add(place and joined(folder, place))
    return {module: sorted(one for one in places if one is not None) for module, places in (general | exact).items()}
