"""Expires old refs, compacts, and removes the items that nothing has referred to for the grace period.

It is a mark and sweep. A writer marks what it replaces, and gc marks whatever else it finds unused (see `lake.marks`).
An item is swept away once its mark is older than the grace period, so that readers who still have it open can finish.
"""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from pipeline.errors import CodelakeError
from pipeline.lake import layout
from pipeline.lake.catalog import write_catalog
from pipeline.lake.config import Retention, read_config
from pipeline.lake.gc.expiry import expired_refs, sweep_runs
from pipeline.lake.gc.local_files import sweep_cache, sweep_drafts
from pipeline.lake.gc.stored import FORMAT_1_FILES, PAST_FILES, Item, folders_of, owners, stored_items
from pipeline.lake.gc.sweep import DAY, HOUR, MINUTE, Sweep
from pipeline.lake.history import History, read_history
from pipeline.lake.lake import Lake
from pipeline.lake.marks import WHOLE_LAKE, Marks, change_marks, is_due, read_marks, release
from pipeline.lake.records import WORKTREES
from pipeline.lake.refs import all_refs, read_layers, tips
from pipeline.lake.store import Entry
from pipeline.lake.table import BUILD

log = logging.getLogger(__name__)

_IDLE = 2 * DAY  # a repository with nightly runs gets its own gc sooner than this
_IDLE_AT_ONCE = 2
_ROUND_SECONDS = 30  # of reading whole builds before their rows are published; a kill loses no more

Progress = Callable[[str, int, int], None]  # a repository, its builds that were compacted, and those in all


def collect(lake: Lake, repo: str, *, every: float = HOUR, has_new_day: bool = False) -> None:
    """The gc that ends every write: of its own repository at most `every` seconds, and of the shared files daily.

    It compacts after a new day, and else at most hourly. The build is already published, so errors are only logged.
    `codelake gc` reports them.
    """
    with _logging_failure():
        compacts = is_due(lake, repo, "compacted_at", HOUR) or has_new_day
        if is_due(lake, repo, "collected_at", every) or compacts:
            with lake.repo_lock(repo):
                retention, sweep = read_config(lake).retention, Sweep(lake)
                _Collection(repo, retention, sweep, rounds=int(compacts)).run(writing=True)
                for problem in sweep.problems:
                    log.warning("gc: %s", problem)
    with _logging_failure():
        if is_due(lake, WHOLE_LAKE, "collected_at", DAY):
            _collect_after_a_write(lake, repo)


@contextmanager
def _logging_failure() -> Iterator[None]:
    try:
        yield
    except (OSError, CodelakeError) as error:
        log.warning("gc was skipped: %s", error)


def collect_all(lake: Lake, *, dry_run: bool = False, progress: Progress | None = None) -> Sweep:
    """Run gc on the whole lake now, waiting for each repository's writer. It compacts all that there is."""
    sweep = Sweep(lake, dry_run)
    retention = _sweep_shared(sweep)
    for repo in sorted(owners(lake)):
        with lake.repo_lock(repo):
            _Collection(repo, retention, sweep, math.inf, progress).run(writing=False)
    return sweep


def _collect_after_a_write(lake: Lake, writer: str) -> None:
    """The shared files, and the few repositories that have gone longest without gc. That keeps each run short."""
    sweep = Sweep(lake)
    retention = _sweep_shared(sweep)
    turns = sorted(lake.map(lambda repo: (read_marks(lake, repo).collected_at, repo), owners(lake) - {writer}))
    for repo in [repo for collected_at, repo in turns[:_IDLE_AT_ONCE] if sweep.is_older(collected_at, _IDLE)]:
        with lake.lock_if_free(f"repo-{repo}") as is_free:  # two writers must not wait for each other
            if is_free:
                is_due(lake, repo, "collected_at", 0)
                _Collection(repo, retention, sweep, rounds=1).run(writing=False)


def _sweep_shared(sweep: Sweep) -> Retention:
    config = read_config(sweep.lake)
    sweep.delete_abandoned(None, "", deep=False)
    sweep.delete_abandoned(None, layout.LAYERS)
    sweep_cache(sweep.lake, config, sweep)
    return config.retention


