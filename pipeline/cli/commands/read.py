"""`codelake sql`, `search` and `status`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from pipeline.cli.inputs import read_text
from pipeline.cli.options import DEFAULT_LAKE, AtOption, Format, FormatOption, LakeOption, LimitOption, connect
from pipeline.cli.output import note, show
from pipeline.cli.staleness import check_every_build
from pipeline.errors import InputError, UsageError

if TYPE_CHECKING:
    from pipeline.lake.lake import Lake


def sql(
    query: Annotated[str, Argument(help="DuckDB SQL over the catalog's views and macros; `-` reads stdin.")],
    at: AtOption = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Run SQL on the lake."""
    show(connect(lake, at).query(read_text(query) if query == "-" else query, is_typed=True), style)


def search(
    text: Annotated[str, Argument(help="Words or identifiers. A phrase in double quotes must match as it is.")],
    limit: LimitOption = 20,
    at: AtOption = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Find definitions by their words. Names, paths, docs, bodies and messages are searched."""
    from pipeline.query.search import search

    show(search(connect(lake, at), text, limit), style)


def status(
    check: Annotated[
        bool, Option("--check", help="List the sources that failed, are stale or shrank, and exit with 3 if any.")
    ] = False,
    at: AtOption = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Show each repository's current build. It also says whether the source has changed since."""
    if check:
        from pipeline.lake.lake import Lake

        if at is not None:
            raise UsageError("--check is about the lake as it is now: leave out --at")
        _check(Lake.open(lake), style)
        return
    from pipeline.query.status import status

    connection = connect(lake, at)
    show(status(connection, check_every_build()), style)


def _check(lake: "Lake", style: Format) -> None:
    from datetime import UTC, datetime

    from pipeline.alerts.nightly import undelivered
    from pipeline.alerts.problems import Problem, problems_of, summary
    from pipeline.health import Health

    health = Health(lake, datetime.now(UTC))
    problems = problems_of(health) + undelivered(health)
    if problems or style is not Format.TABLE:
        show((Problem._fields, problems), style)
    if problems:
        raise InputError(f"{summary(problems)}; the first is {problems[0].name}: {problems[0].reason}")
    note(f"no source has failed, is stale or has shrunk; the lake has {len(health.config.sources):,}")
