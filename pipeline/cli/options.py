"""The options that many commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from pipeline.cli.staleness import ANSWERED_FROM

if TYPE_CHECKING:
    from pipeline.lake.connection import Connection


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


DEFAULT_LAKE = Path(".codelake")


def path(given: str | Path) -> Path:
    """Checks a URL while it is text. As a `Path`, `s3://$UNSET/lake` would name somebody's bucket `lake`.

    The help shows this function's name as the option's type.
    """
    from pipeline.lake.bucket.url import bucket_url

    return Path(bucket_url(given) or given)


LakeOption = Annotated[
    Path,
    Option(
        "--lake",
        envvar="CODELAKE_LAKE",
        parser=path,
        help="The lake's folder, or its s3://, gs:// or az:// URL.",
    ),
]
FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the rows.")]
AtOption = Annotated[
    str | None, Option("--at", metavar="REV|DAY", help="Read the builds of a commit or day, not the current ones.")
]
OnlyRepoOption = Annotated[str | None, Option("--repo", help="Only this repository.")]
WorkersOption = Annotated[
    int | None,
    Option("--workers", min=1, max=256, help="Processes that parse and resolve; by default one for each core."),
]
LimitOption = Annotated[int, Option("--limit", min=1, help="The most rows to print.")]


def connect(lake: Path, at: str | None = None) -> "Connection":
    """Open the builds to answer from. Unless `at` chooses them, the command ends with a note if they are stale."""
    from pipeline.lake.lake import Lake
    from pipeline.query.freshness.notes import TrackingConnection
    from pipeline.query.history.connecting import connect_to
    from pipeline.query.history.moments import refs_at
    from pipeline.sources.recorded import refs_seen_from
    from pipeline.sources.worktrees import working_folder

    opened = Lake.open(lake)
    if at is not None:
        return connect_to(opened, refs_at(opened, at, here=working_folder()))
    ANSWERED_FROM.set(connection := TrackingConnection(opened, refs_seen_from(opened, working_folder())))
    return connection
