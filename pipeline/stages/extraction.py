"""The listed files in; their facts out, from the cache or from workers, and each file's final status."""

import hashlib
import posixpath
from collections.abc import Iterator

import msgspec

from extractors import registry
from extractors.facts import Facts
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.stages.draft import Draft, Listed
from pipeline.stages.pool import Reply, extract_batches
from pipeline.stages.profile import extractor_version

_BATCH_BYTES = 200_000
_BATCH_FILES = 64


def run(draft: Draft) -> None:
    draft.facts = _Extraction(draft).facts()


class _Extraction:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.cache = Cache(draft.lake, f"facts/{extractor_version()}")
        self.files = {listed.path: listed for listed in draft.state.files if listed.content_hash}
        self.found: dict[str, Facts] = {}
        self.mishaps: list[str] = []  # failures that the content did not cause

    def facts(self) -> dict[str, Facts]:
        missing = []
        for path, listed in self.files.items():
            if (cached := self.cache.get(_cache_key(listed), Facts)) is None:
                missing.append(listed)
            else:
                self.found[path] = cached
        state = self.draft.state
        state.counts.setdefault("parsed", len(missing))
        state.counts.setdefault("cached", len(self.found))
        if missing:
            self._parse(missing)
        for path, listed in self.files.items():
            found = self.found[path]
            listed.status, listed.reason, listed.language = found.status, found.reason, found.format or listed.language
        if self.mishaps:  # a later run with better luck must not take this build for its own
            state.build_id = key(state.build_id, *sorted(self.mishaps))
        return {path: self.found[path] for path in self.files}

    def _parse(self, missing: list[Listed]) -> None:
        already, progress = len(self.found), self.draft.progress

        def read(path: str) -> bytes | None:
            try:
                data = tree.read(path)
            except OSError as error:
                self._fail(path, f"unreadable: {error.strerror}")
                return None
            if hashlib.sha256(data).hexdigest() == self.files[path].content_hash:
                return data
            self._fail(path, "changed while it was being indexed")
            return None

        def done(reply: Reply) -> None:
            path, encoded = reply
            if encoded is None:
                self._fail(path, "the worker died on this file")
            else:
                self.cache.put_encoded(_cache_key(self.files[path]), encoded)
                self.found[path] = msgspec.msgpack.decode(encoded, type=Facts)
            if progress:
                progress(len(self.found) - already, len(missing))

        with self.draft.tree() as tree:
            extract_batches(list(_batches(missing)), read, done, self.draft.job.workers)

    def _fail(self, path: str, reason: str) -> None:
        self.found[path] = Facts("failed", reason)
        self.mishaps.append(f"{path} {reason}")


def _cache_key(listed: Listed) -> str:
    """Facts follow from the content and from the extractors, some of which see the file's name."""
    extractors = registry.matching(listed.path)
    name = "" if all(extractor.grammar for extractor in extractors) else posixpath.basename(listed.path)
    return key(listed.content_hash or "", name, *(extractor.name for extractor in extractors))


def _batches(files: list[Listed]) -> Iterator[list[str]]:
    """Largest files first, so that the workers finish together."""
    batch: list[str] = []
    size = 0
    for listed in sorted(files, key=lambda listed: -(listed.size or 0)):
        batch.append(listed.path)
        size += listed.size or 0
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
