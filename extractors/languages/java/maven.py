"""Reads `pom.xml`, and works out each module's dependencies within the repository, with what it inherits."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element

from extractors.credentials import without_url_secrets
from extractors.languages.java.builds import BuildModule, Dependency
from extractors.languages.settings import xml_root
from extractors.paths import joined, nearest

_PROPERTY = re.compile(r"\$\{([^${}]*)\}")
_COORDINATES = ("groupId", "artifactId", "version")
_BASE_FOLDER = re.compile(r"^\$\{(?:project\.)?basedir\}")
_MANAGED = "dependencyManagement/dependencies/dependency"
_PLUGINS = ("build/plugins/plugin", "build/plugins/plugin/dependencies/dependency", "build/extensions/extension")
_MANAGED_PLUGINS = "build/pluginManagement/plugins/plugin"
_MAX_VALUE = 500  # properties may repeat each other, and so double at each step
_MAX_EXPANSIONS = 8


def read_pom(text: str) -> dict[str, Any]:
    """Read a `pom.xml`. The dependencies of every profile count, since any may be active."""
    root = xml_root(text)
    owners, parent = [root, *root.iterfind("profiles/profile")], root.find("parent")
    return {
        **_fields(root, *_COORDINATES),
        "parent": parent is not None and _fields(parent, *_COORDINATES, "relativePath"),
        "properties": _properties(root),
        "dependencies": [_dependency(one) for owner in owners for one in owner.iterfind("dependencies/dependency")],
        "managed": [_dependency(one) for owner in reversed(owners) for one in owner.iterfind(_MANAGED)],
        "plugins": [_plugin(one) for owner in owners for path in _PLUGINS for one in owner.iterfind(path)],
        "managed_plugins": [_plugin(one) for owner in reversed(owners) for one in owner.iterfind(_MANAGED_PLUGINS)],
        **{key: _text(root.find(f"build/{key}")) for key in ("sourceDirectory", "testSourceDirectory")},
        "added_sources": [_text(found) for found in root.iterfind(".//plugin//configuration/sources/source")],
    }


def _properties(root: Element) -> dict[str, str]:
    """A profile that is active by default overrides the project's properties. Any other only adds to them."""
    profiles = root.findall("profiles/profile")
    active = [profile for profile in profiles if _text(profile.find("activation/activeByDefault")) == "true"]
    owners = (*reversed(profiles), root, *active)
    return {one.tag: without_url_secrets(_text(one)) for owner in owners for one in owner.iterfind("properties/*")}


def _plugin(element: Element) -> dict[str, Any]:
    plugin = _dependency(element)
    return plugin | {"groupId": plugin["groupId"] or "org.apache.maven.plugins"}


def _text(element: Element | None) -> str:
    return "" if element is None else (element.text or "").strip()


def _fields(element: Element, *tags: str) -> dict[str, Any]:
    return {tag: _text(element.find(tag)) for tag in tags}


def _dependency(element: Element) -> dict[str, Any]:
    exclusions = [_fields(found, "groupId", "artifactId") for found in element.iterfind("exclusions/exclusion")]
    return _fields(element, *_COORDINATES, "scope", "optional", "type", "classifier") | {"exclusions": exclusions}


