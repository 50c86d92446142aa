"""Caches all that the resolver's process returns for a language, so that an edit of other files does not start it."""

import logging

import msgspec

from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.lake.lake import Lake

log = logging.getLogger(__name__)


class _Entry(msgspec.Struct):
    inputs: str
    results: list[bytes]


class LanguageCache:
    """One entry for each language of a repository. `inputs` is a hash of everything that its results depend on."""

    def __init__(self, lake: Lake, repo: str, language: str, inputs: str) -> None:
        self._cache, self._key = Cache(lake, "answers"), key(repo, language, "results")
        self._language, self._inputs = language, inputs

    def load(self) -> list[bytes] | None:
        entry = self._cache.get(self._key, _Entry)
        if entry is None or entry.inputs != self._inputs:
            return None
        log.info("resolving no %s files: nothing that they depend on has changed", self._language)
        return entry.results

    def save(self, results: list[bytes]) -> None:
        self._cache.put(self._key, _Entry(self._inputs, results))
