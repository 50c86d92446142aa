"""Routes for what the lake holds, and for how fresh and complete it is."""

from datetime import date, datetime

from fastapi import APIRouter
from msgspec.structs import asdict
from pydantic import BaseModel, Field

from pipeline.lake.history import read_history
from pipeline.lake.refs import current_refs
from pipeline.lake.schema.projects import PROJECT
from pipeline.query.documents import has_documents
from pipeline.query.history.moments import chosen_repositories, ends_a_day
from pipeline.web.reader import Reading, Text, Viewed, require_build, rows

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


class Days(BaseModel):
    days: list[date]
    has_current: bool = Field(description="A lake that is only backfilled has no current build.")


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
def contents(view: Viewed) -> Contents:
    """The repositories with their builds, and the linked projects."""
    with view.connection() as connection:
        refs, layers, documented = connection.catalog.refs, connection.catalog.layers, has_documents(connection)
    is_current = connection.catalog.is_current  # the builds of a past day are linked when they are asked for
    return Contents(
        repositories=[
            Repository(**asdict(ref), days=len(read_history(connection.lake, ref.repo).days)) for ref in refs
        ],
        projects=[
            Project(name=layer.name, repos=list(layer.members), is_outdated=is_current and layer.is_outdated(refs))
            for layer in layers
            if layer.scope == PROJECT
        ],
        has_documents=documented,
    )


@router.get("/days")
def days(reader: Reading) -> Days:
    """The days on which any repository has a build, from the latest."""
    lake = reader.lake
    built = {day for repo in chosen_repositories(lake, None) for day in read_history(lake, repo).days}
    return Days.model_validate({"days": sorted(built, reverse=True), "has_current": bool(current_refs(lake))})


@router.get("/repository")
def health(view: Viewed, repo: Text) -> Health:
    """A repository's coverage, its size by day, and the commonest reasons for files that were not read in full."""
    stale = [] if view.past_refs() else view.reader.stale(repo)
    with view.connection() as connection:
        require_build(connection, repo)
        ref = next((ref for ref in connection.catalog.refs if ref.repo == repo), None)
        is_placed = ref is None or connection.catalog.is_current or ends_a_day(connection.lake, ref)
        sizes = rows(connection, "sizes", repo=repo, last=ref and ref.day) if is_placed else []
        return Health(
            coverage=Coverage(**next(iter(rows(connection, "coverage", repo=repo)), {})),
            sizes=[Size(**row) for row in sizes],
            omissions=[Omission(**row) for row in rows(connection, "omissions", repo=repo)],
            stale=stale[0].summary if stale else None,
        )
