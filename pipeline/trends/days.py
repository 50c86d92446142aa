"""Chooses the built days that a trend shows, and finds each day's builds."""

from bisect import bisect_right
from datetime import date
from itertools import count, pairwise

from pipeline.errors import UsageError
from pipeline.lake.history import read_history
from pipeline.lake.lake import Lake
from pipeline.lake.records import Ref
from pipeline.query.history.moments import chosen_repositories, ends_a_day, refs_at
from pipeline.query.symbols import abridged

MAX_DAYS = 120


class Timeline:
    def __init__(self, lake: Lake, repo: str, until: str = "", length: int = 0) -> None:
        """`until` is a moment, as `--at` takes it. `length` is in days, and 0 stands for the whole history."""
        self._chosen = chosen_repositories(lake, repo or None)
        self._refs = {name: own for name in chosen_repositories(lake, None) if (own := read_history(lake, name).days)}
        self._days = {name: list(own) for name, own in self._refs.items()}
        ends = [ref.day for ref in refs_at(lake, until) if ends_a_day(lake, ref)] if until else []
        self._is_unplaced, last = bool(until) and not ends, max(ends, default="9999")
        built = sorted({day for name in self._chosen for day in self._days.get(name, ()) if day <= last})
        if not built:
            raise UsageError(f"{repo or 'the lake'} has no built day{f' up to {last}' * bool(until)}: index it first")
        self._built = [day for day in built if not length or _number(built[-1]) - _number(day) < length]
        self.days = _thinned(self._built)

    def refs_on(self, day: str, *, of_all: bool = False) -> list[Ref]:
        """The builds of the chosen repositories, or of all."""
        names = self._refs if of_all else [name for name in self._chosen if name in self._refs]
        places = ((name, bisect_right(self._days[name], day)) for name in names)
        return [self._refs[name][self._days[name][place - 1]] for name, place in places if place]

    def first_day(self, repo: str) -> str:
        return self._days[repo][0]

    def starts(self) -> dict[str, str]:
        """The first day of each repository that is shown."""
        return {ref.repo: self.first_day(ref.repo) for ref in self.refs_on(self.days[-1])}

    def notes(self, *, adds_up: bool) -> list[str]:
        """What else than the code moves the values. `adds_up` says that a value spans several repositories."""
        notes = ["the chosen commit ends no day, so all days are shown"] * self._is_unplaced
        if len(self.days) < len(self._built):
            notes.append(f"{len(self.days)} of the {len(self._built):,} built days are shown, evenly spread")
        starts = self.starts()
        if adds_up and (late := [f"{name} on {day}" for name, day in starts.items() if day > self.days[0]]):
            notes.append(f"the values jump where a repository's history starts: {abridged(late, 4)}")
        rebuilt = [
            f"{name} on {later.day}"
            for name in starts
            for earlier, later in pairwise(self._refs[name].values())
            if earlier.fingerprint != later.fingerprint and self.days[0] < later.day <= self.days[-1]
        ]
        if rebuilt:
            notes.append(f"the values may jump where other settings or a new release took over: {abridged(rebuilt, 4)}")
        return notes


def _thinned(days: list[str]) -> list[str]:
    """The last built day of each period. The periods are fixed, so that a new day leaves the earlier choices alone."""
    periods = ({(_number(day) - 1) // (7 * 2**power if power >= 0 else 1): day for day in days} for power in count(-1))
    return next(list(own.values()) for own in periods if len(own) <= MAX_DAYS)


def _number(day: str) -> int:
    return date.fromisoformat(day).toordinal()
