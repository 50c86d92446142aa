"""Computes the measures that need a day's whole graph, and caches them by the builds that they were made from."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

from pipeline.identity import code_version, key
from pipeline.lake.cache import ReadersCache
from pipeline.lake.catalog import SQL_FOLDER
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.lake.past.restore import restoring_into
from pipeline.lake.records import Layer, Ref
from pipeline.lake.rules_sql import CLOSED_SCOPES, is_query
from pipeline.lake.schema.projects import PROJECT
from pipeline.lake.statements import statement
from pipeline.rules.definitions import Tables
from pipeline.trends.facts import Fact

_CACHE = "trends"
_BACKGROUND_PRIORITY = 10


class Group(Struct, frozen=True):
    """All that a trend can be split by."""

    repo: str | None
    language: str | None
    owners: tuple[str, ...]
    rule: str | None = None


class Summary(Struct, frozen=True):
    tallies: list[tuple[Group, int, int]]  # each with its amount, and the number of facts that it is a share of
    errors: dict[str, str] = {}  # by rule
    capped: list[str] = []  # the rules that have more violations than are counted


Details = list[tuple[Group, Fact]]


class Job:
    """The tested share of one build or, with `rules`, the violations of some builds."""

    def __init__(self, refs: list[Ref], rules: Tables | None = None, layers: Sequence[Layer] = ()) -> None:
        self.refs, self.rules, self._layers = refs, rules, layers if _queries(rules) else ()

    @cached_property
    def key(self) -> str:
        """A rule's query can read the layers too. Those that are made from builds follow from their members."""
        builds = (f"{ref.repo}={sorted(ref.parts)}" for ref in self.refs)
        layers = (
            f"{layer.name}={sorted(layer.members or layer.parts.values())}"
            for layer in self._layers
            if layer.scope == PROJECT or not (layer.members or layer.scope in CLOSED_SCOPES)
        )
        return key(_version(), json.dumps(self.rules), *builds, *layers)


def _queries(rules: Tables | None) -> set[str]:
    return {name for name, table in (rules or {}).items() if is_query(table)}


def cached_summary(lake: Lake, job: Job) -> Summary | None:
    return ReadersCache(lake, _CACHE).get(job.key, Summary)


def details(lake: Lake, job: Job) -> Details:
    """The untested functions, or the violations."""
    known = ReadersCache(lake, _CACHE).get(key(job.key, "details"), Details)
    return _measure(lake, job)[1] if known is None else known


def measure_apart(lake: Lake, job: Job, scratch: Path) -> Summary:
    """For a child process. Sixty restored builds would take sixty times a build's room, so it keeps none."""
    os.setpriority(os.PRIO_PROCESS, 0, max(_BACKGROUND_PRIORITY, os.getpriority(os.PRIO_PROCESS, 0)))
    with restoring_into(scratch):
        return _measure(lake, job)[0]


def _measure(lake: Lake, job: Job) -> tuple[Summary, Details]:
    connection = Connection(lake, job.refs)
    summary, rows = _tested(connection) if job.rules is None else _violations(connection, job.rules)
    if not _queries(job.rules) & summary.errors.keys():  # a query that ran out of time may pass on another try
        known = ReadersCache(lake, _CACHE)
        known.put(key(job.key, "details"), rows)
        known.put(job.key, summary)
    return summary, rows


def _tested(connection: Connection) -> tuple[Summary, Details]:
    functions, untested = Counter[Group](), Details()
    for row in connection.query(statement("trends/tested")).records():
        functions[group := Group(row["repo"], row.pop("language"), tuple(row.pop("owners")))] += 1
        if row.pop("is_untested"):
            untested.append((group, Fact(**row)))
    missed = Counter(group for group, _ in untested)
    return Summary([(group, count - missed[group], count) for group, count in functions.items()]), untested


def _violations(connection: Connection, rules: Tables) -> tuple[Summary, Details]:
    from pipeline.rules.evaluation import evaluate  # imports Polars

    outcomes = evaluate(connection.lake, rules, connection.catalog.refs)
    found = [one for outcome in outcomes if not outcome.error for one in outcome.violations]
    files = {row[:2]: row[2:] for row in connection.query(statement("trends/owned_files")).rows} if found else {}

    def rows() -> Iterator[tuple[Group, Fact]]:
        for one in found:
            language, node_hash, owners = files.get((one.repo, one.path), (None, None, ()))
            fact = Fact(one.repo, one.path, one.line, f"[{one.rule}] {one.message}", node_hash)
            yield Group(one.repo, language, tuple(owners), one.rule), fact

    placed = list(rows())
    tallies = [(group, count, count) for group, count in Counter(group for group, _ in placed).items()]
    errors = {outcome.rule: outcome.error for outcome in outcomes if outcome.error}
    return Summary(tallies, errors, [outcome.rule for outcome in outcomes if outcome.capped]), placed


@cache
def _version() -> str:
    from pipeline.rules.evaluation import version

    queries = (file for folder in ("views", "macros", "trends") for file in (SQL_FOLDER / folder).glob("*.sql"))
    return key(version(), code_version([Path(__file__), *queries]))
