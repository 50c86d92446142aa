"""Finds the file that a specifier names: by a relative path, a tsconfig, an alias, or a package of the repository."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from extractors.facts import Facts, Role
from extractors.language import Layout
from extractors.languages.typescript.aliases import Aliases, Purpose, Target
from extractors.languages.typescript.auto_imports import AutoImports
from extractors.languages.typescript.expressions import OWN_MODULE
from extractors.languages.typescript.file_routes import FileRoutes
from extractors.languages.typescript.modules import GLOBAL
from extractors.languages.typescript.specifiers import (
    NODE_MODULES,
    TEMPLATE_OWNER,
    best_pattern,
    is_relative,
    split_package,
)
from extractors.languages.typescript.tsconfigs import Config, Tsconfigs
from extractors.languages.typescript.workspaces import Workspaces
from extractors.paths import below, folders_above, joined

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".d.mts", ".d.cts")
_SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_SOURCES = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_ASSET = re.compile(r"\.(json|s?css|less|svg|png|jpe?g|gif|webp|html|md|txt|wasm|vue|svelte|woff2?)$")
# Modules that a framework writes when it builds, so that a fresh clone lacks them.
_GENERATED = re.compile(r"(?P<nuxt>#(?:app(?:/.*)?|imports|components))|\.[./\w-]*/\$types(?:\.js)?")
_OUTPUT_FOLDERS = frozenset({"dist", "build", "lib", "out", "esm", "cjs", "es", "types"})
_ALWAYS = ("default", "types", "module-sync")
_SOURCE_CONDITION = re.compile(r"source|src|development|\bdev\b|typescript|\bts\b")


class _Loader(NamedTuple):
    """How an import is loaded, which decides which of a package's entries it gets."""

    mode: str = ""  # `import` or `require`; empty if the files do not say what an `import` is compiled to
    resolution: str = ""  # the tsconfig's `moduleResolution`
    conditions: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ("",)

    def meets(self, condition: str) -> bool:
        if condition == "node":
            return self.resolution != "bundler" or condition in self.conditions
        return condition == (self.mode or "import") or condition in _ALWAYS or condition in self.conditions


class _Origin(NamedTuple):
    """What resolution needs to know about an importing file. Most files in a folder have the same."""

    folder: str
    configs: tuple[tuple[Config, ...], ...]
    loader: _Loader


