"""Reads MSBuild files, and evaluates a project with its imports as far as its references, files and usings need."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from extractors.credentials import without_url_secrets
from extractors.languages import globs
from extractors.languages.settings import xml_root
from extractors.paths import folders_above, joined

ROOT = "/"  # starts a path from the repository's root, as MSBuild's own properties give it
PACKAGE_ITEMS = ("PackageReference", "PackageVersion", "GlobalPackageReference")

_ITEMS = {kind.lower(): kind for kind in ("ProjectReference", "Reference", "Compile", "Using", *PACKAGE_ITEMS)}
_PROPERTY = re.compile(r"\$\(([\w.-]+)\)")
_FILE_ABOVE = re.compile(r"\$\(\[MSBuild\]::(GetPathOfFileAbove|GetDirectoryNameOfFileAbove)\(([^()]*)\)\)", re.I)
_COMPARISON = re.compile(r"\s*'([^']*)'\s*([=!]=)\s*'([^']*)'\s*")
_TEXT_TEST = re.compile(r"\s*(!?)\s*'?\$\((\w+)\.(StartsWith|EndsWith|Contains)\(['`\"]([^'`\"]*)['`\"]\)\)'?\s*")
_MAX_VALUE = 2000  # a property may repeat itself, and so double at each step
_MAX_IMPORT_DEPTH = 200


def read_manifest(name: str, text: str) -> dict[str, Any]:
    """Read an MSBuild file. `steps` lists each property, import and item as its tag, attributes and conditions."""
    root = xml_root(text)
    sdks = [root.get("Sdk", ""), *(sdk.get("Name", "") for sdk in root.iterfind("Sdk"))]
    return {"sdks": [sdk.partition("/")[0] for sdk in sdks if sdk], "steps": list(_steps(root, []))}


def _steps(parent: Element, outer: list[str]) -> Iterator[tuple[str, dict[str, str], list[str]]]:
    earlier: list[str] = []  # a branch of `Choose` needs those before it to fail
    for element in parent:
        own = [element.get("Condition", "")] if element.get("Condition") else []
        conditions = [*outer, *earlier, *own]
        if parent.tag == "PropertyGroup":
            value = ";".join(map(without_url_secrets, (element.text or "").strip().split(";")))
            yield "Property", {"name": element.tag.lower(), "value": value}, conditions
        elif (kind := _ITEMS.get(element.tag.lower(), element.tag)) in (*_ITEMS.values(), "Import"):
            metadata = {child.tag: (child.text or "").strip() for child in element} | element.attrib
            yield kind, {key.lower(): value for key, value in metadata.items()}, conditions
        else:
            yield from _steps(element, conditions)
        earlier += [f"not {condition}" for condition in own if element.tag == "When"]


class Item(NamedTuple):
    kind: str
    attributes: dict[str, str]  # by lower-case name; what could not be expanded still has its `$(`
    is_certain: bool  # all its conditions are known to hold
    file: str  # where it is written, in lower case


class Evaluation:
    """Evaluates a project as MSBuild does: properties and imports in order, then items with the final properties."""

    def __init__(self, project: str, manifests: Mapping[str, Any]) -> None:
        """`manifests` are by lower-case path, since MSBuild's files are mostly written on Windows."""
        self.lacks_import = False
        self._manifests, self._folder = manifests, posixpath.dirname(project)
        self._read: set[str] = set()
        self._items: list[tuple[str, dict[str, str], list[str], str]] = []
        self.properties = {
            "msbuildprojectdirectory": ROOT + self._folder,
            "msbuildprojectname": posixpath.splitext(posixpath.basename(project))[0],
            "msbuildprojectfile": posixpath.basename(project),
            "msbuildprojectextension": posixpath.splitext(project)[1].lower(),
        }
        self._import(self._above(self._folder, "directory.build.props"), [])
        self._import(self._above(self._folder, "directory.packages.props"), [])
        self._import(project.lower(), [])
        if self.properties.get("importdirectorybuildtargets", "").lower() != "false":
            self._import(self._above(self._folder, "directory.build.targets"), [])

    def items(self) -> Iterator[Item]:
        for kind, attributes, conditions, file in self._items:
            outcomes = {self._holds(condition, file) for condition in conditions}
            if False not in outcomes:
                expanded = {key: self._expanded(value, file) for key, value in attributes.items()}
                yield Item(kind, expanded, None not in outcomes, file)

    def paths(self, written: str) -> list[str]:
        """Split an item's list of paths. They are relative to the project's folder, whichever file states them."""
        return [_located(self._folder, one.strip()) for one in written.split(";") if one.strip()]

    def _import(self, file: str | None, outer: list[str], depth: int = 0) -> None:
        if file is None or file in self._read or depth > _MAX_IMPORT_DEPTH:
            return
        self._read.add(file)
        for kind, attributes, conditions in self._manifests[file]["steps"]:
            if kind in _ITEMS.values():
                self._items.append((kind, attributes, [*outer, *conditions], file))
            elif any(self._holds(condition, file) is False for condition in conditions):
                continue
            elif kind == "Property":
                self.properties[attributes["name"]] = self._expanded(attributes["value"], file)
            elif "sdk" not in attributes:
                in_doubt = ["?" for condition in conditions if self._holds(condition, file) is None]
                for imported in self._imported(attributes.get("project", ""), file):
                    self._import(imported, [*outer, *in_doubt], depth + 1)

    def _imported(self, written: str, file: str) -> list[str]:
        path = _located(posixpath.dirname(file), self._expanded(written, file))
        if "*" in path:
            return [found for found in self._manifests if globs.matches(path, found)]
        if path in self._manifests:
            return [path]
        is_from_elsewhere = re.search(r"\$\((?:msbuild\w*path|vstools|nuget|pkg)|(?:^|/)packages/", path)
        self.lacks_import |= bool(path) and not is_from_elsewhere and path != posixpath.dirname(file)
        return []

    def _above(self, folder: str, name: str) -> str | None:
        paths = (posixpath.join(above, name).lower() for above in folders_above(f"{folder}/"))
        return None if folder.startswith("..") else next((path for path in paths if path in self._manifests), None)

    def _expanded(self, text: str, file: str) -> str:
        if "$(" not in text:
            return text
        folder = posixpath.dirname(file)
        own = {"msbuildthisfiledirectory": f"{ROOT}{folder}/", "msbuildthisfile": posixpath.basename(file)}

        def value(found: re.Match[str]) -> str:
            return own.get(found[1].lower()) or self.properties.get(found[1].lower(), found[0])

        def file_above(call: re.Match[str]) -> str:
            first, second, *_ = [*(argument.strip(" '\"`") for argument in call[2].split(",")), "."]
            wants_path = call[1].lower() == "getpathoffileabove"
            name, start = (first, second) if wants_path else (second, first)
            path = self._above(_located(folder, start), name)
            return "" if path is None else ROOT + (path if wants_path else posixpath.dirname(path))

        expanded = _FILE_ABOVE.sub(file_above, _PROPERTY.sub(value, text))
        return expanded if len(expanded) <= max(_MAX_VALUE, len(text)) else "$()"

    def _holds(self, condition: str, file: str) -> bool | None:
        """Whether a condition holds.

        None if it depends on something outside the files, such as the target framework.
        """
        if condition.startswith("not "):
            return None if (inner := self._holds(condition[4:], file)) is None else not inner
        alternatives = [
            {self._test(part, file) for part in re.split(r"(?i)\sand\s", alternative)}
            for alternative in re.split(r"(?i)\sor\s", condition)
        ]
        if {True} in alternatives:
            return True
        return False if all(False in outcomes for outcomes in alternatives) else None

    def _test(self, written: str, file: str) -> bool | None:
        if (test := _TEXT_TEST.fullmatch(written)) and "$(" not in (text := self._expanded(f"$({test[2]})", file)):
            tests = {"StartsWith": text.startswith, "EndsWith": text.endswith, "Contains": text.__contains__}
            return tests[test[3]](test[4]) != bool(test[1])
        if comparison := _COMPARISON.fullmatch(written):
            left, right = (self._expanded(comparison[side], file).lower() for side in (1, 3))
            return None if "$(" in left + right else (left == right) == (comparison[2] == "==")
        return None


def _located(folder: str, path: str) -> str:
    path = path.replace("\\", "/").lower()
    if "$(" in path:
        return path
    return joined("", path.lstrip(ROOT)) if path.startswith(ROOT) else joined(folder.lower(), path)
