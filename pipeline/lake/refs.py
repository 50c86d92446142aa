"""Builds' records, and the refs and layers that make stored tables visible to readers."""

import os
from bisect import bisect_left, bisect_right
from pathlib import Path

from msgspec import Struct

from pipeline.lake.checksums import record_checksums
from pipeline.lake.schema import tables_of
from pipeline.lake.store import Lake, read_json, write_json
from pipeline.lake.table import BUILD

CURRENT, DAYS, COMMITS = "current", "days", "commits"


class Build(Struct, frozen=True):
    """Written after a build's last table, so it also says that the build is whole."""

    id: str
    fingerprint: str
    profile: dict[str, str]
    snapshot_hash: str
    merkle_root: str
    body_root: str
    rows: dict[str, int]


class Step(Struct, frozen=True):
    """One of the builds that a day went through."""

    build: str
    commit: str | None
    fingerprint: str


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
    layers: dict[str, list[str]] = {}  # ids of the layers, and of other builds, that it needs, by scope
    fingerprint: str = ""
    branch: str | None = None  # what `HEAD` means at `location`, if not the checkout's
    earlier: list[Step] = []  # in a day's ref: what earlier runs published for that day

    @property
    def steps(self) -> list[Step]:
        return [*self.earlier, Step(self.build, self.commit, self.fingerprint)]


class Layer(Struct, frozen=True):
    """Tables that depend on more than one build, or on none, with a pointer of their own."""

    scope: str
    name: str
    parts: dict[str, str]  # the id stored under each `repo=`
    members: dict[str, str] = {}  # the build of each repository that it was made from
    outlives_members: bool = False  # it stays visible, as outdated, when a member moves on

    def is_outdated(self, refs: list[Ref]) -> bool:
        return not self.members.items() <= {ref.repo: ref.build for ref in refs}.items()


def build_file(lake: Lake, repo: str, build: str) -> Path:
    return lake.root / "builds" / repo / f"{build}.json"


def has_part(lake: Lake, scope: str, repo: str, part: str) -> bool:
    return all(lake.table_file(table.name, repo, part).exists() for table in tables_of(scope))


def read_build(lake: Lake, repo: str, build: str) -> Build | None:
    """None unless the build is stored whole."""
    return read_json(build_file(lake, repo, build), Build) if has_part(lake, BUILD, repo, build) else None


def write_build(lake: Lake, repo: str, build: Build) -> None:
    record_checksums(lake, BUILD, repo, build.id)
    write_json(build_file(lake, repo, build.id), build)


def ref_file(lake: Lake, repo: str, name: str) -> Path:
    return lake.root / f"refs/{repo}/{name}.json"


def read_ref(lake: Lake, repo: str, name: str = CURRENT) -> Ref | None:
    """`name` is `current`, `days/<day>` or `commits/<commit>`."""
    return read_json(ref_file(lake, repo, name), Ref)


def write_ref(lake: Lake, name: str, ref: Ref) -> None:
    write_json(ref_file(lake, ref.repo, name), ref)


def ref_keys(lake: Lake, repo: str, kind: str) -> list[str]:
    """The sorted days or commits that have a ref. No ref is opened."""
    folder = lake.root / "refs" / repo / kind
    names = os.listdir(folder) if folder.is_dir() else []
    return sorted(name.removesuffix(".json") for name in names if name.endswith(".json") and name[0] != ".")


def ref_names(lake: Lake, repo: str) -> list[str]:
    """`current`, then the days from the latest, then the commits."""
    return [CURRENT, *(f"{kind}/{key}" for kind in (DAYS, COMMITS) for key in reversed(ref_keys(lake, repo, kind)))]


def all_refs(lake: Lake, repo: str) -> dict[str, Ref]:
    """By name. This opens each, so it takes longer as the repository ages."""
    return {name: ref for name in ref_names(lake, repo) if (ref := read_ref(lake, repo, name))}


def days_around(lake: Lake, repo: str, day: str) -> tuple[Ref | None, Ref | None, Ref | None]:
    """The refs of the nearest earlier day, of the day itself, and of the nearest later one."""
    days = ref_keys(lake, repo, DAYS)
    start, end = bisect_left(days, day), bisect_right(days, day)
    before, same, after = (
        read_ref(lake, repo, f"{DAYS}/{found[0]}") if found else None
        for found in (days[:start][-1:], days[start:end], days[end:])
    )
    return before, same, after


def repositories(lake: Lake) -> list[str]:
    return sorted(folder.name for folder in (lake.root / "refs").glob("[!.]*"))


def current_refs(lake: Lake) -> list[Ref]:
    return [ref for repo in repositories(lake) if (ref := read_ref(lake, repo))]


def layer_files(lake: Lake, scope: str = "*") -> list[Path]:
    return sorted((lake.root / "layers").glob(f"{scope}/[!.]*.json"))


def read_layers(lake: Lake, scope: str = "*") -> list[Layer]:
    return [layer for file in layer_files(lake, scope) if (layer := read_json(file, Layer))]


def write_layer(lake: Lake, layer: Layer) -> None:
    for repo, part in layer.parts.items():
        record_checksums(lake, layer.scope, repo, part)
    write_json(lake.root / "layers" / layer.scope / f"{layer.name}.json", layer)


def remove_layer(lake: Lake, scope: str, name: str) -> None:
    (lake.root / "layers" / scope / f"{name}.json").unlink(missing_ok=True)
