"""Works out which projects compile each C# file, and which other projects they reference."""

import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from extractors.languages import globs
from extractors.languages.csharp.msbuild import Evaluation, Item
from extractors.paths import folders_above
from extractors.traversal import reachable

_WEB_USINGS = [
    "System.Net.Http.Json",
    *(f"Microsoft.AspNetCore.{name}" for name in ("Builder", "Hosting", "Http", "Routing")),
    *(f"Microsoft.Extensions.{name}" for name in ("Configuration", "DependencyInjection", "Hosting", "Logging")),
]


@dataclass(eq=False)
class _Project:
    references: dict[str, bool] = field(default_factory=dict)  # each with whether it is transitive
    assemblies: list[str] = field(default_factory=list)  # referenced by name
    usings: list[tuple[str, str]] = field(default_factory=list)  # a name (`*` for all) and its meaning
    is_transitive: bool = True
    is_complete: bool = True  # all its references were understood


class Projects:
    """The repository's C# projects. Paths are compared in lower case, as on Windows."""

    def __init__(self, manifests: Mapping[str, Any], sources: Collection[str]) -> None:
        self.paths = sorted(path for path in manifests if path.lower().endswith(".csproj"))
        self._projects = {path.lower(): _Project() for path in self.paths}
        self._sources = {path.lower(): path for path in sorted(sources, key=str.lower)}
        self._sorted = list(self._sources)
        self._in_folder: dict[str, list[str]] = defaultdict(list)
        self._named: dict[str, list[str]] = defaultdict(list)  # by file name, and by assembly name
        for path in self.paths:
            self._in_folder[posixpath.dirname(path)].append(path)
            self._named[posixpath.basename(path).lower()].append(path.lower())
        around = {
            path: next((self._in_folder[found] for found in folders_above(path) if found in self._in_folder), [])
            for path in sources
        }
        self.home = {path: projects[0] if projects else "" for path, projects in around.items()}
        self._compilers = {path: {project.lower() for project in projects} for path, projects in around.items()}
        lowered = {path.lower(): manifest for path, manifest in sorted(manifests.items())}
        for path in self.paths:
            self._evaluate(path.lower(), Evaluation(path, lowered), lowered[path.lower()]["sdks"])
        self._visible = cache(self._find_visible)

    def uses(self, importer: str, path: str) -> bool | None:
        """Whether a project that compiles the importer can use the file's types; None if the files do not say."""
        users, owners = self._compilers[importer], self._compilers[path]
        if not users:
            return True if self.home[importer] == self.home[path] else None
        is_certain = bool(owners or self.home[path])
        for user in users:
            visible, is_complete = self._visible(user)
            if not visible.isdisjoint(owners):
                return True
            is_certain &= is_complete
        return False if is_certain else None

    def usings(self, path: str) -> list[tuple[str, str]]:
        project = self.home[path].lower() or min(self._compilers[path], default="")
        return self._projects[project].usings if project else []

    def _evaluate(self, path: str, evaluation: Evaluation, sdks: list[str]) -> None:
        project, properties = self._projects[path], evaluation.properties
        project.is_complete = not evaluation.lacks_import
        project.is_transitive = properties.get("disabletransitiveprojectreferences", "").lower() != "true"
        self._named[properties.get("assemblyname", properties["msbuildprojectname"]).lower()].append(path)
        if any(sdk.endswith((".Web", ".Worker")) for sdk in sdks):
            project.usings += [("*", namespace) for namespace in _WEB_USINGS]
        for item in evaluation.items():
            included = item.attributes.get("include", "")
            removed = item.attributes.get("remove", "") if item.is_certain else ""
            if item.kind == "Using":
                gone = {name.strip() for name in removed.split(";")}
                project.usings = [using for using in project.usings if using[1] not in gone]
                names = filter(None, map(str.strip, included.split(";")))
                project.usings += [(item.attributes.get("alias", "*"), name) for name in names]
            elif item.kind == "Reference":
                name = posixpath.basename(included.replace("\\", "/")).partition(",")[0]
                project.assemblies.append(name.strip().lower().removesuffix(".dll"))
            elif item.kind == "Compile":
                project.is_complete &= "$(" not in included and "@(" not in included
                for file in self._files(evaluation, included) - self._files(evaluation, _excluded(item)):
                    self._compilers[file].add(path)
                for file in self._files(evaluation, removed):
                    self._compilers[file].discard(path)
            elif item.kind == "ProjectReference":
                self._refer(project, evaluation, item)
                for other in (found for one in evaluation.paths(removed) for found in self._projects_at(one)):
                    project.references.pop(other, None)

    def _refer(self, project: _Project, evaluation: Evaluation, item: Item) -> None:
        attributes = {key: value.lower() for key, value in item.attributes.items()}
        if attributes.get("referenceoutputassembly") == "false":  # it only orders the build, or is an analyser
            return
        is_private = not {"all", "compile"}.isdisjoint(map(str.strip, attributes.get("privateassets", "").split(";")))
        excluded = {found for one in evaluation.paths(_excluded(item)) for found in self._projects_at(one)}
        for written in evaluation.paths(attributes.get("include", "")):
            found = self._projects_at(written)
            project.is_complete &= bool(found) or written.startswith("../")
            project.references |= {other: not is_private for other in found if other not in excluded}

    def _projects_at(self, written: str) -> list[str]:
        if "$(" in written:  # such as `$(SolutionDir)`: the rest of the path may still tell
            tail = written.rpartition(")")[2].lstrip("./")
            found = [path for path in self._named.get(posixpath.basename(tail), ()) if f"/{path}".endswith(f"/{tail}")]
            return found if len(found) == 1 else []
        if "*" in written:
            return [path for path in self._projects if globs.matches(written, path)]
        return [written] if written in self._projects else []

    def _files(self, evaluation: Evaluation, written: str) -> set[str]:
        return {self._sources[path] for pattern in evaluation.paths(written) for path in self._matching(pattern)}

    def _matching(self, pattern: str) -> Iterator[str]:
        start = pattern.partition("*")[0].partition("?")[0]
        for at in range(bisect_left(self._sorted, start), len(self._sorted)):
            if not self._sorted[at].startswith(start):
                return
            if globs.matches(pattern, self._sorted[at]):
                yield self._sorted[at]

    def _find_visible(self, start: str) -> tuple[set[str], bool]:
        """The projects whose types a project can use, and whether that list is known to be complete."""

        def referenced(path: str) -> list[str]:
            project = self._projects[path]
            others = [other for other, passes_on in project.references.items() if passes_on or path == start]
            return others + [other for name in project.assemblies for other in self._named.get(name, ())]

        visible = set(
            reachable([start], referenced) if self._projects[start].is_transitive else [start, *referenced(start)]
        )
        return visible, all(self._projects[path].is_complete for path in visible)


def _excluded(item: Item) -> str:
    return item.attributes.get("exclude", "")
