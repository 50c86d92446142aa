"""Adds `authored_by` edges and `file_authors` to a build, from git blame. If it cannot, a note says why."""

import logging
from functools import partial

from msgspec import Struct

from pipeline.build.borrowing import borrow_latest
from pipeline.build.draft import Draft
from pipeline.build.layers.storing import is_stored, store_part
from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.records import Build
from pipeline.lake.schema.authorship import AUTHORSHIP
from pipeline.sources.blame import BlamedRange, History
from pipeline.sources.commit_tree import source_entries
from pipeline.sources.git import GitError

log = logging.getLogger(__name__)


class _Blamed(Struct):
    """The last run's blame. A file's entry is valid while its content is the same and no commit has touched it."""

    commit: str
    mailmap: str
    files: dict[str, tuple[str, list[BlamedRange]]]  # path: content hash, ranges


def authorship_layer(draft: Draft, build: Build, history: History) -> list[str]:
    """Store the layer, and return the id of its part, or an empty list if there is none."""
    job, notes = draft.job, draft.state.notes
    if "authored_by" not in (job.source.edge_types or ("authored_by",)):
        return []
    part = key(AUTHORSHIP, build.id, history.commit, history.mailmap_on_disk)
    if is_stored(draft, AUTHORSHIP, part):
        return [part]
    if reason := history.why_incomplete:
        notes.append(f"no authorship: {reason}")
        return []
    ranges, failures = _blame(draft, history)
    if history.git.commit(history.commit) is None:
        raise InputError(
            f"the git repository at {job.git} was removed or damaged during the run, so nothing was published:"
            " restore it, and run again"
        )
    if failures:
        path, error = min(failures.items())
        notes.append(f"no authorship for {len(failures)} of the files, such as {path}: {error.cause}")
        part = key(part, *sorted(failures))  # so that the next run tries them again
    from pipeline.build.layers.author_edges import author_tables  # imports Polars

    store_part(draft, AUTHORSHIP, part, partial(author_tables, draft.scan("definitions"), job.url, ranges))
    return [part]


def _blame(draft: Draft, history: History) -> tuple[dict[str, list[BlamedRange]], dict[str, GitError]]:
    mailmap = history.mailmap
    entries = source_entries(history.git, history.commit, history.subfolder)
    committed = {path for path, entry in entries.items() if entry.kind == "file"}
    hashes = {
        listed.path: listed.content_hash
        for listed in draft.state.files
        if listed.content_hash and listed.path in committed
    }
    cache, cache_key = Cache(draft.lake, "blame"), key(draft.job.repo, history.subfolder)
    borrow_latest(cache, draft.job.repo, lambda repo: key(repo, history.subfolder))
    known, last = {}, cache.get(cache_key, _Blamed)
    touched = history.touched_since(last.commit) if last and last.mailmap == mailmap else None
    history.check_commits(last.commit if last and touched is not None else None)
    if last and touched is not None:
        known = {path: old for path, old in last.files.items() if old[0] == hashes.get(path) and path not in touched}
    log.info("blaming %d files; %d came from the cache", len(hashes) - len(known), len(known))
    failures = {}
    for path, found in history.blame(sorted(hashes.keys() - known.keys()), draft.job.workers).items():
        if isinstance(found, GitError):
            failures[path] = found
        else:
            known[path] = hashes[path], found
    cache.put(cache_key, _Blamed(history.commit, mailmap, known))
    return {path: ranges for path, (_, ranges) in known.items()}, failures
