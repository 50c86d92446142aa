"""A language's answers in; the same out on the repository's next run, if that has the same files and manifests."""

from collections.abc import Collection

import msgspec

from extractors.packed import Packed
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.resolve.resolution import Previous, ProgramResolution
from pipeline.stages.draft import Draft
from pipeline.stages.extraction import cache_key, facts_cache
from pipeline.stages.profile import fingerprint


class _Kept(msgspec.Struct):
    setting: str
    facts: dict[str, str]  # each file's key in the cache of facts
    answers: ProgramResolution


class KeptAnswers:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._cache = Cache(draft.lake, "answers")
        self._keys = {listed.path: cache_key(listed) for listed in draft.state.files if listed.content_hash}

    def recall(self, language: str, paths: Collection[str], manifests: Collection[str]) -> Previous | None:
        kept = self._cache.get(key(self._draft.job.repo, language), _Kept)
        if kept is None or kept.setting != self._setting(paths, manifests):
            return None
        cache, former = facts_cache(self._draft.lake), {}
        for path in (path for path in paths if kept.facts[path] != self._keys[path]):
            if (facts := cache.get(kept.facts[path], Packed)) is None:
                return None
            former[path] = facts.unpack()
        return Previous(kept.answers, former)

    def keep(self, language: str, answers: ProgramResolution, manifests: Collection[str]) -> None:
        keys = {path: self._keys[path] for path in answers.files}
        kept = _Kept(self._setting(keys, manifests), keys, answers)
        self._cache.put(key(self._draft.job.repo, language), kept)

    def _setting(self, paths: Collection[str], manifests: Collection[str]) -> str:
        return key(fingerprint(self._draft.state.profile), *paths, *(self._keys[path] + path for path in manifests))
