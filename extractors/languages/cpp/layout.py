"""Finds the file that an `#include` names, and which files end up in one translation unit."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from extractors.facts import Facts
from extractors.language import Inclusion, Layout
from extractors.languages.cpp import standard
from extractors.languages.cpp.compile_commands import include_folders
from extractors.languages.cpp.platforms import mismatch, platform_of
from extractors.paths import joined, nearest
from extractors.traversal import reachable

_TEST_PATH = re.compile(
    r"(^|/)(?i:tests?|testing|unit_?tests?|testsuite)/|(^|/)tests?[_.-][^/]*$|([_.-](unit)?tests?|[a-z]Tests?)\.\w+$"
)
_SOURCE = re.compile(r"\.(?:c|cc|cpp|cxx|c\+\+)$", re.IGNORECASE)
_STAND_IN = re.compile(r"(^|/)no[_-][^/]*$|(^|[/_.-])(stubs?|dummy|fakes?|mocks?|noop|none)[/_.-]", re.IGNORECASE)
_FOREIGN = 2


def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


def _stem(path: str) -> str:
    return path.rpartition(".")[0]


class CppLayout(Layout):
    """All files share one global namespace. A file's nodes are still its own, since two programs may share a name."""

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        super().__init__(sources, manifests)
        self._folders = include_folders(manifests, sources)
        self._all_folders = list(dict.fromkeys(folder for folders in self._folders.values() for folder in folders))
        self._platforms = {path: platform_of(path) for path in sources}
        self._numbers = {path: number for number, path in enumerate(sources)}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in sources:
            self._by_name[posixpath.basename(path)].append(path)
        self._found: dict[tuple[str, str, str], Sequence[str]] = {}
        self._reach: dict[str, tuple[int, int]] = {}

    def module(self, path: str) -> str:
        return ""

    def package(self, path: str, namespace: str) -> str:
        return f"{path}:{namespace}" if namespace else path

    def qualifier(self, path: str, namespace: str) -> str:
        return namespace

    def candidates(self, importer: str, specifier: str, form: str = "") -> Sequence[str]:
        if (key := (importer, specifier, form)) not in self._found:
            self._found[key] = self._search(*key)
        return self._found[key]

    def _search(self, importer: str, specifier: str, form: str) -> Sequence[str]:
        """The importer's folder comes first, then its include folders, and then any path that ends in the specifier."""
        folders = [] if form else [posixpath.dirname(importer)]
        for folder in (*folders, *self._folders.get(importer, self._all_folders)):
            if (path := joined(folder, specifier)) in self.sources and path != importer:
                return (path,)
        if form and (specifier in standard.HEADERS or specifier.startswith(standard.HEADER_FOLDERS)):
            return ()
        if form and importer in self._folders:
            return ()
        ending = "/" + joined("", specifier).replace("../", "")
        named = self._by_name.get(posixpath.basename(ending), ())
        found = [path for path in named if f"/{path}".endswith(ending) and path != importer]
        found = [path for path in found if self._mismatch(importer, path) < _FOREIGN] or found
        found = [path for path in found if is_test(importer) or not is_test(path)] or found
        return nearest(found, importer, str)

    def outside(self, importer: str, specifier: str) -> str | None:
        return f"<{specifier}>"

    def _mismatch(self, importer: str, path: str) -> int:
        return mismatch(self._platforms.get(importer), self._platforms[path])

    def built_with(self, importer: str, path: str) -> bool:
        is_default = mismatch(None, self._platforms.get(importer)) < _FOREIGN
        if is_default and _stem(path) in self._for_others and _stem(importer) not in self._for_others:
            return False
        return self._mismatch(importer, path) < _FOREIGN

    def precedence(self, importer: str, path: str) -> int:
        """What the build compiles wins, then what is no test or stub, and then what is for the importer's system."""
        is_left_out = importer in self._folders and path not in self._folders and bool(_SOURCE.search(path))
        is_stand_in = (not is_test(importer) and is_test(path)) or _STAND_IN.search(path) is not None
        return 8 * is_left_out + 4 * is_stand_in + self._mismatch(importer, path)

    def is_included(self, path: str) -> bool:
        return path in self._includers or not _SOURCE.search(path)

    def inclusion(self, importer: str, path: str) -> int:
        if importer not in self._reach:
            users = reachable([importer], lambda one: self._includers.get(one, ()))
            self._reach[importer] = self._mask([importer]), self._mask(users)
        included, beside = (mask >> self._numbers[path] & 1 for mask in self._reach[importer])
        if included or beside:
            return Inclusion.INCLUDED if included else Inclusion.BESIDE
        return Inclusion.APART if _SOURCE.search(path) else Inclusion.POSSIBLE

    def _mask(self, starts: list[str]) -> int:
        """A bit for each of these files and each that they include, however indirectly."""
        bits = bytearray(len(self._numbers) // 8 + 1)
        for number in map(self._numbers.__getitem__, reachable(starts, self._includes.__getitem__)):
            bits[number >> 3] |= 1 << (number & 7)
        return int.from_bytes(bits, "little")

    @cached_property
    def _includes(self) -> dict[str, list[str]]:
        """What each file includes in the default view. A file for another platform has no such view."""
        return {
            path: [
                found
                for specifier, form, is_active in facts.manifest or ()
                if is_active or self._mismatch("", path) == _FOREIGN
                for found in self.candidates(path, specifier, form)
            ]
            for path, facts in self.sources.items()
        }

    @cached_property
    def _for_others(self) -> set[str]:
        """The stems of the headers that only other platforms include. The source file of that name is theirs too."""
        wanted: dict[bool, set[str]] = {True: set(), False: set()}
        for path, facts in self.sources.items():
            for specifier, form, is_active in facts.manifest or ():
                stems = {_stem(found) for found in self.candidates(path, specifier, form)}
                wanted[is_active] |= stems - {_stem(path)}
        return wanted[False] - wanted[True]

    @cached_property
    def _includers(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, included in self._includes.items():
            for other in included:
                found[other].append(path)
        return dict(found)
