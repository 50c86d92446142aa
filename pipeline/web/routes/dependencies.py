"""Routes for the packages that the repositories depend on: their versions, their users and their exposures."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from pipeline.errors import UsageError
from pipeline.query.exposures import blind_spots, has_advisories
from pipeline.web.reader import Offset, Text, Viewed, require_build, rows, total_of

router = APIRouter(tags=["dependencies"])

_PAGE, _LISTED = 100, 500
_DOUBTS = {
    "unread_source": "source files that were not read",
    "guessed_names": "imports whose package is only guessed",
    "unmatched_import": "imports that fit no package",
    "conditional_code": "conditional code",
}


class Summary(BaseModel):
    ecosystem: str
    name: str
    repos: list[str]
    is_direct: bool
    versions: list[str | None] = Field(description="The commonest first. Null stands for no pin.")
    advisories: int = Field(description="Those that affect it, or may.")


class Packages(BaseModel):
    ecosystems: dict[str, int]
    counts: dict[str, int] = Field(description="For each value of `show`.")
    packages: list[Summary]
    has_advisories: bool
    notes: list[str] = Field(description="Where an exposure would not show.")


class Version(BaseModel):
    repo: str
    path: str
    role: str
    requirement: str | None
    version: str | None
    scope: str | None
    is_direct: bool | None


class Package(BaseModel):
    ecosystem: str
    name: str
    total: int
    versions: list[Version] = Field(description="The first 500.")


class User(BaseModel):
    repo: str
    path: str
    line: int
    symbol: str
    node_hash: str
    is_test: bool
    names: list[str] = Field(description="Up to five of the package's names that it uses.")


class Users(BaseModel):
    total: int
    users: list[User]
    notes: list[str]


class Exposure(BaseModel):
    repo: str
    version: str | None
    advisory: str
    aliases: list[str]
    severity: str | None
    summary: str | None
    fixed_version: str | None
    doubt: str | None
    evidence: str
    call_sites: list[str] | None = Field(description="The first 20.")
    routes: list[str] | None = Field(description="The first 20.")


class Exposures(BaseModel):
    advisories: int = Field(description="Those that are loaded for the ecosystem. With none, nothing was compared.")
    total: int
    exposures: list[Exposure] = Field(description="The first 500.")


@router.get("/packages")
def packages(
    view: Viewed,
    show: Literal["direct", "drifting", "exposed", "all"] = "direct",
    repo: Text = "",
    ecosystem: Text = "",
    containing: Text = "",
    offset: Offset = 0,
) -> Packages:
    """100 at a time: the exposed first, then those that most repositories share. `drifting` have several versions."""
    chosen = {"subset": show, "repo": repo, "ecosystem": ecosystem, "containing": containing.lower()}
    with view.connection() as connection:
        if repo:
            require_build(connection, repo)
        (found,) = rows(connection, "packages", **chosen, offset=offset, limit=_PAGE)
        is_loaded = has_advisories(connection)
        notes = blind_spots(connection, repo or None) if is_loaded and show == "exposed" else []
    return Packages(**found, has_advisories=is_loaded, notes=notes)


@router.get("/package")
def package(view: Viewed, ecosystem: Text, name: Text) -> Package:
    """Each manifest and lock file that names it."""
    with view.connection() as connection:
        found = rows(connection, "package_versions", ecosystem=ecosystem, name=name, limit=_LISTED)
    if not found:
        raise UsageError(f"no manifest or lock file of these builds names the {ecosystem} package {name!r}")
    return Package(ecosystem=ecosystem, name=name, total=total_of(found), versions=[Version(**row) for row in found])


@router.get("/package/users")
def users(view: Viewed, ecosystem: Text, name: Text, containing: Text = "", offset: Offset = 0) -> Users:
    """The symbols that use its names, 100 at a time."""
    page = {"containing": containing.lower(), "offset": offset, "limit": _PAGE}
    with view.connection() as connection:
        found = rows(connection, "package_users", ecosystem=ecosystem, name=name, **page)
        doubts = rows(connection, "package_doubts", ecosystem=ecosystem, name=name)
    notes = [f"in {row['repo']}, {_DOUBTS.get(row['doubt'], row['doubt'])} may hide a use" for row in doubts]
    return Users(total=total_of(found), users=[User(**row) for row in found], notes=notes)


@router.get("/package/exposures")
def exposures(view: Viewed, ecosystem: Text, name: Text) -> Exposures:
    """The loaded advisories that affect its versions, or may. The surest come first."""
    with view.connection() as connection:
        count = rows(connection, "advisory_count", ecosystem=ecosystem)[0]["advisories"]
        found = rows(connection, "package_exposures", ecosystem=ecosystem, name=name, limit=_LISTED) if count else []
    return Exposures(advisories=count, total=total_of(found), exposures=[Exposure(**row) for row in found])
