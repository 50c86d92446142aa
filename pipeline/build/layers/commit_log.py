"""Adds the layer of `commits` and `file_changes` to a build. If it cannot, it leaves a note that says why.

All past days share the log of the branch's tip, so a backfill reads and stores it once.
"""

import dataclasses
import logging
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from extractors.traversal import reachable
from pipeline.build.borrowing import borrow_latest
from pipeline.build.draft import Draft
from pipeline.build.fingerprint import extractor_version, pipeline_version
from pipeline.build.layers.storing import is_stored, store_part
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.layers import Tables
from pipeline.lake.schema.commit_log import COMMIT_LOG
from pipeline.sources.blame import History
from pipeline.sources.commit_log import Change, Commit, Log, opened_log
from pipeline.sources.git import GitError, object_format

log = logging.getLogger(__name__)

MAX_SUBJECT = 500
_MAX_TIPS = 8  # whose commits the cache keeps, so that a switch back to a branch reads nothing


class _Known(Struct):
    """What earlier runs have read. `commits` has every ancestor of each tip, with its author as `mailmap` gives it."""

    mailmap: str = ""
    tips: list[str] = []
    commits: dict[str, Commit] = {}
    changes: dict[str, list[Change]] = {}


def commit_log_layer(draft: Draft, history: History) -> list[str]:
    """Store the layer, and return the id of its part, or an empty list if there is none."""
    notes, tip = draft.state.notes, draft.job.tip or history.commit
    part = key(COMMIT_LOG, pipeline_version(), extractor_version(), tip, history.subfolder, history.mailmap_on_disk)
    if is_stored(draft, COMMIT_LOG, part):
        return [part]
    if reason := history.why_incomplete:
        notes.append(f"no commit log: {reason}")
        return []
    try:
        known, uncounted = _read(draft, history if tip == history.commit else dataclasses.replace(history, commit=tip))
    except GitError as error:
        notes.append(f"no commit log: git cannot read the history ({error.cause}); `git fsck` helps to mend it")
        return []
    if uncounted:
        notes.append(
            f"no line counts for {len(uncounted)} of the commits, such as {min(uncounted)[:12]}:"
            " git lacks the content of a file that they change"
        )
        part = key(part, *sorted(uncounted))  # so that the next run tries them again
    store_part(draft, COMMIT_LOG, part, partial(_tables, known.commits, known.changes | uncounted, tip))
    return [part]


def _tables(commits: dict[str, Commit], changes: dict[str, list[Change]], tip: str) -> Tables:
    from pipeline.build.layers.commit_rows import commit_tables  # imports Polars

    return commit_tables(commits, changes, tip)


def _read(draft: Draft, history: History) -> tuple[_Known, dict[str, list[Change]]]:
    """Update the cache. Also returns the changes whose lines git cannot count, which are not cached."""

    def key_for(repo: str) -> str:
        return key(repo, history.subfolder, pipeline_version(), extractor_version())

    cache, repo = Cache(draft.lake, COMMIT_LOG), draft.job.repo
    borrow_latest(cache, repo, key_for)
    last = cache.get(key_for(repo), _Known) or _Known()
    known = last if last.mailmap == history.mailmap else _Known(history.mailmap, changes=last.changes)
    with opened_log(history.git, history.subfolder, object_format(history.commit)) as reader:
        if history.commit not in known.commits:
            known = _with_tip(known, history, reader)
        own = reachable([history.commit], lambda name: known.commits[name].parents)
        unread = [name for name in own if name not in known.changes and len(known.commits[name].parents) < 2]
        log.info("reading the changes of %d commits; the branch has %d", len(unread), len(own))
        found = reader.changes(unread, draft.job.workers)
        uncounted = reader.uncounted_changes([name for name in unread if name not in found])
    if found or known is not last:
        kept = reachable(known.tips, lambda name: known.commits[name].parents)
        changes = known.changes | found
        known = replace(
            known,
            commits={name: known.commits[name] for name in kept},
            changes={name: changes[name] for name in kept if name in changes},
        )
        cache.put(key_for(repo), known)
    return known, uncounted


def _with_tip(known: _Known, history: History, reader: Log) -> _Known:
    from extractors.masking import Style, mask

    new = reader.commits(history.commit, known.tips, history.mailmap_file)
    for commit in new.values():
        commit.subject = mask(commit.subject[: 20 * MAX_SUBJECT], Style.PROSE)[:MAX_SUBJECT]
    passed = {parent for commit in new.values() for parent in commit.parents}
    tips = [history.commit, *(tip for tip in known.tips if tip not in passed)]
    return replace(known, tips=tips[:_MAX_TIPS], commits=known.commits | new)
