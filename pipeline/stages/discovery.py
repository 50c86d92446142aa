"""Stage 1: lists the files of a folder or a commit, hashes them, counts their lines, and derives the build's id."""

import hashlib
import logging
import math
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from extractors import registry
from extractors.paths import folders_above
from extractors.shebangs import HEAD_BYTES, may_be_php, may_be_script, opens_php, script_language
from extractors.unread import unread_language
from pipeline.build.borrowing import borrow_latest
from pipeline.build.draft import Draft, Job, ListedFile
from pipeline.build.fingerprint import code_hash, fingerprint, load_versions, pipeline_version, profile
from pipeline.errors import InputError, LimitError
from pipeline.identity import key
from pipeline.lake.cache import Cache, Caches
from pipeline.processes import start_spare_child
from pipeline.sources.commit_tree import CommitTree, source_entries
from pipeline.sources.git import Entry, Git, object_format
from pipeline.sources.imported_folders import is_imported, suspect_imports
from pipeline.sources.included_files import requirements_of
from pipeline.sources.line_counts import Count, LineCounter, blob_id, count_lines
from pipeline.sources.repository import refuse_lost_index
from pipeline.sources.survey import SURVEYS, Recorder, Seen, Survey, git_state, survey_key
from pipeline.sources.tree import Tree, files_above
from pipeline.sources.trust import refuse_untrusted_settings
from pipeline.sources.walk import SPARSE, Found, Rules, Walk

log = logging.getLogger(__name__)

_PIP_SUFFIXES = (".txt", ".in", ".pip")

Hashes = dict[str, tuple[str, str, str, int | None]]  # path: signature, content hash, git's id of it, lines


def run(draft: Draft) -> None:
    job, state, caches = draft.job, draft.state, partial(Cache, draft.lake)
    load_versions(caches("code"))
    committed = _committed_entries(job)
    state.notes += job.notes
    counts, counts_key = caches("lines"), key(job.repo, job.folder or "", object_format(job.commit))
    known = counts.get(counts_key, dict[str, Count]) or {}
    counter = LineCounter(known, object_format(job.commit))
    listing = list_source(draft, caches, on_edit=_start_child_early, counter=counter)
    state.files = sorted(listing.files.values(), key=lambda listed: listed.path)
    if job.folder is not None:
        cache, cache_key = caches(SURVEYS), survey_key(job.repo, job.folder, job.source)
        if (survey := msgspec.msgpack.encode(listing.survey)) != cache.get_encoded(cache_key):
            cache.put_encoded(cache_key, survey)
    if any(listed.reason == SPARSE for listed in state.files):
        state.notes.append("this is a sparse checkout, so the graph is partial: `--branch` reads all files from git")
    is_commit = job.folder is None or (_equals_commit(committed, listing) and _equal_lines(committed, listing, counter))
    state.commit = job.commit if is_commit else None
    if counter.used != known:
        counts.put(counts_key, counter.used)
    state.profile = profile(job) | _enrichment_profile(draft)
    state.build_id = key(fingerprint(state.profile), msgspec.json.encode(state.files).decode())
    state.counts["files"] = len(state.files)
    log.info("listed %d files of %s for the build %s", len(state.files), job.repo, state.build_id)


def list_source(
    draft: Draft,
    caches: Caches,
    *,
    on_edit: Callable[[], None] = lambda: None,
    deadline: float = math.inf,
    counter: LineCounter | None = None,
) -> "Listing":
    """List and hash the job's files. Past the `deadline`, a time of the monotonic clock, it raises `LimitError`.

    The lines of the files that no extractor reads are counted only if there is a `counter`.
    """
    job, cache = draft.job, caches("hashes")
    cache_key = key(job.repo, job.folder or "", object_format(job.commit))
    known = cache.get(cache_key, Hashes) or {}
    survey = Survey(git_state=git_state(Path(job.folder)) if job.folder else job.commit or "")
    with draft.tree() as plain:
        tree = Recorder(plain, survey) if job.folder else plain
        listing = Listing(tree, job, known, survey, on_edit, deadline)
        with closing(Walk(tree, _rules(job))) as walk:
            listing.add(walk.start())
            listing.above = tree.files_among(files_above(job.subfolder)) if walk.belongs_to_parent else []
            listing.add(Found(path) for path in listing.above if registry.matching(path))  # CODEOWNERS
            _include_imported_folders(walk, listing, caches)
        _include_requirements(listing)
        if counter:  # past the survey, since an edit of these files changes no answer about code
            for path in listing.unread:
                listing.unread[path] = count = counter.count(plain, path)
                listing.files[path].lines = count.lines
    for path, data in walk.ignore_files.items():
        listing.hash_content(path, None, data)
    for path, listed in listing.files.items():
        if listed.content_hash:
            survey.inputs.pop(path, None)
            survey.files[path] = Seen(listing.hashes[path][0] or None, listed.content_hash)
    cacheable = {path: hashes for path, hashes in listing.hashes.items() if hashes[0]}
    if cacheable != known:
        cache.put(cache_key, cacheable)
    return listing


