"""The listed files in; their facts out, from the cache or from workers, and each file's final status."""

import hashlib
import posixpath
from collections.abc import Callable, Iterator, Set
from importlib import import_module
from itertools import count

import msgspec

from extractors import registry
from extractors.facts import Facts
from extractors.packed import Packed
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.store import Lake
from pipeline.stages.draft import Draft, Listed
from pipeline.stages.pool import Reply, Request, extract_batches
from pipeline.stages.profile import extractor_version

_BATCH_BYTES = 200_000
_BATCH_FILES = 64


def run(draft: Draft) -> None:
    draft.facts = _Extraction(draft).facts()


def facts_cache(lake: Lake) -> Cache:
    return Cache(lake, f"facts/{extractor_version()}")


class _Extraction:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.cache = facts_cache(draft.lake)
        self.files = {listed.path: listed for listed in draft.state.files if listed.content_hash}
        self.keys = {path: cache_key(listed) for path, listed in self.files.items()}
        self.found: dict[str, Packed] = {}
        self.mishaps: list[str] = []  # failures that the content did not cause

    def facts(self) -> dict[str, Packed]:
        missing = {path for path, name in self.keys.items() if not self.cache.has(name)}
        self._parse(missing, meanwhile=lambda: self._load(self.files.keys() - missing))
        damaged = self.files.keys() - self.found.keys()
        self._parse(damaged)
        state, parsed = self.draft.state, len(missing) + len(damaged)
        state.counts.setdefault("parsed", parsed)
        state.counts.setdefault("cached", len(self.files) - parsed)
        for path, listed in self.files.items():
            found = self.found[path]
            listed.status, listed.reason, listed.language = found.status, found.reason, found.format or listed.language
        if self.mishaps:  # a later run with better luck must not take this build for its own
            state.build_id = key(state.build_id, *sorted(self.mishaps))
        return {path: self.found[path] for path in self.files}

    def _load(self, paths: Set[str]) -> None:
        for path in paths:
            if (cached := self.cache.get(self.keys[path], Packed)) is not None:
                self.found[path] = cached
        import_module("pipeline.stages.programs")  # also while the workers are busy

    def _parse(self, paths: Set[str], meanwhile: Callable[[], None] = lambda: None) -> None:
        finished, progress = count(1), self.draft.progress

        def read(path: str) -> Request | None:
            try:
                data = tree.read(path)
            except OSError as error:
                self._fail(path, f"unreadable: {error.strerror}")
                return None
            if hashlib.sha256(data).hexdigest() == self.files[path].content_hash:
                return path, data, self.files[path].requested
            self._fail(path, "changed while it was being indexed")
            return None

        def done(reply: Reply) -> None:
            path, encoded = reply
            if encoded is None:
                self._fail(path, "the worker died on this file")
            else:
                self.cache.put_encoded(self.keys[path], encoded)
                self.found[path] = msgspec.msgpack.decode(encoded, type=Packed)
            if progress:
                progress(next(finished), len(paths))

        if not paths:
            meanwhile()
            return
        with self.draft.tree() as tree:
            batches = list(_batches([self.files[path] for path in sorted(paths)]))
            extract_batches(batches, read, done, self.draft.job.workers, meanwhile)

    def _fail(self, path: str, reason: str) -> None:
        self.found[path] = Packed.of(Facts("failed", reason))
        self.mishaps.append(f"{path} {reason}")


def cache_key(listed: Listed) -> str:
    """Facts follow from the content and from the extractors, some of which see the file's name."""
    extractors = registry.matching(listed.path)
    name = "" if all(extractor.grammar for extractor in extractors) else posixpath.basename(listed.path)
    return key(listed.content_hash or "", name, str(listed.requested), *(extractor.name for extractor in extractors))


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
