"""Builds Rust's crates and module trees from Cargo manifests and `mod`, and finds the file that a path starts at.

The walker writes these specifiers:

    crate, self, super   as in Rust, seen from the file; `super/super` goes further
    ./a/b                `mod b;` inside the inline `mod a`
    ./a/b=x.rs           the same, with `#[path = "x.rs"]`
    ./b?                 either, under a `cfg` for another platform than Linux
    ::name               a crate
    ?name                a crate, only if it is a declared dependency from outside the repository
    name!                a macro of the file's own crate

A `mod` under a `cfg` or `cfg_attr` also gets a specifier whose `form` is the predicate. That one names its file only
if the predicate holds on Linux with the package's default features.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from extractors import expressions as ex
from extractors.facts import FILE, Facts
from extractors.language import Layout
from extractors.languages.rust.cargo import Packages
from extractors.languages.rust.conditions import holds
from extractors.paths import folders_above, joined

_TARGET_FOLDERS = ("bin", "tests", "examples", "benches")
_ROOT_FILES = ("lib.rs", "main.rs")


class RustLayout(Layout):
    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._cargo = Packages(manifests)
        self._packages = self._cargo.manifests
        self._roots = {  # the package of each crate's root file
            joined(folder, root): folder
            for folder, found in self._packages.items()
            for root in (found["library"], found["build"], *found["roots"])
        }
        self._crates = cache(self._visible_crates)
        self._package_of = cache(self._find_package)
        self._lineage = cache(self._find_lineage)
        self._macro_sources = cache(lambda root: list(dict.fromkeys(self._find_macro_sources(root))))
        self._parents: dict[str, tuple[str, list[str]]] = {}  # the declaring file, and the module names below it
        self._foreign: set[str] = set()
        for path in sorted(sources, key=lambda path: (not path.endswith("lib.rs"), path)):
            self._record_children(path)
        self._macros: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path, facts in sources.items():
            for definition in facts.definitions:
                if definition.parent == FILE and definition.name.endswith("!"):
                    self._macros[self._lineage(path)[0], definition.name].append(f"{path}::{definition.name}")

    def _visible_crates(self, folder: str, is_build_script: bool) -> dict[str, str | None]:
        """The root file of each crate that a package may name; None for one outside the repository."""
        homes = self._cargo.dependencies(folder, is_build_script=is_build_script)
        crates = {name: None if home is None else self._library(home) for name, home in homes.items()}
        return {self._packages[folder]["name"]: self._library(folder)} | crates

    def _library(self, folder: str) -> str | None:
        root = joined(folder, self._packages[folder]["library"])
        return root if root in self.sources else None

    def _find_package(self, path: str) -> str | None:
        """The package of a file. A manifest may name a crate root outside its own folder."""
        around = next((folder for folder in folders_above(path) if self._packages.get(folder, {}).get("name")), None)
        return self._roots.get(self._lineage(path)[0]) if around is None else around

    # The tree of modules

    def _record_children(self, path: str) -> None:
        for expression in self.sources[path].expressions:
            if type(expression) is ex.Module and expression.specifier.startswith("./"):
                child = self._declared(path, expression.specifier)
                if child and child not in self._roots:
                    names = expression.specifier[2:].removesuffix("?").partition("=")[0].split("/")
                    self._parents.setdefault(child, (path, names))
                    self._foreign.update([child] if expression.specifier.endswith("?") else [])

    def _declared(self, path: str, specifier: str) -> str | None:
        names, _, written = specifier[2:].removesuffix("?").partition("=")
        inline = posixpath.dirname(names)
        folders = [posixpath.dirname(path)]
        if posixpath.basename(path) not in (*_ROOT_FILES, "mod.rs") and (inline or not written):
            # A root, or a file loaded by `#[path]`, has its modules beside it; any other has them below it.
            folders.insert(len(folders) if path in self._roots else 0, path.removesuffix(".rs"))
        tails = [posixpath.join(inline, written)] if written else [f"{names}.rs", f"{names}/mod.rs"]
        files = (joined(folder, tail) for folder in folders for tail in tails)
        return next((file for file in files if file in self.sources and file != path), None)

    def _parent(self, path: str) -> tuple[str, list[str]] | None:
        """The file that declares this one. If there is none, as when a macro writes the `mod`, its path decides."""
        if path in self._parents:
            return self._parents[path]
        folder, name = posixpath.split(path.removesuffix("/mod.rs").removesuffix(".rs"))
        if path in self._roots or name in ("lib", "main", "build") or posixpath.basename(folder) in _TARGET_FOLDERS:
            return None
        files = (f"{folder}.rs", *(joined(folder, file) for file in ("mod.rs", *_ROOT_FILES)))
        return next(((file, [name]) for file in files if file in self.sources and file != path), None)

    def _find_lineage(self, path: str) -> tuple[str, list[str]]:
        """The crate's root file, and the module names from there down."""
        names, seen = list[str](), {path}
        while (parent := self._parent(path)) and parent[0] not in seen:
            path, names = parent[0], parent[1] + names
            seen.add(path)
        return path, names

    def _above(self, path: str, levels: int) -> str | None:
        while levels > 0 and (parent := self._parent(path)):
            path, names = parent
            if levels <= len(names):
                return "::".join([path, *names[:-levels]])
            levels -= len(names)
        return None

    # What the resolver calls

    def qualifier(self, path: str, namespace: str) -> str:
        root, names = self._lineage(path)
        folder = self._package_of(root)
        if folder is not None and root in (self._library(folder), joined(folder, "src/main.rs")):
            return ".".join([self._packages[folder]["name"], *names])
        return ".".join([*root.removesuffix(".rs").split("/"), *names])

    def candidates(self, importer: str, specifier: str, form: str = "") -> Sequence[str]:
        if form and not holds(form, self._cargo.default_features(self._package_of(importer))):
            return ()
        return super().candidates(importer, specifier)

    def find(self, importer: str, specifier: str) -> str | None:
        if specifier == "self":
            return importer
        if specifier == "crate":
            return self._lineage(importer)[0]
        if specifier.partition("/")[0] == "super":
            return self._above(importer, specifier.count("super"))
        if specifier.startswith("./"):
            return self._declared(importer, specifier)
        if specifier.endswith("!"):
            return self._macro(self._lineage(importer)[0], specifier)
        return self._crates_of(importer).get(specifier[2:]) if specifier.startswith("::") else None

    def _macro(self, root: str, name: str) -> str | None:
        """Find a macro in a crate, or in the crates that its root imports by `*` or `#[macro_use]` (bound as `!`)."""
        roots = [root]
        for crate in roots:  # the list grows during the loop
            if keys := set(self._macros.get((crate, name), ())):
                return keys.pop() if len(keys) == 1 else None
            roots += [found for found in self._macro_sources(crate) if found not in roots]
        return None

    def _find_macro_sources(self, root: str) -> Iterator[str]:
        facts = self.sources[root]
        for binding in facts.bindings:
            if binding.name in ("*", "!") and binding.scope == FILE:
                head = facts.expressions[binding.value]
                head = facts.expressions[head.alternatives[0]] if type(head) is ex.First else head
                if type(head) is ex.Module and (crate := self._crates_of(root).get(head.specifier.lstrip("?:"))):
                    yield crate

    def _crates_of(self, path: str) -> dict[str, str | None]:
        folder = self._package_of(path)
        return {} if folder is None else self._crates(folder, path == joined(folder, self._packages[folder]["build"]))

    def outside(self, importer: str, specifier: str) -> str | None:
        if specifier.startswith("?"):
            return specifier[1:] if self._crates_of(importer).get(specifier[1:], "") is None else None
        return specifier.removeprefix("::") if specifier.startswith("::") or specifier == "std" else None

    def child(self, module: str, name: str) -> str | None:
        if name.endswith("!"):
            return self._macro(module, name) if module in self.sources else None
        found = self._declared(module, f"./{name}") if module in self.sources else None
        return found if found and self._parent(found) == (module, [name]) else None

    def built_with(self, importer: str, path: str) -> bool:
        return path == importer or (path in self._foreign) == (importer in self._foreign)

    def provides(self) -> Mapping[str, str]:
        return {found["name"]: root for folder, found in self._packages.items() if (root := self._library(folder))}
