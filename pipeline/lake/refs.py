"""Builds' records, and the refs and layers that make stored tables visible to readers."""

from pathlib import Path

from msgspec import Struct

from pipeline.lake.schema import tables_of
from pipeline.lake.store import Lake, read_json, write_json
from pipeline.lake.table import BUILD

CURRENT = "current"


class Build(Struct, frozen=True):
    """Written after a build's last table, so it also says that the build is whole."""

    id: str
    fingerprint: str
    profile: dict[str, str]
    snapshot_hash: str
    merkle_root: str
    body_root: str
    rows: dict[str, int]


class Ref(Struct, frozen=True):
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
    layers: dict[str, list[str]] = {}  # ids of the layers that go with it, by scope


class Layer(Struct, frozen=True):
    """Tables that depend on more than one build, or on none, with a pointer of their own."""

    scope: str
    name: str
    parts: dict[str, str]  # the id stored under each `repo=`
    members: dict[str, str] = {}  # the build of each repository that it was made from
    outlives_members: bool = False  # it stays visible, as outdated, when a member moves on

    def is_outdated(self, refs: list[Ref]) -> bool:
        return not self.members.items() <= {ref.repo: ref.build for ref in refs}.items()


def _build_file(lake: Lake, repo: str, build: str) -> Path:
    return lake.root / "builds" / repo / f"{build}.json"


def has_part(lake: Lake, scope: str, repo: str, part: str) -> bool:
    return all(lake.table_file(table.name, repo, part).exists() for table in tables_of(scope))


def read_build(lake: Lake, repo: str, build: str) -> Build | None:
    """None unless the build is stored whole."""
    return read_json(_build_file(lake, repo, build), Build) if has_part(lake, BUILD, repo, build) else None


def write_build(lake: Lake, repo: str, build: Build) -> None:
    write_json(_build_file(lake, repo, build.id), build)


def read_ref(lake: Lake, repo: str, name: str = CURRENT) -> Ref | None:
    """`name` is `current`, `days/<day>` or `commits/<commit>`."""
    return read_json(lake.root / "refs" / repo / f"{name}.json", Ref)


def write_ref(lake: Lake, name: str, ref: Ref) -> None:
    write_json(lake.root / "refs" / ref.repo / f"{name}.json", ref)


def repositories(lake: Lake) -> list[str]:
    return sorted(folder.name for folder in (lake.root / "refs").glob("[!.]*"))


def current_refs(lake: Lake) -> list[Ref]:
    return [ref for repo in repositories(lake) if (ref := read_ref(lake, repo))]


def read_layers(lake: Lake, scope: str = "*") -> list[Layer]:
    files = sorted((lake.root / "layers").glob(f"{scope}/[!.]*.json"))
    return [layer for file in files if (layer := read_json(file, Layer))]


def write_layer(lake: Lake, layer: Layer) -> None:
    write_json(lake.root / "layers" / layer.scope / f"{layer.name}.json", layer)


def remove_layer(lake: Lake, scope: str, name: str) -> None:
    (lake.root / "layers" / scope / f"{name}.json").unlink(missing_ok=True)
