"""`codelake backfill`."""

from collections import Counter
from datetime import date
from typing import Annotated

from typer import Argument, Option

from pipeline.cli.options import DEFAULT_LAKE, Format, FormatOption, LakeOption
from pipeline.cli.output import note, show
from pipeline.errors import InputError, UsageError


def backfill(
    first: Annotated[str, Option("--from", metavar="DAY", help="The first day, like 2024-01-31.")],
    last: Annotated[str | None, Option("--to", metavar="DAY", help="The last day; by default yesterday.")] = None,
    repos: Annotated[
        list[str] | None, Argument(metavar="[REPO]...", help="The sources to build; by default all.")
    ] = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Build a range of past days without Dagster. Each day is built from its last commit."""
    from pipeline import backfill as filling
    from pipeline.lake.refs import read_ref
    from pipeline.lake.store import Lake

    opened = Lake.open(lake)
    days = filling.days_between(opened, _day(first), None if last is None else _day(last))
    rows = []
    for repo, source in filling.chosen_sources(opened, repos or ()).items():
        for row in filling.backfill(opened, repo, source, days):
            note(f"{repo} {row.day} {row.outcome}")
            rows.append(row)
        if read_ref(opened, repo) is None and any(row.repo == repo and row.snapshot_hash for row in rows):
            note(f"note: old days do not set `current`, and {repo} has none yet: read them with --at DAY")
    if style is Format.TABLE:
        rows = [row._replace(commit=_short(row.commit), snapshot_hash=_short(row.snapshot_hash)) for row in rows]
    show((filling.Day._fields, rows), style)
    note(", ".join(f"{count:,} {outcome}" for outcome, count in Counter(row.outcome for row in rows).items()))
    if failed := [row for row in rows if row.outcome == "failed"]:
        raise InputError(f"{failed[0].repo} failed for {failed[0].day}: {failed[0].note}")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError as error:
        raise UsageError(f"{text!r} is not a date: write it like 2024-01-31") from error


def _short(digest: str | None) -> str | None:
    return digest and digest[:12]
