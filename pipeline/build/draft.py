"""The draft of a build, which the stages pass along: what was asked for, and what the stages have produced so far."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from pipeline.errors import InputError
from pipeline.lake.config import Source
from pipeline.lake.lake import Lake
from pipeline.lake.parts import whole_build
from pipeline.lake.reading import read_build, scan
from pipeline.lake.records import CURRENT, WORKTREES, Build, Place, Ref
from pipeline.lake.refs import worktree_key
from pipeline.lake.runs import Timing
from pipeline.lake.staging import Staging, read_state
from pipeline.python_gc import python_gc_paused
from pipeline.sources.commit_tree import CommitTree
from pipeline.sources.git import Git
from pipeline.sources.tree import Folder, Tree

if TYPE_CHECKING:
    import polars as pl

    from extractors.packed import Packed
    from pipeline.lake.past.batch import Batch

Progress = Callable[[int, int], None]  # files done, files to do
PAST_DAY = ("day",)  # the refs of a job that builds a day which does not become `current`
_MAIN_TABLES = {"postprocessing": "nodes", "snapshot": "merkle", "fts": "postings"}  # by the stage that writes each
_stage = ContextVar("stage", default="")


class Job(Struct, frozen=True):
    """What to build, and which refs to point at the result."""

    repo: str
    source: Source
    url: str
    day: str
    folder: str | None  # read this folder, or else `commit`
    git: str | None  # the repository's top folder
    place: Place
    commit: str | None
    refs: tuple[str, ...]  # of `current`, `day` and `worktrees`; a build of an exact commit also gets that commit's ref
    workers: int
    reread: tuple[str, ...] = ()  # files to hash again whatever their timestamps say
    planned_at: str = ""
    notes: tuple[str, ...] = ()  # from planning
    # A review's build may be empty, and replaces not even its commit's ref. The review runs gc once it has read it.
    for_review: bool = False
    tip: str | None = None  # for a past day: the branch's last commit, whose commit log all past days share

    @property
    def subfolder(self) -> str:
        return self.place.subfolder

    @property
    def is_past(self) -> bool:
        """Whether the build goes straight into the compacted past, without a search index or whole tables."""
        return self.refs == PAST_DAY

    @property
    def head(self) -> str:
        """The ref that queries read this source's latest build from."""
        return f"{WORKTREES}/{worktree_key(self.folder or '')}" if WORKTREES in self.refs else CURRENT


class ListedFile(Struct, array_like=True, gc=False):
    """A file that discovery found. It becomes a row of the table `files`."""

    path: str
    status: str
    reason: str | None = None
    language: str | None = None
    content_hash: str | None = None
    size: int | None = None
    requested: bool = False  # by a `!` pattern; this is not a column
    lines: int | None = None


class State(Struct):
    """The part of a draft that is saved as JSON between Dagster's steps."""

    job: Job
    files: list[ListedFile] = []
    commit: str | None = None  # if the files are exactly a commit's
    profile: dict[str, str] = {}
    build_id: str = ""
    roots: dict[str, str] = {}
    counts: dict[str, int] = {}
    timings: list[Timing] = []
    notes: list[str] = []


class Draft:
    def __init__(
        self, lake: Lake, name: str, state: State, progress: Progress | None = None, batch: "Batch | None" = None
    ) -> None:
        self.lake = lake
        self.state = state
        self.job = state.job
        self.progress = progress
        self.tables = Staging(lake.work / state.job.repo / name, eager=not self.job.is_past)
        self.facts: dict[str, Packed] | None = None  # handed on within one process; else read from the cache
        self.ref: Ref | None = None  # what finalization made of it
        self.shares_batch = batch is not None  # with other days; its owner publishes them together
        self._batch = batch
        self._stored: Build | None = None

    @classmethod
    def start(
        cls, lake: Lake, name: str, job: Job, progress: Progress | None = None, batch: "Batch | None" = None
    ) -> "Draft":
        """Begin a draft, and drop any older one of this name. To save it, the caller holds the repository's lock."""
        draft = cls(lake, name, State(job), progress, batch)
        draft.tables.discard()
        return draft

    @classmethod
    def resume(cls, lake: Lake, repo: str, name: str) -> "Draft":
        state = read_state(lake.work / repo / name, State)
        if state is None:
            raise InputError(f"no build of {repo} is under way for {name}: start again from discovery")
        return cls(lake, name, state)

    @property
    def finished_stages(self) -> set[str]:
        """Those that a resumed draft has passed. A draft is saved only after a stage has succeeded."""
        return {timing.stage for timing in self.state.timings}

    def can_go_on(self) -> bool:
        """Whether this machine still has the commit and the tables that the later stages of a resumed draft read.

        A mirror may have been deleted, and so may the stored build because of which stages were skipped.
        """
        job = self.job
        if job.git and job.commit and not (os.path.isdir(job.git) and Git(Path(job.git)).commit(job.commit)):
            return False
        stages = self.finished_stages - ({"fts"} if job.is_past else set())
        written = (table for stage, table in _MAIN_TABLES.items() if stage in stages)
        return all(map(self.tables.has, written)) or self.stored_build() is not None

    def save(self) -> None:
        """Write the draft to `work/`, so that another process can run the next stage."""
        self.tables.save(self.state)

    @property
    def batch(self) -> "Batch":
        """Where a past day's build and authorship are kept until they are published."""
        if self._batch is None:
            from pipeline.lake.past.batch import Batch  # imports Polars

            self._batch = Batch()
        return self._batch

    def stored_build(self) -> Build | None:
        """This build, if the lake or the batch already has it. Then only the refs are left to move.

        Finding it takes a request for each table, so a build that was found is remembered.
        """
        lake, repo, build_id = self.lake, self.job.repo, self.state.build_id
        if not build_id:
            return None
        if self._stored and self._stored.id == build_id:
            return self._stored
        if self.job.is_past:
            build = self.batch.builds.get(build_id) or read_build(lake, repo, build_id)
        else:
            build = whole_build(lake, repo, build_id)
        self._stored = build if build and (build.rows["nodes"] or self.job.for_review) else None
        return self._stored

    def scan(self, table: str) -> "pl.LazyFrame":
        """A table of this build, once it is committed or was found stored. `node_id` may be missing."""
        if self.tables.has(table):
            return self.tables.read(table).lazy()
        if self.job.is_past and self.state.build_id in self.batch.builds:
            return self.batch.scan(self.state.build_id)(table)
        return scan(self.lake, table, self.job.repo, self.state.build_id)

    @contextmanager
    def running(self, stage: str) -> Iterator[None]:
        """Time a stage. The steps that are `timed` inside it are recorded under its name."""
        _stage.set(stage)
        with self.timed(None), python_gc_paused():
            yield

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
            raise InputError(
                f"{job.folder} disappeared during the run, so nothing was published: restore it, and run again"
            )
