"""A build in the making: what was asked for, and what the stages have found so far."""

import gc
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from pipeline.errors import InputError
from pipeline.lake.collection import reprieve
from pipeline.lake.config import Source
from pipeline.lake.refs import Build, Place, read_build
from pipeline.lake.runs import Timing
from pipeline.lake.schema import tables_of
from pipeline.lake.staging import STATE_FILE, Staging
from pipeline.lake.store import Lake, read_json, write_json
from pipeline.sources.commit_tree import CommitTree
from pipeline.sources.git import Git
from pipeline.sources.tree import Folder, Tree
from pipeline.stages.tether import tethered_forks

if TYPE_CHECKING:
    from extractors.packed import Packed

Progress = Callable[[int, int], None]  # files done, files to do
_stage = ContextVar("stage", default="")


class Job(Struct, frozen=True):
    repo: str
    source: Source
    url: str
    day: str
    folder: str | None  # read this folder, or else `commit`
    git: str | None  # the repository's top folder
    place: Place
    commit: str | None
    refs: tuple[str, ...]  # which to move, of `current` and `day`; an exact commit always gets its own
    workers: int
    reread: tuple[str, ...] = ()  # files to hash again whatever their timestamps say
    planned_at: str = ""
    notes: tuple[str, ...] = ()  # from planning

    @property
    def subfolder(self) -> str:
        return self.place.subfolder


class Listed(Struct, array_like=True, gc=False):
    """A row of `files`."""

    path: str
    status: str
    reason: str | None = None
    language: str | None = None
    content_hash: str | None = None
    size: int | None = None
    requested: bool = False  # by a `!` pattern; this is not a column


class State(Struct):
    job: Job
    files: list[Listed] = []
    commit: str | None = None  # if the files are exactly a commit's
    profile: dict[str, str] = {}
    build_id: str = ""
    roots: dict[str, str] = {}
    counts: dict[str, int] = {}
    timings: list[Timing] = []
    notes: list[str] = []


class Draft:
    def __init__(self, lake: Lake, name: str, state: State, progress: Progress | None = None) -> None:
        self.lake = lake
        self.state = state
        self.job = state.job
        self.progress = progress
        self.tables = Staging(lake.work / state.job.repo / name)
        self.facts: dict[str, Packed] | None = None  # handed on within one process; else read from the cache

    @classmethod
    def start(cls, lake: Lake, name: str, job: Job, progress: Progress | None = None) -> "Draft":
        """Hold the repository's lock from here on: whatever was left under this name is dropped."""
        draft = cls(lake, name, State(job), progress)
        draft.tables.discard()
        return draft

    @classmethod
    def resume(cls, lake: Lake, repo: str, name: str) -> "Draft":
        state = read_json(lake.work / repo / name / STATE_FILE, State)
        if state is None:
            raise InputError(f"no build of {repo} is under way for {name}: start again from discovery")
        draft = cls(lake, name, state)
        if state.build_id and not draft.stored_build():  # a finalization may have died with some tables moved in
            draft.tables.recover(
                {table.name: lake.table_file(table.name, repo, state.build_id) for table in tables_of()}
            )
        return draft

    def save(self) -> None:
        """Leave everything that a later stage needs in another process."""
        self.tables.flush()
        write_json(self.tables.folder / STATE_FILE, self.state)

    def stored_build(self) -> Build | None:
        """The same build from an earlier run, which leaves only the refs to move."""
        return read_build(self.lake, self.job.repo, self.state.build_id) if self.state.build_id else None

    def run(self, stage: str) -> None:
        _stage.set(stage)
        with self.timed(None), without_collection(), tethered_forks():
            if stage == "finalization":
                reprieve(self.lake, self.job.repo, self.job.day, self.state.commit)
            if stage in ("discovery", "finalization") or not self.stored_build():
                import_module(f"pipeline.stages.{stage}").run(self)

    def run_together(self, stages: Sequence[str]) -> None:
        """Stages that need nothing of each other. Polars works without Python's lock, so threads overlap them."""
        *others, last = stages
        with ThreadPoolExecutor() as threads:
            outcomes = threads.map(self.run, others)
            self.run(last)
            list(outcomes)

    @contextmanager
    def timed(self, step: str | None) -> Iterator[None]:
        timing, started = Timing(_stage.get(), step, 0), time.perf_counter()
        self.state.timings.append(timing)
        yield
        timing.seconds = round(time.perf_counter() - started, 4)

    @contextmanager
    def tree(self) -> Iterator[Tree]:
        job = self.job
        if job.folder is not None:
            tree: Tree = Folder(Path(job.folder), self.lake.root)
        else:
            assert job.git and job.commit
            tree = CommitTree(Git(Path(job.git)), job.commit, job.subfolder)
        try:
            yield tree
        finally:
            tree.close()
        if job.folder is not None and not os.path.isdir(job.folder):  # its files would only count as unreadable
            raise InputError(f"{job.folder} went during the run, so nothing was published: restore it, and run again")


@contextmanager
def without_collection() -> Iterator[None]:
    """Facts are millions of small objects without cycles, which the collector would scan again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
