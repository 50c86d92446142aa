"""What all routes share: the connection to the lake, bounded parameter types, and the queries in `sql/web`."""

from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import AfterValidator

from pipeline.lake.connection import Connection
from pipeline.lake.statements import statement
from pipeline.query.reader import Reader


def _without_nul(text: str) -> str:
    """Rejects NUL. No name, path or revision has one, and it cannot be passed to git."""
    if "\0" in text:
        raise ValueError("it holds a NUL character")
    return text


Row = dict[str, Any]
Text = Annotated[str, Query(max_length=4_000), AfterValidator(_without_nul)]
Offset = Annotated[int, Query(ge=0, le=10**9, description="The rows to skip.")]
Marked = Annotated[list[str], Query(max_length=200, default_factory=list, description="Ids of boxes.")]


def _reader(request: Request) -> Reader:
    reader: Reader = request.app.state.reader
    return reader


Reading = Annotated[Reader, Depends(_reader)]


def rows(connection: Connection, name: str, /, **values: Any) -> list[Row]:
    return connection.query(statement(f"web/{name}"), values).records()