class Reactor:
    """All the poms of a repository, by folder."""

    def __init__(self, poms: Mapping[str, Any]) -> None:
        self._poms = poms
        self._named: dict[str, list[str]] = defaultdict(list)
        for folder, pom in poms.items():
            self._named[pom["artifactId"]].append(folder)
        self.lineage = cache(self._find_lineage)
        self._properties = cache(self._find_properties)
        for folder, pom in poms.items():
            if "${" in pom["artifactId"]:
                self._named[self.expanded(folder, pom["artifactId"])].append(folder)

    def module(self, folder: str) -> BuildModule:
        poms = [self._poms[above] for above in self.lineage(folder)]
        main, tests = (
            next(filter(None, (pom[key] for pom in poms)), default)
            for key, default in (("sourceDirectory", "src/main"), ("testSourceDirectory", "src/test"))
        )
        added = [written for pom in poms for written in pom["added_sources"] if "project.build." not in written]
        places = [self.expanded(folder, _BASE_FOLDER.sub(".", written)) for written in (tests, main, *added)]
        folders = [joined(folder, place) for place in places]
        module = BuildModule([], folders[1:], folders[:1], all("${" not in place for place in places))
        managed = {self.identity(folder, one): one for pom in reversed(poms) for one in pom["managed"]}
        seen = set()
        for written in (one for pom in poms for one in pom["dependencies"]):
            name = self.name(folder, written)
            if (identity := self.identity(folder, written)) not in seen:  # a child overrides
                seen.add(identity)
                entry = {key: value or managed.get(identity, written)[key] for key, value in written.items()}
                module.is_complete &= "${" not in name[1] or not self._may_name_a_module(name[1])
                module.dependencies += self._dependencies(folder, name, entry)
        return module

    def _may_name_a_module(self, artifact: str) -> bool:
        return any(name.startswith(artifact.partition("${")[0]) for name in self._named)

    def _dependencies(self, folder: str, name: tuple[str, str], entry: dict[str, Any]) -> Iterator[Dependency]:
        scope, version = (self.expanded(folder, entry[key]) for key in ("scope", "version"))
        excluded = (self.name(folder, exclusion) for exclusion in entry["exclusions"])
        exclusions = frozenset(other for group, artifact in excluded for other in self._modules(group, artifact))
        for other in self.providers(folder, name, version):
            yield Dependency(
                other,
                for_tests=scope in ("test", "runtime"),
                passes_on=scope in ("", "compile") and self.expanded(folder, entry["optional"]).lower() != "true",
                with_tests=entry["type"] == "test-jar" or entry["classifier"] == "tests",
                exclusions=exclusions,
            )

    def providers(self, folder: str, name: tuple[str, str], version: str) -> list[str]:
        """The modules of the repository that a dependency of the module in `folder` means."""
        matching = [other for other in self._modules(*name) if _accepts(version, self._own(other, "version"))]
        return nearest(matching, f"{folder}/", "{}/".format)

    def _modules(self, group: str, artifact: str) -> list[str]:
        named = self._poms if artifact == "*" else self._named.get(artifact, ())
        return [other for other in named if group == "*" or _may_equal(group, self._own(other, "groupId"))]

    def name(self, folder: str, entry: dict[str, Any]) -> tuple[str, str]:
        return self.expanded(folder, entry["groupId"]), self.expanded(folder, entry["artifactId"])

    def identity(self, folder: str, entry: dict[str, Any]) -> tuple[str, ...]:
        """What identifies a dependency. A module's jar and its test jar are different ones."""
        kind = entry["type"] or "jar"
        return *self.name(folder, entry), kind, entry["classifier"] or ("tests" if kind == "test-jar" else "")

    def _own(self, folder: str, key: str) -> str:
        return self.expanded(folder, f"${{project.{key}}}")

    def _find_lineage(self, folder: str) -> list[str]:
        """A module and its parents, as far as the repository has them."""
        lineage = [folder]
        while parent := self._poms[lineage[-1]]["parent"]:
            named = [
                other
                for other in self._named.get(parent["artifactId"], ())
                if other not in lineage and _may_equal(parent["groupId"], _stated(self._poms[other], "groupId"))
            ]
            place = joined(lineage[-1], parent["relativePath"] or "..")
            place = posixpath.dirname(place) if place.endswith(".xml") else place
            found = [place] if place in named else nearest(named, f"{folder}/", "{}/".format)
            if len(found) != 1:
                break
            lineage += found
        return lineage

    def _find_properties(self, folder: str) -> dict[str, str]:
        pom, properties = self._poms[folder], dict[str, str]()
        for above in reversed(self.lineage(folder)):
            properties |= self._poms[above]["properties"]
        for prefix in ("project.", "pom.", ""):
            properties |= {prefix + key: _stated(pom, key) for key in _COORDINATES if prefix or key not in properties}
            properties |= {f"{prefix}parent.{key}": value for key, value in (pom["parent"] or {}).items()}
        return properties

    def expanded(self, folder: str, text: str) -> str:
        for _ in range(_MAX_EXPANSIONS):
            if "${" not in text or len(text) > _MAX_VALUE:
                break
            text = _PROPERTY.sub(lambda found: self._properties(folder).get(found[1], found[0]), text)
        return text


def _stated(pom: dict[str, Any], key: str) -> str:
    return str(pom[key] or (pom["parent"] and pom["parent"][key]) or "")


def _may_equal(one: str, other: str) -> bool:
    return one == other or not (one and other) or "${" in one + other


def _accepts(wanted: str, version: str) -> bool:
    """Whether a dependency's version means the local module. Any range is assumed to include it."""
    return _may_equal(wanted, version) or wanted.startswith(("[", "(")) or wanted in ("LATEST", "RELEASE")
