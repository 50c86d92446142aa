"""The JSON documents that describe what a lake stores: builds' manifests, refs and the pointers of layers."""

from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from pipeline.lake.table import BUILD

CURRENT, DAYS, COMMITS, WORKTREES = "current", "days", "commits", "worktrees"


class Build(Struct, frozen=True):
    """A build's manifest. It is written after the last table, so it also shows that the build is complete."""

    id: str
    fingerprint: str
    profile: dict[str, str]
    snapshot_hash: str
    merkle_root: str
    body_root: str
    rows: dict[str, int]  # by table: these are the build's tables, whatever the registry lists today
    columns: dict[str, list[str]] = {}  # by table; 0.1.0 recorded none
    release: str = "0.1.0"  # the codelake that made it; 0.1.0 recorded none


class Place(Struct, frozen=True):
    """Identifies the code that a source reads, independently of where its copy is on disk."""

    remote: str | None
    subfolder: str  # below the top of the git repository, or of the plain folder
    side_branch: str | None  # the one that was asked for, unless it is the default branch
    branch: str | None = None  # the one that was read, without `origin/`; None for a detached HEAD
    commits: tuple[str, ...] = ()  # its tip and an older commit, to recognise the repository by


class Step(Struct, frozen=True):
    """One of the builds that were published for a day."""

    build: str
    commit: str | None
    fingerprint: str


class Ref(Struct, frozen=True):
    """A named pointer to a build: `current`, `days/<day>`, `commits/<commit>` or `worktrees/<key>`."""

    repo: str
    url: str
    location: str  # the folder or git URL that was read
    build: str
    snapshot_hash: str
    node_count: int
    edge_count: int
    day: str
    published_at: str
    commit: str | None = None  # only if the build is exactly that commit
    layers: dict[str, list[str]] = {}  # ids of the layers, and of other builds, that it needs, by scope
    fingerprint: str = ""
    branch: str | None = None  # what `HEAD` means at `location`, if not the checkout's
    earlier: list[Step] = []  # in a day's ref: what earlier runs published for that day
    place: Place | None = None  # 0.1.0 recorded none
    planned_at: str = ""  # when its run chose the files; it orders the runs of one day
    release: str = "0.1.0"  # that of its build; 0.1.0 recorded none
    registry: str = ""  # the `registry_key` of the tables that its parts were written with
    shares_log: bool = False  # its commit log is a later commit's, and a reader must cut that down to `commit`

    @property
    def steps(self) -> list[Step]:
        return [*self.earlier, Step(self.build, self.commit, self.fingerprint)]

    @property
    def parts(self) -> set[tuple[str, str]]:
        """The scope and id of everything stored that it needs."""
        return {(BUILD, self.build), *((scope, part) for scope, parts in self.layers.items() for part in parts)}

    def part(self, scope: str) -> str:
        """Its build, or its one part of a layer; empty if it has none."""
        return self.build if scope == BUILD else next(iter(self.layers.get(scope, ())), "")


class Layer(Struct, frozen=True):
    """The pointer to a set of tables that depend on several builds, or on none, and so cannot hang from one ref."""

    scope: str
    name: str
    parts: dict[str, str]  # the id stored under each `repo=`
    members: dict[str, str] = {}  # the build of each repository that it was made from
    outlives_members: bool = False  # it stays visible, as outdated, when a member gets a newer build
    registry: str = ""  # as in a ref

    @property
    def needs(self) -> set[tuple[str, str]]:
        """The repository and id of everything stored that it keeps from gc."""
        return {*self.parts.items(), *self.members.items()}

    def is_outdated(self, refs: list[Ref]) -> bool:
        return not self.members.items() <= {ref.repo: ref.build for ref in refs}.items()


def ref_for_sql(ref: Ref) -> str:
    """The fields that the view `refs` shows, as JSON."""
    counts = ("node_count", "edge_count")
    fields = ("day", "commit", "build", "snapshot_hash", *counts, "fingerprint", "published_at", "earlier", "release")
    return msgspec.json.encode({name: getattr(ref, name) for name in fields}).decode()


def planning_time() -> str:
    """The current time in the format of `Ref.planned_at`, which can be compared as text."""
    return datetime.now(UTC).isoformat(timespec="microseconds")
