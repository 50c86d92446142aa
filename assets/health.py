"""Evaluates every check for every source, from the lake and the run history, whichever run happened to be last.

Reading a source costs requests to the store, so its findings are kept in Dagster's database, which all machines share.
A run evaluates only its own source. The sensor evaluates those whose inputs have changed, and two others in turn.
"""

import time
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime, timedelta
from functools import cached_property, partial

import dagster as dg
import msgspec
import polars as pl
from msgspec import Struct

from assets.checks import has_nodes, no_file_failed, no_sudden_drop, rows_are_valid
from assets.failures import Attempt, failed_runs, open_failure
from assets.names import Names
from pipeline import identity
from pipeline.errors import CodelakeError, InputError
from pipeline.health import Health, Rule, problem_of
from pipeline.lake.lake import Lake
from pipeline.lake.reading import scan
from pipeline.nights import zone_of

FRESH, NO_RUN_FAILED = "sources_are_fresh", "no_run_failed"
_PATHS_SHOWN = 3
_IN_TURN = 2  # so that a change which moves no `current` ref, such as a backfill of old days, is seen too
_TICK_SECONDS = 30  # Dagster gives a sensor 60; the next tick takes the sources that are left


class Findings(Struct):
    """What the checks say of one source."""

    inputs: str = ""  # a hash of what they depend on
    checked_at: float = 0
    problems: dict[str, str] = {}  # by check
    files_of: str = ""  # the build and day whose files were read for `no_file_failed`


class SourceChecks:
    """The checks of all sources at one moment."""

    def __init__(self, instance: dg.DagsterInstance, lake: Lake, names: Names, now: datetime) -> None:
        self._instance, self._names, self._health = instance, names, Health(lake, now)
        self._today = now.astimezone(zone_of(self._health.config.schedule)).date()
        self.sources = sorted(self._health.config.sources)
        self._findings = self._load()

    @property
    def is_complete(self) -> bool:
        """Whether every source has findings. Until then, no result can speak for all."""
        return len(self._findings) == len(self.sources)

    def problems(self, check: str) -> dict[str, str]:
        """The reason for each source that failed the check when it was last evaluated."""
        return {repo: own.problems[check] for repo, own in sorted(self._findings.items()) if check in own.problems}

    def evaluate(self, repos: Iterable[str]) -> None:
        for repo in repos:
            if repo in self._health.config.sources:
                self._findings[repo] = findings = self._evaluate(repo)
                # One at a time: on SQLite, Dagster drops the new keys of a batch that also has a known one.
                stored = {self._key(repo): msgspec.json.encode(findings).decode()}
                self._instance.daemon_cursor_storage.set_cursor_values(stored)

    def evaluate_changed(self) -> None:
        deadline = time.monotonic() + _TICK_SECONDS
        known = {repo: self._findings.get(repo, Findings()) for repo in self.sources}
        oldest_first = sorted(known, key=lambda repo: known[repo].checked_at)
        changed = {repo for repo in known if known[repo].inputs != self._inputs(repo)}
        others = [repo for repo in oldest_first if repo not in changed]
        self.evaluate(_until(deadline, [*(repo for repo in oldest_first if repo in changed), *others[:_IN_TURN]]))

    def _key(self, repo: str) -> str:
        return f"codelake/{self._names.name('findings')}/{repo}"

    def _load(self) -> dict[str, Findings]:
        repos = {self._key(repo): repo for repo in self.sources}
        stored = self._instance.daemon_cursor_storage.get_cursor_values(set(repos))
        return {repos[key]: msgspec.json.decode(value, type=Findings) for key, value in stored.items()}

    def _inputs(self, repo: str) -> str:
        health = self._health
        try:
            current: object = health.current(repo)
        except InputError as error:  # a damaged ref
            current = str(error)
        settings = health.config.sources[repo], health.config.schedule
        runs = [(attempt.run.run_id, attempt.day) for attempt in self._failed_runs.get(repo, [])]
        return identity.key(msgspec.json.encode([current, settings, health.night, health.night_past_grace, runs]).hex())

    def _evaluate(self, repo: str) -> Findings:
        findings = Findings(self._inputs(repo), time.time())
        rules: dict[str, Rule] = {
            FRESH: self._health.why_stale,
            no_sudden_drop.__name__: self._health.why_shrunk,
            no_file_failed.__name__: partial(self._failed_files, findings=findings),
            NO_RUN_FAILED: partial(self._failed, findings=findings),
        }
        for check, rule in rules.items():
            if problem := problem_of(rule, repo):
                findings.problems[check] = problem
        return findings

    def _failed(self, repo: str, findings: Findings) -> str | None:
        """Also adds the blocking checks that stopped the run to the findings."""
        failure = open_failure(self._instance, self._health.lake, self._names, self._failed_runs.get(repo, []))
        if failure is None:
            return None
        blocking = failure.blocked_by & {has_nodes.__name__, rows_are_valid.__name__}
        findings.problems |= dict.fromkeys(blocking, failure.summary)
        return failure.summary

    def _failed_files(self, repo: str, findings: Findings) -> str | None:
        if (latest := self._health.latest(repo)) is None:
            return None
        files_of, known = f"{latest.build} {latest.day}", self._findings.get(repo)
        if known and known.files_of == files_of:
            findings.files_of = files_of
            return known.problems.get(no_file_failed.__name__)
        try:
            files = scan(self._health.lake, "files", repo, latest.build)
            paths = files.filter(status="failed").select("path").sort("path").collect()["path"]
        except pl.exceptions.PolarsError as error:
            raise CodelakeError(str(error)) from error
        findings.files_of = files_of
        if paths.is_empty():
            return None
        more = f" and {len(paths) - _PATHS_SHOWN} more" if len(paths) > _PATHS_SHOWN else ""
        return f"failed on {latest.day}: {', '.join(paths[:_PATHS_SHOWN])}{more}"

    @cached_property
    def _failed_runs(self) -> dict[str, list[Attempt]]:
        """The failed runs since last night's day. A source that lacks an earlier night is reported as stale instead."""
        first = self._health.night_past_grace - timedelta(1)
        return failed_runs(self._instance, self._names, self.sources, first, self._today)


def _until(deadline: float, repos: Collection[str]) -> Iterator[str]:
    for repo in repos:
        yield repo
        if time.monotonic() > deadline:
            return
