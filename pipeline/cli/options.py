"""The options that many commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from pipeline.lake.connection import Connection


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


DEFAULT_LAKE = Path(".codelake")

LakeOption = Annotated[Path, Option("--lake", envvar="CODELAKE_LAKE", help="The lake's folder.")]
FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the rows.")]
AtOption = Annotated[
    str | None, Option("--at", metavar="REV|DAY", help="Read the builds of a commit or day, not the current ones.")
]
OnlyRepoOption = Annotated[str | None, Option("--repo", help="Only this repository.")]
LimitOption = Annotated[int, Option("--limit", min=1, help="The most rows to print.")]


def connect(lake: Path, at: str | None = None) -> "Connection":
    from pipeline.lake.connection import Connection
    from pipeline.lake.store import Lake
    from pipeline.query.history.moments import refs_at

    opened = Lake.open(lake)
    return Connection(opened, None if at is None else refs_at(opened, at))
