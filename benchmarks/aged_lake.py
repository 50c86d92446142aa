"""Builds a lake of many repositories, each with a build for every day, from one small source tree.

Every repository is a real build of the tree, with one more file that calls a library in another repository. Its past
days have ids, records, refs, edge events and timings of their own, but their tables are hard links to that build's.
"""

import os
import shutil
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import msgspec
import polars as pl
from msgspec.structs import replace
from pipeline.lake.checksums import record_checksums

from pipeline.identity import key
from pipeline.indexing import index, plan_now
from pipeline.lake.catalog import write_catalog
from pipeline.lake.config import Source
from pipeline.lake.frames import declared
from pipeline.lake.lake import Lake
from pipeline.lake.reading import read_build, scan
from pipeline.lake.records import COMMITS, DAYS, Ref
from pipeline.lake.refs import build_file, read_ref, ref_file
from pipeline.lake.schema import tables_of
from pipeline.lake.schema.history import EVENTS

LIBRARY = "library"


def name_of(number: int) -> str:
    return f"service{number}"


def url_of(repo: str) -> str:
    return f"https://example.test/{repo}"


def folder_of(scratch: Path, repo: str) -> Path:
    return scratch / ("library" if repo == LIBRARY else "service")


def edit(scratch: Path, repo: str, turn: str) -> None:
    """Give the repository a state that it has not had."""
    text = (
        f"def shared():\n    pass\n\n\ndef shared_{turn}():\n    shared()\n"
        if repo == LIBRARY
        else f"from common_code import shared\n\n\ndef {repo}_entry():\n    shared()\n\n\n"
        f"def turn_{turn}():\n    {repo}_entry()\n"
    )
    (folder_of(scratch, repo) / ("common_code/__init__.py" if repo == LIBRARY else "entry.py")).write_text(text)


def build_today(lake: Lake, tree: Path, scratch: Path, count: int) -> None:
    shutil.copytree(tree, folder_of(scratch, name_of(1)), symlinks=True, ignore=shutil.ignore_patterns(".git"))
    (folder_of(scratch, LIBRARY) / "common_code").mkdir(parents=True)
    (folder_of(scratch, LIBRARY) / "pyproject.toml").write_text('[project]\nname = "common-code"\n')
    for repo in (LIBRARY, *map(name_of, range(1, count))):
        edit(scratch, repo, "first")
        source = Source(location=str(folder_of(scratch, repo)), url=url_of(repo), blame=False)
        index(lake, replace(plan_now(lake, repo, source), workers=1))


def add_past(lake: Lake, repos: list[str], days: int) -> None:
    for repo in repos:
        today = read_ref(lake, repo)
        assert today
        _add_days(lake, today, days)
    write_catalog(lake)


def _add_days(lake: Lake, today: Ref, days: int) -> None:
    repo, build = today.repo, read_build(lake, today.repo, today.build)
    assert build
    run = msgspec.json.decode(max((lake.root / "runs" / repo).iterdir()).read_bytes())
    events, previous = _some_events(lake, today), None
    for age in range(days - 1, 0, -1):
        day = date.fromisoformat(today.day) - timedelta(age)
        moment, made = datetime.combine(day, time(), UTC).isoformat(), key(repo, str(day))
        for table in tables_of():
            _link(lake.table_file(table.name, repo, today.build).parent, lake.table_file(table.name, repo, made).parent)
        layers = today.layers | {EVENTS: [_store_events(lake, repo, events, previous, made)] if previous else []}
        ref = replace(today, build=made, day=str(day), published_at=moment, commit=made[:40], layers=layers, earlier=[])
        _write(build_file(lake, repo, made), replace(build, id=made))
        _write(ref_file(lake, repo, f"{DAYS}/{day}"), ref)
        _write(ref_file(lake, repo, f"{COMMITS}/{ref.commit}"), ref)
        _write(
            lake.root / "runs" / repo / f"{day}T000000.000-000000.json", run | {"build": made, "finished_at": moment}
        )
        previous = made
    if previous and (last := read_ref(lake, repo, f"{DAYS}/{today.day}")):
        parts = [_store_events(lake, repo, events, previous, last.steps[0].build), *last.layers[EVENTS]]
        _write(ref_file(lake, repo, f"{DAYS}/{today.day}"), replace(last, layers=last.layers | {EVENTS: parts}))


def _some_events(lake: Lake, ref: Ref) -> pl.DataFrame:
    edges = scan(lake, "edges", ref.repo, ref.build).head(20).collect()
    return edges.with_columns(event=pl.lit("added"), source="source_hash", target="target_hash")


def _store_events(lake: Lake, repo: str, events: pl.DataFrame, before: str, after: str) -> str:
    part = key(EVENTS, before, after)
    file = lake.table_file("edge_events", repo, part)
    file.parent.mkdir(parents=True, exist_ok=True)
    declared("edge_events", events.with_columns(from_build=pl.lit(before), to_build=pl.lit(after))).write_parquet(file)
    record_checksums(lake, EVENTS, repo, part)
    return part


def _link(folder: Path, twin: Path) -> None:
    os.mkdir(twin)
    for name in os.listdir(folder):
        os.link(f"{folder}/{name}", f"{twin}/{name}")


def _write(file: Path, value: object) -> None:
    """Without the lake's `fsync`, which would take most of the time."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(msgspec.json.encode(value) + b"\n")
