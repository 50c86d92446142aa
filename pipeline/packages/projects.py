"""Finds which of a module's possible providers the manifests and lock files around a file name."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from extractors.paths import folders_above
from pipeline.packages.ecosystem import Match, Package


class Mention(NamedTuple):
    """A row of `dependencies`."""

    path: str
    package: Package
    is_direct: bool
    requirement: str | None
    version: str | None


class Choice(NamedTuple):
    match: Match
    status: str
    requirement: str | None
    version: str | None
    manifests: list[str]


class Projects:
    """The manifests and lock files of one ecosystem. Each holds for its folder and for all below it."""

    def __init__(self, mentions: Iterable[Mention], code_folders: Set[str] | None = None) -> None:
        """With `code_folders`, a manifest without code beside or below it, as in `requirements/`, holds further up."""
        self._mentions: dict[tuple[str, Package], list[Mention]] = defaultdict(list)
        self._paths: dict[Package, set[str]] = defaultdict(set)
        for mention in mentions:
            self._paths[mention.package].add(mention.path)
            above = folders_above(mention.path)
            home = next((each for each in above if code_folders is None or each in code_folders), "")
            self._mentions[home, mention.package].append(mention)
        self._homes = {home for home, _ in self._mentions}
        self._floats = code_folders is not None

    def homes_of(self, path: str) -> tuple[str, ...]:
        """The folders whose manifests hold for a file, innermost first. Requirements files may hold for any without."""
        homes = tuple(folder for folder in folders_above(path) if folder in self._homes)
        return homes or (tuple(sorted(self._homes)) if self._floats else ())

    def choose(self, matches: Sequence[Match], homes: Sequence[str]) -> Choice:
        """The best match that holds here. If only other projects of the repository have any, the best of those."""
        for match in matches:
            by_home = [own for home in homes if (own := self._mentions.get((home, match.package)))]
            if by_home:
                direct = [own for each in by_home if (own := [mention for mention in each if mention.is_direct])]
                nearest = (direct or by_home)[0]
                requirement = _only(mention.requirement for mention in nearest)
                version = _only(mention.version for mention in nearest)
                paths = sorted({mention.path for each in by_home for mention in each})
                return Choice(match, "declared" if direct else "indirect", requirement, version, paths)
        elsewhere = self._paths[matches[0].package] if self._floats else ()
        return Choice(matches[0], "undeclared", None, None, sorted(elsewhere))

    def choose_all(self, matches: Sequence[Match], homes: Sequence[str]) -> list[Choice]:
        """The best, and any others here that are known to fill the same module, as `psycopg2-binary` does."""
        best = self.choose(matches, homes)
        rivals = {match.package: match for match in matches if match.basis == "known" and self._floats}
        others = (self.choose([match], homes) for package, match in rivals.items() if package != best.match.package)
        return [best, *(choice for choice in others if choice.status == "declared")]


def _only(values: Iterable[str | None]) -> str | None:
    distinct = set(filter(None, values))
    return distinct.pop() if len(distinct) == 1 else None


def folders_with(paths: Iterable[str]) -> set[str]:
    return {above for folder in {posixpath.dirname(path) for path in paths} for above in folders_above(f"{folder}/_")}
