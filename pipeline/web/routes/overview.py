"""Routes for what the lake holds, and for how fresh and complete it is."""

from datetime import date, datetime

from fastapi import APIRouter
from msgspec.structs import asdict
from pydantic import BaseModel, Field

from pipeline.lake.history import read_history
from pipeline.lake.schema.projects import PROJECT
from pipeline.query.documents import has_documents
from pipeline.query.history.moments import chosen_repositories
from pipeline.web.reader import Reading, Text, rows

router = APIRouter(tags=["overview"])


class Repository(BaseModel):
    repo: str
    day: date
    commit: str | None
    published_at: datetime
    node_count: int
    edge_count: int
    days: int = Field(description="The days that have a build.")


class Project(BaseModel):
    name: str
    repos: list[str]
    is_outdated: bool


class Contents(BaseModel):
    repositories: list[Repository]
    projects: list[Project]
    has_documents: bool


class Size(BaseModel):
    day: date
    node_count: int
    edge_count: int


class Omission(BaseModel):
    status: str
    reason: str
    files: int
    examples: list[str]


class Coverage(BaseModel):
    unread_source: int = 0
    indexed: int = 0
    partial: int = 0
    skipped: int = 0
    failed: int = 0
    unresolved: int = 0
    resolved_share: float | None = None


class Health(BaseModel):
    coverage: Coverage
    sizes: list[Size]
    omissions: list[Omission]
    stale: str | None = Field(description="How the source differs from the build, such as `2 edited, 1 new`.")


@router.get("/lake")
def contents(reader: Reading) -> Contents:
    """The repositories with their current builds, and the linked projects."""
    with reader.current() as connection:
        refs, layers, documented = connection.catalog.refs, connection.catalog.layers, has_documents(connection)
    return Contents(
        repositories=[
            Repository(**asdict(ref), days=len(read_history(connection.lake, ref.repo).days)) for ref in refs
        ],
        projects=[
            Project(name=layer.name, repos=list(layer.members), is_outdated=layer.is_outdated(refs))
            for layer in layers
            if layer.scope == PROJECT
        ],
        has_documents=documented,
    )


@router.get("/repository")
def health(reader: Reading, repo: Text) -> Health:
    """A repository's coverage, its size by day, and the commonest reasons for files that were not read in full."""
    stale = reader.stale(repo)
    with reader.current() as connection:
        chosen_repositories(connection.lake, repo)
        return Health(
            coverage=Coverage(**next(iter(rows(connection, "coverage", repo=repo)), {})),
            sizes=[Size(**row) for row in rows(connection, "sizes", repo=repo)],
            omissions=[Omission(**row) for row in rows(connection, "omissions", repo=repo)],
            stale=stale[0].summary if stale else None,
        )
