"""Finds each Java file's package and classpath, and the library that an undefined name comes from."""

from collections.abc import Mapping, Sequence
from typing import Any

from extractors.facts import Facts
from extractors.language import Layout
from extractors.languages.java.classpaths import UNKNOWN_POSITION, Classpaths
from extractors.languages.java.libraries import PACKAGES_OF
from extractors.languages.java.platforms import RANKS, platform_rank


class JavaLayout(Layout):
    """A package is a namespace. A node's `package` is its file, since two build modules may declare the same class."""

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._classpaths = Classpaths(manifests)
        self.hides_files = bool(manifests)

    def sees(self, importer: str, path: str) -> bool:
        return self._classpaths.position(importer, path) is not None

    def precedence(self, importer: str, path: str) -> int:
        position = self._classpaths.position(importer, path)
        return (UNKNOWN_POSITION if position is None else position) * RANKS + platform_rank(importer, path)

    def _package_of(self, path: str) -> str:
        definitions = self.sources[path].definitions
        return definitions[1].name if len(definitions) > 1 and definitions[1].kind == "namespace" else ""

    def module(self, path: str) -> str:
        return path if self._package_of(path) else ""

    def provides(self) -> Mapping[str, str]:
        return {package: package for path in self.sources if (package := self._package_of(path))}

    def undefined(self, name: str, wildcards: Sequence[str], called: bool) -> str:
        """Guess which wildcard import supplies a name: a static one for methods and constants, a package for types."""
        known = [home for home in PACKAGES_OF.get(name, ()) if home == "java.lang" or home in wildcards]
        if not (called or name[:1].isupper()):
            return name
        static = called or (name.isupper() and "_" in name)
        offering = known or [source for source in wildcards if source.rpartition(".")[2][:1].isupper() == static]
        return f"{offering[0]}.{name}" if len(offering) == 1 else name
