"""Which file a specifier names: relative paths, `tsconfig` aliases, and the packages of the repository."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from extractors.facts import Facts
from extractors.language import Layout
from extractors.languages.typescript.expressions import OWN_MODULE
from extractors.languages.typescript.file_routes import FileRoutes
from extractors.languages.typescript.manifests import expand, joined
from extractors.languages.typescript.modules import GLOBAL
from extractors.paths import folders_above, nearest

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".d.mts", ".d.cts")
_SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_SOURCES = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_ASSET = re.compile(r"\.(json|s?css|less|svg|png|jpe?g|gif|webp|html|md|txt|wasm|vue|svelte|woff2?)$")
_OUTPUT_FOLDERS = frozenset({"dist", "build", "lib", "out", "esm", "cjs", "es", "types"})

Setting = tuple[str, Any]  # the folder of the file that states it, and its value


class TypeScriptLayout(Layout):
    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self.file_routes = FileRoutes(sources, manifests)
        self._packages: dict[str, Any] = {}  # by folder
        self._folders: dict[str, list[str]] = defaultdict(list)  # by package name
        self._configs: dict[str, list[str]] = defaultdict(list)  # by folder, the main one first
        for path in sorted(manifests, key=lambda path: (posixpath.basename(path).count("."), path)):
            folder = posixpath.dirname(path)
            if "exports" in manifests[path]:
                self._packages[folder] = manifests[path]
                self._folders[manifests[path]["name"] or ""].append(folder)
            else:
                self._configs[folder].append(path)
        self._globals: dict[str, list[str]] = defaultdict(list)  # by package folder
        for path in sorted(sources):
            if path.endswith(".d.ts") and any(binding.name == GLOBAL for binding in sources[path].bindings):
                self._globals[self._package_of(path)].append(path)
        self._bare = cache(self._find_bare)
        self._setting = cache(self._find_setting)

    def is_served(self, path: str) -> bool:
        return self.file_routes.is_served(path)

    def qualifier(self, path: str, namespace: str) -> str:
        return _SUFFIX.sub("", path).removesuffix("/index")

    def find(self, importer: str, specifier: str) -> str | None:
        if specifier == OWN_MODULE:
            return importer
        folder, specifier = posixpath.dirname(importer), specifier.partition("?")[0]
        if not _is_relative(specifier):
            return self._bare(folder, specifier)
        target = joined(folder, specifier)
        return self._folder(target) if specifier.endswith(("/", ".")) else self._at(target)

    def outside(self, importer: str, specifier: str) -> str | None:
        if _is_relative(specifier):
            return joined(posixpath.dirname(importer), specifier) if _ASSET.search(specifier) else None
        return None if specifier.startswith(("@/", "~/", "#")) else specifier.removeprefix("node:")

    def ambient(self, path: str) -> Iterable[str]:
        return [found for folder in folders_above(path) for found in self._globals.get(folder, ())]

    def provides(self) -> Mapping[str, str]:
        found = {}
        for folder, package in sorted(self._packages.items(), reverse=True):
            for subpath in {".", *package["exports"]} if package["name"] else ():
                if "*" not in subpath and (file := self._in_package(folder, subpath)):
                    found[package["name"] + subpath[1:]] = file
        return dict(sorted(found.items()))

    # Files

    def _file(self, path: str) -> str | None:
        """A `.js` specifier means the TypeScript file that compiles to it, where there is one."""
        stem, suffix = posixpath.splitext(path)
        candidates = [stem + source for source in _SOURCES.get(suffix, ())]
        candidates += [path, *(path + added for added in _SUFFIXES)]
        if suffix in _SOURCES:
            candidates += [stem + added for added in _SUFFIXES]
        return next((candidate for candidate in candidates if candidate in self.sources), None)

    def _folder(self, path: str) -> str | None:
        return self._in_package(path, ".") if path in self._packages else self._file(joined(path, "index"))

    def _at(self, path: str) -> str | None:
        return self._file(path) or self._folder(path)

    def _find_bare(self, folder: str, specifier: str) -> str | None:
        for config in self._configs_for(folder):
            base, paths = self._setting(config, "baseUrl"), self._setting(config, "paths")
            root = joined(*base) if base else paths[0] if paths else ""
            targets = [*(expand(paths[1], specifier) if paths else ()), *([specifier] if base else ())]
            if found := _first(self._at(joined(root, target)) for target in targets):
                return found
        if specifier.startswith("#"):
            home = self._package_of(f"{folder}/")
            targets = expand(self._packages[home]["imports"], specifier) if home in self._packages else []
            return _first(self._built_from(home, target) for target in targets)
        name, subpath = _split(specifier)
        homes = nearest(self._folders.get(name, []) if name else [], f"{folder}/", lambda home: f"{home}/")
        return self._in_package(homes[0], subpath) if len(homes) == 1 else None

    # Packages

    def _package_of(self, path: str) -> str:
        return next((folder for folder in folders_above(path) if folder in self._packages), "")

    def _in_package(self, folder: str, subpath: str) -> str | None:
        package = self._packages[folder]
        plain = [*package["entries"], "index"] if subpath == "." else [subpath]
        found = [
            file
            for target in (*expand(package["exports"], subpath), *plain)
            if (file := self._built_from(folder, target))
        ]
        return _first(file for file in found if ".d." not in file) or _first(found)

    def _built_from(self, folder: str, target: str) -> str | None:
        return _first(self._file(path) or self._file(joined(path, "index")) for path in self._origins(folder, target))

    def _origins(self, folder: str, target: str) -> Iterator[str]:
        """A manifest names built files, which are seldom committed: the target, then its likely sources."""
        path = joined(folder, target)
        yield path
        for config in self._configs.get(folder, ()):
            output, root = self._setting(config, "outDir"), self._setting(config, "rootDir")
            if output and root and path.startswith(f"{joined(*output)}/"):
                yield joined(*root, _SUFFIX.sub("", path[len(joined(*output)) + 1 :]))
        steps = _SUFFIX.sub("", joined("", target)).split("/")
        while True:
            yield from (joined(folder, source, *steps) for source in ("src", "source", ""))
            if len(steps) == 1 or steps.pop(0) not in _OUTPUT_FOLDERS:
                return

    # tsconfig

    def _configs_for(self, folder: str) -> list[str]:
        """Those of the nearest folder that has any, and the projects which they refer to that hold the folder."""
        home = next((above for above in folders_above(f"{folder}/") if above in self._configs), None)
        if home is None:
            return []
        own = self._configs[home]
        referred = [self._config_at(home, path) for config in own for path in self.manifests[config]["references"]]
        return own + [path for path in referred if path and f"{folder}/".startswith(f"{posixpath.dirname(path)}/")]

    def _config_at(self, folder: str, written: str) -> str | None:
        name, subpath = _split(written)
        places = [joined(folder, written), *(joined(home, subpath) for home in self._folders.get(name, ()))]
        candidates = (path for place in places for path in (place, f"{place}.json", joined(place, "tsconfig.json")))
        return _first(path for path in candidates if "extends" in self.manifests.get(path, ()))

    def _find_setting(self, config: str, key: str) -> Setting | None:
        """A config's own setting, or else that of the last config it extends which has one."""
        waiting, seen = [config], {config}
        while waiting:
            path = waiting.pop()
            folder, manifest = posixpath.dirname(path), self.manifests[path]
            if manifest[key] is not None:
                return folder, manifest[key]
            for written in manifest["extends"]:
                if (base := self._config_at(folder, written)) and base not in seen:
                    seen.add(base)
                    waiting.append(base)
        return None


def _is_relative(specifier: str) -> bool:
    return specifier.partition("/")[0] in (".", "..")


def _split(specifier: str) -> tuple[str, str]:
    """A package's name, and the subpath as `exports` spells it."""
    steps = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(steps[:length]), "/".join([".", *steps[length:]])


def _first(candidates: Iterable[str | None]) -> str | None:
    return next(filter(None, candidates), None)
