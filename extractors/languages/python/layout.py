"""Python's modules: which folders are import roots, and which file an import names."""

import configparser
import posixpath
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from sys import stdlib_module_names
from typing import Any

from extractors.facts import Facts
from extractors.language import Layout
from extractors.paths import folders_above, nearest

_SUFFIXES = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyw")


def read_manifest(name: str, text: str) -> list[str]:
    """The import roots that a manifest names, relative to its folder."""
    if name == "setup.cfg":
        config = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            config.read_string(text)
        except configparser.Error as error:
            raise ValueError(str(error)) from error
        lines = config.get("options", "package_dir", fallback="").splitlines()
        return [line.strip()[1:].strip() for line in lines if line.strip().startswith("=")]
    tool = tomllib.loads(text).get("tool", {})
    places = (
        ("setuptools", "package-dir", ""),
        ("setuptools", "packages", "find", "where"),
        ("poetry", "packages", "from"),
        ("pytest", "ini_options", "pythonpath"),
        ("pytest", "pythonpath"),
        ("maturin", "python-source"),
    )
    return [root for keys in places for root in _strings_at(tool, keys)]


def _strings_at(value: Any, keys: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _strings_at(item, keys)
    elif isinstance(value, dict) and keys:
        yield from _strings_at(value.get(keys[0]), keys[1:])
    elif isinstance(value, str) and not keys:
        yield value


class PythonLayout(Layout):
    """A module's key is its file's path; a namespace package's is its folder with a trailing `/`."""

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._folders = {folder for path in sources for folder in folders_above(path)}
        self._packages = {posixpath.dirname(path) for path in sources if "/__init__.py" in f"/{path}"}
        self._project_roots = self._find_project_roots()
        self._top_level: dict[str, list[str]] = defaultdict(list)
        for package in sorted(self._packages):
            if package and posixpath.dirname(package) not in self._packages:
                self._top_level[posixpath.basename(package)].append(posixpath.dirname(package))
        self._absolute = cache(self._find_absolute)
        self._root_of = cache(self._find_root)

    def _find_project_roots(self) -> list[str]:
        roots = []
        setups = {path: [] for path in self.sources if posixpath.basename(path) == "setup.py"}  # type: ignore[var-annotated]
        for manifest, named in {"": [], **setups, **self.manifests}.items():
            for root in (*named, "src", "."):
                folder = posixpath.normpath(posixpath.join(posixpath.dirname(manifest), root))
                roots.append("" if folder == "." else folder)
        return [root for root in dict.fromkeys(roots) if root in self._folders]

    def qualifier(self, path: str, namespace: str) -> str:
        return (
            posixpath.splitext(path[len(self._root_of(path)) :])[0]
            .strip("/")
            .replace("/", ".")
            .removesuffix(".__init__")
        )

    def _find_root(self, path: str) -> str:
        """The folder above the outermost package around a file, or else its project's root."""
        root = None
        for folder in folders_above(path):
            if folder in self._project_roots and (folder not in self._packages or not folder):
                return folder if root is None else root
            if folder in self._packages:
                root = posixpath.dirname(folder)
        return root or ""

    def find(self, importer: str, specifier: str) -> str | None:
        folder, name = posixpath.dirname(importer), specifier.lstrip(".")
        if name == specifier:
            return self._absolute(folder, name)
        for _ in range(len(specifier) - len(name) - 1):
            folder = posixpath.dirname(folder)
        return self._at(folder, name)

    def _find_absolute(self, folder: str, name: str) -> str | None:
        """Look where Python would: beside a script or test, then in the projects' roots, nearest first."""
        top = name.partition(".")[0]
        above = [root for root in folders_above(f"{folder}/") if not root or root not in self._packages]
        if top in stdlib_module_names:  # only the script's own folder comes before the standard library
            found = self._at(folder, top) if folder not in self._packages else None
            return self._at(folder, name) if found and not found.endswith("/") else None
        for roots in ([root] for root in above):
            if found := self._in_one_of(roots, folder, name):
                return found
        for roots in (self._project_roots, self._top_level[top]):
            if found := self._in_one_of(roots, folder, name):
                return found
        # A folder without `__init__.py` is a package only if it holds what is asked for.
        return next(filter(None, (self._at(root, name) for root in (*above, *self._project_roots))), None)

    def _in_one_of(self, roots: list[str], folder: str, name: str) -> str | None:
        top = name.partition(".")[0]
        regular = [root for root in roots if not (self._at(root, top) or "/").endswith("/")]
        found = nearest([key for root in regular if (key := self._at(root, name))], f"{folder}/", str)
        return found[0] if len(found) == 1 else None

    def _at(self, folder: str, name: str) -> str | None:
        stem = posixpath.join(folder, name.replace(".", "/")).rstrip("/")
        for suffix in _SUFFIXES if name else _SUFFIXES[::2][:2]:
            if (path := (stem + suffix).lstrip("/")) in self.sources:
                return path
        return f"{stem}/" if stem in self._folders else None

    def outside(self, importer: str, specifier: str) -> str | None:
        return None if specifier.startswith(".") else specifier

    def child(self, module: str, name: str) -> str | None:
        folder, file = posixpath.split(module)
        return self._at(folder.strip("/"), name) if file in ("", "__init__.py", "__init__.pyi") else None

    def ambient(self, path: str) -> Iterable[str]:
        return [
            conftest
            for folder in folders_above(path)
            if (conftest := posixpath.join(folder, "conftest.py")) in self.sources and conftest != path
        ]

    def provides(self) -> Mapping[str, str]:
        """The packages that stand directly in a project's root."""
        return {
            self.qualifier(path, ""): path
            for path in sorted(self.sources, reverse=True)
            if (root := self._root_of(path)) in self._project_roots
            and (top := self.qualifier(path, "").partition(".")[0]) not in stdlib_module_names
            and posixpath.join(root, top) in self._packages
        }
