"""`codelake backfill`."""

from collections import Counter
from collections.abc import Collection
from datetime import date, timedelta
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from pipeline.cli.options import DEFAULT_LAKE, Format, FormatOption, LakeOption, WorkersOption
from pipeline.cli.output import note, show
from pipeline.errors import InputError, UsageError

if TYPE_CHECKING:
    from pipeline.lake.lake import Lake


class Every(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"


def backfill(
    first: Annotated[str | None, Option("--from", metavar="DAY", help="The first day, like 2024-01-31.")] = None,
    last: Annotated[str | None, Option("--to", metavar="DAY", help="The last day; by default yesterday.")] = None,
    repos: Annotated[
        list[str] | None, Argument(metavar="[REPO]...", help="The sources to build; by default all.")
    ] = None,
    every: Annotated[
        Every, Option(case_sensitive=False, help="Build only Sundays, or the ends of months, and the last day.")
    ] = Every.DAY,
    outdated: Annotated[
        bool, Option("--outdated", help="Build again the days that another release built. --from is then optional.")
    ] = False,
    workers: WorkersOption = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Build a range of past days without Dagster. Each day is built from its last commit."""
    from pipeline import backfill as filling
    from pipeline.backfill_progress import Progress
    from pipeline.lake.lake import Lake
    from pipeline.lake.records import planning_time
    from pipeline.lake.refs import read_ref
    from pipeline.rules.after_build import update_rules

    if first is None and not outdated:
        raise UsageError("name the first day with --from, or pass --outdated")
    opened = Lake.open(lake)
    sources = filling.chosen_sources(opened, repos or ())
    days = {repo: _days(opened, repo, _day(first), _day(last), every, outdated=outdated) for repo in sources}
    progress, rows = Progress(sum(map(len, days.values()))), list[filling.Day]()

    def tell(row: filling.Day) -> None:
        note(progress.advance(f"{row.repo} {row.day}", row.outcome))

    started_at, has_moved_current = planning_time(), False
    for repo, source in sources.items():
        rows += filling.Backfill(opened, repo, source, workers=workers, progress=tell).run(days[repo])
        current = read_ref(opened, repo)
        has_moved_current |= bool(current and current.planned_at >= started_at)
        if current is None and any(row.repo == repo and row.snapshot_hash for row in rows):
            note(f"note: old days do not set `current`, and {repo} has none yet: read them with --at DAY")
    if style is Format.TABLE:
        rows = [row._replace(commit=_short(row.commit), snapshot_hash=_short(row.snapshot_hash)) for row in rows]
    show((filling.Day._fields, rows), style)
    outcomes = Counter(row.outcome for row in rows)
    note(", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items()) or "no day was built")
    if has_moved_current and (text := update_rules(opened)):
        note(f"note: {text}")
    if outdated:
        _note_outdated(opened, repos, sources)
    if failed := [row for row in rows if row.outcome == "failed"]:
        raise InputError(f"{failed[0].repo} failed for {failed[0].day}: {failed[0].note}")


def _note_outdated(lake: "Lake", repos: list[str] | None, sources: Collection[str]) -> None:
    from pipeline.backfill import outdated_days
    from pipeline.indexing import today
    from pipeline.lake.refs import repositories

    left = {repo: days for repo in repos or repositories(lake) if (days := outdated_days(lake, repo))}
    for repo, days in left.items():
        if repo not in sources:
            why = "it is not a source, so add it with `codelake source add`"
        elif days == [today(lake)]:
            why = f"that is today, so run `codelake index`, or pass --to {days[0]}"
        else:
            why = f"the first is {days[0]}"
        note(f"note: another release built {len(days):,} of the days of {repo}: {why}")
    if not left:
        note("no day is outdated")


def _days(
    lake: "Lake", repo: str, first: date | None, last: date | None, every: Every, *, outdated: bool
) -> list[date]:
    from pipeline.backfill import days_between, outdated_days
    from pipeline.indexing import today

    if not outdated:
        assert first
        return days_between(lake, first, last, every)
    built, until = outdated_days(lake, repo), last or today(lake) - timedelta(1)
    first = first or min((day for day in built if day <= until), default=None)
    return sorted(set(built).intersection(days_between(lake, first, last, every))) if first else []


def _day(text: str | None) -> date | None:
    try:
        return None if text is None else date.fromisoformat(text)
    except ValueError as error:
        raise UsageError(f"{text!r} is not a date: write it like 2024-01-31") from error


def _short(digest: str | None) -> str | None:
    return digest and digest[:12]
