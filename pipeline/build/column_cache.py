"""Caches costly per-row results between runs: SHA-256 hashes, and the words of each text."""

import zlib
from collections.abc import Iterable

import polars as pl

from pipeline.build.draft import Draft
from pipeline.build.fingerprint import fingerprint
from pipeline.identity import key
from pipeline.lake.cache import Cache
from pipeline.words import Words, updated, words_of

MIN_ROWS = 5_000  # for fewer rows, computing is faster than reading the cache
_STALE_SHARE = 0.02  # an entry is rewritten only when at least this share of the rows is new


class ColumnCache:
    def __init__(self, draft: Draft) -> None:
        self._cache = Cache(draft.lake, "columns")
        self._repo = draft.job.repo
        self._version = key(fingerprint(draft.state.profile), pl.__version__)  # Polars' hashes may change

    def column(self, frame: pl.DataFrame, keys: str, value: pl.Expr) -> pl.Series:
        """Compute `value` for each row, or take it from the cache. It must depend only on `keys` and the profile."""
        if frame.height < MIN_ROWS:
            return computed(frame, value)
        name = value.meta.output_name()
        entry = key(self._repo, name, keys)
        if not (cached := self._read(entry)):
            values = computed(frame, value)
        else:
            (known,) = cached
            found = frame.select(keys).join(known.select(keys).with_row_index(), keys, "left", maintain_order="left")
            new = found["index"].is_null()
            fresh = computed(frame.filter(new), value)
            values = known[name].append(fresh).gather(found["index"].fill_null(known.height + new.cum_sum() - 1))
            if fresh.len() < _STALE_SHARE * frame.height:
                return values
        self._write(entry, [frame.select(keys, values).drop_nulls().filter(pl.col(keys).is_first_distinct())])
        return values

    def words(self, texts: pl.DataFrame) -> Words:
        if texts.height < MIN_ROWS:
            return words_of(texts)
        entry = key(self._repo, "words")
        cached = self._read(entry)
        words, fresh = updated(Words(*cached), texts) if cached else (words_of(texts), texts.height)
        if fresh >= _STALE_SHARE * texts.height:
            self._write(entry, words)
        return words

    def _read(self, entry: str) -> list[pl.DataFrame]:
        version, checksums = self._cache.get(entry, tuple[str, list[int]]) or ("", [])
        if version != self._version:
            return []
        encodings = [self._cache.get_encoded(f"{entry}-{number}") for number in range(len(checksums))]
        return list(map(pl.read_ipc, encodings)) if list(map(zlib.crc32, encodings)) == checksums else []

    def _write(self, entry: str, frames: Iterable[pl.DataFrame]) -> None:
        """Store each frame as an entry of its own, so that it can be read without a copy."""
        checksums = []
        for number, frame in enumerate(frames):
            encoded = frame.write_ipc(None).getvalue()
            self._cache.put_encoded(f"{entry}-{number}", encoded)
            checksums.append(zlib.crc32(encoded))
        self._cache.put(entry, (self._version, checksums))


def computed(frame: pl.DataFrame, value: pl.Expr) -> pl.Series:
    return frame.lazy().select(value).collect(engine="streaming").to_series()  # on every core
