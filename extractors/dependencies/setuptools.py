"""Reads the requirements in `setup.cfg`, and those that `setup.py` writes out. The script is never run."""

import ast
import warnings
from collections.abc import Iterator

from extractors.dependencies import pep508
from extractors.dependencies.pyproject import LOCKS
from extractors.dependencies.reading import File, reader
from extractors.dependencies.records import Dependency, Manifest, Scope
from extractors.languages.python.manifests import parse_ini

_SCOPES: dict[str, Scope] = {"install_requires": "runtime", "setup_requires": "build", "tests_require": "dev"}
_EXTRAS = "extras_require"


@reader
def read_config(file: File) -> Manifest:
    config = parse_ini(file.text)
    sections = {name.replace("-", "_"): dict(config[name]) for name in config.sections()}
    options = {key.replace("-", "_"): value for key, value in sections.get("options", {}).items()}
    lists = [(options.get(key), scope) for key, scope in _SCOPES.items()]
    lists += [(value, _extra_scope(extra)) for extra, value in sections.get(f"options.{_EXTRAS}", {}).items()]
    found: list[Dependency] = []
    for value, scope in lists:
        if value and not value.lstrip().startswith("file:"):  # that file has rows of its own
            is_one = "\n" in value or pep508.parse(value, scope)
            lines = _lines(value if is_one else value.replace(";", "\n"))
            found += pep508.parse_all(file, (line for line in lines if not line.startswith("%(")), scope)
    return _manifest(found, sections.get("metadata", {}).get("name"))


@reader
def read_script(file: File) -> Manifest:
    if "_require" not in file.text:
        return _manifest([], None)
    try:
        with warnings.catch_warnings(action="ignore"):
            script = _Script(ast.parse(file.text))
    except (SyntaxError, MemoryError) as error:
        raise ValueError("it is not valid Python 3") from error
    lists = [(value, _SCOPES[key]) for key, value in script.settings if key in _SCOPES]
    for key, value in script.settings:
        if key == _EXTRAS:
            lists += [(listed, _extra_scope(extra)) for extra, listed in script.entries(value)]
    found = [one for value, scope in lists for one in pep508.parse_all(file, script.requirements(value), scope)]
    return _manifest(found, (file.manifest or {}).get("name"))


def _manifest(found: list[Dependency], name: str | None) -> Manifest:
    own = name and pep508.normal_name(name)
    return Manifest("pypi", [one for one in found if one.name != own], LOCKS, own)


def _extra_scope(extra: str) -> Scope:
    """A key such as `:python_version < "3.9"` is a condition and no extra."""
    return "runtime" if extra.startswith(":") else pep508.extra_scope(extra)


def _lines(text: str) -> list[str]:
    return [code for line in text.split("\n") if (code := f" {line}".partition(" #")[0].strip())]


class _Script:
    """The settings that a script gives as keywords or in a dictionary, and the values of its variables."""

    def __init__(self, tree: ast.Module) -> None:
        self.settings: list[tuple[str, ast.expr]] = []
        self._values: dict[str, list[ast.expr]] = {}
        for node in ast.walk(tree):
            match node:
                case ast.keyword(arg=str(key), value=value):
                    self.settings.append((key, value))
                case ast.Dict():
                    self.settings += self.entries(node)
                case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(key)))], value=value):
                    self.settings.append((key, value))
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AugAssign(target=ast.Name(id=name), value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                    | ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append" | "extend"), args=[value])
                ):
                    self._values.setdefault(name, []).append(value)

    def entries(self, node: ast.expr) -> Iterator[tuple[str, ast.expr]]:
        for one in self._values.get(node.id, []) if isinstance(node, ast.Name) else [node]:
            if isinstance(one, ast.Dict):
                pairs = zip(one.keys, one.values, strict=True)
                yield from ((str(key.value), value) for key, value in pairs if isinstance(key, ast.Constant))
            elif isinstance(one, ast.Call):
                yield from ((keyword.arg, keyword.value) for keyword in one.keywords if keyword.arg)

    def requirements(self, node: ast.expr) -> Iterator[str]:
        """The strings that a value may hold. What is computed, such as the lines of a file, is left out."""
        pending, seen = [node], set()
        while pending:
            match pending.pop():
                case ast.Constant(value=str(text)):
                    yield from _lines(text)
                case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                    pending += items
                case ast.BinOp(op=ast.Add(), left=one, right=other) if not (_is_text(one) or _is_text(other)):
                    pending += one, other
                case ast.IfExp(body=one, orelse=other):
                    pending += one, other
                case ast.Starred(value=one):
                    pending.append(one)
                case ast.Name(id=name) if name not in seen:
                    seen.add(name)
                    pending += self._values.get(name, [])


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant | ast.JoinedStr)
