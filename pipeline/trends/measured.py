"""The measures that are computed day by day: their totals so far, and the rows behind one value."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from pipeline.errors import UsageError
from pipeline.lake.lake import Lake
from pipeline.lake.records import Layer
from pipeline.lake.refs import read_layers
from pipeline.rules.definitions import HOW_TO_ADD, Tables, lake_rules
from pipeline.trends.days import Timeline
from pipeline.trends.definitions import NO_TEAM, Trend
from pipeline.trends.facts import Page, Total, default_teams
from pipeline.trends.measurer import Measurer
from pipeline.trends.measuring import Group, Job, Summary, details


@dataclass
class Progress:
    totals: list[Total] = field(default_factory=list)
    waiting: int = 0  # days
    unknown: set[str] = field(default_factory=set)  # the days that have no value: they are waiting, or have failed
    gaps: set[tuple[str, str]] = field(default_factory=set)  # the series and day of each value that an error hides
    notes: list[str] = field(default_factory=list)


def progress(measurer: Measurer, lake: Lake, trend: Trend, timeline: Timeline) -> Progress:
    rules, teams, layers = _rules(lake, trend), default_teams(lake), read_layers(lake)
    jobs = {day: _jobs(timeline, day, rules, layers) for day in _coarse_to_fine(timeline.days)}
    results = measurer.summaries(lake, list({job.key: job for own in jobs.values() for job in own}.values()))
    found, problems = Progress(), defaultdict[str, dict[str, str]](dict)
    for day, own in jobs.items():
        outcomes = [results.get(job.key) for job in own]
        for what, cause in _problems(outcomes):
            problems[what][day] = cause
        summaries = [each for each in outcomes if isinstance(each, Summary)]
        if len(summaries) < len(own) or (rules and summaries[0].errors.keys() == rules.keys()):
            found.unknown.add(day)
            found.waiting += None in outcomes
            continue
        for summary in summaries:
            found.gaps.update((rule, day) for rule in summary.errors if trend.by == "rule")
            found.totals += [
                Total(name, day, amount, facts)
                for group, amount, facts in summary.tallies
                for name in _series(trend, group, teams)
            ]
    found.totals += [Total(rule, timeline.days[-1], 0, 0) for rule in rules or () if trend.by == "rule"]
    found.notes = [f"{what} on {len(own)} of {len(jobs)} days: {own[max(own)]}" for what, own in problems.items()]
    return found


def _problems(outcomes: Iterable[Summary | str | None]) -> Iterator[tuple[str, str]]:
    """What a day's value lacks, and why."""
    for outcome in outcomes:
        if isinstance(outcome, str):
            yield "the measurement failed", outcome
        elif outcome:
            yield from ((f"the rule {rule} is not counted", error) for rule, error in outcome.errors.items())
            yield from (
                (f"the rule {rule} is counted in part", "it has too many violations") for rule in outcome.capped
            )


def page(lake: Lake, trend: Trend, timeline: Timeline, series: str, day: str, offset: int, limit: int) -> Page:
    teams, jobs = default_teams(lake), _jobs(timeline, day, _rules(lake, trend), read_layers(lake))
    jobs = [job for job in jobs if job.rules or trend.by != "repo" or job.refs[0].repo == series]
    facts = [fact for job in jobs for group, fact in details(lake, job) if series in _series(trend, group, teams)]
    facts.sort(key=lambda fact: -(fact.weight or 0))
    return Page(len(facts), facts[offset : offset + limit])


def _rules(lake: Lake, trend: Trend) -> Tables | None:
    if trend.measure != "violations":
        return None
    if rules := lake_rules(lake):
        return rules
    raise UsageError(f"codelake.toml has no rules: {HOW_TO_ADD}")


def _jobs(timeline: Timeline, day: str, rules: Tables | None, layers: list[Layer]) -> list[Job]:
    """A rule may span repositories, so it is evaluated on all of them."""
    if rules:
        return [Job(timeline.refs_on(day, of_all=True), rules, layers)]
    return [Job([ref]) for ref in timeline.refs_on(day)]


def _series(trend: Trend, group: Group, teams: Mapping[str, str]) -> tuple[str, ...]:
    if trend.repo and group.repo != trend.repo:
        return ()
    if trend.by == "team":
        return group.owners or (teams.get(group.repo or "", NO_TEAM),)
    return ("all" if trend.by == "none" else getattr(group, trend.by) or "unknown",)


def _coarse_to_fine(days: list[str]) -> list[str]:
    """The last and the first, and then always between those before, so that the curve's shape shows early."""
    back = sorted(range(1, len(days) - 1), key=lambda steps: -(steps & -steps))
    return list(dict.fromkeys([days[-1], days[0], *(days[-1 - steps] for steps in back)]))
