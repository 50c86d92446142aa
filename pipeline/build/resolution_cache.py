"""Caches each file's resolved references between runs, so that an edit resolves only the files that it affects."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

import msgspec

from extractors.packed import Packed
from pipeline.build.borrowing import borrow_entries, borrow_latest
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.lake import Lake
from pipeline.resolve.resolution import Previous, ProgramResolution

log = logging.getLogger(__name__)


class _Entry(msgspec.Struct):
    fingerprint: str
    fact_keys: dict[str, str]
    resolution: ProgramResolution


@dataclass(frozen=True)
class ResolutionCache:
    """One entry for each language of a repository."""

    lake: Lake
    repo: str
    fingerprint: str
    facts: Cache  # opened by the parent, since naming it takes a hash of all extractors
    fact_keys: dict[str, str]  # each file's key in the fact cache, by path

    def load(self, language: str, paths: Collection[str]) -> Previous | None:
        """The last run's resolution and the old facts of the files edited or removed since, if they are cached."""
        borrow_latest(self._cache, self.repo, lambda repo: key(repo, language))
        entry = self._cache.get(key(self.repo, language), _Entry)
        if entry is None:
            log.info("resolving all %s files: no earlier resolution is cached", language)
            return None
        if entry.fingerprint != self.fingerprint:
            log.info("resolving all %s files: a setting or codelake changed", language)
            return None
        cache, old_facts = self.facts, {}
        edited = [path for path, old in entry.fact_keys.items() if path not in paths or old != self.fact_keys[path]]
        borrow_entries(cache, {name for path in edited if not cache.has(name := entry.fact_keys[path])})
        for path in edited:
            if (facts := cache.get(entry.fact_keys[path], Packed)) is None:
                log.info("resolving all %s files: the old facts of %s are not cached", language, path)
                return None
            old_facts[path] = facts.unpack()
        log.info("%d of %d %s files changed since the cached resolution", len(old_facts), len(paths), language)
        return Previous(entry.resolution, old_facts)

    def save(self, language: str, resolution: ProgramResolution) -> None:
        keys = {path: self.fact_keys[path] for path in resolution.files}
        self._cache.put(key(self.repo, language), _Entry(self.fingerprint, keys, resolution))

    @property
    def _cache(self) -> Cache:
        return Cache(self.lake, "answers")
