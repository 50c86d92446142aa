"""Watches a working tree, and publishes a new build whenever an indexed file changes."""

import logging
import os
import posixpath
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path

import watchfiles
from msgspec.structs import replace

from pipeline import indexing
from pipeline.build.draft import Draft, Job, ListedFile, State
from pipeline.errors import InputError, UsageError
from pipeline.lake.config import Source
from pipeline.lake.gc.collect import collect
from pipeline.lake.lake import Lake
from pipeline.logs import describe_failure
from pipeline.sources.tree import IGNORE_FILES

log = logging.getLogger(__name__)

_RESCAN_SECONDS = 60  # scan this often even without a change, to retry a failed build and to run gc
_QUIET_MILLISECONDS = 100  # a burst of saves is one change

Changes = Generator[set[tuple[watchfiles.Change, str]], None, None]


@dataclass(frozen=True)
class _Scan:
    """The tree as discovery sees it."""

    job: Job
    files: list[ListedFile]  # without the skipped ones, so that an editor's swap file causes no build
    folders: frozenset[str]  # each is watched non-recursively, so that ignored folders use up no watches
    ignored: frozenset[str]  # files whose changes do not matter

    @classmethod
    def of(cls, lake: Lake, repo: str, source: Source) -> "_Scan":
        job = indexing.plan_now(lake, repo, source)
        if job.folder is None:
            raise UsageError(f"{repo} is read from commits, and has no working tree to watch: use `codelake up`")
        draft = Draft(lake, "scan", State(job))
        indexing.run_stage(draft, "discovery")
        skipped = [listed for listed in draft.state.files if listed.status == "skipped"]
        ignored = frozenset(
            os.path.normpath(os.path.join(job.folder, listed.path))
            for listed in skipped
            if listed.size is None and posixpath.basename(listed.path) not in IGNORE_FILES
        )
        folders = set()
        for folder, below, _ in os.walk(job.folder):
            folders.add(folder)
            paths = {name: os.path.join(folder, name) for name in below if name != ".git"}
            below[:] = [name for name, path in paths.items() if path not in ignored and path != str(lake.root)]
        if job.git and (reflogs := Path(job.git, ".git", "logs")).is_dir():
            folders.add(str(reflogs))  # a commit changes no file of the tree, but gives the build its ref
        files = [listed for listed in draft.state.files if listed.status != "skipped"]
        return cls(job, files, frozenset(folder for folder in folders if os.access(folder, os.R_OK)), ignored)

    @property
    def state(self) -> tuple[list[ListedFile], str | None, str]:
        return self.files, self.job.commit, self.job.day


class Watcher:
    def __init__(self, lake: Lake, repo: str, source: Source, refs: tuple[str, ...]) -> None:
        """Scans once, so that a source that cannot be listed fails at the start."""
        self._lake, self._repo, self._source, self._refs = lake, repo, source, refs
        self._scan = _Scan.of(lake, repo, source)
        self._published: _Scan | None = None
        self._changes: Changes | None = None
        self._watched: frozenset[str] = frozenset()

    def run(self, built: Callable[[Draft], None], failed: Callable[[str], None]) -> None:
        last_failure = None
        while True:
            try:
                if draft := self._refresh():
                    built(draft)
                last_failure = None
            except Exception as error:  # whatever it was, the next edit may fix it
                log.error("the build failed", exc_info=True)
                if (failure := describe_failure(error)) != last_failure:
                    failed(failure)
                last_failure = failure
            self._wait()

    def _refresh(self) -> Draft | None:
        collect(self._lake, self._repo, every=_RESCAN_SECONDS)
        while True:  # repeat until the watches were set before the scan, so that no change falls in between
            self._scan = scan = _Scan.of(self._lake, self._repo, self._source)
            if scan.folders == self._watched:
                break
            self._watch(scan.folders)
        if self._published and self._published.state == scan.state:
            return None
        if self._lake.is_short_of_space():
            raise InputError(f"the disk of {self._lake.root} is nearly full: builds pause until there is room")
        self._published = None
        draft = indexing.index(self._lake, replace(scan.job, refs=self._refs))
        # A file may have changed since the scan, and may yet change back.
        scanned = {(listed.path, listed.content_hash) for listed in scan.files if listed.content_hash}
        if scanned == {(listed.path, listed.content_hash) for listed in draft.state.files if listed.content_hash}:
            self._published = scan
        return draft

    def _watch(self, folders: frozenset[str]) -> None:
        if self._changes:
            self._changes.close()
        self._changes, self._watched = None, frozenset()
        changes = watchfiles.watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MILLISECONDS,
            rust_timeout=3 * _QUIET_MILLISECONDS,
            yield_on_timeout=True,
        )
        next(changes)  # the watch starts with its first wait
        self._changes, self._watched = changes, folders

    def _wait(self) -> None:
        if self._changes is None:  # setting the watches failed: a folder disappeared, or the system allows no more
            time.sleep(2)
            return
        deadline = time.monotonic() + _RESCAN_SECONDS
        try:
            for changes in self._changes:
                paths = {path for _, path in changes} - self._scan.ignored
                if gone := {path for change, path in changes if change == watchfiles.Change.deleted} & self._watched:
                    self._watched -= gone  # one that comes back under the same name needs a new watch
                if paths or time.monotonic() > deadline:
                    return
        except (OSError, RuntimeError):
            self._changes, self._watched = None, frozenset()