class _Collection:
    """The gc of one repository, with up to some rounds of compaction. The caller holds its lock."""

    def __init__(
        self, repo: str, retention: Retention, sweep: Sweep, rounds: float, progress: Progress | None = None
    ) -> None:
        self.lake, self.repo, self.retention, self.sweep = sweep.lake, repo, retention, sweep
        self.rounds, self.progress = rounds, progress

    def run(self, *, writing: bool) -> None:
        try:
            self._run(writing=writing)
        except CodelakeError as error:
            self.sweep.problems.append(f"the builds of {self.repo} were left alone: {error}")
        removed = (f"{count} {kind}" for (owner, kind), count in self.sweep.counts.items() if owner == self.repo)
        log.info("gc of %s: %s to remove", self.repo, ", ".join(removed) or "nothing")

    def _run(self, *, writing: bool) -> None:
        """It sweeps before it compacts as well, to make room on a full disk."""
        lake, repo, sweep = self.lake, self.repo, self.sweep
        drafted = sweep_drafts(lake, repo, self.retention, sweep, writing=writing)
        sweep_runs(repo, self.retention, sweep)
        for folder in folders_of(lake, repo):
            sweep.delete_abandoned(repo, folder)
        expired = expired_refs(all_refs(lake, repo), self.retention, sweep)
        self._remove_worktrees([name for name in expired if name.startswith(WORKTREES)])
        # After a crash, the catalog may have named older builds than the refs until now.
        was_behind = not sweep.dry_run and write_catalog(lake)
        waiting = self._sweep_items(drafted, restart=was_behind)
        if self.rounds and self._compact({name for name in expired if not name.startswith(WORKTREES)}):
            waiting = self._sweep_items(drafted)
        sweep.in_grace += waiting

    def _remove_worktrees(self, names: list[str]) -> None:
        refs = tips(self.lake, self.repo)
        for name in names:
            if not self.sweep.dry_run:
                release(self.lake, ((self.repo, part) for _, part in refs[name].parts))
            self.sweep.delete(self.repo, "refs", [Entry(layout.ref_key(self.repo, name), 0)])

    def _compact(self, expired: set[str]) -> bool:
        """Returns whether the history has changed."""
        history, sweep = read_history(self.lake, self.repo), self.sweep
        whole = sum(scope == BUILD for scope, _ in history.needed_whole)
        if not expired and not _is_worth_compacting(history):
            if history.stored is None and history.refs and not sweep.dry_run:
                history.publish({})  # its refs were still in format 1
                write_catalog(self.lake)
                return True
            return False
        if sweep.dry_run:
            sweep.counts.update({(self.repo, "refs"): len(expired)} if expired else {})
            sweep.compacted += whole
            return False
        from pipeline.lake.past.compaction import compact  # imports Polars

        rounds = done = 0
        while rounds < self.rounds:
            refs = {name: ref for name, ref in history.refs.items() if name not in expired}
            compacted = compact(history, refs, _ROUND_SECONDS)
            write_catalog(self.lake)
            rounds, done, history = rounds + 1, done + compacted.builds, read_history(self.lake, self.repo)
            if self.progress and done:
                self.progress(self.repo, done, done if compacted.is_finished else whole)
            if compacted.is_finished:
                sweep.problems += compacted.problems
                break
        sweep.counts.update({(self.repo, "refs"): len(expired)} if expired else {})
        sweep.compacted += done
        return True

    def _sweep_items(self, drafted: set[str], *, restart: bool = False) -> int:
        """Returns how many items are unused, but still in their grace period."""
        lake, repo, sweep, now = self.lake, self.repo, self.sweep, time.time()
        used = drafted | _used_by_refs(lake, repo)
        unused = {item: stored for item, stored in stored_items(lake, repo).items() if item.name not in used}
        with ExitStack() as locks:
            # A layer with a pointer of its own is written under the lock of its scope, not the repository's.
            scopes = {item.scope for item in unused} - {BUILD, PAST_FILES, FORMAT_1_FILES}
            busy = {scope for scope in scopes if not locks.enter_context(lake.lock_if_free(scope))}
            layered = {part for layer in read_layers(lake) for owner, part in layer.needs if owner == repo}
            marked, waiting = read_marks(lake, repo).unused_since, dict[Item, float]()
            for item in [item for item in unused if item.name not in layered]:
                since = now if restart else marked.get(item.name, now)
                if item.scope not in busy and sweep.is_older(since, self.retention.grace_minutes * MINUTE):
                    sweep.delete(repo, item.kind, unused[item])
                else:
                    waiting[item] = since

        def keep_waiting(marks: Marks) -> None:
            renewed = {name: since for name, since in marks.unused_since.items() if since != marked.get(name)}
            marks.unused_since = {item.name: since for item, since in waiting.items()} | renewed

        if not sweep.dry_run and (waiting or marked):
            with suppress(OSError):  # a full disk must not stop gc
                change_marks(lake, repo, keep_waiting)
        return len(waiting)


def _is_worth_compacting(history: History) -> bool:
    """A lone build would only be stored twice."""
    head = history.head
    if head.pack:
        return bool(head.recent or history.needed_whole or history.stored is None)
    return len(history.days) > 1 or len({ref.build for ref in history.refs.values()}) > 1 or bool(head.whole_events)


def _used_by_refs(lake: Lake, repo: str) -> set[str]:
    history = read_history(lake, repo)
    parts = history.needed_whole.union(*(ref.parts for ref in tips(lake, repo).values()))
    files = {key for keys in history.head.files.values() for key in keys}
    # Until there is a head, the ref files of format 1 are the history.
    old_refs = {f"{layout.REFS}/{repo}/{name.partition('/')[0]}" for name in history.refs if history.stored is None}
    return {part for _, part in parts} | files | old_refs | {history.head.pack or ""}
