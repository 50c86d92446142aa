"""Finds Python's import roots, and the file that an import names."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from extractors.facts import Facts
from extractors.language import Layout
from extractors.languages.python.manifests import normalised
from extractors.languages.python.standard import MODULES, MODULES_OF_SOME_RELEASES
from extractors.paths import below, folders_above, joined, nearest

_SUFFIXES = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyw")


class _Root(NamedTuple):
    """A folder on `sys.path`, or else the folder that a manifest gives to one package."""

    folder: str
    package: str = ""


@dataclass(eq=False)
class _Project:
    roots: list[_Root] = field(default_factory=list)  # in the order in which they are searched
    names: set[str] = field(default_factory=set)
    requires: set[str] = field(default_factory=set)


class PythonLayout(Layout):
    """A module's key is its file's path. A namespace package's key is one of its folders, with a trailing `/`."""

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._folders = {folder for path in sources for folder in folders_above(path)}
        self._packages = {posixpath.dirname(path) for path in sources if "/__init__.py" in f"/{path}"}
        programs = {path: facts.manifest for path, facts in sources.items() if facts.manifest}
        self._shared = {path for path, found in programs.items() if "is_namespace" in found}
        self._projects = self._find_projects({**manifests, **programs})
        roots = [root for project in self._projects.values() for root in project.roots]
        self._project_roots = {root.folder for root in roots if not root.package}
        self._mounted = {root.folder: root.package for root in reversed(roots) if root.package}
        self._projects_with = self._index_projects()
        self._top_level: dict[str, list[_Root]] = defaultdict(list)
        for package in sorted(self._packages):
            if package and posixpath.dirname(package) not in self._packages:
                self._top_level[posixpath.basename(package)].append(_Root(posixpath.dirname(package)))
        self._absolute = cache(self._find_absolute)
        self._root_of = cache(self._find_root)

    def _find_projects(self, manifests: Mapping[str, Any]) -> dict[str, _Project]:
        projects: dict[str, _Project] = defaultdict(_Project)
        homes = {""}
        for path, manifest in sorted(manifests.items()):
            if path in self._shared or not (manifest["is_project"] or manifest["roots"]):
                continue
            project = projects[folder := posixpath.dirname(path)]
            homes.update([folder] * manifest["is_project"])
            project.roots += [_Root(joined(folder, place), name) for name, place in manifest["mounts"].items()]
            project.roots += [_Root(joined(folder, place)) for place in manifest["roots"]]
            project.names.update(filter(None, [manifest["name"]]))
            project.requires.update(manifest["requires"])
        for folder in homes:
            projects[folder].roots += [_Root(joined(folder, "src")), _Root(folder)]
        for project in projects.values():
            project.roots = [root for root in dict.fromkeys(project.roots) if root.folder in self._folders]
        return dict(sorted(projects.items()))

    def _index_projects(self) -> dict[str, list[_Project]]:
        """For each top-level name, the projects that have a module or folder of that name in a root."""
        names: dict[str, set[str]] = defaultdict(set)
        for path in (*self.sources, *self._folders):
            folder, _, name = path.rpartition("/")
            if folder in self._project_roots:
                names[folder].add(name.partition(".")[0])
        offering: dict[str, list[_Project]] = defaultdict(list)
        for project in self._projects.values():
            tops = ({root.package.partition(".")[0]} if root.package else names[root.folder] for root in project.roots)
            for name in set[str]().union(*tops):
                offering[name].append(project)
        return offering

    def qualifier(self, path: str, namespace: str) -> str:
        root = self._root_of(path)
        name = posixpath.splitext(path[len(root.folder) :])[0].strip("/").replace("/", ".")
        return f"{root.package}.{name}".lstrip(".").removesuffix(".__init__")

    def _find_root(self, path: str) -> _Root:
        """The folder above the outermost package around a file, or else its project's root."""
        root = None
        for folder in folders_above(path):
            if folder in self._mounted:
                return _Root(folder, self._mounted[folder])
            if folder in self._project_roots and (folder not in self._packages or not folder):
                return _Root(folder if root is None else root)
            if folder in self._packages:
                root = posixpath.dirname(folder)
        return _Root(root or "")

    def candidates(self, importer: str, specifier: str, form: str = "") -> Sequence[str]:
        """The modules that an import may name. For `import_module`, `form` is its `__package__` or `__name__`."""
        folder, name = posixpath.dirname(importer), specifier.lstrip(".")
        if name == specifier:
            return self._absolute(folder, name)
        levels = len(specifier) - len(name) - 1 - (form == "__name__" and not _is_package(importer))
        for _ in range(levels):
            folder = posixpath.dirname(folder)
        if levels < 0:
            return ()
        found = self._module_at(folder, name)
        return (found,) if found else self._in_other_portions(folder, name) if name else ()

    def _find_absolute(self, folder: str, name: str) -> list[str]:
        """Look where Python would: beside a script or test, in its own project, and then in the other projects."""
        top = name.partition(".")[0]
        if top in MODULES:  # only the script's own folder comes before the standard library
            found = self._module_at(folder, top) if folder not in self._packages else None
            return list(filter(None, [self._module_at(folder, name)])) if found and not found.endswith("/") else []
        own = [self._projects[above] for above in folders_above(f"{folder}/") if above in self._projects]
        own_roots = [root for project in own for root in project.roots]
        roots = [_Root(above) for above in folders_above(f"{folder}/") if not above or above not in self._packages]
        roots += own_roots
        if found := _first(self._module_under(root, name) for root in roots if self._is_regular(root, top)):
            return [found]
        if any(
            _is_package(key := self._module_under(root, top) or "") and key not in self._shared for root in own[0].roots
        ):
            return []  # a regular package of its own project hides every other package of that name
        # A folder without `__init__.py` is a package only if it holds what is asked for.
        near = _first(self._module_under(root, name) for root in roots)
        if near and any(self._module_under(root, name) == near for root in own_roots) and "." in name:
            return [near]
        return self._elsewhere(own, folder, name, near) or list(filter(None, [near]))

    def _elsewhere(self, own: list[_Project], folder: str, name: str, near: str | None) -> list[str]:
        """Look in the other projects: first those that the importer's project requires, then the nearest.

        `near` is a match near the importer in a folder without `__init__.py`. Only a regular package wins over it.
        """
        top, requires = name.partition(".")[0], set[str]().union(*(project.requires for project in own))
        others = [project for project in self._projects_with.get(top, ()) if project not in own]
        required = [project for project in others if project.names & requires]
        groups = [[project.roots for project in required]]
        if normalised(top) not in requires and top not in MODULES_OF_SOME_RELEASES:  # else it is installed
            groups += [[project.roots for project in others], [[root] for root in self._top_level.get(top, ())]]
        for regular in (True,) if near else (True, False):
            for group in groups:
                keys = (
                    _first(
                        self._module_under(root, name) for root in roots if not regular or self._is_regular(root, top)
                    )
                    for roots in group
                )
                if found := nearest(list(dict.fromkeys(filter(None, keys))), f"{folder}/", str):
                    are_portions = all(key.endswith("/") or key in self._shared for key in found)
                    return found[:1] if are_portions else found
            groups = groups[:2]
        return []

    def _is_regular(self, root: _Root, top: str) -> bool:
        """Whether a root has the top-level name as a module or a package, not as a mere folder."""
        if root.package:
            return root.package.partition(".")[0] == top
        return not (self._module_at(root.folder, top) or "/").endswith("/")

    def _module_under(self, root: _Root, name: str) -> str | None:
        package, path = root.package.replace(".", "/"), name.replace(".", "/")
        if (rest := below(package, path)) is not None:
            return self._module_at(root.folder, rest)
        return f"{name}:/" if below(path, package) is not None else None

    def _module_at(self, folder: str, name: str) -> str | None:
        stem = posixpath.join(folder, name.replace(".", "/")).rstrip("/")
        for suffix in _SUFFIXES if name else _SUFFIXES[::2][:2]:
            if (path := (stem + suffix).lstrip("/")) in self.sources:
                return path
        return f"{stem}/" if stem in self._folders else None

    def outside(self, importer: str, specifier: str) -> str | None:
        return None if specifier.startswith(".") else specifier

    def child(self, module: str, name: str) -> str | None:
        if module.endswith(":/"):  # a parent package without a folder, implied by a manifest
            found = self._absolute("", f"{module[:-2]}.{name}")
        elif module.endswith("/") or _is_package(module):
            folder = posixpath.dirname(module).strip("/")
            found = [own] if (own := self._module_at(folder, name)) else self._in_other_portions(folder, name)
        else:
            return None
        return found[0] if len(found) == 1 else None

    def _in_other_portions(self, folder: str, name: str) -> list[str]:
        """Look for a submodule in the package's other folders.

        A namespace package or a manifest may give it several.
        """
        for package in self._names_of(folder):
            dotted = f"{package}.{name}"
            is_open = folder not in self._packages or f"{folder}/__init__.py" in self._shared
            found = self._absolute(folder, dotted) if is_open or self._mounted else []
            if found and (is_open or all(self._root_of(key).package for key in found)):
                return found
        return []

    def _names_of(self, folder: str) -> Iterator[str]:
        for above in folders_above(f"{folder}/"):
            rest = folder[len(above) :].strip("/").replace("/", ".")
            if above in self._mounted:
                yield f"{self._mounted[above]}.{rest}".rstrip(".")
            elif above in self._project_roots and rest:
                yield rest

    def ambient(self, path: str) -> Iterable[str]:
        return [
            conftest
            for folder in folders_above(path)
            if (conftest := posixpath.join(folder, "conftest.py")) in self.sources and conftest != path
        ]

    def provides(self) -> Mapping[str, str]:
        """The packages directly in a project's root, and those that a manifest gives a folder."""
        provided = {}
        for path in sorted(self.sources, reverse=True):
            root, name = self._root_of(path), self.qualifier(path, "")
            top = name.partition(".")[0]
            is_in_root = root.folder in self._project_roots and posixpath.join(root.folder, top) in self._packages
            if top not in MODULES and (root.package or is_in_root):
                provided[name] = path
        return provided


def _is_package(path: str) -> bool:
    return posixpath.basename(path) in ("__init__.py", "__init__.pyi")


def _first(candidates: Iterable[str | None]) -> str | None:
    return next(filter(None, candidates), None)
