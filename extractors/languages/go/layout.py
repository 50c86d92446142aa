"""Finds the folder and name of an imported Go package, and which files are built together."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from extractors import expressions as ex
from extractors.facts import FILE, Facts
from extractors.language import Layout
from extractors.languages.go.constraints import constraint_of, first_build, holds
from extractors.languages.go.modules import Modules, splits
from extractors.languages.go.types import BY_PACKAGE_NAME
from extractors.paths import folders_above, joined

_VERSION = re.compile(r"[/.]v\d+$")
_FORGES = ("github.com", "gitlab.com", "bitbucket.org")
_STANDARD = re.compile(
    r"(archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding|errors|expvar|flag|fmt"
    r"|go|hash|html|image|index|io|iter|log|maps|math|mime|net|os|path|plugin|reflect|regexp|runtime|slices|sort"
    r"|strconv|strings|sync|syscall|testing|text|time|unicode|unique|unsafe|weak)(/|$)"
)


def _likely_names(path: str) -> list[str]:
    """The names that an external package may have by convention, most likely first."""
    last, stem = posixpath.basename(path), posixpath.basename(_VERSION.sub("", path))
    words = [word for word in re.split(r"[-.]", stem) if word != "go"]
    return [last, stem, "".join(words), *reversed(words), stem.replace("-", "_"), stem.replace("-", ""), stem + last]


class GoLayout(Layout):
    """A module's key is its folder and package name, so an external test package is a module of its own."""

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._importable = self._find_importable()
        self._module_at = {posixpath.dirname(p): found["module"] for p, found in manifests.items() if found["module"]}
        if "" not in self._module_at and (root := self._guess_module()):
            self._module_at[""] = root
        self._modules = Modules(manifests, self._module_at)
        self._folders = cache(self._find_folders)
        self._named_imports = cache(self._name_imports)
        self._constraint = cache(lambda path: constraint_of(path, self._build_constraint(path)))

    def _package_name(self, path: str) -> str:
        return self.sources[path].definitions[FILE].name

    def _imports(self, path: str) -> list[tuple[str, str]]:
        """Each import's alias, which may be empty, and path."""
        facts = self.sources[path]
        bound = ((binding.name, facts.expressions[binding.value]) for binding in facts.bindings)
        return [(alias, module.specifier) for alias, module in bound if type(module) is ex.Module]

    def _find_importable(self) -> dict[str, str]:
        """The name of the importable package in each folder.

        Generators and external tests there may have other names.
        """
        best: dict[str, tuple[bool, bool, str]] = {}
        for path in self.sources:
            folder, clause = posixpath.dirname(path), self._package_name(path)
            rank = (path.endswith("_test.go"), clause == "main" or "ignore" in self._build_constraint(path), clause)
            best[folder] = min(rank, best.get(folder, rank))
        return {folder: rank[-1] for folder, rank in best.items()}

    def _build_constraint(self, path: str) -> str:
        return self.sources[path].definitions[FILE].variant

    def _guess_module(self) -> str | None:
        """Without a `go.mod`, guess the root's import path: the prefix under which the most folders are imported."""
        loose = [path for path in self.sources if not any(f in self._module_at for f in folders_above(path))]
        imported = {name for path in loose for _, name in self._imports(path)}
        votes = Counter(
            module
            for path in imported
            if not _STANDARD.match(path) and not path.startswith(".")
            for module, folder in splits(path)
            if folder and folder in self._importable and (not module.startswith(_FORGES) or module.count("/") > 1)
        ).most_common(2)
        return votes[0][0] if votes and (len(votes) == 1 or votes[0][1] > votes[1][1]) else None

    def module(self, path: str) -> str:
        return f"{posixpath.dirname(path)}:{self._package_name(path)}"

    def qualifier(self, path: str, namespace: str) -> str:
        folder, clause = posixpath.dirname(path), self._package_name(path)
        root = next((above for above in folders_above(path) if above in self._module_at), None)
        name = (folder or clause) if root is None else joined(self._module_at[root], folder[len(root) :].lstrip("/"))
        return f"{name}_test" if clause.endswith("_test") and not name.endswith("_test") else name

    def candidates(self, importer: str, specifier: str, form: str = "") -> Sequence[str]:
        path = self._import_path(importer, specifier)
        folders = self._folders(posixpath.dirname(importer), path) if path else ()
        return [f"{folder}:{self._importable[folder]}" for folder in folders]

    def outside(self, importer: str, specifier: str) -> str | None:
        path = self._import_path(importer, specifier)
        return None if path is None or path.startswith(".") else path

    def _import_path(self, importer: str, specifier: str) -> str | None:
        if specifier.startswith(BY_PACKAGE_NAME):
            return self._named_imports(importer).get(specifier.removeprefix(BY_PACKAGE_NAME))
        return specifier

    def _name_imports(self, importer: str) -> dict[str, str]:
        ranked: list[tuple[int, str, str]] = []
        for path in (path for alias, path in self._imports(importer) if not alias):
            folders = self._folders(posixpath.dirname(importer), path)
            names = [self._importable[folder] for folder in folders] or _likely_names(path)
            ranked += [(rank, name, path) for rank, name in enumerate(names)]
        return {name: path for _, name, path in sorted(ranked, reverse=True)}

    def _find_folders(self, start: str, path: str) -> list[str]:
        found = ([folder for folder in places if folder in self._importable] for places in self._places(start, path))
        return next(filter(None, found), [])

    def _places(self, start: str, path: str) -> Iterator[list[str]]:
        """Groups of folders to try in order. Those in one group have equal priority."""
        if path.startswith("."):
            yield [joined(start, path)]
            return
        yield from self._modules.places(start, path)
        if not _STANDARD.match(path):  # a GOPATH
            above = folders_above(f"{start}/")
            yield from ([joined(folder, path)] for folder in above if posixpath.basename(folder) == "src")

    def built_with(self, importer: str, path: str) -> bool:
        if importer not in self.sources or path not in self.sources:
            return True
        if path.endswith("_test.go") and not importer.endswith("_test.go"):
            return False
        return holds(self._constraint(path), first_build(self._constraint(importer)))

    def provides(self) -> Mapping[str, str]:
        return {
            self.qualifier(path, ""): self.module(path)
            for path in sorted(self.sources, reverse=True)
            if self._package_name(path) == self._importable[posixpath.dirname(path)] != "main"
            and not path.endswith("_test.go")
            and not {"internal", "testdata"} & set(path.split("/"))
            and any(folder in self._module_at for folder in folders_above(path))
        }
