"""Finds each C# file's project and package, and the usings that its project adds."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from extractors.facts import CLASS_KINDS, Definition, Facts, Flag
from extractors.language import Layout
from extractors.languages.csharp.projects import Projects
from extractors.languages.csharp.razor_files import imports_files

_TEST_PATH = re.compile(r"^testing/|(^|/)(?i:tests?|[^/]*[._-](tests?|specs))/|[a-z.]Tests/|Tests?\.cs$")
_OUTER_KINDS = CLASS_KINDS | {"function"}
_SDK_USINGS = ("System.IO", "System.Linq", "System.Net.Http", "System.Threading")


def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


class CSharpLayout(Layout):
    """A file belongs to the nearest project above it. A project is one module, so its files share `global using`s."""

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._projects = Projects(manifests, sources)
        self._project_of = self._projects.home
        self.hides_files = len(self._projects.paths) > 1
        self._package_suffixes = dict(self._find_package_suffixes())
        if self._package_suffixes:
            self._spread_suffixes()

    def _find_package_suffixes(self) -> Iterator[tuple[tuple[str, str], str]]:
        """Suffixes for the `package` of files in one project whose different types share a name: `Id` and `Id<T>`."""
        homes: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
        for path in sorted(self.sources):
            for found in _outermost(self.sources[path]):
                mark = f"{found.name}`{len(found.type_parameters)}" if found.flags & Flag.PARTIAL else path
                homes[self._project_of[path], found.namespace, found.name].setdefault(path, mark)
        for (_, namespace, _), marks in homes.items():
            if len(set(marks.values())) > 1:
                yield from (((path, namespace), mark) for path, mark in marks.items())

    def _spread_suffixes(self) -> None:
        """Gives a file's suffix to the other files of its partial types, whose parts must have one `package`."""
        parts: dict[tuple[str, str, str, int], list[str]] = defaultdict(list)
        shared_by: dict[tuple[str, str], list[list[str]]] = defaultdict(list)
        for path in sorted(self.sources):
            for found in (one for one in _outermost(self.sources[path]) if one.flags & Flag.PARTIAL):
                files = parts[self._project_of[path], found.namespace, found.name, len(found.type_parameters)]
                files.append(path)
                shared_by[path, found.namespace].append(files)
        pending = sorted(self._package_suffixes)
        for path, namespace in pending:  # the list grows meanwhile
            for files in shared_by.get((path, namespace), ()):
                new = [(other, namespace) for other in files if (other, namespace) not in self._package_suffixes]
                self._package_suffixes |= dict.fromkeys(new, self._package_suffixes[path, namespace])
                pending += new
                files.clear()

    def module(self, path: str) -> str:
        return f"project:{self._project_of[path]}"

    def package(self, path: str, namespace: str) -> str:
        project = self._project_of[path][: -len(".csproj")]
        return ":".join(filter(None, (project, namespace, self._package_suffixes.get((path, namespace))))) or "global"

    def qualifier(self, path: str, namespace: str) -> str:
        return namespace

    def find(self, importer: str, specifier: str) -> str | None:
        return None if specifier else ""

    def ambient(self, path: str) -> Iterable[str]:
        return (path,)

    def implied_imports(self, path: str) -> Iterable[tuple[str, str]]:
        for found in self._razor_imports(path):
            yield from self.sources[found].manifest["usings"]
        yield from self._projects.usings(path)
        yield from (("*", namespace) for namespace in _SDK_USINGS)

    def implied_definitions(self, path: str, name: str) -> Sequence[tuple[str, int]]:
        """What a Razor file's imports files `@inject`."""
        return [
            (found, index)
            for found in self._razor_imports(path)
            for index, definition in enumerate(self.sources[found].definitions)
            if definition.name == name and definition.kind == "property"
        ][:1]

    def _razor_imports(self, path: str) -> Iterable[str]:
        return () if path.endswith(".cs") else imports_files(path, self.sources)

    def sees(self, importer: str, path: str) -> bool:
        return self._projects.uses(importer, path) is not False

    def built_with(self, importer: str, path: str) -> bool:
        return importer not in self.sources or path not in self.sources or bool(self._projects.uses(importer, path))

    def provides(self) -> Mapping[str, str]:
        """The repository's namespaces, without platform namespaces such as `System` that it only adds to."""
        own = {posixpath.basename(project).partition(".")[0] for project in self._projects.paths}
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
