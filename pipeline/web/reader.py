"""What all routes share: the connection to the lake, bounded parameter types, and the queries in `sql/web`."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import AfterValidator

from pipeline.errors import UsageError
from pipeline.lake.connection import Connection
from pipeline.lake.records import Ref
from pipeline.lake.statements import statement
from pipeline.query.history.moments import chosen_repositories
from pipeline.query.reader import Reader


def without_nul(text: str) -> str:
    """Rejects NUL. No name, path or revision has one, and it cannot be passed to git."""
    if "\0" in text:
        raise ValueError("it holds a NUL character")
    return text


Row = dict[str, Any]
Text = Annotated[str, Query(max_length=4_000), AfterValidator(without_nul)]
_AT = "A day or commit, as `--at` takes it. Without it, the current builds."
Moment = Annotated[str, Query(max_length=500, description=_AT), AfterValidator(without_nul)]
Width = Annotated[int, Query(ge=200, le=4_000, description="Of the drawing, in pixels.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="The rows to skip.")]
Marked = Annotated[list[str], Query(max_length=200, default_factory=list, description="Ids of boxes.")]


def _reader(request: Request) -> Reader:
    reader: Reader = request.app.state.reader
    return reader


Reading = Annotated[Reader, Depends(_reader)]


@dataclass(frozen=True)
class Viewpoint:
    """The lake at the moment that a request names."""

    reader: Reading
    at: Moment = ""

    def connection(self) -> AbstractContextManager[Connection]:
        return self.reader.at(self.at)

    def past_refs(self) -> list[Ref] | None:
        return self.reader.past_refs(self.at)


Viewed = Annotated[Viewpoint, Depends()]


def rows(connection: Connection, name: str, /, **values: Any) -> list[Row]:
    return connection.query(statement(f"web/{name}"), values).records()


def total_of(page: list[Row]) -> int:
    """Each row of a page has the number of all rows as `total`."""
    return int(page[0]["total"]) if page else 0


def require_build(connection: Connection, repo: str) -> None:
    chosen_repositories(connection.lake, repo)
    if not connection.catalog.is_current and all(ref.repo != repo for ref in connection.catalog.refs):
        raise UsageError(f"{repo} has no build on that day or before: choose a later one")