def _start_child_early() -> None:
    """An edited file means a new build, so its child process can start to load already."""
    start_spare_child("pipeline.build.extraction_worker", "pipeline.build.resolver_process")


def _enrichment_profile(draft: Draft) -> dict[str, str]:
    """What enrichment adds to the profile, such as the versions of the language servers that these files need."""
    if not draft.job.source.is_enriched:
        return {}
    from pipeline.enrich import chosen_enrichers

    if draft.job.source.enrich or draft.job.source.full:
        refuse_untrusted_settings(draft.lake, (draft.job.folder, draft.job.git))
    settings = {"enrichment": code_hash("pipeline/enrich")}
    for setting, enricher in chosen_enrichers(draft.job.source).items():
        settings |= {f"{setting}.{name}": value for name, value in enricher.profile(draft).items()}
    return settings


def _rules(job: Job) -> Rules:
    folder = None if job.folder is None else Path(job.folder)
    return Rules(folder, job.subfolder, job.git is not None, job.source.gitignore, job.source.exclude)


@dataclass
class Listing:
    """The files found so far. A file is hashed again only if its size or timestamps have changed."""

    tree: Tree
    job: Job
    known: Hashes
    survey: Survey
    on_edit: Callable[[], None]
    deadline: float
    hashes: Hashes = field(default_factory=dict)
    files: dict[str, ListedFile] = field(default_factory=dict)
    unread: dict[str, Count] = field(default_factory=dict)  # the files that are not ignored, but go to no extractor
    above: list[str] = field(default_factory=list)  # the ignore files and CODEOWNERS above a subfolder

    def add(self, found: Iterable[Found]) -> None:
        for path, reason, requested, error in found:
            if time.monotonic() > self.deadline:
                raise LimitError("listing its files takes too long")
            if error and not path:
                raise InputError(f"cannot list {self.job.folder}: {error.strerror}") from error
            if error:
                self.files[path] = ListedFile(path, "failed", f"unreadable: {error.strerror}")
            else:
                self.files[path] = ListedFile(path, "skipped", reason) if reason else self._list_file(path, requested)

    def add_as(self, path: str, language: str) -> None:
        """List again a file whose name no extractor asks for."""
        del self.unread[path]
        self.files[path] = self._list_file(path, False, language)

    def _list_file(self, path: str, requested: bool, language: str | None = None) -> ListedFile:
        named = registry.matching(path)
        language = named[0].language if named else language or self._language_of(path)
        if not named and not registry.for_file(path, language):
            self.unread[path] = Count()
            return ListedFile(path, "skipped", "no extractor reads this kind of file", language)
        try:
            size, signature = self.tree.stat(path)
            if size > (limit := registry.max_bytes(path)):
                self.unread[path] = Count()
                return ListedFile(path, "skipped", f"oversized: over {limit >> 20} MiB", language, None, size)
            known = self.known.get(path)
            if known and known[0] == signature and path not in self.job.reread:
                self.hashes[path] = known
            else:
                self.hash_content(path, signature, self.tree.read(path))
                if known and known[1] != self.hashes[path][1]:
                    self.on_edit()
        except OSError as error:
            return ListedFile(path, "failed", f"unreadable: {error.strerror}", language)
        _, content_hash, _, lines = self.hashes[path]
        return ListedFile(path, "indexed", None, language, content_hash, size, requested, lines)

    def _language_of(self, path: str) -> str | None:
        """The language of a file whose name no extractor asks for."""
        if path.endswith(".html") and self.tree.files_among([f"{path.removesuffix('.html')}.ts"]):
            return "angular"  # since Angular 20, a template has only the name of its component's file
        if may_be_php(path) and opens_php(self._head(path)):
            return "php"
        if not may_be_script(path):
            return unread_language(path)
        interpreter = script_language(self._head(path))
        return interpreter[0] if interpreter else None

    def _head(self, path: str) -> bytes:
        try:
            return self.tree.head(path, HEAD_BYTES)
        except OSError:  # nothing says that it is source code
            return b""

    def hash_content(self, path: str, signature: str | None, data: bytes) -> None:
        blob = blob_id(data, object_format(self.job.commit))
        self.hashes[path] = signature or "", hashlib.sha256(data).hexdigest(), blob, count_lines(data)


