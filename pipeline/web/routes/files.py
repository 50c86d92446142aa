"""The route for what became of one file."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from pipeline.query.history.names import once_named
from pipeline.web.reader import Text, Viewed, require_build, rows
from pipeline.web.routes.symbols import Candidate, NoSuchSymbolError

router = APIRouter(tags=["symbols"])


class FileRow(BaseModel):
    repo: str
    path: str = Field(description="A folder that was passed over ends in `/`.")
    status: str
    reason: str | None
    language: str | None
    size: int | None
    lines: int | None


class File(FileRow):
    node_hash: str | None = Field(description="Null if it is not in the graph.")
    chunk_id: str | None = Field(description="Its first passage, if it is also among the documents.")


@router.get("/file")
def file(view: Viewed, repo: Text, path: Text) -> File:
    """Its row of the view `files`."""
    with view.connection() as connection:
        require_build(connection, repo)
        if not (found := rows(connection, "file", repo=repo, path=path)):
            earlier = [Candidate(**row) for row in once_named(connection, path) if row["repo"] == repo]
            message = f"this build of {repo} has no file {path!r}: search for it, or choose another day"
            raise NoSuchSymbolError(message, [each for each in earlier if each.kind == "file"])
        location = next(ref.location for ref in connection.catalog.refs if ref.repo == repo)
        return File(**found[0], **rows(connection, "first_chunk", path=f"{location}/{path}")[0])
