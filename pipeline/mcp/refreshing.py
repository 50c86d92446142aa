"""Keeps a project's working trees indexed while the MCP server runs.

One thread does rounds: it compares each tree with its build, and builds it again if they differ. A tool call asks for
a round and waits for one that began after it asked. So no change event is needed, and none can come too late.
"""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from pipeline.build.fingerprint import extractor_version, pipeline_version
from pipeline.errors import CodelakeError
from pipeline.lake.cache import ReadersCache
from pipeline.lake.gc.collect import collect
from pipeline.lake.lake import Lake
from pipeline.lake.reading import read_build
from pipeline.lake.records import Ref
from pipeline.logs import describe_failure
from pipeline.mcp.building import build
from pipeline.mcp.project import Project, Tree
from pipeline.processes import Child
from pipeline.query.freshness.changes import Changes, Comparison
from pipeline.query.reader import Reader
from pipeline.sources.recorded import tree_of

log = logging.getLogger(__name__)

WAIT_SECONDS = 45.0  # clients commonly give up on a call after 60
_IDLE_SECONDS = 10  # between rounds that nobody asked for
_QUIET_SECONDS, _MAX_SETTLE_SECONDS = 0.2, 3  # an edit is under way until its files have been quiet for so long
_QUICK_FAILURE_SECONDS, _RETRY_SECONDS, _GC_SECONDS = 5, 60, 60
_CHILD_SECONDS = 300  # after its last build, until its memory is freed


@dataclass
class Outcome:
    fresh: set[str] = field(default_factory=set)  # the repositories whose builds were found to be so
    problems: list[str] = field(default_factory=list)


class _State(NamedTuple):
    """How a tree differs from its build."""

    changes: Changes | None  # None if that is unknown
    written_at: float = 0  # the latest of the changed files


class _Failure(NamedTuple):
    message: str
    state: _State
    at: float
    seconds: float


class Refresher:
    def __init__(self, project: Project) -> None:
        self.project, self._reader = project, Reader(project.lake, project.folder)
        self._turn = threading.Condition()
        self._asked, self._answered, self._outcome, self._is_stopped = 1, 0, Outcome(), False
        self._failures: dict[str, _Failure] = {}
        self._is_first_round = True
        self._child: Child | None = None
        self._built_at = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._run, daemon=True)
        thread.start()
        try:
            yield
        finally:
            with self._turn:
                self._is_stopped = True
                self._turn.notify_all()
            if child := self._child:
                child.kill()
            thread.join(2)

    def catch_up(self) -> Outcome:
        """Wait until everything that was saved before this call is indexed, or until that has taken too long."""
        with self._turn:
            ticket = self._asked = self._asked + 1
            self._turn.notify_all()
            if self._turn.wait_for(lambda: self._answered >= ticket or self._is_stopped, WAIT_SECONDS):
                return self._outcome
        return Outcome(problems=[f"the index is still being built after {WAIT_SECONDS:g} s: ask again soon"])

    def _run(self) -> None:
        while True:
            with self._turn:
                is_asked = self._turn.wait_for(lambda: self._asked > self._answered or self._is_stopped, _IDLE_SECONDS)
                ticket = self._asked
            if self._is_stopped or time.monotonic() > self._built_at + _CHILD_SECONDS:
                self._close_child()
            if self._is_stopped:
                return
            outcome = Outcome()
            try:
                self._round(outcome, is_asked=is_asked)
            except Exception as error:  # whatever it was, the next edit may fix it
                log.error("the refresh failed", exc_info=True)
                outcome.problems.append(f"the index could not be refreshed: {describe_failure(error)}")
            with self._turn:
                self._answered, self._outcome = ticket, outcome
                self._turn.notify_all()

    def _round(self, outcome: Outcome, *, is_asked: bool) -> None:
        """Builds a tree at most twice: a file may change during the first build, but one may also never stop."""
        for may_build in (True, True, False):
            trees = self.project.trees()
            states = [(tree, self._state(tree)) for tree in trees if tree.repo not in outcome.fresh]
            outcome.fresh |= {tree.repo for tree, state in states if state.changes == Changes([], [], [])}
            self._is_first_round = False
            due = [(tree, state) for tree, state in states if tree.repo not in outcome.fresh]
            built = [self._build(tree, state, is_asked=is_asked) for tree, state in due if may_build]
            if not any(built):
                break
        for tree in trees:
            if tree.repo in outcome.fresh:
                self._failures.pop(tree.repo, None)
            elif failure := self._failures.get(tree.repo):
                outcome.problems.append(f"the index of {tree.repo} could not be refreshed: {failure.message}")
            collect(self._reader.lake, tree.repo, every=_GC_SECONDS)

    def _state(self, tree: Tree) -> _State:
        lake = self._reader.lake
        if tree.ref is None or (self._is_first_round and not _is_of_this_version(lake, tree.ref)):
            return _State(None)
        try:
            with self._reader.current() as connection:
                changes = Comparison(connection, partial(ReadersCache, lake)).with_files(tree.ref, tree.source)
        except (CodelakeError, OSError):  # a build meets the same trouble and reports it, or has no time limit
            return _State(None)
        times = []
        for path in (*changes.edited, *changes.new):
            with suppress(OSError):
                times.append(os.lstat(tree_of(tree.source) / path).st_ctime)
        return _State(changes, max(times, default=0))

    def _settled(self, tree: Tree, state: _State) -> _State:
        deadline = time.monotonic() + _MAX_SETTLE_SECONDS
        while abs(time.time() - state.written_at) < _QUIET_SECONDS and time.monotonic() < deadline:
            time.sleep(_QUIET_SECONDS)
            state = self._state(tree)
        return state

    def _build(self, tree: Tree, state: _State, *, is_asked: bool) -> bool:
        """Returns whether it worked. What failed slowly is tried again only after a change, or after a while."""
        failure = self._failures.get(tree.repo)
        is_known_to_fail = failure and failure.state == state and time.monotonic() < failure.at + _RETRY_SECONDS
        if self._is_stopped or (
            failure and is_known_to_fail and (failure.seconds > _QUICK_FAILURE_SECONDS or not is_asked)
        ):
            return False
        started = time.monotonic()
        try:
            child = self._idle_child()  # it loads while the edit settles
            state = self._settled(tree, state)
            child.call(build, self._reader.lake, tree.repo, tree.source, tree.head)
        except Exception as error:
            log.error("the build failed", exc_info=True)
            now = time.monotonic()
            self._failures[tree.repo] = _Failure(describe_failure(error), state, now, now - started)
            return False
        finally:
            self._built_at = time.monotonic()
        self._failures.pop(tree.repo, None)
        return True

    def _idle_child(self) -> Child:
        """Builds run in a child, which can be ended at once. It is kept for a while, as edits come in bursts."""
        if self._child is None or not self._child.is_idle:
            self._close_child()
            self._child = Child("pipeline.mcp.building")
        return self._child

    def _close_child(self) -> None:
        if self._child:
            self._child.close()
        self._child = None


def _is_of_this_version(lake: Lake, ref: Ref) -> bool:
    record = read_build(lake, ref.repo, ref.build)
    versions = {"extractors": extractor_version(), "pipeline": pipeline_version()}
    return record is not None and versions.items() <= record.profile.items()
