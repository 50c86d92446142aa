"""Go's packages: which folder an import path names, what it is called, and which files are built together."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from extractors.facts import FILE, Facts
from extractors.language import Layout
from extractors.languages.go.constraints import constraint_of, first_build, holds
from extractors.languages.go.types import PACKAGE_CALLED
from extractors.paths import folders_above, nearest

_MODULE = re.compile(r"""^[ \t]*module[\s(]+["`]?([^\s"`()]+)""", re.MULTILINE)
_REPLACE = re.compile(r"""^[ \t]*(?:replace[ \t]+)?"?([^\s"]+)"?(?:[ \t]+v\S+)?[ \t]+=>[ \t]+"?(\.[^\s"]*)""", re.M)
_VERSION = re.compile(r"[/.]v\d+$")
_FORGES = ("github.com", "gitlab.com", "bitbucket.org")
_STANDARD = re.compile(
    r"(archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding|errors|expvar|flag|fmt"
    r"|go|hash|html|image|index|io|iter|log|maps|math|mime|net|os|path|plugin|reflect|regexp|runtime|slices|sort"
    r"|strconv|strings|sync|syscall|testing|text|time|unicode|unique|unsafe|weak)(/|$)"
)


def read_manifest(name: str, text: str) -> dict[str, Any]:
    """The module's path, and the local folders that stand in for other modules."""
    text = re.sub(r"//.*", "", text)
    module = _MODULE.search(text)
    return {"module": module[1] if module else None, "replace": dict(_REPLACE.findall(text))}


def _join(folder: str, rest: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, rest))
    return "" if joined == "." else joined


def _splits(path: str) -> Iterator[tuple[str, str]]:
    """Each way to cut an import path into a module and a folder in it, longest module first."""
    return ((module, path[len(module) + 1 :]) for module in folders_above(f"{path}/") if module)


def _likely_names(path: str) -> list[str]:
    """What a package outside the repository may call itself, by convention; likeliest first."""
    last, stem = posixpath.basename(path), posixpath.basename(_VERSION.sub("", path))
    words = [word for word in re.split(r"[-.]", stem) if word != "go"]
    return [last, stem, "".join(words), *reversed(words), stem.replace("-", "_"), stem.replace("-", ""), stem + last]


class GoLayout(Layout):
    """A module's key is its folder and its package clause, so an external test package stands apart."""

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._importable = self._find_importable()
        self._module_at = {posixpath.dirname(p): found["module"] for p, found in manifests.items() if found["module"]}
        self._replaced: dict[str, dict[str, str]] = defaultdict(dict)
        for path, found in sorted(manifests.items()):
            folder = posixpath.dirname(path)
            self._replaced[folder] |= {name: _join(folder, place) for name, place in found["replace"].items()}
        if "" not in self._module_at and (root := self._unwritten_module()):
            self._module_at[""] = root
        self._roots: dict[str, list[str]] = defaultdict(list)
        for folder, module in sorted(self._module_at.items()):
            self._roots[module].append(folder)
        self._folder = cache(self._find_folder)
        self._named_imports = cache(self._name_imports)
        self._constraint = cache(lambda path: constraint_of(path, self._written(path)))

    def _clause(self, path: str) -> str:
        return self.sources[path].definitions[FILE].name

    def _imports(self, path: str) -> list[tuple[str, str]]:
        """Each import's alias, which may be empty, and path."""
        facts = self.sources[path]
        return [(binding.name, facts.expressions[binding.value][1]) for binding in facts.bindings]

    def _find_importable(self) -> dict[str, str]:
        """Each folder's package clause. Generators and external tests may lie beside the package's files."""
        best: dict[str, tuple[bool, bool, str]] = {}
        for path in self.sources:
            folder, clause = posixpath.dirname(path), self._clause(path)
            claim = (path.endswith("_test.go"), clause == "main" or "ignore" in self._written(path), clause)
            best[folder] = min(claim, best.get(folder, claim))
        return {folder: claim[-1] for folder, claim in best.items()}

    def _written(self, path: str) -> str:
        return self.sources[path].definitions[FILE].variant

    def _unwritten_module(self) -> str | None:
        """Without a go.mod, the root's import path is the prefix under which the files import the most folders."""
        loose = [path for path in self.sources if not any(f in self._module_at for f in folders_above(path))]
        imported = {name for path in loose for _, name in self._imports(path)}
        votes = Counter(
            module
            for path in imported
            if not _STANDARD.match(path) and not path.startswith(".")
            for module, folder in _splits(path)
            if folder and folder in self._importable and (not module.startswith(_FORGES) or module.count("/") > 1)
        ).most_common(2)
        return votes[0][0] if votes and (len(votes) == 1 or votes[0][1] > votes[1][1]) else None

    def module(self, path: str) -> str:
        return f"{posixpath.dirname(path)}:{self._clause(path)}"

    def qualifier(self, path: str, namespace: str) -> str:
        folder, clause = posixpath.dirname(path), self._clause(path)
        root = next((above for above in folders_above(path) if above in self._module_at), None)
        name = (folder or clause) if root is None else _join(self._module_at[root], folder[len(root) :].lstrip("/"))
        return f"{name}_test" if clause.endswith("_test") and not name.endswith("_test") else name

    def find(self, importer: str, specifier: str) -> str | None:
        path = self._import_path(importer, specifier)
        folder = self._folder(posixpath.dirname(importer), path) if path else None
        return None if folder is None else f"{folder}:{self._importable[folder]}"

    def outside(self, importer: str, specifier: str) -> str | None:
        path = self._import_path(importer, specifier)
        return None if path is None or path.startswith(".") else path

    def _import_path(self, importer: str, specifier: str) -> str | None:
        if specifier.startswith(PACKAGE_CALLED):
            return self._named_imports(importer).get(specifier.removeprefix(PACKAGE_CALLED))
        return specifier

    def _name_imports(self, importer: str) -> dict[str, str]:
        claims: list[tuple[int, str, str]] = []
        for path in (path for alias, path in self._imports(importer) if not alias):
            folder = self._folder(posixpath.dirname(importer), path)
            names = _likely_names(path) if folder is None else [self._importable[folder]]
            claims += [(doubt, name, path) for doubt, name in enumerate(names)]
        return {name: path for _, name, path in sorted(claims, reverse=True)}

    def _find_folder(self, start: str, path: str) -> str | None:
        return next((folder for folder in self._places(start, path) if folder in self._importable), None)

    def _places(self, start: str, path: str) -> Iterator[str]:
        if path.startswith("."):
            yield _join(start, path)
            return
        above = list(folders_above(f"{start}/"))
        for module, rest in _splits(path):
            replaced = [self._replaced[f][module] for f in above if module in self._replaced.get(f, ())]
            own = [folder for folder in above if self._module_at.get(folder) == module]
            others = nearest(self._roots.get(module, []), f"{start}/", str)
            for root in (*replaced, *own, *(others if len(others) == 1 else ())):
                yield _join(root, rest)
        if not _STANDARD.match(path):  # a GOPATH
            yield from (_join(folder, path) for folder in above if posixpath.basename(folder) == "src")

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
            if self._clause(path) == self._importable[posixpath.dirname(path)] != "main"
            and not path.endswith("_test.go")
            and not {"internal", "testdata"} & set(path.split("/"))
            and any(folder in self._module_at for folder in folders_above(path))
        }