def _include_imported_folders(walk: Walk, listing: Listing, caches: Caches) -> None:
    """Include the skipped folders, such as `vendor/`, that the repository's own code imports from.

    A folder that is included may itself import from another, so this repeats until nothing is added.
    """
    if not walk.uncertain_folders:
        return
    cache, cache_key = caches("imports"), key(listing.job.repo, pipeline_version())
    borrow_latest(cache, listing.job.repo, lambda repo: key(repo, pipeline_version()))
    known = cache.get(cache_key, dict[str, list[str]]) or {}
    by_content: dict[str, list[str]] = {}
    while True:
        imports = []
        for path, listed in listing.files.items():
            if content := listed.content_hash:
                if content not in by_content:
                    by_content[content] = known[content] if content in known else _imports_of(listing.tree, path)
                imports += [(path, imported) for imported in by_content[content]]
        folders = [folder for folder in walk.uncertain_folders if is_imported(listing.tree, folder, imports)]
        if not folders:
            break
        for folder in folders:
            del listing.files[f"{folder}/"]
            listing.add(walk.enter(folder))
    if by_content != known:
        cache.put(cache_key, by_content)


def _include_requirements(listing: Listing) -> None:
    """Include the files that pip's requirements files name with `-r`, whatever they are called."""
    manifests = (listed for listed in listing.files.values() if listed.language == registry.MANIFEST)
    pending = [listed.path for listed in manifests if listed.content_hash and listed.path.endswith(_PIP_SUFFIXES)]
    while pending:
        for path in requirements_of(listing.tree, pending.pop()):
            if path in listing.unread and listing.files[path].language is None:
                listing.add_as(path, registry.MANIFEST)
                pending += [path] * bool(listing.files[path].content_hash)


def _imports_of(tree: Tree, path: str) -> list[str]:
    try:
        return suspect_imports(tree.read(path))
    except OSError:  # deleted since it was hashed, which extraction reports
        return []


def _committed_entries(job: Job) -> dict[str, Entry]:
    """The source's files in the commit that a working tree has checked out."""
    if job.folder is None or not job.git or not job.commit:
        return {}
    git = Git(Path(job.git))
    try:
        committed = source_entries(git, job.commit, job.subfolder)
    except InputError:
        if git.is_partial():  # it may lack trees, and the files on disk do not need them
            return {}
        raise
    if committed:
        refuse_lost_index(git)
    return committed


def _equals_commit(committed: dict[str, Entry], listing: Listing) -> bool:
    """Whether a build of the folder is a build of its checked-out commit: the same files, byte for byte."""
    if not committed:
        return False
    if any(path not in committed or committed[path].blob != found[2] for path, found in listing.hashes.items()):
        return False
    listed = listing.files.values()
    present = {*listing.above, *(each.path for each in listed if each.status != "failed" and each.reason != SPARSE)}
    return all(
        path in present or any(f"{folder}/" in present for folder in folders_above(path))
        for path, entry in committed.items()
        if entry.kind == "file"
    )


def _equal_lines(committed: dict[str, Entry], listing: Listing, counter: LineCounter) -> bool:
    """Whether the files that no extractor reads have as many lines as in the commit. A build holds no more of them.

    Their bytes may differ although nobody edited them, since a checkout converts line ends and fetches LFS files.
    """
    job = listing.job
    differing = {
        path: counter.recall(path, committed[path].blob)
        for path, count in listing.unread.items()
        if count.blob and path in committed and committed[path].blob != count.blob
    }
    if unknown := [path for path, count in differing.items() if count is None]:
        assert job.git and job.commit
        with closing(CommitTree(Git(Path(job.git)), job.commit, job.subfolder)) as tree:
            differing |= {path: counter.count(tree, path) for path in unknown}
    return all(count and count.lines in (None, listing.unread[path].lines) for path, count in differing.items())
