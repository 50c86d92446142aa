"""A folder or a commit in; the list of its files, their content hashes and the build's id out."""

import hashlib
from pathlib import Path

import msgspec

from extractors import registry
from extractors.paths import folders_above
from pipeline.errors import InputError
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.sources.git import Git
from pipeline.sources.tree import Tree
from pipeline.stages.draft import Draft, Job, Listed
from pipeline.stages.ignoring import IGNORE_FILES, Patterns, folder_reason, ignore_reason
from pipeline.stages.profile import enrichment_profile, fingerprint, profile

MAX_FILE_BYTES = 4 * 2**20

_KIND_REASONS = {"symlink": "symbolic link", "submodule": "git submodule", "special": "not a regular file"}
Hashes = dict[str, tuple[str, str, str]]  # path: signature, content hash, git's id of the content


def run(draft: Draft) -> None:
    job, state, cache = draft.job, draft.state, Cache(draft.lake, "hashes")
    cache_key = key(job.repo, job.folder or "")
    known = cache.get(cache_key, Hashes) or {}
    with draft.tree() as tree:
        walk = _Walk(tree, job, known)
        state.files = walk.list_files()
    settled = {path: hashes for path, hashes in walk.hashes.items() if hashes[0]}
    if settled != known:
        cache.put(cache_key, settled)
    state.commit = job.commit if job.folder is None or _equals_commit(job, state.files, walk.hashes) else None
    state.profile = profile(job.source, job.url) | enrichment_profile(draft)
    state.build_id = key(fingerprint(state.profile), msgspec.json.encode(state.files).decode())
    state.counts["files"] = len(state.files)


class _Walk:
    def __init__(self, tree: Tree, job: Job, known: Hashes) -> None:
        self.tree = tree
        self.job = job
        self.known = known
        self.hashes: Hashes = {}
        self.files: list[Listed] = []
        self.excluded = [Patterns.of("--exclude", "", job.source.exclude)] if job.source.exclude else []

    def list_files(self) -> list[Listed]:
        pending: list[tuple[str, list[Patterns]]] = [("", [])]
        while pending:
            folder, rules = pending.pop()
            try:
                pending += self._list_folder(folder, rules)
            except OSError as error:
                if not folder:
                    raise InputError(f"cannot list {self.job.folder}: {error.strerror}") from error
                self.files.append(Listed(f"{folder}/", "failed", f"unreadable: {error.strerror}"))
        return sorted(self.files, key=lambda listed: listed.path)

    def _list_folder(self, folder: str, rules: list[Patterns]) -> list[tuple[str, list[Patterns]]]:
        prefix, entries, below = f"{folder}/" if folder else "", dict(self.tree.entries(folder)), []
        for name in IGNORE_FILES[not self.job.source.gitignore :]:
            if entries.get(name) == "file":
                rules = [*self._read_patterns(prefix, name), *rules]
        in_force = self.excluded + rules
        for name, kind in entries.items():
            path, reason = prefix + name, _KIND_REASONS.get(kind)
            if kind == "lake" or name == ".git":
                continue
            if not name.isascii() and (printable := path.encode(errors="backslashreplace").decode()) != path:
                path, reason = printable, "its name is not UTF-8"
            if kind in ("folder", "submodule"):
                path += "/"
                reason = reason or folder_reason(name, entries, at_root=not folder)
            if reason := reason or (ignore_reason(path, in_force) if in_force else None):
                self.files.append(Listed(path, "skipped", reason))
            elif kind == "folder":
                below.append((path[:-1], rules))
            else:
                self.files.append(self._list_file(path))
        return below

    def _read_patterns(self, prefix: str, name: str) -> list[Patterns]:
        from extractors.text import NotSourceError, decode

        try:
            data = self.tree.read(prefix + name)
            self._remember(prefix + name, None, data)
            return [Patterns.of(prefix + name, prefix, decode(data).split("\n"))]
        except (OSError, NotSourceError) as error:
            raise InputError(f"cannot read the ignore file {prefix + name} ({error}): mend or remove it") from error

    def _list_file(self, path: str) -> Listed:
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
                self._remember(path, signature, self.tree.read(path))
        except OSError as error:
            return Listed(path, "failed", f"unreadable: {error.strerror}", language)
        return Listed(path, "indexed", None, language, self.hashes[path][1], size)

    def _remember(self, path: str, signature: str | None, data: bytes) -> None:
        blob = hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
        self.hashes[path] = signature or "", hashlib.sha256(data).hexdigest(), blob


def _equals_commit(job: Job, files: list[Listed], hashes: Hashes) -> bool:
    """Whether a build of the folder is a build of its checked-out commit: the same files, byte for byte."""
    if not job.git or not job.commit:
        return False
    try:
        committed = Git(Path(job.git)).entries(job.commit, job.subfolder)
    except InputError:
        return False
    if any(path not in committed or committed[path].blob != found[2] for path, found in hashes.items()):
        return False
    present = {listed.path for listed in files if listed.status != "failed"}
    return all(
        path in present or any(f"{folder}/" in present for folder in folders_above(path))
        for path, entry in committed.items()
        if entry.kind == "file"
    )
