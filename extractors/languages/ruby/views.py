"""Finds the methods that a view may call by their bare names: helpers, and the members of its view component."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from extractors import expressions as ex
from extractors.facts import FUNCTION_KINDS, Facts, Flag

HELPER_METHOD = "helper_method"
IN_TESTS = re.compile(r"(?:^|/)(?:tests?|spec)/")

_HELPER = re.compile(r"(?:^|/)helpers/.*\.rb$")
_SEES_HELPERS = re.compile(r"(?:^|/)(?:(?:views|components)/.*\.erb|app/helpers/.*\.rb)$", re.IGNORECASE)

Place = tuple[str, int]  # a file, and the index of a definition in it


def exposed_names(facts: Facts) -> list[str]:
    """The names that a file passes to `helper_method`."""
    calls = (facts.expressions[one.expression] for one in facts.references if one.name == HELPER_METHOD)
    given = (facts.expressions[at] for call in calls if type(call) is ex.Call for at in call.arguments)
    return sorted(filter(None, map(ex.text_of, given)))


class Views:
    def __init__(self, sources: Mapping[str, Facts]) -> None:
        self._sources = sources

    def callable_from(self, path: str, name: str) -> list[Place]:
        """Rails gives every view all helpers of its application. Of controllers' methods, its own controller's win."""
        if not _SEES_HELPERS.search(path):
            return []
        folder, file = posixpath.split(path)
        components = (f"{folder}/{file.partition('.')[0]}.rb", f"{folder}.rb") if file.endswith(".erb") else ()
        if own := [place for found in components for known, place in self._members(found) if known == name]:
            return own[-1:]
        application, _, view = f"/{folder}".rpartition("/views/")
        found = self._helpers.get(name, [])
        found = [place for place in found if _application(place[0]) == _application(path)] or found
        controller = f"{application}/controllers/{view}_controller.rb"[1:]
        return [place for place in found if place[0] == controller] or found

    @cached_property
    def _helpers(self) -> dict[str, list[Place]]:
        found = defaultdict(list)
        for path, facts in sorted(self._sources.items()):
            is_helper = _HELPER.search(path) and not IN_TESTS.search(_application(path))
            if is_helper or facts.manifest:
                for name, place in self._members(path):
                    in_module = facts.definitions[facts.definitions[place[1]].parent].kind == "mixin"
                    if name in (facts.manifest or ()) or (is_helper and in_module):
                        found[name].append(place)
        return found

    def _members(self, path: str) -> Iterator[tuple[str, Place]]:
        for index, found in enumerate(self._sources[path].definitions if path in self._sources else ()):
            is_method = found.kind in FUNCTION_KINDS or found.kind == "property"
            if is_method and found.parent and found.name and not found.flags & Flag.STATIC:
                yield found.name, (path, index)


def _application(path: str) -> str:
    """The folder above the file's `app`, or else the file's own folder."""
    above, found, _ = f"/{path}".rpartition("/app/")
    return f"{above if found else posixpath.dirname(path)}/"