class TypeScriptLayout(Layout):
    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self.file_routes = FileRoutes(sources, manifests)
        programs = {path: facts.manifest for path, facts in sources.items() if facts.manifest}
        self._workspaces = Workspaces(manifests)
        self._packages = self._workspaces.packages
        self._tsconfigs = Tsconfigs(manifests, self._workspaces)
        self._aliases = Aliases({**manifests, **programs}, self._workspaces, sources)
        self.nuxt_sources = self._aliases.nuxt_sources
        self._auto_imports = AutoImports(sources, manifests, self.nuxt_sources)
        self._globals: dict[str, list[str]] = defaultdict(list)  # by package folder
        self._paths = sorted(sources)
        for path in self._paths:
            if path.endswith(".d.ts") and any(binding.name == GLOBAL for binding in sources[path].bindings):
                self._globals[self._workspaces.package_of(posixpath.dirname(path)) or ""].append(path)
        self._origin = cache(self._find_origin)
        self._bare = cache(self._find_bare)

    def is_served(self, path: str) -> bool:
        return self.file_routes.is_served(path)

    def qualifier(self, path: str, namespace: str) -> str:
        return _SUFFIX.sub("", path).removesuffix("/index")

    def candidates(self, importer: str, specifier: str, form: str = "") -> Sequence[str]:
        if specifier == OWN_MODULE:
            return (importer,)
        if specifier == TEMPLATE_OWNER:
            return self._template_owners.get(importer, ())
        origin, specifier = self._origin(importer, form), specifier.partition("?")[0]
        return self._relative(origin, specifier) if is_relative(specifier) else self._bare(origin, specifier)

    def outside(self, importer: str, specifier: str) -> str | None:
        if generated := _GENERATED.fullmatch(specifier):
            return "nuxt/app" if generated["nuxt"] else "@sveltejs/kit"
        if is_relative(specifier):
            return joined(posixpath.dirname(importer), specifier) if _ASSET.search(specifier) else None
        if specifier.startswith("#"):
            targets = self._imports_field(self._origin(importer, ""), specifier)[1]
            specifier = targets[0] if targets and not is_relative(targets[0]) else specifier
        is_alias = specifier.startswith(("@/", "~/", "~~/", "@@/", "$lib/", "#"))
        return None if is_alias else specifier.removeprefix("node:")

    def ambient(self, path: str) -> Iterable[str]:
        declared = [found for folder in folders_above(path) for found in self._globals.get(folder, ())]
        return self._auto_imports.files(path) + declared

    def implied_imports(self, path: str) -> Iterable[tuple[str, str]]:
        yield from self._auto_imports.modules(path)
        if path.endswith(".vue"):  # for macros such as `defineProps`
            yield "*", "vue"
        elif ".svelte" in path:
            yield "*", "svelte/runes"

    @cached_property
    def _template_owners(self) -> dict[str, list[str]]:
        """For each Angular template, the files that name it in a `templateUrl`."""
        owners = defaultdict(list)
        for path, facts in sorted(self.sources.items()):
            urls = {one.name for one in facts.references if one.role == Role.RENDERS and one.name.startswith(".")}
            for url in urls:
                owners[joined(posixpath.dirname(path), url)].append(path)
        return owners

    def provides(self) -> Mapping[str, str]:
        found = {}
        for folder, package in sorted(self._packages.items(), reverse=True):
            for subpath in {".", *(package["exports"] or ())} if package["name"] else ():
                files = [self._in_package(folder, subpath, _Loader(mode)) for mode in ("import", "require")]
                if "*" not in subpath and any(files):
                    found[package["name"] + subpath[1:]] = (files[0] or files[1])[0]
        return dict(sorted(found.items()))

    def _find_origin(self, path: str, form: str) -> _Origin:
        folder, groups = posixpath.dirname(path), self._tsconfigs.governing(path)
        config = groups[0][0] if groups else Config("", {})
        loader = _Loader(
            form or self._compiled_mode(path, config),
            config.resolution or ("nodenext" if path.endswith(".mjs") else ""),
            tuple(config.value("customConditions") or ()),
            tuple(config.value("moduleSuffixes") or ("",)),
        )
        return _Origin(folder, tuple(map(tuple, groups)), loader)

    def _compiled_mode(self, path: str, config: Config) -> str:
        """`import` or `require`, by what the file's `import` statements compile to. Empty if nothing says."""
        if path.endswith((".cts", ".cjs", ".mts", ".mjs")):
            return "require" if path.endswith((".cts", ".cjs")) else "import"
        home = self._workspaces.package_of(posixpath.dirname(path))
        is_module = home is not None and self._packages[home]["type"] == "module"
        if path.endswith((".ts", ".tsx")):
            if config.resolution in ("node16", "nodenext"):
                return "import" if is_module else "require"
            if module := config.value("module"):
                return "require" if module.lower() == "commonjs" else "import"
        return "import" if is_module else ""

    # Files

    def _file(self, path: str, loader: _Loader) -> str | None:
        """The source file for a path. A `.js` path means the TypeScript file that compiles to it, if there is one."""
        stem, suffix = posixpath.splitext(path)
        if not self._has_file_starting(stem):  # most paths that are tried lead nowhere
            return None
        names = [(stem, source) for source in _SOURCES.get(suffix, ())]
        names += [(stem, suffix), *((path, added) for added in _SUFFIXES)]
        names += [(stem, added) for added in _SUFFIXES] if suffix in _SOURCES else []
        files = (start + platform + end for start, end in names for platform in loader.suffixes)
        found = next((file for file in files if file in self.sources), None)
        return found or (f"{path}.vue" if f"{path}.vue" in self.sources else None)  # as webpack's projects write it

    def _has_file_starting(self, start: str) -> bool:
        at = bisect_left(self._paths, start)
        return at < len(self._paths) and self._paths[at].startswith(start)

    def _folder(self, path: str, loader: _Loader) -> str | None:
        """The entry file of a folder. For a package that is `main`, with `exports` only as a last resort."""
        if path not in self._packages:
            return self._file(joined(path, "index"), loader)
        return self._entry(path, loader) or _first(self._in_package(path, ".", loader))

    def _file_or_folder(self, path: str, loader: _Loader) -> str | None:
        return self._file(path, loader) or self._folder(path, loader)

    def _relative(self, origin: _Origin, specifier: str) -> list[str]:
        path = joined(origin.folder, specifier)
        find = self._folder if specifier.endswith(("/", ".")) else self._file_or_folder
        if found := find(path, origin.loader):
            return [found]
        for group in origin.configs:
            if files := _distinct(_first(find(p, origin.loader) for p in config.overlaid(path)) for config in group):
                return files
        return []

    # Bare specifiers

    def _find_bare(self, origin: _Origin, specifier: str) -> list[str]:
        """Resolve a specifier that is not relative. If a bundler's alias and `paths` disagree, it is ambiguous."""
        mapped, aliased = self._mapped(origin, specifier), self._aliased("build", origin, specifier)
        if mapped or aliased is not None:
            files = _distinct((*mapped, *(aliased or ())))
            return [file for file in files if ".d." not in file] or files
        name = split_package(specifier)[0]
        is_installed = name in NODE_MODULES or self._workspaces.declarer(origin.folder, name) is not None
        return (
            self._aliased("framework", origin, specifier)
            or self._installed(origin, specifier)
            # A test runner's alias for an installed package is a mock, and not what the code means.
            or ([] if is_installed else self._aliased("tests", origin, specifier) or self._in_roots(origin, specifier))
        )

    def _mapped(self, origin: _Origin, specifier: str) -> list[str]:
        for group in origin.configs:
            if files := _distinct(
                _first(self._file_or_folder(p, origin.loader) for p in one.mapped(specifier)) for one in group
            ):
                return files
        return []

    def _aliased(self, purpose: Purpose, origin: _Origin, specifier: str) -> list[str] | None:
        """The files that aliases lead to, or None if no alias with a known target fits."""
        tables = [targets for targets in self._aliases.applied(purpose, origin.folder, specifier) if targets]
        files = (next(filter(None, (self._target(origin, one) for one in targets)), []) for targets in tables)
        return _distinct(file for found in files for file in found) if tables else None

    def _target(self, origin: _Origin, target: Target) -> list[str]:
        if target.is_path:
            return _distinct([self._file_or_folder(joined("", target.text), origin.loader)])
        if is_relative(target.text):  # the text is replaced, so it starts from the importing file
            return self._relative(origin, target.text)
        return self._installed(origin, target.text)

    def _in_roots(self, origin: _Origin, specifier: str) -> list[str]:
        roots = self._aliases.roots(origin.folder)
        return _distinct([_first(self._file_or_folder(joined(root, specifier), origin.loader) for root in roots)])

    # Packages

    def _installed(self, origin: _Origin, specifier: str) -> list[str]:
        """The files that Node itself would find, without any aliases."""
        if specifier.startswith("#"):
            home, targets = self._imports_field(origin, specifier)
            if not targets or is_relative(targets[0]):
                return _distinct([self._source_of_targets(home, targets, origin.loader)])
            specifier = targets[0]
        name, subpath = split_package(specifier)
        homes = self._workspaces.imported(origin.folder, name)
        return _distinct(file for home in homes for file in self._in_package(home, subpath, origin.loader))

    def _imports_field(self, origin: _Origin, specifier: str) -> tuple[str, list[str]]:
        home = self._workspaces.package_of(origin.folder)
        if home is None:
            return "", []
        return home, _chosen(_listed(self._packages[home]["imports"], specifier), origin.loader)

    def _in_package(self, folder: str, subpath: str, loader: _Loader) -> list[str]:
        exports = self._packages[folder]["exports"]
        listed = _listed(exports or {}, subpath)
        if not loader.mode and not _chosen(listed, loader) and _chosen(listed, loader._replace(mode="require")):
            loader = loader._replace(mode="require")  # the only way in which the import can work
        targets = _chosen(listed, loader)
        if exports is not None and not targets and loader.resolution not in ("node", "node10", "classic"):
            # Either it is not exported, or only under conditions that the repository does not say are set.
            other = "import" if loader.mode == "require" else "require"
            possible = [] if any(all(map(loader.meets, conditions)) for conditions, _ in listed) else listed
            return _distinct(
                self._source_of_targets(folder, [t], loader) for each, t in possible if t and other not in each
            )
        targets += [target for each, target in listed if target and any(map(_SOURCE_CONDITION.search, each))]
        found = self._source_of_targets(folder, targets, loader)
        if found is None or ".d." in found:
            plain = (
                self._entry(folder, loader) if subpath == "." else self._source_of_targets(folder, [subpath], loader)
            )
            found = plain if plain and (found is None or ".d." not in plain) else found
        return _distinct([found])

    def _entry(self, folder: str, loader: _Loader) -> str | None:
        """A package's entry file by its `main` and similar fields. Only bundlers prefer `module`."""
        by_node = loader.mode == "require" or loader.resolution in ("node16", "nodenext")
        keys = ("source", "main", "types", "module") if by_node else ("source", "module", "main", "types")
        return self._source_of_targets(folder, [*filter(None, map(self._packages[folder].get, keys)), "index"], loader)

    def _source_of_targets(self, folder: str, targets: list[str], loader: _Loader) -> str | None:
        """The source of the first target that has one. A declaration file is the last choice."""
        files = _distinct(
            _first(self._file(p, loader) or self._file(joined(p, "index"), loader) for p in self._sources(folder, one))
            for one in targets
        )
        return _first(file for file in files if ".d." not in file) or _first(files)

    def _sources(self, folder: str, target: str) -> Iterator[str]:
        """The target, and then its likely sources. A manifest names built files, which are seldom committed."""
        path = joined(folder, target)
        yield path
        for config in self._tsconfigs.in_folder.get(folder, ()):
            for output in (*config.places("outDir"), *config.places("declarationDir")):
                if rest := below(output, path):
                    yield from (joined(root, _SUFFIX.sub("", rest)) for root in config.places("rootDir"))
        steps = _SUFFIX.sub("", joined("", target)).split("/")
        while True:
            yield from (joined(folder, source, *steps) for source in ("src", "source", ""))
            if len(steps) == 1 or steps.pop(0) not in _OUTPUT_FOLDERS:
                return


def _listed(patterns: Mapping[str, Any], specifier: str) -> list[tuple[list[str], str | None]]:
    """The targets that `exports` or `imports` has for a specifier, each with its conditions."""
    found = best_pattern(patterns, specifier, longest=True)
    return [(each, target and target.replace("*", found[1])) for each, target in patterns[found[0]]] if found else []


def _chosen(listed: list[tuple[list[str], str | None]], loader: _Loader) -> list[str]:
    """The targets whose conditions are met, up to a `null`."""
    targets = []
    for conditions, target in listed:
        if all(map(loader.meets, conditions)):
            if target is None:
                break
            targets.append(target)
    return targets


def _first(candidates: Iterable[str | None]) -> str | None:
    return next(filter(None, candidates), None)


def _distinct(candidates: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, candidates)))
