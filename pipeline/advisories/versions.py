"""Decides whether a version is among an advisory's, by OSV's algorithm and each ecosystem's order of versions."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from univers import versions as schemes
from univers.nuget import InvalidNuGetVersion

from pipeline.advisories.osv import Range

Version = Any  # univers has no annotations
Verdict = Literal["affected", "unaffected", "unpinned", "incomparable"]

_NUMBERS = re.compile(r"v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-?([A-Za-z0-9][\w.-]*))?")
_LOWER_BOUND = re.compile(r"(?:>=?|\^|~[>=]?|\[|\(|==?)?\s*v?(\d+(?:\.\d+)*)(?:\.[*xX+])?\s*(?:$|[,\s\])])")


class Outcome(NamedTuple):
    verdict: Verdict
    fixed_version: str | None = None


class _IncomparableError(Exception):
    pass


def _semantic(text: str) -> Version:
    """Build metadata, such as Go's `+incompatible`, has no order. Go's own releases are written `1.21` or `1.21rc2`."""
    if not (found := _NUMBERS.fullmatch(text.partition("+")[0].removeprefix("go"))):
        raise ValueError(text)
    *numbers, prerelease = found.groups()
    return schemes.SemverVersion(".".join(number or "0" for number in numbers) + (f"-{prerelease}" * bool(prerelease)))


def _composer(text: str) -> Version:
    """Composer's order (dev, alpha, beta, RC, stable, patch) is that of PEP 440, and not that of SemVer."""
    return schemes.PypiVersion(re.sub(r"(?i)[.-]?(?:patch|pl|p)[.-]?(\d*)$", r".post\1", text.partition("+")[0]))


def _maven(text: str) -> Version:
    if re.search(r"[$\[(+@]|^(?:latest|release)\b", text, re.IGNORECASE):
        raise ValueError(text)
    return schemes.MavenVersion(re.sub(r"(?i)[.-]release$", "", text))


_PARSERS: dict[str, Callable[[str], Version]] = {
    "pypi": lambda text: schemes.PypiVersion(text.partition("+")[0]),  # a local build has the code of its release
    "npm": _semantic,
    "golang": _semantic,
    "cargo": _semantic,
    "maven": _maven,
    "nuget": schemes.NugetVersion,
    "gem": schemes.RubygemsVersion,
    "composer": _composer,
}


@lru_cache(maxsize=100_000)
def _parsed(ecosystem: str, text: str) -> Version | None:
    with suppress(ValueError, InvalidNuGetVersion):
        return _PARSERS[ecosystem](text.strip())
    return None


def _version(ecosystem: str, text: str) -> Version:
    if (version := _parsed(ecosystem, text)) is None:
        raise _IncomparableError
    return version


class _Interval(NamedTuple):
    first: Version | None  # None is before all versions
    end: Version | None = None  # None is after all versions
    has_end: bool = False  # whether `end` itself is affected
    fixed: str | None = None

    def reaches(self, version: Version) -> bool:
        return self.end is None or bool(version <= self.end if self.has_end else version < self.end)

    def holds(self, version: Version) -> bool:
        return (self.first is None or self.first <= version) and self.reaches(version)


def _intervals(ecosystem: str, given: Range) -> list[_Interval]:
    """Events may come in any order. At one version, a fix comes before an introduction, and that before a last one."""
    events = []
    for event in given.events:
        for order, text in enumerate((event.fixed, event.introduced, event.last_affected)):
            if text and not (order == 1 and text == "0"):
                events.append((_version(ecosystem, text), order, text))
    intervals = []
    opened = _Interval(None) if any(event.introduced == "0" for event in given.events) else None
    if opened is None and not any(order == 1 for _, order, _ in events):
        raise _IncomparableError
    for version, order, text in sorted(events):
        if order == 1:
            opened = opened or _Interval(version)
        elif opened:
            intervals.append(_Interval(opened.first, version, order == 2, text if order == 0 else None))
            opened = None
    intervals += [opened] if opened else []
    limits = [event.limit for event in given.events if event.limit]
    if not limits or any("*" in limit for limit in limits):
        return intervals
    limit = max(_version(ecosystem, limit) for limit in limits)
    return [_Interval(each.first, limit) if each.reaches(limit) else each for each in intervals]


class AffectedVersions:
    """The versions of one package that one advisory affects."""

    def __init__(self, ecosystem: str, ranges: Sequence[Range], listed: Sequence[str]) -> None:
        self._ecosystem, self._listed = ecosystem, listed
        self._intervals: list[_Interval] = []
        ordered = [each for each in ranges if each.type.upper() != "GIT"]
        self._is_complete = bool(ordered or listed)  # commits alone say nothing of versions
        for each in ordered:
            try:
                self._intervals += _intervals(ecosystem, each)
            except _IncomparableError:
                self._is_complete = False

    def of_version(self, text: str) -> Outcome:
        if self._has_all():
            return Outcome("affected")
        if (version := _parsed(self._ecosystem, text)) is None:
            return Outcome("affected" if text in self._listed else "incomparable")
        if any(each.holds(version) for each in self._intervals) or any(
            version == other for other in self._listed_versions()
        ):
            return Outcome("affected", self._first_fix(version))
        return Outcome("unaffected" if self._is_complete else "incomparable")

    def of_requirement(self, requirement: str) -> Outcome:
        """A requirement rules an advisory out only if all that it allows is later than all that is affected."""
        if self._has_all():
            return Outcome("affected")
        lowest = _lowest_allowed(self._ecosystem, requirement)
        if lowest is None:
            return Outcome("unpinned", self._first_fix(None))
        is_reached = any(each.reaches(lowest) for each in self._intervals)
        if is_reached or not self._is_complete or any(other >= lowest for other in self._listed_versions()):
            return Outcome("unpinned", self._first_fix(lowest))
        return Outcome("unaffected")

    def _has_all(self) -> bool:
        return any(each.first is None and each.end is None for each in self._intervals)

    def _listed_versions(self) -> list[Version]:
        return [version for text in self._listed if (version := _parsed(self._ecosystem, text)) is not None]

    def _first_fix(self, version: Version | None) -> str | None:
        """The first fix after the version that no other range affects. Without a version, the last of all."""
        fixes = sorted(
            (each.end, each.fixed)
            for each in self._intervals
            if each.fixed and not any(other.holds(each.end) for other in self._intervals)
        )
        if version is None:
            return fixes[-1][1] if fixes else None
        return next((text for end, text in fixes if end > version), None)


def _lowest_allowed(ecosystem: str, requirement: str) -> Version | None:
    """The bound of a requirement such as `^1.2`, `<3,>=2.1` or `[1.0,2.0)`. One with alternatives gives none."""
    if "|" in requirement or len(re.findall(r"[\[(]", requirement)) > 1:
        return None
    is_interval = requirement.lstrip().startswith(("[", "("))
    clauses = [requirement] if is_interval else requirement.split(",")
    found = next(filter(None, (_LOWER_BOUND.match(clause.strip()) for clause in clauses)), None)
    return _parsed(ecosystem, found[1]) if found else None
