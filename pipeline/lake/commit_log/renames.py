"""Finds the file that each change of a history belongs to, and the name that the file has last.

A name means different files at different commits, and on branches that run side by side. So each time that a file takes
a name is recorded as a *tenure*, with the commits that began and ended it. A change belongs to the tenure of its path
that its commit's ancestors have begun and not ended.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from extractors.traversal import reachable
from pipeline.lake.schema.commit_log import ADDED, MODIFIED, RENAMED, RESTORED

Parents = Mapping[str, Sequence[str]]  # by commit
Step = tuple[str, str, str | None]  # a change's kind, its path, and its path before a rename

_TENURES_TRIED = 32  # the latest of a name; this bounds the work for a file that is added and deleted all the time


def ancestors_first(parents: Parents, tip: str) -> list[str]:
    """The tip and its ancestors, each after its parents. Two commits are in the same order whichever tip has them."""
    commits = set(reachable([tip], parents.__getitem__))
    children = defaultdict(list)
    for commit in commits:
        for parent in parents[commit]:
            children[parent].append(commit)
    waiting = {commit: len(parents[commit]) for commit in commits}
    level, ordered = [commit for commit in commits if not parents[commit]], []
    while level:
        ordered += sorted(level)
        following = [child for commit in level for child in children[commit]]
        for child in following:
            waiting[child] -= 1
        level = [child for child in set(following) if not waiting[child]]
    return ordered


@dataclass(slots=True)
class _Tenure:
    file: int
    name: str
    begun_by: list[int]  # commits, by their place in the order
    ended_by: list[int] = field(default_factory=list)
    was_renamed: bool = False


class _Ancestry(NamedTuple):
    """A set of commits: all places below `start`, and a bit for each one after. So it is as long as a branch lives."""

    start: int = 0
    bits: int = 0

    def union(self, other: "_Ancestry") -> "_Ancestry":
        start = max(self.start, other.start)
        bits = self.bits >> (start - self.start) | other.bits >> (start - other.start)
        full = (~bits & (bits + 1)).bit_length() - 1
        return _Ancestry(start + full, bits >> full)

    def with_place(self, place: int) -> "_Ancestry":
        return self.union(_Ancestry(self.start, 1 << (place - self.start)))

    def has_any(self, places: Iterable[int]) -> bool:
        return any(place < self.start or self.bits >> (place - self.start) & 1 for place in places)

    def holds(self, tenure: _Tenure) -> bool:
        return self.has_any(tenure.begun_by) and not self.has_any(tenure.ended_by)


class _Files:
    """Files are numbers. Two that turn out to be one, as after a cherry-pick and a merge, are joined."""

    def __init__(self) -> None:
        self._by_name: dict[str, list[_Tenure]] = defaultdict(list)
        self._tenures: list[_Tenure] = []
        self._joined: list[int] = []

    def apply(self, steps: Sequence[Step], before: _Ancestry, place: int) -> list[int]:
        """Record one commit's changes, and return the file of each."""
        files = []
        for kind, path, old_path in steps:
            if kind in (ADDED, RESTORED):
                file = self._latest(path, before) if kind == RESTORED else None
                file = self._begin(file, path, before, place)
            else:
                held = self._holders(old_path or path, before) or [self._assumed(old_path or path, before, place)]
                file = self._join(held)
                for tenure in held if kind != MODIFIED else ():
                    tenure.ended_by.append(place)
                    tenure.was_renamed |= kind == RENAMED
                if kind == RENAMED:
                    self._begin(file, path, before, place)
            files.append(file)
        return files

    def last_names(self, tip: _Ancestry) -> list[str | None]:
        """By file. One that is gone has no name if another file has taken it."""
        last = {self._root(each.file): each for each in self._tenures}
        alive = {self._root(each.file): each for each in self._tenures if tip.holds(each)}
        gone = sorted((each for file, each in last.items() if file not in alive), key=lambda each: each.begun_by[0])
        keepers = {each.name: self._root(each.file) for each in (*gone, *alive.values())}
        names = {file: name for name, file in keepers.items()} | {file: each.name for file, each in alive.items()}
        return [names.get(self._root(file)) for file in range(len(self._joined))]

    def _recent(self, name: str) -> list[_Tenure]:
        return self._by_name[name][-_TENURES_TRIED:]

    def _holders(self, name: str, before: _Ancestry) -> list[_Tenure]:
        return [each for each in self._recent(name) if before.holds(each)]

    def _latest(self, name: str, before: _Ancestry) -> int | None:
        """The file that was last deleted under this name."""
        last = next((each for each in reversed(self._recent(name)) if before.has_any(each.begun_by)), None)
        return last.file if last and not last.was_renamed else None

    def _assumed(self, name: str, before: _Ancestry, place: int) -> _Tenure:
        """A tenure for a file that only a merge has added, or has kept although one side deleted it."""
        return self._add(self._latest(name, before), name, place)

    def _begin(self, file: int | None, name: str, before: _Ancestry, place: int) -> int:
        for each in self._recent(name):
            if file is not None and self._root(each.file) == self._root(file) and not before.has_any(each.begun_by):
                each.begun_by.append(place)  # another branch has made the same rename
                return file
        return self._add(file, name, place).file

    def _add(self, file: int | None, name: str, place: int) -> _Tenure:
        if file is None:
            self._joined.append(file := len(self._joined))
        self._tenures.append(tenure := _Tenure(file, name, [place]))
        self._by_name[name].append(tenure)
        return tenure

    def _join(self, tenures: Sequence[_Tenure]) -> int:
        first = self._root(tenures[0].file)
        for each in tenures[1:]:
            self._joined[self._root(each.file)] = first
        return first

    def _root(self, file: int) -> int:
        while self._joined[file] != file:
            self._joined[file] = file = self._joined[self._joined[file]]
        return file


def last_names(ordered: Sequence[str], parents: Parents, steps: Mapping[str, Sequence[Step]]) -> list[str | None]:
    """The last name of each step's file. The commits are `ordered` by `ancestors_first`, and so is the result."""
    files, changed = _Files(), []
    children = Counter(parent for commit in ordered for parent in parents[commit])
    reached: dict[str, _Ancestry] = {}  # kept only until a commit's last child has been seen
    for place, commit in enumerate(ordered):
        before = reduce(_Ancestry.union, (reached[parent] for parent in parents[commit]), _Ancestry())
        for parent in parents[commit]:
            children[parent] -= 1
            if not children[parent]:
                del reached[parent]
        changed += files.apply(steps.get(commit, ()), before, place)
        reached[commit] = before.with_place(place)
    names = files.last_names(reached[ordered[-1]])
    return [names[file] for file in changed]
