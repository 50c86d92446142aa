"""Finds the sources that have failed, are stale or have shrunk, from the lake alone.

Dagster's checks, the nightly alert and `codelake status --check` share these rules. Dagster's own freshness policy
would be met by any partition, so one repository, or a backfill, would hide the others.
"""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from functools import cached_property, partial

from pipeline.errors import CodelakeError, InputError, StoreError
from pipeline.indexing import nightly_day
from pipeline.lake.config import read_config
from pipeline.lake.history import read_history
from pipeline.lake.lake import Lake
from pipeline.lake.outcomes import Failure, one_line, read_failures
from pipeline.lake.records import Ref
from pipeline.lake.refs import current_refs, read_ref, repositories
from pipeline.nights import GRACE_HOURS, configured_first_day, last_night

MAX_DROP = 0.3

Rule = Callable[[str], str | None]  # gives the reason why a source breaks it, or None


def problem_of(rule: Rule, repo: str) -> str | None:
    try:
        return rule(repo)
    except StoreError:  # it says nothing about this source, and each further one would wait for it again
        raise
    except (CodelakeError, OSError) as error:  # one source must not hide the others
        return f"cannot be checked: {one_line(error)}"


def has_dropped(earlier: Ref, nodes: int, edges: int) -> bool:
    return nodes < (1 - MAX_DROP) * earlier.node_count or edges < (1 - MAX_DROP) * earlier.edge_count


class Health:
    """The state of all sources at one moment. It reads the settings, the refs and the failures once each.

    `failed`, `stale` and `shrunk` give the reason for each source that breaks the rule. A night is due `grace` after
    its tick.
    """

    def __init__(self, lake: Lake, now: datetime, grace: timedelta = timedelta(hours=GRACE_HOURS)) -> None:
        self.lake, self.config = lake, read_config(lake)
        self.night = last_night(self.config.schedule, now)
        self.night_past_grace = last_night(self.config.schedule, now.astimezone(UTC) - grace)
        self._first_day = configured_first_day(self.config.schedule) or date.min

    def failed(self) -> dict[str, str]:
        """The sources whose last failure is not mended."""
        return self._for_each_source(self.why_failed)

    def stale(self) -> dict[str, str]:
        """The sources that lack the day which the schedule last asked for."""
        return self._for_each_source(self.why_stale)

    def shrunk(self) -> dict[str, str]:
        """The sources whose nodes or edges have dropped since the day before last night's."""
        return self._for_each_source(self.why_shrunk)

    def _for_each_source(self, rule: Rule) -> dict[str, str]:
        repos, check = sorted(self.config.sources), partial(problem_of, rule)
        # The first goes alone, since it reads what all of them share.
        problems = [*map(check, repos[:1]), *self.lake.map(check, repos[1:])]
        return {repo: problem for repo, problem in zip(repos, problems, strict=True) if problem}

    def current(self, repo: str) -> Ref | None:
        return read_ref(self.lake, repo) if self._currents is None else self._currents.get(repo)

    def latest(self, repo: str) -> Ref | None:
        """The current build, or the latest day of a source that has only been backfilled."""
        if repo not in self._stored:  # looking for a history that is not there takes several requests
            return None
        return self.current(repo) or next(reversed(read_history(self.lake, repo).days.values()), None)

    @cached_property
    def _currents(self) -> dict[str, Ref] | None:
        """None if a ref is damaged. Each is then read alone."""
        try:
            return {ref.repo: ref for ref in current_refs(self.lake)}
        except InputError:
            return None

    @cached_property
    def _stored(self) -> set[str]:
        return set(repositories(self.lake))

    @cached_property
    def _failures(self) -> dict[str, Failure]:
        return read_failures(self.lake)

    def why_failed(self, repo: str) -> str | None:
        failure = self._failures.get(repo)
        if failure is None or failure.is_mended(self.current(repo)):
            return None
        return f"{failure.day} was not built: {failure.cause}"

    def why_stale(self, repo: str) -> str | None:
        current = self.current(repo)
        due = self._due_day(repo, current, self.night_past_grace)
        if due < self._first_day or (current and current.day >= due.isoformat()):
            return None
        return f"has {current.day if current else 'no current build'}; {due} is due"

    def why_shrunk(self, repo: str) -> str | None:
        """Compares with each day back to the one before last night's, so that building today does not hide a drop."""
        if (latest := self.latest(repo)) is None:
            return None
        start = min(self._due_day(repo, latest, self.night), date.fromisoformat(latest.day))
        for day, earlier in reversed(read_history(self.lake, repo).days.items()):
            if day < latest.day and has_dropped(earlier, latest.node_count, latest.edge_count):
                return f"{_size(latest)}; {_size(earlier)}"
            if day < start.isoformat():
                break
        return None

    def _due_day(self, repo: str, latest: Ref | None, night: date) -> date:
        """The day that the schedule asks for on `night`. A source with a built commit needs no call to git."""
        if latest and latest.commit:
            return night - timedelta(1)
        return nightly_day(self.lake, self.config.sources[repo], night)


def _size(ref: Ref) -> str:
    return f"{ref.node_count} nodes and {ref.edge_count} edges on {ref.day}"
