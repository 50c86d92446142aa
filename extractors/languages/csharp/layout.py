"""Paths and MSBuild files in; each file's project, its package, and the usings that its project adds out."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from xml.etree import ElementTree

from extractors.facts import CLASS_KINDS, Definition, Facts, Flag
from extractors.language import Layout
from extractors.paths import folders_above

_TEST_PATH = re.compile(r"^testing/|(^|/)(?i:tests?|[^/]*[._-](tests?|specs))/|[a-z.]Tests/|Tests?\.cs$")
_OUTER_KINDS = CLASS_KINDS | {"function"}
_SDK_USINGS = ("System.IO", "System.Linq", "System.Net.Http", "System.Threading")
_WEB_USINGS = (
    "System.Net.Http.Json",
    *(f"Microsoft.AspNetCore.{name}" for name in ("Builder", "Hosting", "Http", "Routing")),
    *(f"Microsoft.Extensions.{name}" for name in ("Configuration", "DependencyInjection", "Hosting", "Logging")),
)


def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


def read_manifest(name: str, text: str) -> dict[str, Any]:
    """A project's or a `Directory.Build.props`'s references, and usings as a name (`*` for all) and its meaning."""
    if "<!ENTITY" in text:
        raise ValueError("it declares XML entities")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from None
    usings = [
        [using.get("Alias", "*"), included.strip()]
        for using in root.iterfind(".//{*}Using")
        for included in using.get("Include", "").split(";")
        if included.strip()
    ]
    if root.get("Sdk", "").endswith((".Web", ".Worker")):
        usings += [["*", namespace] for namespace in _WEB_USINGS]
    references = [found.get("Include", "").replace("\\", "/") for found in root.iterfind(".//{*}ProjectReference")]
    return {"usings": usings, "references": references}


class CSharpLayout(Layout):
    """A file belongs to the nearest project above it. The project is the module that pools `global using`s."""

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._projects: dict[str, str] = {}  # the project file of each folder that has one
        self._usings: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by folder
        for path in sorted(manifests):
            folder = posixpath.dirname(path)
            self._usings[folder] += [(name, target) for name, target in manifests[path]["usings"]]
            if path.lower().endswith(".csproj"):
                self._projects.setdefault(folder, path)
        self._project_of = {
            path: next((self._projects[found] for found in folders_above(path) if found in self._projects), "")
            for path in sources
        }
        self._referenced: dict[str, set[str]] = {}
        self._set_apart = dict(self._namesakes())

    def _namesakes(self) -> Iterator[tuple[tuple[str, str], str]]:
        """What tells apart the files of one project that give different types one name, as `Id` and `Id<T>`."""
        homes: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
        for path in sorted(self.sources):
            for found in _outermost(self.sources[path]):
                mark = f"{found.name}`{len(found.type_parameters)}" if found.flags & Flag.PARTIAL else path
                homes[self._project_of[path], found.namespace, found.name].setdefault(path, mark)
        for (_, namespace, _), marks in homes.items():
            if len(set(marks.values())) > 1:
                yield from (((path, namespace), mark) for path, mark in marks.items())

    def module(self, path: str) -> str:
        return f"project:{self._project_of[path]}"

    def package(self, path: str, namespace: str) -> str:
        project = self._project_of[path][: -len(".csproj")]
        return ":".join(filter(None, (project, namespace, self._set_apart.get((path, namespace))))) or "global"

    def qualifier(self, path: str, namespace: str) -> str:
        return namespace

    def find(self, importer: str, specifier: str) -> str | None:
        return None if specifier else ""

    def ambient(self, path: str) -> Iterable[str]:
        return (path,)

    def implied_imports(self, path: str) -> Iterable[tuple[str, str]]:
        for folder in folders_above(path):
            yield from self._usings.get(folder, ())
        yield from (("*", namespace) for namespace in _SDK_USINGS)

    def built_with(self, importer: str, path: str) -> bool:
        project = self._project_of.get(importer, "")
        if project not in self._referenced:
            self._referenced[project] = self._reachable(project)
        return self._project_of.get(path, project) in self._referenced[project]

    def _reachable(self, project: str) -> set[str]:
        found, pending = {project}, [project]
        for current in pending:  # grows
            for written in self.manifests[current]["references"] if current in self.manifests else ():
                other = posixpath.normpath(posixpath.join(posixpath.dirname(current), written))
                if other not in found:
                    found.add(other)
                    pending.append(other)
        return found

    def provides(self) -> Mapping[str, str]:
        """Its namespaces, but not the platform's that it only adds to."""
        own = {posixpath.basename(project).partition(".")[0] for project in self._projects.values()}
        foreign = {"", "System", "Microsoft"} - own
        return {
            found.namespace: found.namespace
            for path, facts in self.sources.items()
            if not is_test(path)
            for found in _outermost(facts)
            if found.namespace.partition(".")[0] not in foreign
        }


def _outermost(facts: Facts) -> Iterator[Definition]:
    """The types of a file, and the local functions of its top-level statements."""
    for found in facts.definitions[1:]:
        if not found.flags & Flag.HIDDEN and "." not in found.symbol and found.kind in _OUTER_KINDS:
            yield found
