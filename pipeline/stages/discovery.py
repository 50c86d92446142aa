"""Lists the files of a folder or a commit, hashes their content, and derives the build's id."""

import hashlib
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import msgspec

from extractors import registry
from extractors.paths import folders_above
from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.sources.commit_tree import source_entries
from pipeline.sources.git import Entry, Git
from pipeline.sources.imported_folders import is_imported, suspect_imports
from pipeline.sources.repository import refuse_lost_index
from pipeline.sources.tree import Tree, files_above
from pipeline.sources.walk import SPARSE, Found, Rules, Walk
from pipeline.stages.draft import Draft, Job, Listed
from pipeline.stages.profile import enrichment_profile, fingerprint, pipeline_version, profile

MAX_FILE_BYTES = 4 * 2**20

Hashes = dict[str, tuple[str, str, str]]  # path: signature, content hash, git's id of the content


def run(draft: Draft) -> None:
    job, state, cache = draft.job, draft.state, Cache(draft.lake, "hashes")
    cache_key = key(job.repo, job.folder or "", _object_format(job))
    known = cache.get(cache_key, Hashes) or {}
    committed = _committed_entries(job)
    state.notes += job.notes
    with draft.tree() as tree, closing(Walk(tree, _rules(job))) as walk:
        listing = _Listing(tree, job, known)
        listing.add(walk.start())
        above = tree.files_among(files_above(job.subfolder)) if walk.belongs_to_parent else []
        listing.add(Found(path) for path in above if registry.matching(path))  # the repository's CODEOWNERS
        _take_back_imported_folders(draft, walk, listing)
    for path, data in walk.ignore_files.items():
        listing.remember(path, None, data)
    state.files = sorted(listing.files.values(), key=lambda listed: listed.path)
    settled = {path: hashes for path, hashes in listing.hashes.items() if hashes[0]}
    if settled != known:
        cache.put(cache_key, settled)
    if any(listed.reason == SPARSE for listed in state.files):
        state.notes.append("this is a sparse checkout, so the graph is partial: `--branch` reads all files from git")
    state.commit = job.commit if job.folder is None or _equals_commit(committed, listing, above) else None
    state.profile = profile(job) | enrichment_profile(draft)
    state.build_id = key(fingerprint(state.profile), msgspec.json.encode(state.files).decode())
    state.counts["files"] = len(state.files)


def _rules(job: Job) -> Rules:
    folder = None if job.folder is None else Path(job.folder)
    return Rules(folder, job.subfolder, job.git is not None, job.source.gitignore, job.source.exclude)


def _object_format(job: Job) -> str:
    return "sha256" if job.commit and len(job.commit) == 64 else "sha1"


class _Listing:
    def __init__(self, tree: Tree, job: Job, known: Hashes) -> None:
        self.tree = tree
        self.job = job
        self.known = known
        self.hashes: Hashes = {}
        self.files: dict[str, Listed] = {}

    def add(self, found: Iterable[Found]) -> None:
        for path, reason, requested, error in found:
            if error and not path:
                raise InputError(f"cannot list {self.job.folder}: {error.strerror}") from error
            if error:
                self.files[path] = Listed(path, "failed", f"unreadable: {error.strerror}")
            else:
                self.files[path] = Listed(path, "skipped", reason) if reason else self._list_file(path, requested)

    def _list_file(self, path: str, requested: bool) -> Listed:
        extractors = registry.matching(path)
        if not extractors:
            return Listed(path, "skipped", "no extractor reads this kind of file")
        language = extractors[0].language
        try:
            size, signature = self.tree.stat(path)
            if size > MAX_FILE_BYTES:
                return Listed(path, "skipped", f"oversized: over {MAX_FILE_BYTES >> 20} MiB", language, None, size)
            known = self.known.get(path)
            if known and known[0] == signature and path not in self.job.reread:
                self.hashes[path] = known
            else:
                self.remember(path, signature, self.tree.read(path))
        except OSError as error:
            return Listed(path, "failed", f"unreadable: {error.strerror}", language)
        return Listed(path, "indexed", None, language, self.hashes[path][1], size, requested)

    def remember(self, path: str, signature: str | None, data: bytes) -> None:
        blob = hashlib.new(_object_format(self.job), b"blob %d\0" % len(data) + data, usedforsecurity=False)
        self.hashes[path] = signature or "", hashlib.sha256(data).hexdigest(), blob.hexdigest()


def _take_back_imported_folders(draft: Draft, walk: Walk, listing: _Listing) -> None:
    """A folder that is taken back may import from another, so this repeats until none is."""
    if not walk.doubtful:
        return
    cache, cache_key = Cache(draft.lake, "imports"), key(draft.job.repo, pipeline_version())
    known = cache.get(cache_key, dict[str, list[str]]) or {}
    by_content: dict[str, list[str]] = {}
    while True:
        imports = []
        for path, listed in listing.files.items():
            if content := listed.content_hash:
                if content not in by_content:
                    by_content[content] = known[content] if content in known else _imports_of(listing.tree, path)
                imports += [(path, imported) for imported in by_content[content]]
        folders = [folder for folder in walk.doubtful if is_imported(listing.tree, folder, imports)]
        if not folders:
            break
        for folder in folders:
            del listing.files[f"{folder}/"]
            listing.add(walk.enter(folder))
    if by_content != known:
        cache.put(cache_key, by_content)


def _imports_of(tree: Tree, path: str) -> list[str]:
    try:
        return suspect_imports(tree.read(path))
    except OSError:  # it went since it was hashed, which extraction reports
        return []


def _committed_entries(job: Job) -> dict[str, Entry]:
    """What a working tree's commit holds of the source."""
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


def _equals_commit(committed: dict[str, Entry], listing: _Listing, above: list[str]) -> bool:
    """Whether a build of the folder is a build of its checked-out commit: the same files, byte for byte."""
    if not committed:
        return False
    if any(path not in committed or committed[path].blob != found[2] for path, found in listing.hashes.items()):
        return False
    listed = listing.files.values()
    present = {*above, *(each.path for each in listed if each.status != "failed" and each.reason != SPARSE)}
    return all(
        path in present or any(f"{folder}/" in present for folder in folders_above(path))
        for path, entry in committed.items()
        if entry.kind == "file"
    )
