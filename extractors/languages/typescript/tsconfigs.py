"""Merges each tsconfig with those that it extends, and finds the ones that govern a source file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from extractors.languages import globs
from extractors.languages.typescript.specifiers import best_pattern, is_relative, split_package
from extractors.languages.typescript.workspaces import Workspaces
from extractors.paths import below, folders_above, joined
from extractors.traversal import reachable

CONFIG_DIR = "${configDir}"
_MAIN = ("tsconfig.json", "jsconfig.json")
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs")
_NODE_BASE = re.compile(r"@tsconfig/node(?:\d+|-lts)\b")  # published, so not in the repository; they set `module`


@dataclass(eq=False)
class Config:
    path: str
    settings: dict[str, tuple[str, Any]]  # each with the folder of the file that states it
    _places: dict[str, list[str]] = field(default_factory=dict)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    def value(self, key: str) -> Any:
        return self.settings[key][1] if key in self.settings else None

    def places(self, key: str) -> Sequence[str]:
        """A setting's paths, from the repository's root."""
        if key not in self._places:
            base, written = self.settings.get(key, ("", None))
            paths = [written] if isinstance(written, str) else written or ()
            self._places[key] = [self._place(base, path) for path in paths]
        return self._places[key]

    def _place(self, base: str, path: str) -> str:
        if path.startswith(CONFIG_DIR):
            return joined(self.folder, f"./{path.removeprefix(CONFIG_DIR)}")
        return joined(base, path)

    def mapped(self, specifier: str) -> list[str]:
        """Where to look for a specifier: by `paths`, or by `baseUrl` if no pattern fits."""
        stated_in, patterns = self.settings.get("paths", ("", {}))
        bases = self.places("baseUrl")
        if found := best_pattern(patterns, specifier, longest=False):
            base = bases[0] if bases else stated_in
            return [self._place(base, target.replace("*", found[1], 1)) for target in patterns[found[0]]]
        return [joined(base, specifier) for base in bases]

    def overlaid(self, path: str) -> list[str]:
        """The same path in each of `rootDirs`, if it lies in one."""
        roots = self.places("rootDirs")
        rests = [rest for root in roots if (rest := below(root, path)) is not None]
        return [joined(root, min(rests, key=len)) for root in roots] if rests else []

    @property
    def resolution(self) -> str:
        """`moduleResolution` as stated or as `module` implies it; empty if neither says."""
        module = (self.value("module") or "").lower()
        implied = "nodenext" if module.startswith("node") else "bundler" if module == "preserve" else ""
        return str(self.value("moduleResolution") or implied).lower()

    def holds(self, path: str) -> bool:
        if path in self.places("files"):
            return True
        allows_scripts = self.value("allowJs") or self.value("checkJs") or "jsconfig" in posixpath.basename(self.path)
        if path.endswith(_SCRIPTS) and not allows_scripts:
            return False
        lists_files = "files" in self.settings or "include" in self.settings
        included = self.places("include") if lists_files else [self.folder]
        excluded = self.places("exclude" if "exclude" in self.settings else "outDir")
        return _is_in(included, path) and not _is_in(excluded, path)


def _is_in(patterns: Sequence[str], path: str) -> bool:
    """Whether a pattern matches the path, or a folder above it."""
    return any(
        globs.matches(pattern, path) or (not pattern.endswith("/*") and globs.matches(f"{pattern}/**", path))
        if "*" in pattern or "?" in pattern
        else below(pattern, path) is not None
        for pattern in patterns
    )


class Tsconfigs:
    def __init__(self, manifests: Mapping[str, Any], workspaces: Workspaces) -> None:
        self._written = {path: found["tsconfig"] for path, found in sorted(manifests.items()) if "tsconfig" in found}
        self._workspaces = workspaces
        self._bases = {
            path: [base for name in written["extends"] if (base := self._base(posixpath.dirname(path), name))]
            for path, written in self._written.items()
        }
        self._extended = {base for bases in self._bases.values() for base in bases}
        self._config = cache(self._merge)
        self._referred = cache(self._find_referred)
        self.governing = cache(self._find_governing)
        self.in_folder: dict[str, list[Config]] = defaultdict(list)
        for path in self._written:
            if posixpath.basename(path).lower().startswith(("tsconfig", "jsconfig")):
                self.in_folder[posixpath.dirname(path)].append(self._config(path))

    def _find_governing(self, path: str) -> list[list[Config]]:
        """The configs for a file, as groups to try in order. Those in one group have equal priority.

        The nearest configs count even if they leave the file out, as they often do for tests, since they still compile
        it when it is imported.
        """
        homes = [folder for folder in folders_above(path) if folder in self.in_folder]
        for home in homes:
            if groups := self._holding(home, path):
                return groups if home == homes[0] else [*groups, self.in_folder[homes[0]]]
        return [self.in_folder[homes[0]]] if homes else []

    def _holding(self, home: str, path: str) -> list[list[Config]]:
        """The folder's configs that include the file: the main one or its referenced projects, then the others."""
        main = [config for config in self.in_folder[home] if posixpath.basename(config.path) in _MAIN]
        referred = [
            project
            for config in main
            for folder in folders_above(path)
            for project in self._referred(config.path).get(folder, ())
            if project.holds(path)
        ]
        others = [
            config
            for config in self.in_folder[home]
            if config not in main and config not in referred and not self._is_only_base(config) and config.holds(path)
        ]
        own = [config for config in reversed(main) if config.holds(path)][:1]
        return [group for group in (referred or own, others) if group]

    def _is_only_base(self, config: Config) -> bool:
        return config.path in self._extended and not {"include", "files"} & config.settings.keys()

    def _find_referred(self, path: str) -> dict[str, list[Config]]:
        """The projects that a config refers to, directly or not, by each folder in which they may have files."""
        found = defaultdict(list)
        for config in map(self._config, reachable([path], self._references)[1:]):
            listed = (*config.places("include"), *config.places("files"))
            outside = {posixpath.dirname(one.partition("*")[0]) for one in listed if below(config.folder, one) is None}
            for folder in {config.folder, *outside}:
                found[folder].append(config)
        return found

    def _references(self, path: str) -> list[str]:
        places = (joined(posixpath.dirname(path), written) for written in self._written[path]["references"])
        configs = (place if place in self._written else joined(place, "tsconfig.json") for place in places)
        return [config for config in configs if config in self._written]

    def _merge(self, path: str) -> Config:
        """Merge a config with its bases. Its own settings win, and then those of later bases."""
        settings: dict[str, tuple[str, Any]] = {}
        waiting, seen = [path], set()
        while waiting:
            if (current := waiting.pop()) not in seen:
                seen.add(current)
                for key, value in self._written[current]["settings"].items():
                    settings.setdefault(key, (posixpath.dirname(current), value))
                waiting += self._bases[current]
        if any(_NODE_BASE.search(base) for current in seen for base in self._written[current]["extends"]):
            settings.setdefault("module", ("", "nodenext"))
        return Config(path, settings)

    def _base(self, folder: str, written: str) -> str | None:
        written = written.replace("\\", "/")
        if "node_modules/" in written:
            written = written.rpartition("node_modules/")[2]
        places = [joined(folder, written)] if is_relative(written) else self._in_package(folder, written)
        paths = (path for place in places for path in (place, f"{place}.json", joined(place, "tsconfig.json")))
        return next((path for path in paths if path in self._written), None)

    def _in_package(self, folder: str, specifier: str) -> Iterator[str]:
        name, subpath = split_package(specifier)
        if len(homes := self._workspaces.imported(folder, name)) != 1:
            return
        package = self._workspaces.packages[homes[0]]
        if found := best_pattern(package["exports"] or (), subpath, longest=True):
            targets = (target for _, target in package["exports"][found[0]] if target)
            yield from (joined(homes[0], target.replace("*", found[1])) for target in targets)
        yield joined(homes[0], package["tsconfig"] if subpath == "." and package["tsconfig"] else subpath)
